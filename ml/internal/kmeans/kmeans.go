// Package kmeans finds centers by Lloyd's method, from a k-means|| start.
package kmeans

import (
	"context"
	"iter"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/ml/internal/kernel"
	"github.com/gosql/gosql/rdd"
)

// Params are the settings of one run.
type Params struct {
	K, MaxIter int
	// InitSteps is the number of rounds of k-means||, or 0 to start from random points.
	InitSteps int
	Tol       float64
	Seed      uint64
}

// A Result is the centers, one after another, with the cost and sizes of their clusters.
type Result struct {
	Centers    []float64
	Sizes      []int64
	Cost       float64
	Iterations int
	Converged  bool
}

// Fit clusters the rows of set.
func Fit(ctx context.Context, set *data.Set, p Params) (*Result, error) {
	if int64(p.K) > set.Rows {
		return nil, sqlerr.New(data.CannotFit, "there are more clusters than points: k is %d, but the input has only %d rows", p.K, set.Rows)
	}
	centers, err := start(ctx, set, p)
	if err != nil {
		return nil, err
	}
	result := &Result{Centers: centers}
	for moved := -1.0; ; result.Iterations++ {
		cells, err := assign(ctx, set, centers)
		if err != nil {
			return nil, err
		}
		result.Converged = moved >= 0 && moved <= p.Tol
		if result.Converged || result.Iterations == p.MaxIter {
			result.Cost = cells.cost
			for _, size := range cells.weights {
				result.Sizes = append(result.Sizes, int64(size))
			}
			return result, nil
		}
		centers, moved = cells.means(centers)
		result.Centers = centers
	}
}

// An Assigner finds the nearest centers, block after block.
type Assigner struct {
	nearest   []int64
	distances []float64
}

// Assign returns each row's center and its squared distance. They are good until the next call.
func (a *Assigner) Assign(b *data.Block, centers []float64) (nearest []int64, distances []float64) {
	a.nearest = memory.Reuse(a.nearest, b.Stride)
	a.distances = memory.Reuse(a.distances, b.Stride)
	kernel.Nearest(a.nearest, a.distances, b.X, centers, b.Width)
	return a.nearest[:b.Rows], a.distances[:b.Rows]
}

// A tally sums the points that are nearest to each center.
type tally struct {
	sums, weights []float64
	cost          float64
}

func newTally(centers []float64, width int) *tally {
	return &tally{sums: make([]float64, len(centers)), weights: make([]float64, len(centers)/width)}
}

// add counts the rows of b. Its labels, if it has any, are their weights.
func (t *tally) add(a *Assigner, b *data.Block, centers []float64) {
	nearest, distances := a.Assign(b, centers)
	x, stride, width := b.X, b.Stride, b.Width
	for row, center := range nearest {
		weight := 1.0
		if b.Y != nil {
			weight = b.Y[row]
		}
		t.weights[center] += weight
		t.cost += weight * distances[row]
		sums := t.sums[int(center)*width:][:width]
		for j := range sums {
			sums[j] += weight * x[row]
			row += stride
		}
	}
}

// means returns the mean of each cell, or its center if it is empty, and the farthest that one is from its center.
func (t *tally) means(centers []float64) (means []float64, moved float64) {
	width := len(centers) / len(t.weights)
	means = append(means, centers...)
	for c, weight := range t.weights {
		if weight == 0 {
			continue
		}
		mean := means[c*width:][:width]
		for j := range mean {
			mean[j] = t.sums[c*width+j] / weight
		}
		moved = max(moved, floats.Distance(mean, centers[c*width:][:width], 2))
	}
	return means, moved
}

// assign is one pass over the rows.
func assign(ctx context.Context, set *data.Set, centers []float64) (*tally, error) {
	parts, err := rdd.MapPartitionsWith(set.Blocks, assigning{rdd.NewBroadcast(centers), set.Width}, assignPartition).Collect(ctx)
	if err != nil {
		return nil, err
	}
	all := newTally(centers, set.Width)
	for _, part := range parts {
		floats.Add(all.sums, part.sums)
		floats.Add(all.weights, part.weights)
		all.cost += part.cost
	}
	if !data.Finite(all.cost) || !data.AllFinite(all.sums) {
		return nil, data.ErrOverflow
	}
	return all, nil
}

type assigning struct {
	centers *rdd.Broadcast[[]float64]
	width   int
}

func assignPartition(_ *rdd.Task, env assigning, blocks iter.Seq[*data.Block], emit func(*tally) error) error {
	var assigner Assigner
	centers := env.centers.Value()
	cells := newTally(centers, env.width)
	for b := range blocks {
		cells.add(&assigner, b, centers)
	}
	return emit(cells)
}
