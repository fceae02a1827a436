package join

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
)

// A prober joins the probe rows of one task.
type prober struct {
	*join
	*table
	task   *rdd.Task
	emit   operator.Emit
	output *assembler

	operands *eval.Program
	lookup   func(*candidates, []*columnar.Vector, int)
	// checked has the columns of the residual condition and of the test.
	checked  *assembler
	residual *eval.Predicate
	test     *eval.Program
	// tracksProbe is set if a probe row may be yielded by itself, depending on whether it matched.
	tracksProbe bool
	// past is nil if the table has all build rows that the probe rows can match.
	past *history

	batch *columnar.Batch
	found candidates
	// matched flags the rows of batch that have a match, and unknown those for which a test was NULL.
	matched, unknown     []bool
	probeRows, buildRows []int32
	flags                []bool
	markColumn           columnar.Vector
}

func newProber(j *join, t *table, task *rdd.Task, partition int, emit operator.Emit) (p *prober, err error) {
	p = &prober{join: j, table: t, task: task, emit: emit, output: newAssembler(j, t, j.Columns), lookup: t.index.newLookup()}
	p.tracksProbe = j.KeepsProbeRows() || j.Kind == plan.Semi && !j.BuildLeft
	env := j.q.Env(partition)
	if p.operands, err = env.Compile(j.probeKeys(), j.Probe.Output()); err != nil {
		return nil, err
	}
	checked := slices.DeleteFunc(expr.References(j.Residual, j.Test).Sorted(), func(c *expr.Column) bool { return env.Constants[c.ID] != nil })
	p.checked = newAssembler(j, t, checked)
	if j.Residual != nil {
		if p.residual, err = env.CompilePredicate(j.Residual, checked); err != nil {
			return nil, err
		}
	}
	if j.Test != nil {
		p.test, err = env.CompileFlat([]expr.Expr{j.Test}, checked)
	}
	return p, err
}

func (p *prober) probe(b *columnar.Batch) error {
	p.batch = b
	keys, err := p.operands.Run(b)
	if err != nil {
		return err
	}
	p.lookup(&p.found, keys, b.Rows)
	if p.tracksProbe && p.past != nil {
		p.matched, p.unknown = p.past.next(b.Rows)
	} else if p.tracksProbe {
		p.matched = memory.ExtendZeroed(p.matched[:0], b.Rows)
		p.unknown = memory.ExtendZeroed(p.unknown[:0], b.Rows)
	}
	switch {
	case !p.needsEveryMatch():
		p.noteCandidates(keys)
	case p.found.single:
		err = p.pairSingles()
	default:
		err = p.pairRanges()
	}
	if err != nil || !p.tracksProbe || p.past != nil && !p.past.complete {
		return err
	}
	rows := p.chooseLoneRows(p.matched, p.unknown)
	return p.yield(&pairing{batch: b, probe: rows, whole: len(rows) == b.Rows, marks: &p.markColumn})
}

// noteCandidates settles a join in which any candidate is a match, and one is enough.
func (p *prober) noteCandidates(keys []*columnar.Vector) {
	for i, from := range p.found.from {
		p.matched[i] = p.matched[i] || from >= 0 && (p.found.single || from < p.found.to[i])
	}
	if p.NullAware && !p.buildIsEmpty && (p.buildHasNull || keys[0].Valid != nil) {
		for i := range p.unknown {
			p.unknown[i] = p.buildHasNull || keys[0].IsNull(i)
		}
	}
}

func (p *prober) pairSingles() error {
	places := p.found.from
	if least, _ := simd.MinMax(places); least >= 0 {
		p.probeRows = simd.Iota(p.probeRows, len(places))
		return p.pair(p.probeRows, places, true)
	}
	p.probeRows = memory.Reuse(p.probeRows, len(places))
	rows, count := p.probeRows, 0
	for i, place := range places {
		rows[count], places[count] = int32(i), place
		count += simd.Bit(place >= 0)
	}
	return p.pair(rows[:count], places[:count], false)
}

// pairRanges pairs each probe row with each of its candidates, a batch of pairs at a time.
func (p *prober) pairRanges() error {
	size := p.q.BatchSize
	p.probeRows = memory.Reuse(p.probeRows, size)
	p.buildRows = memory.Reuse(p.buildRows, size)
	rows, places, count := p.probeRows, p.buildRows, 0
	// A semi join has no use for a row's second match, nor for marking a key's rows again.
	untilMatched := p.tracksProbe && !p.Kind.YieldsRight()
	untilMarked := p.marksOnly() && p.Residual == nil
	for i, from := range p.found.from {
		to := p.found.to[i]
		if untilMarked && from < to && p.marked(p.found.row(to-1)) {
			continue
		}
		for place := from; place < to; place++ {
			rows[count], places[count] = int32(i), place
			count++
			if count < size {
				continue
			}
			if err := p.pair(rows, places, false); err != nil {
				return err
			}
			count = 0
			if untilMatched && p.matched[i] {
				break
			}
		}
	}
	return p.pair(rows[:count], places[:count], false)
}

func (c *candidates) row(place int32) int32 {
	if c.order == nil {
		return place
	}
	return c.order[place]
}

// pair checks candidate pairs, and notes and yields those that match. It overwrites both lists.
func (p *prober) pair(rows, places []int32, whole bool) error {
	if err := p.task.Err(); err != nil || len(rows) == 0 {
		return err
	}
	if p.found.order != nil {
		simd.Gather(places, p.found.order, places)
	}
	pairs := pairing{batch: p.batch, probe: rows, build: places, whole: whole}
	if p.residual != nil {
		passed, err := p.residual.Select(p.checked.assemble(&pairs))
		if err != nil || len(passed) == 0 {
			return err
		}
		if len(passed) < len(rows) {
			simd.Gather(rows, rows, passed)
			simd.Gather(places, places, passed)
			pairs.probe = rows[:len(passed)]
			pairs.build = places[:len(passed)]
			pairs.whole = false
		}
	}
	if p.marks != nil {
		p.mark(pairs.build)
	}
	if p.tracksProbe {
		if err := p.noteMatches(&pairs); err != nil {
			return err
		}
	}
	if !p.Kind.YieldsRight() {
		return nil
	}
	return p.yield(&pairs)
}

func (p *prober) noteMatches(pairs *pairing) error {
	if p.test != nil {
		results, err := p.test.Run(p.checked.assemble(pairs))
		if err != nil {
			return err
		}
		for i, passed := range columnar.Values[bool](results[0]) {
			row, null := pairs.probe[i], results[0].IsNull(i)
			p.matched[row] = p.matched[row] || passed && !null
			p.unknown[row] = p.unknown[row] || null
		}
		return nil
	}
	single := p.Kind == plan.Single
	for _, row := range pairs.probe {
		if single && p.matched[row] {
			return TooManyRows()
		}
		p.matched[row] = true
	}
	return nil
}

// chooseLoneRows returns the rows that are yielded without a partner, and makes their marks.
// unknown, which may be nil, flags the rows whose mark is NULL unless they matched.
func (p *prober) chooseLoneRows(matched, unknown []bool) []int32 {
	p.flags = memory.Reuse(p.flags, len(matched))
	simd.Fill(p.flags, true)
	if p.Kind == plan.Mark {
		columnar.Wrap(&p.markColumn, types.Boolean, matched)
		for i, null := range unknown {
			if null && !matched[i] {
				p.markColumn.SetNull(i)
			}
		}
	} else {
		simd.KeepIf(p.flags, matched, p.Kind == plan.Semi)
		if unknown != nil && p.Kind == plan.Anti {
			simd.KeepIf(p.flags, unknown, false)
		}
	}
	p.probeRows = simd.Select(memory.Reuse(p.probeRows, len(matched)), p.flags)
	return p.probeRows
}

// emitBuildRows yields those of the build rows [from, to) that their marks call for, without a partner.
func (p *prober) emitBuildRows(from, to int) error {
	p.matched = nil // it may be part of a history
	for ; from < to; from += p.q.BatchSize {
		p.matched = memory.Reuse(p.matched, min(p.q.BatchSize, to-from))
		for i := range p.matched {
			p.matched[i] = p.marked(int32(from + i))
		}
		rows := p.chooseLoneRows(p.matched, nil)
		simd.AddScaled(rows, rows, 0, int32(from))
		if err := p.yield(&pairing{build: rows, marks: &p.markColumn}); err != nil {
			return err
		}
	}
	return nil
}

func (p *prober) yield(pairs *pairing) error {
	if err := p.task.Err(); err != nil || len(pairs.probe)+len(pairs.build) == 0 {
		return err
	}
	return p.emit(p.output.assemble(pairs))
}

// TooManyRows returns the error of a scalar subquery that has a second row.
func TooManyRows() error {
	return sqlerr.New("SCALAR_SUBQUERY_TOO_MANY_ROWS", "a subquery used as a value returned more than one row")
}
