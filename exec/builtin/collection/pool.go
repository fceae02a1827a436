package collection

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/hashtable"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// elements lays the elements of a batch's lists end to end, leaving out the rows that are NULL in the result.
type elements struct {
	// columns are the elements of arrays, or the keys and the values of maps.
	columns []*columnar.Vector
	// starts has the first element of each row, and then their number. parents has the row of each element.
	starts, parents []int32

	rows    []int32
	picked  columnar.Batch
	indexes columnar.Vector
}

func (e *elements) load(lists, result *columnar.Vector) {
	spans := spansOf(lists)
	e.starts = memory.Reuse(e.starts, len(spans)+1)
	total := 0
	for row, span := range spans {
		e.starts[row] = int32(total)
		total += span.Len() * simd.Bit(!result.IsNull(row) && !lists.IsNull(row))
	}
	checkCount(total)
	e.starts[len(spans)] = int32(total)
	e.rows, e.parents = memory.Reuse(e.rows, total), memory.Reuse(e.parents, total)
	for row, span := range spans {
		next := int32(span.Start())
		for at := e.starts[row]; at < e.starts[row+1]; at++ {
			e.rows[at], e.parents[at] = next, int32(row)
			next++
		}
	}
	e.picked.Take(&columnar.Batch{Columns: lists.Children}, e.rows)
	e.columns = e.picked.Columns
}

// checkCount refuses more elements in one batch than one list may have; see [sqlerr.Recover].
func checkCount(n int) {
	if err := columnar.CheckLength(int64(n)); err != nil {
		panic(err)
	}
}

// of returns the elements of a row, as a range.
func (e *elements) of(row int) (from, to int32) {
	return e.starts[row], e.starts[row+1]
}

// positions returns the place of each element in its list, from 0.
func (e *elements) positions() *columnar.Vector {
	e.indexes.Reset(types.Int, len(e.parents))
	for at, row := range e.parents {
		int32s(&e.indexes)[at] = int32(at) - e.starts[row]
	}
	return &e.indexes
}

// show makes out lists of the same lengths, over other columns that are as long as the elements.
func (e *elements) show(out *columnar.Vector, columns ...*columnar.Vector) {
	for row, spans := 0, spansOf(out); row < len(spans); row++ {
		spans[row] = columnar.MakeSpan(int(e.starts[row]), int(e.starts[row+1]-e.starts[row]))
	}
	for c, column := range columns {
		out.Children[c].Alias(column)
	}
}

// A pool holds copies of the values that results are picked from. Its first row is NULL.
type pool struct {
	columnar.Vector
}

// nullPick is the row of a pool that is NULL.
const nullPick = 0

func (p *pool) reset(t *types.Type) {
	p.Reset(t, 0)
	p.AppendNull()
}

// add copies v, and returns the row of its first value.
func (p *pool) add(v *columnar.Vector) int32 {
	first := p.Len()
	p.AppendVector(v)
	return int32(first)
}

// picks builds the lists of a result, a row at a time, as rows of some source.
type picks struct {
	rows  []int32
	start int
}

func (p *picks) pick(row int32) {
	p.rows = append(p.rows, row)
}

func (p *picks) pickRange(from, to int32) {
	for row := from; row < to; row++ {
		p.rows = append(p.rows, row)
	}
}

func (p *picks) repeat(row int32, count int) {
	checkCount(len(p.rows) + count)
	p.rows = memory.Extend(p.rows, len(p.rows)+count)
	simd.Fill(p.rows[len(p.rows)-count:], row)
}

// build calls list to pick the elements of each row of out that is not NULL, and then takes them from sources.
func (p *picks) build(out *columnar.Vector, list func(row int) error, sources ...*columnar.Vector) error {
	p.rows = p.rows[:0]
	for row, spans := 0, spansOf(out); row < len(spans); row++ {
		if out.IsNull(row) {
			continue
		}
		p.start = len(p.rows)
		if err := list(row); err != nil {
			return err
		}
		checkCount(len(p.rows))
		spans[row] = columnar.MakeSpan(p.start, len(p.rows)-p.start)
	}
	for c, source := range sources {
		out.Children[c].Take(source, p.rows)
	}
	return nil
}

// workspace is the scratch space of the functions that rearrange one or two lists.
type workspace struct {
	picks
	first, second elements
	pool          pool
	numbering     numbering
}

// A numbering gives equal values of one batch the same number, so that lists are compared in linear time.
type numbering struct {
	table *hashtable.Table
	ids   []int32
	// marks has, for each number, what its user last noted, or 0.
	marks []int32
	// kept holds the keys and the values of maps that have lost repeated keys.
	kept [2]columnar.Vector
}

func (n *numbering) number(v *columnar.Vector) []int32 {
	if n.table == nil {
		n.table = hashtable.New([]*types.Type{v.Type})
	}
	n.table.Reset(0)
	n.ids = memory.Reuse(n.ids, v.Len())
	if v.Len() > 0 {
		n.table.Insert(n.ids, []*columnar.Vector{v})
	}
	n.marks = memory.ExtendZeroed(n.marks[:0], n.table.Len())
	return n.ids
}

// takeOrNull makes out the given rows of source, and NULL for a negative one. It overwrites rows.
func takeOrNull(out, source *columnar.Vector, rows []int32) {
	if source.Len() == 0 {
		clear(out.MutableValid())
		return
	}
	var missing []int32
	for i, row := range rows {
		if row < 0 {
			rows[i], missing = 0, append(missing, int32(i))
		}
	}
	out.Take(source, rows)
	for _, row := range missing {
		out.SetNull(int(row))
	}
}
