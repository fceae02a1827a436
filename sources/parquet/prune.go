package parquet

import (
	"errors"
	"slices"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/parquet/internal/compact"
)

// maxProbes is the longest list of values that is looked for in a dictionary or a Bloom filter.
const maxProbes = 16

var errIndex = errors.New("its page index or Bloom filter is damaged")

// rowsToRead returns the rows of a split that statistics, dictionaries, Bloom filters and page
// indexes do not rule out.
func (r *reader) rowsToRead(split Split, predicates []sources.Predicate) ([]rowRange, error) {
	if possible, err := r.relation.mayMatch(split, predicates); !possible {
		return nil, err
	}
	ranges := []rowRange{{split.Start, split.End}}
	for _, p := range predicates {
		at := slices.IndexFunc(r.request, func(c sources.Column) bool { return c.Index == p.Column })
		if at < 0 || len(ranges) == 0 {
			continue
		}
		column, flat := r.columns[at].(*flatColumn)
		if !flat {
			continue
		}
		var err error
		if ranges, err = column.narrow(ranges, p); err != nil {
			return nil, r.file.columnFailure(r.relation.schema[p.Column].Name, err)
		}
	}
	return ranges, nil
}

// narrow returns the part of the ranges in which p may hold.
func (c *flatColumn) narrow(ranges []rowRange, p sources.Predicate) ([]rowRange, error) {
	chunks, err := c.file.chunks(c.leaf)
	if err != nil {
		return nil, err
	}
	chunk := chunks[c.group]
	if p.Op == sources.In && len(p.Values) <= maxProbes || p.Op == sources.StartsWith {
		if possible, err := c.mayContain(chunk.MetaData, p); !possible {
			return nil, err
		}
	}
	// IS NOT NULL comes with every join, and seldom excludes a page.
	if chunk.ColumnIndexOffset == nil || chunk.OffsetIndexOffset == nil || p.Op == sources.IsNotNull {
		return ranges, nil
	}
	pages, err := c.matchingPages(chunk, p)
	return intersect(ranges, pages), err
}

func (c *flatColumn) mayContain(meta *format.ColumnMetaData, p sources.Predicate) (bool, error) {
	if !onlyCodes(meta) {
		return c.bloomMayContain(meta, p)
	}
	entries, err := c.peekDictionary()
	if entries == nil || err != nil {
		return err == nil, err
	}
	return anyMatches(entries, p), nil
}

// onlyCodes reports whether every data page of a chunk is known to use its dictionary.
func onlyCodes(meta *format.ColumnMetaData) bool {
	isCodes := func(e format.Encoding) bool {
		return e == format.Encoding_PLAIN_DICTIONARY || e == format.Encoding_RLE_DICTIONARY
	}
	if len(meta.EncodingStats) > 0 {
		return !slices.ContainsFunc(meta.EncodingStats, func(s *format.PageEncodingStats) bool {
			return s.PageType != format.PageType_DICTIONARY_PAGE && !isCodes(s.Encoding)
		})
	}
	// Writers that list RLE_DICTIONARY alone may have left a fallback to PLAIN unlisted too.
	return slices.Contains(meta.Encodings, format.Encoding_PLAIN_DICTIONARY) && meta.Type != format.Type_BOOLEAN &&
		!slices.ContainsFunc(meta.Encodings, func(e format.Encoding) bool {
			return !isCodes(e) && e != format.Encoding_RLE && e != format.Encoding_BIT_PACKED
		})
}

// anyMatches reports whether an In or StartsWith predicate may hold for an entry of a dictionary.
func anyMatches(entries *columnar.Vector, p sources.Predicate) bool {
	return slices.ContainsFunc(p.Values, func(x columnar.Value) bool {
		switch entries.Layout() {
		case columnar.LayoutInt32:
			return slices.Contains(columnar.Values[int32](entries), int32(x.Int))
		case columnar.LayoutInt64:
			// A value has its slot in one of these two, and zero in the other.
			return slices.Contains(columnar.Values[int64](entries), x.Int|int64(x.Decimal.Lo))
		case columnar.LayoutBytes:
			heap := entries.Heap()
			n := len(x.Text)
			return slices.ContainsFunc(columnar.Values[columnar.Span](entries), func(s columnar.Span) bool {
				return (s.Len() == n || p.Op == sources.StartsWith && s.Len() > n) && string(s.Of(heap)[:n]) == x.Text
			})
		default:
			return true
		}
	})
}

// readIndex decodes a structure that lies among the file's data, and returns its size.
func (s *scan) readIndex(into compact.Struct, offset, size int64) (int64, error) {
	if offset < 0 || size <= 0 || size > s.file.dataEnd-offset {
		return 0, errIndex
	}
	data := make([]byte, size)
	if err := s.read(data, offset); err != nil {
		return 0, err
	}
	s.thrift.Reset(data)
	if s.thrift.Decode(into) != nil {
		return 0, errIndex
	}
	return int64(s.thrift.Pos()), nil
}

// matchingPages returns the rows of the pages that the chunk's index does not rule out.
func (c *flatColumn) matchingPages(chunk *format.ColumnChunk, p sources.Predicate) ([]rowRange, error) {
	rows := c.file.groups[c.group].rows
	var index format.ColumnIndex
	if _, err := c.readIndex(&index, *chunk.ColumnIndexOffset, int64(chunk.GetColumnIndexLength())); err != nil {
		return nil, err
	}
	pages := len(index.NullPages)
	if len(index.MinValues) != pages || len(index.MaxValues) != pages {
		return nil, errIndex
	}
	bounds := newBoundReader(c.file, c.leaf, c.target)
	matches := make([]bool, pages)
	for i, allNulls := range index.NullPages {
		// Some writers call a page NULL when they have no bounds for it, and then count no NULLs in it.
		counted := len(index.NullCounts) == pages && c.file.countsNulls()
		s := summary{allNulls: allNulls && counted && index.NullCounts[i] > 0}
		if !allNulls {
			s = bounds.read(index.MinValues[i], index.MaxValues[i])
			s.noNulls = counted && index.NullCounts[i] == 0
		}
		matches[i] = s.mayMatch(p)
	}
	if !slices.Contains(matches, false) {
		return []rowRange{{0, rows}}, nil
	}
	var offsets format.OffsetIndex
	if _, err := c.readIndex(&offsets, *chunk.OffsetIndexOffset, int64(chunk.GetOffsetIndexLength())); err != nil {
		return nil, err
	}
	return rowsOfPages(offsets.PageLocations, matches, rows)
}

func rowsOfPages(pages []*format.PageLocation, chosen []bool, rows int64) ([]rowRange, error) {
	if len(pages) != len(chosen) || pages[0].FirstRowIndex != 0 {
		return nil, errIndex
	}
	var ranges []rowRange
	for i, page := range pages {
		end := rows
		if i+1 < len(pages) {
			end = pages[i+1].FirstRowIndex
		}
		switch {
		case end < page.FirstRowIndex:
			return nil, errIndex
		case chosen[i] && i > 0 && chosen[i-1]:
			ranges[len(ranges)-1].end = end
		case chosen[i]:
			ranges = append(ranges, rowRange{page.FirstRowIndex, end})
		}
	}
	return ranges, nil
}

func intersect(a, b []rowRange) (both []rowRange) {
	for len(a) > 0 && len(b) > 0 {
		if start, end := max(a[0].start, b[0].start), min(a[0].end, b[0].end); start < end {
			both = append(both, rowRange{start, end})
		}
		if a[0].end < b[0].end {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}
