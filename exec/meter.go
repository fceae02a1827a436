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
// Operators of a pipeline call each other, so each task has one clock that is switched between them.
type meter struct {
	readings sync.Map // physical.Node to *reading
	clocks   sync.Map // *rdd.Task to *clock
}

type reading struct {
	rows, nanoseconds atomic.Int64
}

type clock struct {
	running *reading
	since   time.Time
}

func (c *clock) switchTo(next *reading) {
	now := time.Now()
	if c.running != nil {
		c.running.nanoseconds.Add(int64(now.Sub(c.since)))
	}
	c.running, c.since = next, now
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
	return rdd.Pipe(rows, "Meter", func(t *rdd.Task, in operator.Input, emit operator.Emit) error {
		stored, _ := m.clocks.LoadOrStore(t, &clock{})
		c := stored.(*clock)
		c.switchTo(own)
		defer c.switchTo(consumer)
		return in(func(b *columnar.Batch) error {
			own.rows.Add(int64(b.Rows))
			c.switchTo(consumer)
			defer c.switchTo(own)
			return emit(b)
		})
	})
}

func (m *meter) describe(n physical.Node) string {
	stored, ok := m.readings.Load(n)
	if !ok {
		return ""
	}
	r := stored.(*reading)
	elapsed := time.Duration(r.nanoseconds.Load()).Round(time.Microsecond)
	if _, partial := n.(*physical.PartialAggregate); partial {
		return fmt.Sprintf("  (time=%s)", elapsed)
	}
	return fmt.Sprintf("  (rows=%d, time=%s)", r.rows.Load(), elapsed)
}
