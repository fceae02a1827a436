package window

import (
	"math"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/internal/memory"
)

// A framer finds each row's frame for one call.
type framer struct {
	start, end edge
}

// An edge finds one end of the frames.
type edge struct {
	expr.Bound
	byValue bool
	// past is 1 for the end of the frames, which lies after the last row, and 0 for their start.
	past int
	// values computes the bound's value, if it has one.
	values *eval.Program
	places []int32
}

func newFramer(env eval.Env, frame expr.Frame, input []*expr.Column) (*framer, error) {
	f := &framer{start: edge{Bound: frame.Start, byValue: frame.Range}, end: edge{Bound: frame.End, byValue: frame.Range, past: 1}}
	for _, e := range []*edge{&f.start, &f.end} {
		if e.Value == nil {
			continue
		}
		var err error
		if e.values, err = env.CompileFlat([]expr.Expr{e.Value}, input); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *framer) frames(rows *ordered) (from, to []int32, err error) {
	if err := f.start.find(rows); err != nil {
		return nil, nil, err
	}
	err = f.end.find(rows)
	return f.start.places, f.end.places, err
}

func (e *edge) find(rows *ordered) error {
	e.places = memory.Reuse(e.places, rows.batch.Rows)
	switch {
	case e.Kind == expr.UnboundedPreceding:
		e.atRuns(rows.Partitions(), 0)
	case e.Kind == expr.UnboundedFollowing:
		e.atRuns(rows.Partitions(), 1)
	case !e.byValue:
		e.atDistance(rows.Partitions())
	case e.Kind == expr.CurrentRow:
		e.atRuns(rows.Peers(), e.past)
	default:
		return e.atValues(rows)
	}
	return nil
}

// atRuns puts the edge at the start of each row's run, or with next set to 1 at the start of the next.
func (e *edge) atRuns(starts []int32, next int) {
	for run, end := range starts[1:] {
		for row := starts[run]; row < end; row++ {
			e.places[row] = starts[run+next]
		}
	}
}

func (e *edge) atDistance(starts []int32) {
	distance := min(max(e.Rows, -math.MaxInt32), math.MaxInt32)
	if e.Kind == expr.Preceding {
		distance = -distance
	}
	distance += int64(e.past)
	for p, end := range starts[1:] {
		for row := starts[p]; row < end; row++ {
			e.places[row] = int32(min(max(int64(row)+distance, int64(starts[p])), int64(end)))
		}
	}
}

// atValues walks the edge forward through each partition, to the first row that is not before the
// bound's value, or for an end to the first that is after it.
func (e *edge) atValues(rows *ordered) error {
	values, err := e.values.Run(rows.batch)
	if err != nil {
		return err
	}
	key := rows.layout.KeysOf(rows.batch)[rows.partitionKeys]
	direction := rows.layout.Directions[rows.partitionKeys]
	starts := rows.Partitions()
	for p, end := range starts[1:] {
		place := starts[p]
		for row := place; row < end; row++ {
			for place < end && direction.Compare(key, int(place), values[0], int(row)) < e.past {
				place++
			}
			e.places[row] = place
		}
	}
	return nil
}
