package aggregation

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A filtered computes expressions for the rows that pass a FILTER clause, and for no others.
type filtered struct {
	// predicate is nil if there is no clause.
	predicate    *eval.Predicate
	program      *eval.Program
	positions    []int
	used, passed columnar.Batch
}

type compileFunc func([]expr.Expr, []*expr.Column) (*eval.Program, error)

func newFiltered(env eval.Env, compile compileFunc, list []expr.Expr, filter expr.Expr, input []*expr.Column) (f *filtered, err error) {
	f = &filtered{}
	if filter != nil {
		if f.predicate, err = env.CompilePredicate(filter, input); err != nil {
			return nil, err
		}
		all := input
		used := expr.References(list...)
		input = slices.DeleteFunc(slices.Clone(all), func(c *expr.Column) bool { return !used.Has(c) })
		f.positions = operator.Positions(input, all)
	}
	f.program, err = compile(list, input)
	return f, err
}

// run calls use with the values, and with the rows of b that they are for, or nil for all. It does not if there is none.
func (f *filtered) run(b *columnar.Batch, use func(values []*columnar.Vector, rows []int32, n int) error) error {
	var rows []int32
	if f.predicate != nil {
		var err error
		if rows, err = f.predicate.Select(b); err != nil || len(rows) == 0 {
			return err
		}
		f.passed.Take(operator.Pick(&f.used, b, f.positions), rows)
		b = &f.passed
	}
	values, err := f.program.Run(b)
	if err != nil {
		return err
	}
	return use(values, rows, b.Rows)
}

// A feeder gives rows to the accumulators of some calls with one FILTER clause, whose arguments share work.
type feeder struct {
	*filtered
	// targets are the positions of the calls, and widths the numbers of their operands.
	targets, widths []int
	ids             []int32
}

func newFeeders(env eval.Env, calls []*expr.Aggregate, input []*expr.Column) ([]*feeder, error) {
	var feeders []*feeder
	for _, targets := range classify(calls, func(a, b *expr.Aggregate) bool { return expr.Equal(a.Filter, b.Filter) }) {
		f := &feeder{targets: targets}
		var list []expr.Expr
		for _, target := range targets {
			own := calls[target].Operands()
			list, f.widths = append(list, own...), append(f.widths, len(own))
		}
		var err error
		if f.filtered, err = newFiltered(env, env.CompileFlat, list, calls[targets[0]].Filter, input); err != nil {
			return nil, err
		}
		feeders = append(feeders, f)
	}
	return feeders, nil
}

func (f *feeder) feed(g *groups, assigned function.Groups, b *columnar.Batch) error {
	return f.run(b, func(values []*columnar.Vector, rows []int32, _ int) error {
		if rows != nil {
			f.ids = memory.Reuse(f.ids, len(rows))
			simd.Gather(f.ids, assigned.IDs, rows)
			assigned.IDs = f.ids
		}
		for i, target := range f.targets {
			if err := g.accumulators[target].Update(assigned, values[:f.widths[i]]); err != nil {
				return g.locate(err, target)
			}
			values = values[f.widths[i]:]
		}
		return nil
	})
}

// classify returns the positions of calls, in classes of those that are alike.
func classify(calls []*expr.Aggregate, alike func(a, b *expr.Aggregate) bool) [][]int {
	var classes [][]int
	for i, call := range calls {
		class := slices.IndexFunc(classes, func(class []int) bool { return alike(calls[class[0]], call) })
		if class < 0 {
			class = len(classes)
			classes = append(classes, nil)
		}
		classes[class] = append(classes[class], i)
	}
	return classes
}
