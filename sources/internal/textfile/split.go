package textfile

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/internal/sqlerr"
)

// A Split is the records of one file that begin in a range of offsets. It is a [sources.FileSplit].
type Split struct {
	// Index is the position of the file among those of the table.
	Index int
	// To is [End] in the last split of a file.
	From, To int64
	// Bytes is about how much text it has.
	Bytes int64
}

// Cost returns the size of the split.
func (s Split) Cost() int64 {
	return s.Bytes + 1
}

// File returns the position of the split's file.
func (s Split) File() int {
	return s.Index
}

// SplitSize is the size of split that keeps cores evenly busy at little cost for each.
const SplitSize = 4 << 20

// Splits cuts the text, from an offset on, into parts of about the given size with no regard to records.
// A text that is not seekable is one part. index is the position of the file in its table.
func (t *Text) Splits(index int, from, size int64) []Split {
	total, seekable := t.Size()
	var splits []Split
	for ; seekable && total-from > size+size/2; from += size {
		splits = append(splits, Split{Index: index, From: from, To: from + size, Bytes: size})
	}
	return append(splits, Split{Index: index, From: from, To: End, Bytes: max(total-from, 0)})
}

// Each does n jobs on up to the given number of goroutines, each of which gets its own function from
// newWorker. It starts no job after one has failed, and returns the error of the first that did.
func Each(ctx context.Context, n, threads int, newWorker func() func(job int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(n, max(threads, 1)) {
		group.Go(func() {
			work := newWorker()
			guarded := func(job int) (err error) {
				defer sqlerr.Recover(&err)
				if err := ctx.Err(); err != nil {
					return err
				}
				return work(job)
			}
			for job := int(next.Add(1)) - 1; job < n; job = int(next.Add(1)) - 1 {
				if errs[job] = guarded(job); errs[job] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	group.Wait()
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
