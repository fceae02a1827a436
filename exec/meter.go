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
	readings sync.Map // physical.Node to *reading
	clocks   sync.Map // *rdd.Task to *clock
}

type reading struct {
	rows, nanoseconds atomic.Int64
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
	r, _ := m.readings.LoadOrStore(n, &reading{})
	return r.(*reading)
}

// wrap measures the rows of n on their way to parent.
func (m *meter) wrap(rows *operator.Rows, n, parent physical.Node) *operator.Rows {
	if final, ok := parent.(*physical.FinalAggregate); ok {
		parent = final.Partial()
	}
	own, consumer := m.readingOf(n), m.readingOf(parent)
	return rdd.Pipe(rows, rows.Name(), func(t *rdd.Task, in operator.Input, emit operator.Emit) error {
		stored, running := m.clocks.LoadOrStore(t, &clock{start: time.Now()})
		if !running {
			defer m.clocks.Delete(t)
		}
		c := stored.(*clock)
		// Tasks share the readings, so they add to them seldom.
		count, batches, inside, after := 0, 0, time.Duration(0), c.lap()
		post := func() {
			own.rows.Add(int64(count))
			own.nanoseconds.Add(int64(inside))
			consumer.nanoseconds.Add(int64(after))
			count, inside, after = 0, 0, 0
		}
		err := in(func(b *columnar.Batch) error {
			count += b.Rows
			inside += c.lap()
			err := emit(b)
			after += c.lap()
			if batches++; batches%postEvery == 0 {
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
	r := stored.(*reading)
	if rows = r.rows.Load(); isPartial(n) {
		rows = -1
	}
	return rows, time.Duration(r.nanoseconds.Load())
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
	r := stored.(*reading)
	elapsed := time.Duration(r.nanoseconds.Load()).Round(time.Microsecond)
	if isPartial(n) {
		return fmt.Sprintf("  (time=%s)", elapsed)
	}
	return fmt.Sprintf("  (rows=%d, time=%s)", r.rows.Load(), elapsed)
}
