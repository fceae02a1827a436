package parquet

import (
	"math"
	"strings"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources"
)

// A summary is what a file says of a column in one row group or page. The zero value knows nothing.
type summary struct {
	// lo and hi bound the values other than NaN, or have no Type.
	lo, hi            columnar.Value
	noNulls, allNulls bool
}

func (s *summary) mayMatch(p sources.Predicate) bool {
	switch {
	case p.Op == sources.IsNull:
		return !s.noNulls
	case s.allNulls:
		return false
	case s.lo.Type == nil || p.MayMatchRange(s.lo, s.hi):
		return true
	default:
		return s.lo.Type.IsFloating() && p.Matches(columnar.Value{Type: s.lo.Type, Float: math.NaN()})
	}
}

// summarize returns the summaries of a column, by file and row group.
func (r *relation) summarize(column int) ([][]summary, error) {
	return r.summaries[column].get(func() ([][]summary, error) {
		field := r.schema[column]
		all := make([][]summary, len(r.files))
		for i, f := range r.files {
			var err error
			if all[i], err = f.summarize(r.nodes[f.root][column], field.Type); err != nil {
				return nil, f.columnFailure(field.Name, err)
			}
		}
		return all, nil
	})
}

func (f *file) summarize(n *node, t *types.Type) ([]summary, error) {
	summaries := make([]summary, len(f.groups))
	if n == nil {
		for i := range summaries {
			summaries[i].allNulls = true
		}
		return summaries, nil
	}
	if !n.isLeaf() || !sources.Convertible(n.typ, t) {
		return summaries, nil
	}
	chunks, err := f.chunks(n)
	if err != nil {
		return nil, err
	}
	bounds := newBoundReader(f, n, t)
	for i, chunk := range chunks {
		stats := chunk.MetaData.Statistics
		if stats == nil {
			continue
		}
		switch {
		case stats.MinValue != nil && stats.MaxValue != nil:
			summaries[i] = bounds.read(stats.MinValue, stats.MaxValue)
		case n.order == signed:
			summaries[i] = bounds.read(stats.Min, stats.Max)
		}
		if stats.NullCount != nil && f.countsNulls() && n.typ.Kind != types.KindNull {
			summaries[i].noNulls = *stats.NullCount == 0
			summaries[i].allNulls = *stats.NullCount == f.groups[i].rows && n.definition > 0 && summaries[i].lo.Type == nil
		}
	}
	return summaries, nil
}

// countsNulls reports whether the file's writer is not one that is known to miscount NULLs.
func (f *file) countsNulls() bool {
	return !strings.HasPrefix(f.meta.GetCreatedBy(), "parquet-go version latest")
}

// A boundReader decodes the least and greatest values that a file declares for a leaf.
type boundReader struct {
	leaf    *node
	trusted bool
	conversion
	pair columnar.Vector
}

func newBoundReader(f *file, leaf *node, t *types.Type) *boundReader {
	b := &boundReader{leaf: leaf, trusted: leaf.order != unordered, conversion: newConversion(leaf, t)}
	if leaf.convertBound != nil {
		b.convert = leaf.convertBound
	}
	// An order that we do not know is harmless for floats only, where it concerns NaN and zero.
	if orders := f.meta.ColumnOrders; leaf.index < len(orders) && orders[leaf.index].TYPE_ORDER == nil && !leaf.typ.IsFloating() {
		b.trusted = false
	}
	// Early Arrow compared the bytes of decimals as unsigned.
	by := f.meta.GetCreatedBy()
	early := strings.HasPrefix(by, "parquet-cpp version") || strings.HasPrefix(by, "parquet-cpp-arrow version 3.")
	if early && leaf.typ.Kind == types.KindDecimal && b.stored == types.Binary {
		b.trusted = false
	}
	return b
}

// read returns the summary with the given plain bounds, or with none if they cannot be relied on.
func (b *boundReader) read(lo, hi []byte) summary {
	width := b.leaf.width
	if !b.trusted || width > 0 && (len(lo) != width || len(hi) != width) {
		return summary{}
	}
	if storedType(b.leaf.physical) == types.Binary {
		b.pair.Reset(b.stored, 0)
		b.pair.AppendBytes(lo)
		b.pair.AppendBytes(hi)
	} else {
		b.pair.Reset(b.stored, 2)
		copy(b.pair.Slots(), lo)
		copy(b.pair.Slots()[width:], hi)
	}
	if b.leaf.physical == format.Type_BOOLEAN && lo[0]|hi[0] > 1 {
		return summary{}
	}
	pair, err := b.apply(&b.pair)
	if err != nil {
		return summary{}
	}
	s := summary{lo: pair.Value(0), hi: pair.Value(1)}
	if math.IsNaN(s.lo.Float) || math.IsNaN(s.hi.Float) || s.lo.Compare(s.hi) > 0 {
		return summary{}
	}
	return s
}
