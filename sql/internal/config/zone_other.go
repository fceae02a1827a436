//go:build !windows

package config

import (
	"os"
	"strings"
)

// systemZone returns the name or the file of the zone that the system is set to, or nothing.
func systemZone() string {
	if target, err := os.Readlink("/etc/localtime"); err == nil {
		return target
	}
	name, _ := os.ReadFile("/etc/timezone") // where that file is a copy
	return strings.TrimSpace(string(name))
}
