// Package profile writes the CPU profile that GOSQL_CPUPROFILE asks for.
package profile

import (
	"errors"
	"os"
	"runtime/pprof"
)

// Start profiles this process into the file that the variable names, with suffix added. Without the variable it does nothing.
func Start(suffix string) (stop func() error, err error) {
	path := os.Getenv("GOSQL_CPUPROFILE")
	if path == "" {
		return func() error { return nil }, nil
	}
	file, err := os.Create(path + suffix)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}, nil
}
