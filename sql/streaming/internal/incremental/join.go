package incremental

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// A joining is one run of a join. A row's flag in its table tells that it has had a match.
type joining struct {
	*join
	*Run
	lefts, rights *state.Table
	residual      *eval.Predicate
	output        *output
	// pairs has the left rows and the right rows whose keys are equal, and that have not been tested.
	pairs [2][]int32
}

func (s *join) run(r *Run) (err error) {
	j := &joining{join: s, Run: r, lefts: r.Tables[s.left.table], rights: r.Tables[s.right.table], output: r.output(s.out)}
	if s.residual != nil {
		env := eval.Env{Functions: r.plan.statement.Registry}
		if j.residual, err = env.CompilePredicate(s.residual, slices.Concat(s.left.columns, s.right.columns)); err != nil {
			return err
		}
	}
	sides := []*side{&s.left, &s.right}
	for _, side := range sides {
		if err := r.each(side.below, func(b *columnar.Batch) error { return j.absorb(side, b) }); err != nil {
			return err
		}
	}
	for _, side := range sides {
		table := r.Tables[side.table]
		err := table.Expire(r.Watermark-s.watermark.behind, func(rows []int32) error {
			rows = slices.DeleteFunc(rows, table.Marked)
			return j.emitUnmatched(side, table.ValuesOf(rows), len(rows))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// absorb stores some rows of one side, and joins them with those that the other side has.
func (j *joining) absorb(s *side, b *columnar.Batch) error {
	values := b.Columns[:len(s.columns)]
	keys := b.Columns[len(s.columns):][:len(s.keys)]
	last := b.Columns[len(b.Columns)-sideColumns:]
	own, other, at := j.lefts, j.rights, 0
	if s == &j.right {
		own, other, at = j.rights, j.lefts, 1
	}
	var kept, stored, hopeless []int32
	for i, key := range own.Intern(keys, b.Rows) {
		switch {
		case j.isLate(last[momentColumn], i, j.watermark):
			j.LateRows++
		case columnar.Values[bool](last[eligibleColumn])[i]:
			kept = append(kept, int32(i))
			stored = append(stored, own.Add(key, expiryAt(last[boundColumn], i, s.wait)))
		default:
			hopeless = append(hopeless, int32(i))
		}
	}
	if err := own.AddValues(values, kept); err != nil {
		return err
	}
	otherKeys := other.Intern(keys, b.Rows)
	matchable := columnar.Values[bool](last[matchableColumn])
	for k, i := range kept {
		if !matchable[i] {
			continue
		}
		for match := range other.WithKey(otherKeys[i]) {
			j.pairs[at], j.pairs[1-at] = append(j.pairs[at], stored[k]), append(j.pairs[1-at], match)
			if len(j.pairs[0]) < columnar.BatchSize {
				continue
			}
			if err := j.testPairs(); err != nil {
				return err
			}
		}
	}
	if err := j.testPairs(); err != nil {
		return err
	}
	return j.emitUnmatched(s, take(values, hopeless), len(hopeless))
}

// testPairs acts on the pairs that meet the whole condition, and forgets all.
func (j *joining) testPairs() error {
	lefts, rights := j.pairs[0], j.pairs[1]
	j.pairs[0], j.pairs[1] = lefts[:0], rights[:0]
	if err := j.context().Err(); err != nil || len(lefts) == 0 {
		return err
	}
	paired := &columnar.Batch{Rows: len(lefts), Columns: slices.Concat(j.lefts.ValuesOf(lefts), j.rights.ValuesOf(rights))}
	matches := identity(paired.Rows)
	if j.residual != nil {
		var err error
		if matches, err = j.residual.Select(paired); err != nil {
			return err
		}
	}
	if j.kind.YieldsRight() {
		j.markMatches(lefts, rights, matches)
		return j.output.add(len(matches), take(paired.Columns, matches))
	}
	// One match settles a left row.
	var settled []int32
	for _, pair := range matches {
		if j.lefts.Remove(lefts[pair]) && j.kind == plan.Semi {
			settled = append(settled, lefts[pair])
		}
	}
	return j.output.add(len(settled), j.lefts.ValuesOf(settled))
}

func (j *joining) markMatches(lefts, rights, matches []int32) {
	for _, pair := range matches {
		if j.left.preserved {
			j.lefts.Mark(lefts[pair])
		}
		if j.right.preserved {
			j.rights.Mark(rights[pair])
		}
	}
}

// emitUnmatched yields n rows of one side that will never have a match, if the join keeps those.
func (j *joining) emitUnmatched(s *side, values []*columnar.Vector, n int) error {
	switch {
	case !s.preserved:
		return nil
	case j.kind == plan.Anti:
		return j.output.add(n, values)
	case s == &j.left:
		return j.output.add(n, values, nulls(j.right.columns, n))
	}
	return j.output.add(n, nulls(j.left.columns, n), values)
}

func nulls(columns []*expr.Column, n int) []*columnar.Vector {
	padding := columnar.NewBatch(expr.Types(columns))
	for _, column := range padding.Columns {
		column.AppendNulls(n)
	}
	return padding.Columns
}
