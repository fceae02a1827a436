// Package operator holds what the operator families share: the state of a running query, and the
// shape of a step in a pipeline.
package operator

import (
	"context"
	"slices"
	"sync"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
)

// Rows is a table as an RDD of batches. No batch is empty, and each is good only until emit returns.
type Rows = rdd.RDD[*columnar.Batch]

// Input pushes the batches of one partition.
type Input = rdd.Input[*columnar.Batch]

// Emit takes one batch.
type Emit = func(*columnar.Batch) error

// Config is what all queries of a session share.
type Config struct {
	Cluster   *rdd.Context
	Functions *function.Registry
	Memory    *memory.Budget
	// BatchSize is the number of rows that operators aim for in a batch.
	BatchSize int
	// Partitions is the usual number of partitions of a stage, or 0 for a few a core.
	Partitions int
	// ScratchDir is the folder for rows that do not fit in memory, or empty for the system's.
	ScratchDir string
	// ForceSpill makes every operator act as if memory were short, for tests.
	ForceSpill bool
	// InjectFaults makes tasks fail and shuffle output vanish at random, for tests.
	InjectFaults bool
	// Volatile is set if the query has an expression whose values may differ when rows are computed again.
	Volatile bool
	// BroadcastBytes is, on a cluster, the most bytes of rows that a join sends to every executor.
	BroadcastBytes int64
	// RecursionLevels and RecursionRows limit a recursive query. 0 is Spark's default, and -1 no limit.
	RecursionLevels, RecursionRows int64
}

// partitionsPerCore is enough to even out the cores, and few enough that a task's set-up does not count.
const partitionsPerCore = 4

// A Query is the state of one running query. Executors get copies of it, with its recipes.
type Query struct {
	Config
	// Context governs the jobs that run while the query is compiled, such as the build of a join.
	Context context.Context `travel:"no"`
	// Constants has the values of the subqueries that have run.
	Constants map[expr.ID]expr.Expr
	// Filters has the run-time filters that have been published.
	Filters map[expr.ID]*SharedFilter `travel:"no"`

	mu       sync.Mutex
	cleanups []func() `travel:"no"`
	// pinned are the reservations of what the query keeps in memory by choice.
	pinned []*memory.Reservation `travel:"no"`
}

// NewQuery returns the state for a query that is about to run.
func NewQuery(ctx context.Context, config Config) *Query {
	if config.Partitions == 0 {
		config.Partitions = config.Cluster.Parallelism() * partitionsPerCore
	}
	if config.BatchSize == 0 {
		config.BatchSize = columnar.BatchSize
	}
	return &Query{Config: config, Context: ctx, Constants: map[expr.ID]expr.Expr{}, Filters: map[expr.ID]*SharedFilter{}}
}

// FewPartitions returns the partitions for a stage whose every task has a large cost of its own: one a core.
func (q *Query) FewPartitions() int {
	return (q.Partitions + partitionsPerCore - 1) / partitionsPerCore
}

// TaskMemory returns the bytes that one operator of one task may use, where it has the choice.
func (q *Query) TaskMemory() int64 {
	if q.ForceSpill {
		return 3 << 10
	}
	return q.Memory.Limit() / int64(3*q.Cluster.Cores())
}

// Env returns the means to compile expressions for one partition.
func (q *Query) Env(partition int) eval.Env {
	return eval.Env{Functions: q.Functions, Partition: partition, Constants: q.Constants}
}

// OnClose has cleanup run when the query ends. Tasks may call it.
func (q *Query) OnClose(cleanup func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.cleanups = append(q.cleanups, cleanup)
}

// Hold returns a reservation for state that outlives its task. It is released when the query ends.
func (q *Query) Hold(owner string) *memory.Reservation {
	reservation := q.Memory.Reserve(owner)
	q.OnClose(reservation.Release)
	return reservation
}

// Pin grows a reservation from Hold, for state that could be spilled instead, and reports whether it did.
// It declines if the query would then hold over half the budget that way.
func (q *Query) Pin(reservation *memory.Reservation, size int64) bool {
	total := size
	for _, other := range q.pinned {
		total += other.Size()
	}
	if total > q.Memory.Limit()/2 || reservation.Resize(size) != nil {
		return false
	}
	q.pinned = append(q.pinned, reservation)
	return true
}

// Pins returns the reservations that have been pinned so far, in order.
func (q *Query) Pins() []*memory.Reservation {
	return q.pinned
}

// Close frees all that the query holds. No job of it may be running.
func (q *Query) Close() {
	for _, cleanup := range slices.Backward(q.cleanups) {
		cleanup()
	}
	q.cleanups = nil
}

// Parallel runs work(0) to work(n-1) as the tasks of one job, in this process.
func (q *Query) Parallel(name string, n int, work func(t *rdd.Task, i int) error) error {
	tasks := rdd.Local(q.Cluster, name, n, func(t *rdd.Task, i int, _ func(struct{}) error) error { return work(t, i) })
	_, err := tasks.Collect(q.Context)
	return err
}

// Step returns the rows that a streaming operator makes of its input. For each task, start is given
// the next operator's emit, and returns the operator's own.
func (q *Query) Step(input *Rows, name string, start func(t *rdd.Task, env eval.Env, emit Emit) (Emit, error)) *Rows {
	return rdd.PipeIndexed(input, name, func(t *rdd.Task, partition int, in Input, emit Emit) error {
		push, err := start(t, q.Env(partition), emit)
		if err != nil {
			return err
		}
		return in(push)
	})
}

// Positions returns the position of each of columns in input.
func Positions(columns, input []*expr.Column) []int {
	at := make(map[expr.ID]int, len(input))
	for i, column := range input {
		at[column.ID] = i
	}
	positions := make([]int, len(columns))
	for i, column := range columns {
		positions[i] = at[column.ID]
	}
	return positions
}

// Pick makes out the given columns of b.
func Pick(out, b *columnar.Batch, positions []int) *columnar.Batch {
	out.Rows, out.Columns = b.Rows, out.Columns[:0]
	for _, position := range positions {
		out.Columns = append(out.Columns, b.Columns[position])
	}
	return out
}

// Tee returns the function that passes each batch to each of steps in turn.
func Tee(steps []Emit) Emit {
	return func(b *columnar.Batch) error {
		for _, step := range steps {
			if err := step(b); err != nil {
				return err
			}
		}
		return nil
	}
}

// Leading returns the positions of the first n columns.
func Leading(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}
