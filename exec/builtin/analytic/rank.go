package analytic

import (
	"math"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func rankFunctions() []function.Def {
	denseRank := ranking("dense_rank", "Returns the number of the row's run of ties, from 1 and without gaps.",
		types.Int, "1\n2\n2\n3", denseRanks)
	denseRank.Positional = false
	return []function.Def{
		ranking("row_number", "Returns the place of the row in its partition, from 1.", types.Int, "1\n2\n3\n4", rowNumbers),
		ranking("rank", "Returns the place of the first row that ties with this one, from 1.", types.Int, "1\n2\n2\n4", ranks),
		denseRank,
		ranking("percent_rank", "Returns the share of the other rows that come strictly before this one.",
			types.Double, "0.0\n0.3333333333333333\n0.3333333333333333\n1.0", percentRanks),
		ranking("cume_dist", "Returns the share of the rows that come before this one or tie with it.",
			types.Double, "0.25\n0.75\n0.75\n1.0", cumulativeShares),
		{
			Name:       "ntile",
			Kind:       catalyst.WindowFunction,
			Usage:      "ntile(n)",
			Doc:        "Cuts the partition into n runs whose sizes differ by at most one, and returns the row's, from 1.",
			Examples:   example("ntile(2) OVER (ORDER BY x)", "1\n1\n2\n2"),
			Positional: true,
			Bind:       bindNtile,
			Analyze:    func(*expr.Aggregate) function.Analytic { return tiles },
		},
	}
}

func ranking(name, doc string, result *types.Type, want string, kernel func(*columnar.Vector, function.Ordered)) function.Def {
	return function.Def{
		Name:       name,
		Kind:       catalyst.WindowFunction,
		Usage:      name + "()",
		Doc:        doc,
		Examples:   example(name+"() OVER (ORDER BY x)", want),
		Positional: true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			if name == "row_number" || name == "cume_dist" {
				b.Arity(0, 0)
			}
			b.Args = nil // Spark replaces any arguments of the rank functions with the window's order
			return b.Aggregate(result), nil
		},
		Analyze: func(*expr.Aggregate) function.Analytic {
			return func(out *columnar.Vector, rows function.Ordered, _ []*columnar.Vector) error {
				if before, _ := rows.Outside(); result == types.Int && before+int64(out.Len()) > math.MaxInt32 {
					return sqlerr.New("ARITHMETIC_OVERFLOW", "%s overflows INT", name)
				}
				kernel(out, rows)
				return nil
			}
		},
	}
}

func rowNumbers(out *columnar.Vector, rows function.Ordered) {
	numbers := columnar.Values[int32](out)
	starts := rows.Partitions()
	before, _ := rows.Outside()
	for p, end := range starts[1:] {
		for row := starts[p]; row < end; row++ {
			numbers[row] = int32(before) + row - starts[p] + 1
		}
	}
}

// A tie is a run of rows that tie, and where it stands in its partition.
type tie struct {
	// before and size count the rows before the run, and in the partition. number counts the runs before it.
	before, size int64
	number       int32
	rows         int32
}

// byTies gives each row the value for its run of ties.
func byTies[T int32 | float64](out *columnar.Vector, rows function.Ordered, value func(tie) T) {
	values := columnar.Values[T](out)
	starts := rows.Partitions()
	peers := rows.Peers()
	before, after := rows.Outside()
	for p, end := range starts[1:] {
		t := tie{before: before, size: before + int64(end-starts[p]) + after}
		for ; peers[0] < end; peers = peers[1:] {
			t.rows = peers[1] - peers[0]
			x := value(t)
			for row := peers[0]; row < peers[1]; row++ {
				values[row] = x
			}
			t.before += int64(t.rows)
			t.number++
		}
	}
}

func ranks(out *columnar.Vector, rows function.Ordered) {
	byTies(out, rows, func(t tie) int32 { return int32(t.before) + 1 })
}

func denseRanks(out *columnar.Vector, rows function.Ordered) {
	byTies(out, rows, func(t tie) int32 { return t.number + 1 })
}

func percentRanks(out *columnar.Vector, rows function.Ordered) {
	byTies(out, rows, func(t tie) float64 { return float64(t.before) / float64(max(t.size-1, 1)) })
}

func cumulativeShares(out *columnar.Vector, rows function.Ordered) {
	byTies(out, rows, func(t tie) float64 { return float64(t.before+int64(t.rows)) / float64(t.size) })
}

func bindNtile(b *function.Binder) (expr.Expr, error) {
	b.Arity(0, 1)
	if len(b.Args) == 0 {
		b.Args = []expr.Expr{expr.Int(types.Int, 1)}
	}
	count := b.Constant(0)
	if b.Type(0).Kind != types.KindInt {
		b.Mismatch(0, "INT")
	}
	if count.Null || count.Int <= 0 {
		b.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "the number of runs must be positive")
	}
	return b.Aggregate(types.Int), nil
}

func tiles(out *columnar.Vector, rows function.Ordered, args []*columnar.Vector) error {
	numbers := columnar.Values[int32](out)
	starts := rows.Partitions()
	count := int64(columnar.Values[int32](args[0])[0])
	before, after := rows.Outside()
	for p, end := range starts[1:] {
		size := before + int64(end-starts[p]) + after
		// The first runs have one row more than the rest.
		short, longer := size/count, size%count
		for row := starts[p]; row < end; row++ {
			if place := before + int64(row-starts[p]); place < longer*(short+1) {
				numbers[row] = int32(place/(short+1)) + 1
			} else {
				numbers[row] = int32((place-longer)/short) + 1
			}
		}
	}
	return nil
}
