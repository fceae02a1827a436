package collection

import (
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func folds() []function.Def {
	return []function.Def{{
		Name:         "aggregate",
		Aliases:      []string{"reduce"},
		Usage:        "aggregate(array, start, (state, x) -> state[, state -> result])",
		Doc:          "Folds the elements into a state, from the first to the last, and then applies the second function, if given.",
		Examples:     function.Shows("aggregate(array(4, 5), 1, (p, x) -> p * x, p -> -p)", "-20"),
		HandlesNulls: true,
		Bind:         bindFold,
		Compile:      scratch(fold),
	}}
}

func bindFold(b *function.Binder) (expr.Expr, error) {
	b.Arity(3, 4)
	state := b.Type(1)
	step := b.Lambda(2, 2, state, expectKind(b, 0, types.KindArray).Elem)
	if !coerce.SameButForNames(step.Type(), state) {
		b.Mismatch(2, state.SQL())
	}
	b.Args[2] = &expr.Lambda{Params: step.Params, Body: b.Converted(step.Body, state)}
	if len(b.Args) == 4 {
		return b.Call(b.Lambda(3, 1, state).Type()), nil
	}
	return b.Call(state), nil
}

// A stepper goes through the arrays of a batch side by side, one place at a time, for functions
// whose lambda must meet an element only after those before it.
type stepper struct {
	// rows are those still going, and kept their positions among the rows of the step before.
	rows, kept, sources []int32
	element             columnar.Vector

	unknown        []bool
	states         [2]columnar.Vector
	finished, sole columnar.Vector
	places, ended  []int32
}

func (s *stepper) start(arrays *columnar.Vector) {
	s.rows = simd.Iota(s.rows, arrays.Len())
	if arrays.Valid != nil {
		s.rows = arrays.Valid.Rows(s.rows[:0], arrays.Len(), true)
	}
}

// advance keeps the rows that have an element at place and are not stopped, loads those elements,
// and reports whether there is any.
func (s *stepper) advance(arrays *columnar.Vector, place int, stopped func(row int32) bool) bool {
	rows := s.rows
	spans := spansOf(arrays)
	s.rows = s.rows[:0]
	s.kept = s.kept[:0]
	s.ended = s.ended[:0]
	s.sources = s.sources[:0]
	for i, row := range rows {
		if place >= spans[row].Len() || stopped(row) {
			s.places[row], s.ended = int32(s.finished.Len()+len(s.ended)), append(s.ended, int32(i))
			continue
		}
		s.rows, s.kept = append(s.rows, row), append(s.kept, int32(i))
		s.sources = append(s.sources, int32(spans[row].Start()+place))
	}
	s.element.Take(arrays.Children[0], s.sources)
	return len(s.rows) > 0
}

// quantify is exists if decider is true, and otherwise forall.
func (s *stepper) quantify(out, arrays *columnar.Vector, condition function.Lambda, decider bool) error {
	s.start(arrays)
	s.places = memory.Reuse(s.places, out.Len())
	s.unknown = memory.ExtendZeroed(s.unknown[:0], out.Len())
	answers := columnar.Values[bool](out)
	simd.Fill(answers, !decider)
	for place := 0; s.advance(arrays, place, func(row int32) bool { return answers[row] == decider }); place++ {
		results, err := condition(s.rows, &s.element)
		if err != nil {
			return err
		}
		for i, result := range columnar.Values[bool](results) {
			if results.IsNull(i) {
				s.unknown[s.rows[i]] = true
			} else if result == decider {
				answers[s.rows[i]] = decider
			}
		}
	}
	for row, unknown := range s.unknown {
		if unknown && answers[row] != decider {
			out.SetNull(row)
		}
	}
	return nil
}

func fold(s *stepper, site *function.Site, out *columnar.Vector, args []*columnar.Vector) error {
	arrays := args[0]
	s.start(arrays)
	s.places = memory.Reuse(s.places, out.Len())
	s.finished.Reset(args[1].Type, 0)
	s.sole.Take(args[1], s.rows)
	state := &s.sole
	for place := 0; ; place++ {
		going := s.advance(arrays, place, func(int32) bool { return false })
		s.finished.AppendRows(state, s.ended)
		if !going {
			break
		}
		// A copy, because the lambda's next result takes the memory of its last, which may also be its parameter.
		next := &s.states[place%2]
		next.Reset(state.Type, 0)
		next.AppendRows(state, s.kept)
		var err error
		if state, err = site.Lambdas[2](s.rows, next, &s.element); err != nil {
			return err
		}
	}
	s.start(arrays)
	s.kept = memory.Reuse(s.kept, len(s.rows))
	simd.Gather(s.kept, s.places, s.rows)
	s.sole.Take(&s.finished, s.kept)
	results := &s.sole
	if len(args) == 4 {
		var err error
		if results, err = site.Lambdas[3](s.rows, results); err != nil {
			return err
		}
	}
	simd.Fill(s.places, -1)
	for i, row := range s.rows {
		s.places[row] = int32(i)
	}
	takeOrNull(out, results, s.places)
	return nil
}
