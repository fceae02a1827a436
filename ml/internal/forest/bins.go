package forest

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/rdd"
)

// maxBins is the most bins of a feature: a bin's number is one byte.
const maxBins = 256

// findThresholds returns for each feature the values that it may be split at, from a sample of the rows.
func findThresholds(ctx context.Context, set *data.Set, p Params) ([][]float64, error) {
	const fewestRows = 10_000
	share := float64(max(p.MaxBins*p.MaxBins, fewestRows)) / float64(set.Rows)
	parts, err := rdd.MapPartitionsWith(set.Blocks, sampling{data.Hash(p.Seed, -1), share}, sample).Collect(ctx)
	if err != nil {
		return nil, err
	}
	thresholds := make([][]float64, set.Width)
	var values []float64
	for j := range thresholds {
		values = values[:0]
		for _, rows := range parts {
			for at := j; at < len(rows); at += set.Width {
				values = append(values, rows[at])
			}
		}
		thresholds[j] = cut(values, p.MaxBins)
	}
	return thresholds, ctx.Err()
}

type sampling struct {
	key   uint64
	share float64
}

func sample(_ *rdd.Task, env sampling, blocks iter.Seq[*data.Block], emit func([]float64) error) error {
	var rows []float64
	for b := range blocks {
		for row := range b.Rows {
			if data.Uniform(env.key, b.First+int64(row)) <= env.share {
				rows = b.AppendRowTo(rows, row)
			}
		}
	}
	return emit(rows)
}

// cut sorts values, and returns the points between them that make bins of about equal counts. If there
// are enough bins, each distinct value gets one.
func cut(values []float64, bins int) (thresholds []float64) {
	slices.Sort(values)
	var starts []int // of the runs of equal values, but for the first
	for i := 1; i < len(values); i++ {
		if values[i] != values[i-1] {
			starts = append(starts, i)
		}
	}
	starts = append(starts, len(values))
	from := 0
	for k, start := range starts[:len(starts)-1] {
		left := bins - len(thresholds)
		if left == 1 {
			break
		}
		end := float64(from) + float64(len(values)-from)/float64(left)
		if len(starts)-k <= left || float64(start+starts[k+1])/2 >= end {
			middle := values[start-1]/2 + values[start]/2
			if middle >= values[start] || middle < values[start-1] {
				middle = values[start-1]
			}
			thresholds = append(thresholds, middle)
			from = start
		}
	}
	return thresholds
}

// A binned is consecutive rows whose features are the numbers of their bins, by columns.
type binned struct {
	first  int64
	bins   []uint8
	labels []float64
}

func (b *binned) column(j int32) []uint8 {
	return b.bins[int(j)*len(b.labels):][:len(b.labels)]
}

// toBins joins blocks into larger ones, so that a deep node still has a run of rows in each.
func toBins(_ *rdd.Task, thresholds *rdd.Broadcast[[][]float64], blocks iter.Seq[*data.Block], emit func(*binned) error) error {
	const mostRows, mostValues = 1 << 14, 1 << 22
	var held []*data.Block
	rows := 0
	for b := range blocks {
		held = append(held, b)
		rows += b.Rows
		if rows >= mostRows || rows*b.Width >= mostValues {
			if err := emit(bin(held, rows, thresholds.Value())); err != nil {
				return err
			}
			held, rows = held[:0], 0
		}
	}
	if rows == 0 {
		return nil
	}
	return emit(bin(held, rows, thresholds.Value()))
}

func bin(blocks []*data.Block, rows int, thresholds [][]float64) *binned {
	out := &binned{first: blocks[0].First, bins: memory.Make[uint8](rows * len(thresholds)), labels: make([]float64, 0, rows)}
	for _, b := range blocks {
		out.labels = append(out.labels, b.Y...)
	}
	var padded [maxBins]float64
	for j, points := range thresholds {
		for i := copy(padded[:], points); i < len(padded); i++ {
			padded[i] = math.Inf(1)
		}
		column := out.column(int32(j))
		for _, b := range blocks {
			search(column[:b.Rows], b.Column(j), &padded, len(points))
			column = column[b.Rows:]
		}
	}
	return out
}

// search sets each of bins, which start at zero, to the number of thresholds below its value.
// It takes one step of the binary search for all rows at a time, and has no branch to mispredict.
func search(bins []uint8, values []float64, thresholds *[maxBins]float64, count int) {
	values = values[:len(bins)]
	for step := uint8(maxBins / 2); step > 0; step /= 2 {
		if int(step) > count {
			continue
		}
		for row, bin := range bins {
			bins[row] = bin + step&-oneIf(thresholds[bin+step-1] < values[row])
		}
	}
}

func oneIf(condition bool) uint8 {
	if condition {
		return 1
	}
	return 0
}
