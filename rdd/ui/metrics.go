package ui

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
)

// prometheus returns the counters in Prometheus's text format.
func (h *history) prometheus() string {
	var out strings.Builder
	declare := func(name, kind, help string) {
		fmt.Fprintf(&out, "# HELP gosql_%s %s\n# TYPE gosql_%[1]s %[3]s\n", name, help, kind)
	}
	single := func(name, kind, help string, value float64) {
		declare(name, kind, help)
		fmt.Fprintf(&out, "gosql_%s %s\n", name, strconv.FormatFloat(value, 'f', -1, 64))
	}
	h.mu.Lock()
	ended := maps.Clone(h.ended)
	jobs := len(h.jobs.byID) - len(h.jobs.ended)
	queries := len(h.queries.byID) - len(h.queries.ended)
	h.mu.Unlock()
	for _, kind := range []string{"queries", "jobs", "stages", "tasks"} {
		declare(kind+"_total", "counter", "The "+kind+" that have ended.")
		for _, how := range []status{succeeded, failed, cancelled} {
			fmt.Fprintf(&out, "gosql_%s_total{status=%q} %d\n", kind, how, ended[outcome{kind, how}])
		}
	}
	e := h.executor()
	single("queries_running", "gauge", "The queries that are running.", float64(queries))
	single("jobs_running", "gauge", "The jobs that are running.", float64(jobs))
	single("tasks_running", "gauge", "The tasks that are running.", float64(e.Running))
	single("task_slots", "gauge", "How many tasks may run at once.", float64(e.Slots))
	single("task_seconds_total", "counter", "The time that tasks took.", e.Milliseconds/1000)
	single("shuffle_bytes_total", "counter", "The bytes written to shuffles.", float64(e.ShuffleBytes))
	single("spill_bytes_total", "counter", "The bytes written to scratch files.", float64(e.SpillBytes))
	single("memory_reserved_bytes", "gauge", "The part of the memory budget that is held.", float64(e.Reserved))
	single("memory_limit_bytes", "gauge", "The memory budget.", float64(e.Limit))
	single("heap_bytes", "gauge", "The objects on the Go heap.", float64(e.Heap))
	return out.String()
}
