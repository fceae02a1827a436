package incremental

import (
	"context"
	"iter"
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// A read is the step of a source, which counts its rows.
type read struct {
	input     int
	paths     bool
	scan, out *plan.Scan
}

func (c *cutter) read(n *plan.Scan, stream *connector.Unbounded) flow {
	if !slices.Contains(c.Inputs, stream.Input) {
		c.Inputs = append(c.Inputs, stream.Input)
	}
	s := &read{input: slices.Index(c.Inputs, stream.Input), paths: stream.Paths, scan: n, out: standIn(n.Name, n.Columns)}
	c.steps = append(c.steps, s)
	return flow{node: s.out, nature: appended}
}

func (s *read) run(r *Run) error {
	rows := r.Rows[s.input]
	if rows == nil {
		r.output(s.out)
		return nil
	}
	if files, ok := rows.(connector.Pathed); ok {
		rows = files.Choose(s.paths)
	}
	scan := &plan.Scan{Name: s.scan.Name, Relation: rows, Columns: s.scan.Columns, Indexes: s.scan.Indexes}
	return r.observe(&observer{input: s.input, mark: none}, scan, s.out)
}

// A watermark is the step of a WATERMARK clause, which finds the latest event time.
type watermark struct {
	mark  int
	delay int64
	// below has the columns of out, and then the moment.
	below plan.Node
	out   *plan.Scan
}

func (c *cutter) watermark(marker *expr.Call, input flow) flow {
	switch {
	case input.nature == static:
		return input
	case input.watermark.defined:
		panic(sqlerr.New(unsupported, "a stream that has a watermark cannot be given another"))
	}
	c.requireAppended(input, "a watermark")
	time := marker.Args[0].(*expr.Column)
	columns := input.node.Output()
	s := &watermark{mark: c.Marks, delay: marker.Args[1].(*expr.Literal).Value.Int, out: standIn("watermark", columns)}
	s.below = c.below(input.node, append(expr.PassThrough(columns), computing(moment(time))...))
	c.steps = append(c.steps, s)
	c.Marks++
	c.delays[time.ID] = s.delay
	return flow{node: s.out, nature: appended, watermark: lag{defined: true}}
}

func (s *watermark) run(r *Run) error {
	return r.observe(&observer{input: none, mark: s.mark, delay: s.delay}, s.below, s.out)
}

const none = -1

// An observer looks at rows as they pass, within the stage that needs them, so that they are read once.
type observer struct {
	// input is the source that is counted, and mark the watermark that is followed. Either may be none.
	input, mark int
	delay       int64
	rows        *operator.Rows
	seen        *rdd.Accumulator[tally]
}

type tally struct {
	Partitions int
	Rows       int64
	// Latest is 0 if no time is later, since the watermark starts there.
	Latest int64
}

func addTallies(a, b tally) tally {
	return tally{a.Partitions + b.Partitions, a.Rows + b.Rows, max(a.Latest, b.Latest)}
}

// A watch is what the tasks of an observer need.
type watch struct {
	// Timed tells that the last column is a moment.
	Timed bool
	Seen  *rdd.Accumulator[tally]
}

func watchPartition(t *rdd.Task, w watch, batches iter.Seq[*columnar.Batch], emit func(*columnar.Batch) error) error {
	seen := tally{Partitions: 1}
	var scratch columnar.Vector
	for b := range batches {
		seen.Rows += int64(b.Rows)
		if w.Timed {
			seen.Latest = latest(seen.Latest, b.Columns[len(b.Columns)-1].Flat(&scratch))
		}
		if err := emit(b); err != nil {
			return err
		}
	}
	w.Seen.Add(t, seen)
	return nil
}

func latest(sofar int64, moments *columnar.Vector) int64 {
	if moments.Valid == nil && moments.Len() > 0 {
		_, greatest := simd.MinMax(columnar.Values[int64](moments))
		return max(sofar, greatest)
	}
	for i, moment := range columnar.Values[int64](moments) {
		if moment > sofar && !moments.IsNull(i) {
			sofar = moment
		}
	}
	return sofar
}

// observe makes out scan the rows of below, through o.
func (r *Run) observe(o *observer, below plan.Node, out *plan.Scan) error {
	rows, estimate, release, err := r.query(below).Open(r.context())
	if err != nil {
		return err
	}
	o.seen = rdd.NewAccumulator(tally{}, addTallies)
	o.rows = rdd.MapPartitionsWith(rows, watch{Timed: o.mark != none, Seen: o.seen}, watchPartition)
	r.observers, r.cleanups = append(r.observers, o), append(r.cleanups, release)
	compute := func(context.Context) (*operator.Rows, error) { return o.rows, nil }
	out.Relation = &engine.Computed{Columns: plan.Schema(below), Estimate: estimate, Compute: compute}
	return nil
}

// CountResult makes the result count its rows. The function that it returns tells them after [Run.Observed].
func (r *Run) CountResult() (rows func() int64, err error) {
	o := &observer{input: none, mark: none}
	out := standIn("batch", r.plan.result.Output())
	if err := r.observe(o, r.plan.result, out); err != nil {
		return nil, err
	}
	r.Result = r.query(out)
	return func() int64 { return o.seen.Value().Rows }, nil
}

// Observed returns the number of rows of each input, and moves each of marks up to the latest event time that
// it has seen, less its delay. As in Spark, that is in whole milliseconds. Call it after the result has been used.
func (r *Run) Observed(marks []int64) (inputRows []int64, err error) {
	const milli = 1000
	inputRows = make([]int64, len(r.Rows))
	for _, o := range slices.Backward(r.observers) {
		// A join with an empty table, or a sink's function, may have had no use for the rows.
		if o.seen.Value().Partitions < o.rows.NumPartitions() {
			if _, err := o.rows.Count(r.context()); err != nil {
				return nil, err
			}
		}
		if seen := o.seen.Value(); o.mark != none {
			marks[o.mark] = max(marks[o.mark], (seen.Latest/milli-o.delay/milli)*milli)
		} else if o.input != none {
			inputRows[o.input] = seen.Rows
		}
	}
	return inputRows, nil
}
