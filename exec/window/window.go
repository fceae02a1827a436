// Package window computes window functions. Rows are shuffled so that each task has whole partitions,
// which it sorts and computes a cache's worth at a time.
package window

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/exchange"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/exec/sorting"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// owner names, in errors, what cannot go to disk.
const owner = "one partition of a window"

// A window is what the tasks of one window operator share.
type window struct {
	*physical.Window
	q      *operator.Query
	layout *sorting.Layout
	// partitionKeys is how many of the layout's keys are the partition's; the rest are the order.
	partitionKeys int
}

// Compute carries out n and the exchange below it, on the rows that enter that exchange.
func Compute(q *operator.Query, n *physical.Window, input *operator.Rows) (*operator.Rows, error) {
	spec := n.Items[0].Expr.(*expr.Window)
	var keys []expr.SortKey
	for _, key := range spec.Partition {
		keys = append(keys, expr.SortKey{Expr: key, NullsFirst: true})
	}
	w := &window{Window: n, q: q, layout: sorting.NewLayout(n.Input.Output(), append(keys, spec.Order...)), partitionKeys: len(keys)}
	input = w.layout.Apply(q, input)
	switch n.Input.Distribution {
	case physical.Hash:
		return rdd.Build(byParts{w, rdd.Build(hashed{w, input})}), nil
	case physical.Ranged:
		ranged, err := sorting.Ranged(q, w.layout, input)
		if err != nil {
			return nil, err
		}
		if w.positional() {
			return rdd.Build(byParts{w, ranged}), nil
		}
		input = sorting.InOrder(q, w.layout, ranged, len(w.layout.Values))
	default:
	}
	return w.whole(input)
}

func (w *window) positional() bool {
	return !slices.ContainsFunc(w.Items, func(item expr.Named) bool {
		return !w.q.Functions.Lookup(item.Expr.(*expr.Window).Func.Name).Positional
	})
}

// hashed shuffles rows by their partition.
type hashed struct {
	*window
	input *operator.Rows
}

func (w hashed) Build() *rdd.RDD[*exchange.Block] {
	reducers := min(2*w.q.Partitions, exchange.HashBuckets)
	return exchange.Shuffle(w.q, w.input, exchange.HashBuckets, reducers, func(_ *rdd.Task, out *exchange.Writer) (operator.Emit, error) {
		add := out.ByColumns(w.layout.Keys[:w.partitionKeys])
		if w.RankLimit > 0 {
			add = sorting.Leaders(w.layout, w.partitionKeys, w.RankLimit, add)
		}
		return add, nil
	})
}

// byParts sorts and computes a few buckets at a time.
type byParts struct {
	window   *window
	shuffled *rdd.RDD[*exchange.Block]
}

func (b byParts) Build() *operator.Rows {
	w := b.window
	return exchange.Reduce(b.shuffled, "Window", func(t *rdd.Task, partition int, all exchange.Part, emit operator.Emit) error {
		c, err := newComputer(w, t, w.q.Env(partition))
		if err != nil {
			return err
		}
		defer c.close()
		buffer := sorting.NewBuffer(w.q, w.layout)
		defer buffer.Close()
		var sorted columnar.Batch
		return all.EachHashed(w.q, t, sorting.PartRows, w.layout.Keys[:w.partitionKeys], func(part exchange.Part) error {
			if err := buffer.Load(t, part); err != nil {
				return err
			}
			order := buffer.Order()
			if err := t.Err(); err != nil {
				return err
			}
			sorted.Take(buffer.Rows, order)
			if w.partitionKeys == 0 {
				var total int64
				c.rows.before, total = part.Place()
				c.rows.after = total - c.rows.before - int64(part.Rows)
			}
			return c.compute(&sorted, emit)
		})
	})
}

// whole computes the one partition, whose rows input has in order, in one task.
func (w *window) whole(input *operator.Rows) (*operator.Rows, error) {
	rows, err := w.q.Collect(input)
	if err != nil {
		return nil, err
	}
	if err := w.q.Hold(owner).Resize(rows.Bytes); err != nil {
		return nil, err
	}
	all, err := w.q.Concat(rows, expr.Types(w.layout.Values))
	return rdd.Local(w.q.Cluster, "Window", 1, func(t *rdd.Task, partition int, emit operator.Emit) error {
		c, err := newComputer(w, t, w.q.Env(partition))
		if err != nil {
			return err
		}
		defer c.close()
		return c.compute(all, emit)
	}), err
}

// A computer adds the window's columns to sorted rows, for one task.
type computer struct {
	*window
	task      *rdd.Task
	rows      ordered
	calls     []call
	results   columnar.Batch
	positions []int
	reserve   func(int64) error
	close     func()
}

type call struct {
	*expr.Window
	args   *eval.Program
	framer *framer
	kernel function.Analytic
}

func newComputer(w *window, t *rdd.Task, env eval.Env) (*computer, error) {
	input := w.Input.Output()
	c := &computer{window: w, task: t, rows: ordered{window: w}}
	c.positions = operator.Positions(w.Columns, slices.Concat(input, expr.Defined(w.Items)))
	for _, item := range w.Items {
		next := call{Window: item.Expr.(*expr.Window)}
		var err error
		if next.args, err = env.CompileFlat(next.Func.Operands(), input); err != nil {
			return nil, err
		}
		if next.framer, err = newFramer(env, next.Frame, input); err != nil {
			return nil, err
		}
		if def := w.q.Functions.Lookup(next.Func.Name); def.Analyze != nil {
			next.kernel = def.Analyze(next.Func)
		} else if next.kernel, err = newAggregator(t, def, next.Window); err != nil {
			return nil, err
		}
		c.calls = append(c.calls, next)
		c.results.Columns = append(c.results.Columns, new(columnar.Vector))
	}
	reservation := w.q.Memory.Reserve(owner)
	c.reserve, c.close = reservation.Resize, reservation.Release
	return c, nil
}

// callBytes is about the memory that one call takes for each row: its result, its frames and its scratch space.
const callBytes = 32

func (c *computer) compute(sorted *columnar.Batch, emit operator.Emit) error {
	if err := c.reserve(int64(sorted.Rows * len(c.calls) * callBytes)); err != nil || sorted.Rows == 0 {
		return err
	}
	c.rows.reset(sorted)
	for i, call := range c.calls {
		args, err := call.args.Run(sorted)
		if err != nil {
			return err
		}
		c.rows.framer = call.framer
		c.results.Columns[i].Reset(call.Type(), sorted.Rows)
		if err := call.kernel(c.results.Columns[i], &c.rows, args); err != nil {
			return sqlerr.Locate(err, call.Func.Pos)
		}
	}
	all := columnar.Batch{Rows: sorted.Rows, Columns: slices.Concat(sorted.Columns[:len(c.Input.Output())], c.results.Columns)}
	return operator.Pick(&columnar.Batch{}, &all, c.positions).Split(c.q.BatchSize, func(b *columnar.Batch) error {
		if err := c.task.Err(); err != nil {
			return err
		}
		return emit(b)
	})
}
