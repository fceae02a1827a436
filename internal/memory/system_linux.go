package memory

import (
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const hugePage = 2 << 20

// adviseHugePages asks for the huge pages that raw lies in. They are all within the Go heap, which is
// mapped in larger units, and so buffers smaller than one get to share one.
func adviseHugePages(raw []byte) {
	address := uintptr(unsafe.Pointer(unsafe.SliceData(raw)))
	start := address &^ (hugePage - 1)
	end := (address + uintptr(len(raw)) + hugePage - 1) &^ (hugePage - 1)
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, start, end-start, unix.MADV_HUGEPAGE) // only advice: small pages work too
}

// Available returns the smaller of the machine's memory and its control group's limit, in bytes.
func Available() int64 {
	var info unix.Sysinfo_t
	total := int64(assumedMemory)
	if unix.Sysinfo(&info) == nil {
		total = int64(info.Totalram) * int64(info.Unit)
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		text, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
			total = min(total, limit)
		}
	}
	return total
}
