package exec

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// A meter counts the rows that each operator yields, and the time that tasks spend in it.
// Operators of a pipeline call each other, so each task has one clock, whose laps go to each in turn.
type meter struct {
	readings    sync.Map // physical.Node to *reading
	distributed bool
}

// clocks has the *clock of each *rdd.Task that is being measured.
var clocks sync.Map

// A reading is what has been measured of one operator. Tasks add to it as they go or, on a cluster,
// to remote, which counts when they end.
type reading struct {
	rows, nanoseconds atomic.Int64 `travel:"no"`
	remote            *rdd.Accumulator[tally]
}

type tally struct {
	rows    int64
	elapsed time.Duration
}

func (a tally) plus(b tally) tally {
	return tally{a.rows + b.rows, a.elapsed + b.elapsed}
}

func (r *reading) add(t *rdd.Task, more tally) {
	if r.remote != nil {
		r.remote.Add(t, more)
		return
	}
	r.rows.Add(more.rows)
	r.nanoseconds.Add(int64(more.elapsed))
}

func (r *reading) total() tally {
	if r.remote != nil {
		return r.remote.Value()
	}
	return tally{r.rows.Load(), time.Duration(r.nanoseconds.Load())}
}

// A clock belongs to one task. It reads only the monotonic time, which costs half of [time.Now].
type clock struct {
	start time.Time
	last  time.Duration
}

// lap returns the time since it was last called.
func (c *clock) lap() time.Duration {
	before := c.last
	c.last = time.Since(c.start)
	return c.last - before
}

func (m *meter) readingOf(n physical.Node) *reading {
	fresh := &reading{}
	if m.distributed {
		fresh.remote = rdd.NewAccumulator(tally{}, tally.plus)
	}
	r, _ := m.readings.LoadOrStore(n, fresh)
	return r.(*reading)
}

// wrap measures the rows of n on their way to parent.
func (m *meter) wrap(rows *operator.Rows, n, parent physical.Node) *operator.Rows {
	if final, ok := parent.(*physical.FinalAggregate); ok {
		parent = final.Partial()
	}
	return rdd.Build(metered{rows, m.readingOf(n), m.readingOf(parent)})
}

type metered struct {
	rows          *operator.Rows
	own, consumer *reading
}

func (m metered) Build() *operator.Rows {
	return rdd.Pipe(m.rows, m.rows.Name(), func(t *rdd.Task, in operator.Input, emit operator.Emit) error {
		stored, running := clocks.LoadOrStore(t, &clock{start: time.Now()})
		if !running {
			defer clocks.Delete(t)
		}
		c := stored.(*clock)
		// Tasks share the readings, so they add to them seldom.
		count := 0
		batches := 0
		inside := time.Duration(0)
		after := c.lap()
		post := func() {
			m.own.add(t, tally{int64(count), inside})
			m.consumer.add(t, tally{elapsed: after})
			count, inside, after = 0, 0, 0
		}
		err := in(func(b *columnar.Batch) error {
			count += b.Rows
			inside += c.lap()
			err := emit(b)
			after += c.lap()
			batches++
			if batches%postEvery == 0 {
				post()
			}
			return err
		})
		inside += c.lap()
		post()
		return err
	})
}

// postEvery is after how many batches a task makes its counts known.
const postEvery = 256

// Reading returns what has been measured of n so far, after a call of [Execution.Measure]. rows is
// negative for an operator whose rows are not counted, because the one above it does its work.
func (e *Execution) Reading(n physical.Node) (rows int64, elapsed time.Duration) {
	stored, ok := e.meter.readings.Load(n)
	if !ok {
		return -1, 0
	}
	total := stored.(*reading).total()
	if isPartial(n) {
		total.rows = -1
	}
	return total.rows, total.elapsed
}

func isPartial(n physical.Node) bool {
	_, partial := n.(*physical.PartialAggregate)
	return partial
}

func (m *meter) describe(n physical.Node) string {
	stored, ok := m.readings.Load(n)
	if !ok {
		return ""
	}
	total := stored.(*reading).total()
	elapsed := total.elapsed.Round(time.Microsecond)
	if isPartial(n) {
		return fmt.Sprintf("  (time=%s)", elapsed)
	}
	return fmt.Sprintf("  (rows=%d, time=%s)", total.rows, elapsed)
}
