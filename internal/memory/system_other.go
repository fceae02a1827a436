//go:build !linux

package memory

func adviseHugePages([]byte) {}

// Available returns the memory that the machine is taken to have, in bytes.
func Available() int64 {
	return assumedMemory
}
