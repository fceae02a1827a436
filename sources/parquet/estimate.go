package parquet

import (
	"context"
	"math"
	"slices"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/parquet/internal/compact"
)

// Statistics estimates the table from its footers.
func (r *relation) Statistics(columns []int) columnar.Statistics {
	stats := columnar.Statistics{Columns: make([]columnar.ColumnStatistics, len(columns))}
	for _, f := range r.files {
		stats.Rows += float64(f.rows)
	}
	for i, column := range columns {
		// A damaged footer leaves the column unknown here, and is reported by the scan.
		stats.Columns[i], _ = r.estimates[column].get(func() (columnar.ColumnStatistics, error) {
			return r.estimate(column, stats.Rows)
		})
	}
	return stats
}

// A sample is the chunk that stands for a column's others.
type sample struct {
	file *file
	meta *format.ColumnMetaData
}

func (r *relation) estimate(column int, rows float64) (stats columnar.ColumnStatistics, err error) {
	summaries, err := r.summarize(column)
	if err != nil {
		return stats, err
	}
	var largest sample
	for _, f := range r.files {
		n := r.nodes[f.root][column]
		if n == nil {
			stats.Nulls += float64(f.rows)
			continue
		}
		if !n.isLeaf() {
			return columnar.ColumnStatistics{}, nil
		}
		chunks, err := f.chunks(n)
		if err != nil {
			return stats, err
		}
		for _, chunk := range chunks {
			meta := chunk.MetaData
			stats.Nulls += float64(nullCount(meta))
			if largest.meta == nil || meta.NumValues-nullCount(meta) > largest.meta.NumValues-nullCount(largest.meta) {
				largest = sample{f, meta}
			}
		}
	}
	values := rows - stats.Nulls
	if values <= 0 || largest.meta == nil || largest.meta.NumValues == nullCount(largest.meta) {
		return stats, nil
	}
	var ascending bool
	stats.Min, stats.Max, ascending = extent(summaries)
	t := r.schema[column].Type
	entries := largest.dictionarySize()
	stats.Distinct = min(values, possibleValues(t, stats.Min, stats.Max))
	sampled := float64(largest.meta.NumValues - nullCount(largest.meta))
	stats.Distinct = min(stats.Distinct, largest.room()*values/sampled)
	if entries > 0 && ascending {
		stats.Distinct = min(stats.Distinct, entries*values/sampled)
	} else if entries > 0 {
		stats.Distinct = min(stats.Distinct, populationSize(entries, sampled, values))
	}
	stats.Distinct = max(1, math.Round(stats.Distinct))
	return stats, nil
}

func nullCount(meta *format.ColumnMetaData) int64 {
	if meta.Statistics == nil {
		return 0
	}
	return min(max(0, meta.Statistics.GetNullCount()), meta.NumValues)
}

// extent returns the bounds of all the row groups, and whether there are several that do not overlap.
func extent(summaries [][]summary) (lo, hi columnar.Value, ascending bool) {
	groups, overlaps := 0, 0
	for _, file := range summaries {
		for i := range file {
			s := &file[i]
			switch {
			case s.allNulls:
				continue
			case s.lo.Type == nil:
				return columnar.Value{}, columnar.Value{}, false
			case groups == 0:
				lo, hi = s.lo, s.hi
			case s.lo.Compare(hi) < 0:
				overlaps++
			}
			groups++
			if s.lo.Compare(lo) < 0 {
				lo = s.lo
			}
			if s.hi.Compare(hi) > 0 {
				hi = s.hi
			}
		}
	}
	return lo, hi, groups > 1 && overlaps == 0
}

// possibleValues returns how many values a type has from lo to hi.
func possibleValues(t *types.Type, lo, hi columnar.Value) float64 {
	switch {
	case t.Kind == types.KindBoolean:
		return 2
	case lo.Type == nil:
		return math.Inf(1)
	case lo.Compare(hi) == 0:
		return 1
	case t.Kind == types.KindDecimal:
		return hi.Decimal.Float64(0) - lo.Decimal.Float64(0) + 1
	case t.IsIntegral() || t.IsDatetime() || t.IsInterval():
		return float64(hi.Int) - float64(lo.Int) + 1
	default:
		return math.Inf(1)
	}
}

// populationSize returns the number of equally likely values, up to limit, for which so many draws
// are expected to show so many distinct ones.
func populationSize(distinct, draws, limit float64) float64 {
	lo, hi := distinct, max(distinct, limit)
	for range 40 {
		if middle := math.Sqrt(lo * hi); -middle*math.Expm1(-draws/middle) < distinct {
			lo = middle
		} else {
			hi = middle
		}
	}
	return lo
}

// room returns the most distinct values that the chunk's size allows. In plain values under Snappy,
// a new one costs about four bytes at least, which gives away a key that repeats from row to row.
func (s sample) room() float64 {
	const leastCost = 3.9
	packsTighter := func(e format.Encoding) bool {
		return e >= format.Encoding_DELTA_BINARY_PACKED && e != format.Encoding_RLE_DICTIONARY
	}
	if slices.ContainsFunc(s.meta.Encodings, packsTighter) || s.meta.Codec != format.CompressionCodec_SNAPPY {
		return math.Inf(1)
	}
	return float64(s.meta.TotalCompressedSize) / leastCost
}

// dictionarySize returns the number of distinct values in the chunk, or 0.
// It reads the header of the dictionary if the footer does not tell.
func (s sample) dictionarySize() (entries float64) {
	if stats := s.meta.Statistics; stats != nil {
		entries = float64(max(0, stats.GetDistinctCount()))
	}
	if !onlyCodes(s.meta) || entries > 0 {
		return entries
	}
	in := input{ctx: context.Background(), file: s.file}
	defer func() { _ = in.close() }() // it was only read, and for an estimate
	start := chunkStart(s.meta)
	data := make([]byte, min(headerGuess, max(0, s.file.Size-max(0, start))))
	var r compact.Reader
	var header format.PageHeader
	r.Reset(data)
	if in.read(data, start) != nil || r.Decode(&header) != nil || header.DictionaryPageHeader == nil {
		return 0
	}
	return float64(max(1, header.DictionaryPageHeader.NumValues))
}
