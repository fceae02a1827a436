package remotetest

import (
	"testing"

	"github.com/gosql/gosql/rdd"
)

// BenchmarkTask gives the time of a task that does nothing, with two executors at work.
func BenchmarkTask(b *testing.B) {
	const tasks = 2000
	numbers := rdd.Range(open(b, "local-cluster[2,1]"), 0, tasks, 1, tasks)
	for b.Loop() {
		must(numbers.Count(b.Context()))
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*tasks), "µs/task")
}

// blocks shuffles blocks of one size between as many map tasks as reducers.
type blocks struct {
	context     *rdd.Context
	tasks, size int
}

func (s blocks) Build() *rdd.RDD[[]byte] {
	return rdd.Shuffle(rdd.Range(s.context, 0, int64(s.tasks), 1, s.tasks), "blocks", s.tasks, func(*rdd.Task, rdd.Input[int64]) ([][]byte, error) {
		all, block := make([][]byte, s.tasks), make([]byte, s.size)
		for i := range all {
			all[i] = block
		}
		return all, nil
	})
}

// BenchmarkShuffle times only the reading of blocks. Half of them are with the other executor.
func BenchmarkShuffle(b *testing.B) {
	c := open(b, "local-cluster[2,1]")
	for name, shuffle := range map[string]blocks{"empty": {c, 1000, 0}, "1MB": {c, 32, 1 << 20}} {
		b.Run(name, func(b *testing.B) {
			shuffled := rdd.Build(shuffle)
			must(shuffled.Count(b.Context()))
			remote := shuffle.tasks * shuffle.tasks / 2
			b.SetBytes(int64(remote * shuffle.size))
			for b.Loop() {
				must(shuffled.Count(b.Context()))
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*remote), "µs/block")
		})
	}
}
