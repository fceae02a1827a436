package kmeans

import (
	"context"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/rdd"
)

// A cluster is what the mean squared distance to its points depends on.
type cluster struct {
	size float64
	mean []float64
	// squares sums the squared distances of the points from their mean.
	squares float64
}

// merge adds other points to c.
func (c *cluster) merge(other cluster) {
	if other.size == 0 {
		return
	}
	if c.size == 0 {
		c.mean = make([]float64, len(other.mean))
	}
	share := other.size / (c.size + other.size)
	for j, value := range other.mean {
		delta := value - c.mean[j]
		c.squares += c.size * share * delta * delta
		c.mean[j] += share * delta
	}
	c.size += other.size
	c.squares += other.squares
}

// Silhouette returns the mean silhouette, by squared distance, of a set whose classes are clusters.
func Silhouette(ctx context.Context, set *data.Set) (float64, error) {
	if set.NumClasses() < 2 {
		return 0, sqlerr.New(data.InvalidLabel, "the column %s has only one cluster, and a silhouette needs two", set.Label)
	}
	parts, err := rdd.MapPartitionsWith(set.Blocks, set.NumClasses(), describeClusters).Collect(ctx)
	if err != nil {
		return 0, err
	}
	clusters := make([]cluster, set.NumClasses())
	for _, part := range parts {
		for c := range clusters {
			clusters[c].merge(part[c])
		}
	}
	sums, err := rdd.MapPartitionsWith(set.Blocks, rdd.NewBroadcast(clusters), sumSilhouettes).Collect(ctx)
	if err == nil && !data.AllFinite(sums) {
		err = data.ErrOverflow
	}
	return floats.Sum(sums) / float64(set.Rows), err
}

func describeClusters(_ *rdd.Task, count int, blocks iter.Seq[*data.Block], emit func([]cluster) error) error {
	clusters := make([]cluster, count)
	point := cluster{size: 1}
	for b := range blocks {
		for row, label := range b.Y {
			point.mean = b.AppendRowTo(point.mean[:0], row)
			clusters[int(label)].merge(point)
		}
	}
	return emit(clusters)
}

func sumSilhouettes(_ *rdd.Task, env *rdd.Broadcast[[]cluster], blocks iter.Seq[*data.Block], emit func(float64) error) error {
	var assigner Assigner
	var own, nearest []float64
	clusters := env.Value()
	sum := 0.0
	for b := range blocks {
		own, nearest = own[:0], nearest[:0]
		for range b.Rows {
			own, nearest = append(own, 0), append(nearest, math.Inf(1))
		}
		for index, c := range clusters {
			_, distances := assigner.Assign(b, c.mean)
			for row, distance := range distances {
				distance += c.squares / c.size
				if int(b.Y[row]) == index {
					own[row] = distance
				} else {
					nearest[row] = min(nearest[row], distance)
				}
			}
		}
		for row, label := range b.Y {
			size := clusters[int(label)].size
			if inside := own[row] * size / (size - 1); size > 1 && inside != nearest[row] {
				sum += (nearest[row] - inside) / max(nearest[row], inside)
			}
		}
	}
	return emit(sum)
}
