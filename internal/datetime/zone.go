// Package datetime computes with, parses and prints dates, timestamps and intervals as Spark does.
package datetime

import "time"

// Zone returns the time zone with the given name. The empty name is UTC.
func Zone(name string) (*time.Location, error) {
	return time.LoadLocation(name)
}
