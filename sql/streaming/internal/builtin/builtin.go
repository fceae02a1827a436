// Package builtin has the sources and sinks that need no library of their own: the rate generator,
// a socket, the console, and a table of a database.
package builtin

import "github.com/gosql/gosql/sql/streaming/internal/connector"

func init() {
	connector.RegisterSource("rate", newRate)
	connector.RegisterSource("socket", newSocket)
	connector.RegisterSink("console", newConsole)
	connector.RegisterSink("jdbc", newDatabase)
}
