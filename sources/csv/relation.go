package csv

import (
	"context"
	"sync"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// A relation is some CSV files as one table.
type relation struct {
	*settings
	schema types.Schema
	files  []*file
	// declared tells that the schema was given.
	declared bool
	// cutting guards the cuts of the files.
	cutting sync.Mutex
}

// Schema returns the columns.
func (r *relation) Schema() types.Schema {
	return r.schema
}

// Statistics estimates the number of rows from the first few, unless inference has counted them.
func (r *relation) Statistics(columns []int) columnar.Statistics {
	stats := columnar.Statistics{Columns: make([]columnar.ColumnStatistics, len(columns))}
	for _, f := range r.files {
		stats.Rows += f.rows
	}
	return stats
}

// Splits cuts files at records. Finding those takes a pass over a file, unless inference has made one,
// so it is done only for files that would otherwise leave cores idle.
func (r *relation) Splits(ctx context.Context, req *sources.Request) ([]sources.Split, error) {
	r.cutting.Lock()
	defer r.cutting.Unlock()
	if req.Limit == 0 && r.threads > 1 {
		if err := r.survey(ctx, r.worthCutting(), false); err != nil {
			return nil, err
		}
	}
	var splits []sources.Split
	for i, f := range r.files {
		if f.width == 0 {
			continue
		}
		size, seekable := f.text.Size()
		from := f.start
		for _, cut := range f.cuts {
			if seekable && cut > from && cut < min(f.end, size) {
				splits = append(splits, textfile.Split{Index: i, From: from, To: cut, Bytes: cut - from})
				from = cut
			}
		}
		splits = append(splits, textfile.Split{Index: i, From: from, To: f.end, Bytes: max(size-from, 0)})
	}
	return splits, nil
}

func (r *relation) worthCutting() (large []*file) {
	var total int64
	for _, f := range r.files {
		size, _ := f.text.Size()
		total += size
	}
	const sharesPerThread = 4
	share := max(total/int64(sharesPerThread*r.threads), 2*splitSize)
	for _, f := range r.files {
		if size, seekable := f.text.Size(); seekable && size > share && f.cuts == nil {
			large = append(large, f)
		}
	}
	return large
}
