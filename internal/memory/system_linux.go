package memory

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func adviseHugePages(raw []byte) {
	_ = unix.Madvise(raw, unix.MADV_HUGEPAGE) // only advice: small pages work too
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
