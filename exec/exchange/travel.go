package exchange

import (
	"context"
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/spill"
	"github.com/gosql/gosql/internal/codec"
)

func init() {
	codec.Substitute(func(_ context.Context, b *Block) (codec.StandIn, error) { return b.excerpt() })
}

// An excerpt stands in for a block, with just the rows of its own buckets.
type excerpt struct {
	options        spill.Options
	from, to       int
	earlier, later int64
	runs           []excerptRun
}

type excerptRun struct {
	rows *columnar.Batch
	// starts has the first row of each bucket of the block, and then the number of rows.
	starts []int32
}

func (b *Block) excerpt() (*excerpt, error) {
	e := &excerpt{options: b.pile.Options(), from: b.from, to: b.to}
	var reader spill.Reader
	for _, run := range b.runs {
		first, end := run.Starts[b.from], run.Starts[b.to]
		e.earlier += int64(first)
		e.later += int64(run.Rows()) - int64(end)
		if first == end {
			continue
		}
		var own excerptRun
		for _, start := range run.Starts[b.from : b.to+1] {
			own.starts = append(own.starts, start-first)
		}
		err := reader.Pieces(run, b.from, b.to, math.MaxInt, func(rows *columnar.Batch) error {
			if own.rows == nil {
				own.rows = rows.EmptyLike()
			}
			own.rows.AppendBatch(rows)
			return nil
		})
		if err != nil {
			return nil, err
		}
		e.runs = append(e.runs, own)
	}
	return e, nil
}

// Arrive keeps the rows as the task's own, in memory or on disk, until it ends.
func (e *excerpt) Arrive(ctx context.Context) (any, error) {
	b := &Block{pile: spill.NewPile(e.options), from: e.from, to: e.to, earlier: e.earlier, later: e.later}
	codec.OnDrop(ctx, b.Release)
	for _, run := range e.runs {
		chunk, err := b.pile.Add(run.rows, append(make([]int32, e.from, e.to+1), run.starts...))
		if err != nil {
			return nil, err
		}
		b.runs = append(b.runs, chunk)
	}
	return b, nil
}
