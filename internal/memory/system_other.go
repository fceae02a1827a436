//go:build !linux && !darwin && !windows

package memory

// Available returns the memory that the machine is taken to have, in bytes.
func Available() int64 {
	return assumedMemory
}
