// Package collector paces the garbage collector of the command, unless the user has with GOGC.
//
// It does so on import, and imports little, so that it comes before the packages whose initialization would
// start a first collection. That would be a fifth of the time of a short query.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapFloor is the heap below which collecting costs more than it saves.
	heapFloor = 64 << 20
	// heapGrowth is by how many percent a larger heap grows between collections. Large state holds
	// no pointers, so collecting often is cheap, and keeps the resident size near the live one.
	heapGrowth = 30
	// leastGrowth spares a heap near the floor a collection for every few megabytes.
	leastGrowth = 32 << 20
	// runtimeFloor is the runtime's own least goal at 100 percent. It scales with the percentage.
	runtimeFloor = 4 << 20
)

func init() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

// Limit makes the collector work harder as the process nears the memory limit.
func Limit(bytes int64) {
	debug.SetMemoryLimit(max(bytes, heapFloor))
}

// A sentinel tells that a collection has ended. Large objects are swept first, and a finalizer runs at once.
// A small object or a cleanup waits for the whole sweep, by when a busy heap has outgrown the goal that it should have had.
type sentinel [1 << 13]*byte

// pace sets the next goal for a live heap of the given size, and does so again after each collection.
func pace(live uint64) {
	debug.SetGCPercent(growthPercent(live))
	runtime.SetFinalizer(new(sentinel), func(*sentinel) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	})
}

func growthPercent(live uint64) int {
	live = max(live, runtimeFloor)
	return max(heapGrowth, int(max(heapFloor, live+leastGrowth)*100/live)-100)
}
