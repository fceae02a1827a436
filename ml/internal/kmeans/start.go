package kmeans

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/rdd"
)

// start returns the first centers. It is k-means||: each round draws 2k points, with chances in
// proportion to their squared distance from those drawn before, and the driver clusters them.
func start(ctx context.Context, set *data.Set, p Params) ([]float64, error) {
	var drawn []float64
	seen := map[string]bool{}
	for round := 0; round <= p.InitSteps || len(seen) < p.K; round++ {
		count := 2 * p.K
		switch {
		case p.InitSteps == 0:
			count = p.K - len(seen)
		case round == 0:
			count = 1
		}
		env := drawing{rdd.NewBroadcast(drawn), data.Hash(p.Seed, int64(round)), count}
		points, err := rdd.MapPartitionsWith(set.Blocks, env, draw).Collect(ctx)
		if err != nil {
			return nil, err
		}
		if len(points) == 0 {
			break
		}
		for _, point := range lowest(points, count) {
			floats.AddConst(0, point.features) // makes -0 into 0
			if key := string(memory.Bytes(point.features)); !seen[key] {
				seen[key] = true
				drawn = append(drawn, point.features...)
			}
		}
	}
	if len(seen) < p.K {
		return nil, sqlerr.New(data.CannotFit, "there are more clusters than points: k is %d, but the input has only %d distinct points", p.K, len(seen))
	}
	if len(seen) == p.K {
		return drawn, nil
	}
	cells, err := assign(ctx, set, drawn)
	if err != nil {
		return nil, err
	}
	// The mean of a cell stands for its rows better than the point that was drawn.
	means, _ := cells.means(drawn)
	weighted := &data.Block{Y: cells.weights}
	weighted.Reset(set.Width, len(cells.weights))
	for mean := range slices.Chunk(means, set.Width) {
		weighted.Append(mean)
	}
	return clusterLocally(ctx, weighted, p)
}

type drawing struct {
	drawn *rdd.Broadcast[[]float64]
	key   uint64
	count int
}

// A candidate is a row whose priority is a random number over its squared distance. Taking the
// lowest fixes the size of the draw, and needs no pass to sum the distances first.
type candidate struct {
	priority float64
	features []float64
}

func lowest(points []candidate, count int) []candidate {
	slices.SortStableFunc(points, func(a, b candidate) int { return cmp.Compare(a.priority, b.priority) })
	return points[:min(count, len(points))]
}

func draw(_ *rdd.Task, env drawing, blocks iter.Seq[*data.Block], emit func(candidate) error) error {
	var assigner Assigner
	var points []candidate
	drawn := env.drawn.Value()
	bar := math.Inf(1)
	for b := range blocks {
		var distances []float64
		if len(drawn) > 0 {
			_, distances = assigner.Assign(b, drawn)
		}
		for row := range b.Rows {
			priority := data.Uniform(env.key, b.First+int64(row))
			if distances != nil {
				priority /= distances[row]
			}
			if priority >= bar {
				continue
			}
			points = append(points, candidate{priority, b.AppendRowTo(nil, row)})
			if len(points) > 2*env.count {
				points = lowest(points, env.count)
				bar = points[env.count-1].priority
			}
		}
	}
	for _, point := range lowest(points, env.count) {
		if err := emit(point); err != nil {
			return err
		}
	}
	return nil
}

// clusterLocally returns the best of several runs of k-means++ on weighted points.
func clusterLocally(ctx context.Context, points *data.Block, p Params) ([]float64, error) {
	const mostRuns, mostIterations, centersInAllRuns = 20, 30, 1000
	// Runs that tie but for rounding must not be told apart by it.
	const clearlyBetter = 1 - 1e-9
	var assigner Assigner
	var best []float64
	random := rand.New(rand.NewPCG(p.Seed, 0))
	least := math.Inf(1)
	for range min(max(centersInAllRuns/p.K, 1), mostRuns) {
		centers := plusPlus(ctx, points, p.K, random)
		cost := 0.0
		for i, moved := 0, 1.0; i < mostIterations && moved > 0 && ctx.Err() == nil; i++ {
			cells := newTally(centers, points.Width)
			cells.add(&assigner, points, centers)
			cost = cells.cost
			centers, moved = cells.means(centers)
		}
		if best == nil || cost < least*clearlyBetter {
			best, least = centers, cost
		}
	}
	return best, ctx.Err()
}

// plusPlus picks k of the points by greedy k-means++: each is the best of a few draws.
func plusPlus(ctx context.Context, points *data.Block, k int, random *rand.Rand) []float64 {
	var assigner Assigner
	pick := func(chances []float64) []float64 {
		total := floats.CumSum(make([]float64, len(chances)), chances)
		row, _ := slices.BinarySearch(total, (1-random.Float64())*total[len(total)-1])
		return points.AppendRowTo(nil, min(row, points.Rows-1))
	}
	costsWith := func(center []float64) []float64 {
		_, distances := assigner.Assign(points, center)
		return floats.MulTo(make([]float64, points.Rows), distances, points.Y)
	}
	centers := pick(points.Y)
	costs := costsWith(centers)
	for len(centers) < k*points.Width && ctx.Err() == nil {
		var best, bestCosts []float64
		for range 2 + int(math.Log(float64(k))) {
			center := pick(costs)
			after := costsWith(center)
			for row, cost := range costs {
				after[row] = min(after[row], cost)
			}
			if best == nil || floats.Sum(after) < floats.Sum(bestCosts)*(1-1e-9) {
				best, bestCosts = center, after
			}
		}
		centers = append(centers, best...)
		costs = bestCosts
	}
	return centers
}
