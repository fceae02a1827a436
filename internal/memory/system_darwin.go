package memory

import "golang.org/x/sys/unix"

// Available returns the machine's memory in bytes.
func Available() int64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return assumedMemory
	}
	return int64(size)
}
