package join

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
)

// maxDictionary is the most build rows that are passed on as a dictionary. Every task may work through all of it.
const maxDictionary = 1 << 17

// An assembler makes batches of some columns out of rows of the two sides.
type assembler struct {
	columns []assembledColumn
	out     columnar.Batch
}

type assembledColumn struct {
	*expr.Column
	// probe is the column's position on the probe side, and build its stored vector. A mark has neither.
	probe   int
	build   *columnar.Vector
	nulls   *columnar.Vector
	scratch columnar.Vector
}

func newAssembler(j *join, t *table, columns []*expr.Column) *assembler {
	a := &assembler{columns: make([]assembledColumn, len(columns))}
	a.out.Columns = make([]*columnar.Vector, len(columns))
	probe := j.Probe.Output()
	for i, column := range columns {
		a.columns[i] = assembledColumn{Column: column, probe: expr.IndexOf(probe, column.ID)}
		if at := expr.IndexOf(j.stored, column.ID); at >= 0 {
			a.columns[i].build = t.rows.Columns[at]
		}
	}
	return a
}

// A pairing is rows of the two sides, side by side. A side whose rows are nil is NULL.
type pairing struct {
	batch        *columnar.Batch
	probe, build []int32
	// whole is set if probe is every row of batch in turn.
	whole bool
	// marks is the mark of each row, for a mark join.
	marks *columnar.Vector
}

func (a *assembler) assemble(p *pairing) *columnar.Batch {
	a.out.Rows = max(len(p.probe), len(p.build))
	for i := range a.columns {
		c := &a.columns[i]
		a.out.Columns[i] = &c.scratch
		switch {
		case c.probe < 0 && c.build == nil:
			a.out.Columns[i] = p.marks
		case c.probe >= 0 && p.whole:
			a.out.Columns[i] = p.batch.Columns[c.probe]
		case c.probe >= 0 && p.probe != nil:
			c.scratch.Take(p.batch.Columns[c.probe], p.probe)
		case c.build == nil || p.build == nil:
			if c.nulls == nil || c.nulls.Len() < a.out.Rows {
				c.nulls = columnar.NullValue(c.T).Repeat(2 * a.out.Rows)
			}
			c.scratch.Slice(c.nulls, 0, a.out.Rows)
		case c.build.Layout() == columnar.LayoutBytes && c.build.Len() <= maxDictionary:
			// As a dictionary, the text is gathered late, and work on it is done once a build row.
			c.scratch.Encode(c.build, p.build)
		default:
			c.scratch.Take(c.build, p.build)
		}
	}
	return &a.out
}
