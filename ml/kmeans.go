package ml

import (
	"context"
	"slices"

	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/ml/internal/kmeans"
	"github.com/gosql/gosql/sql"
)

// KMeans finds K centers that are close to the rows, by Euclidean distance.
type KMeans struct {
	FeaturesCol, PredictionCol string

	K       int `min:"1" max:"65536"`
	MaxIter int `min:"0"`
	// Tol ends the search once no center moves farther than it.
	Tol      float64 `min:"0"`
	InitMode string  `oneof:"k-means|| random"`
	// InitSteps is the number of rounds in which k-means|| draws points.
	InitSteps int `min:"1" max:"100"`
}

// NewKMeans returns the estimator with Spark's defaults.
func NewKMeans() *KMeans {
	return &KMeans{FeaturesCol: "features", PredictionCol: "prediction", K: 2, MaxIter: 20, Tol: 1e-4, InitMode: "k-means||", InitSteps: 2}
}

// Fit clusters the rows of df. It is an error if they have fewer than K distinct vectors.
func (e *KMeans) Fit(ctx context.Context, df *sql.DataFrame, seed int64) (*KMeansModel, error) {
	return fit(ctx, e, func(ctx context.Context) (*KMeansModel, error) {
		set, err := data.Load(ctx, df, data.Spec{Features: e.FeaturesCol})
		if err != nil {
			return nil, err
		}
		defer set.Release()
		params := kmeans.Params{K: e.K, MaxIter: e.MaxIter, InitSteps: e.InitSteps, Tol: e.Tol, Seed: uint64(seed)}
		if e.InitMode == "random" {
			params.InitSteps = 0
		}
		result, err := kmeans.Fit(ctx, set, params)
		if err != nil {
			return nil, err
		}
		return &KMeansModel{
			FeaturesCol: e.FeaturesCol, PredictionCol: e.PredictionCol,
			Centers: slices.Collect(slices.Chunk(result.Centers, set.Width)), Sizes: result.Sizes, Cost: result.Cost,
			Training: Training{result.Iterations, result.Converged},
		}, nil
	})
}

// FitStage implements [Estimator].
func (e *KMeans) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(e.Fit(ctx, df, seed))
}

// A KMeansModel is the centers of some clusters.
type KMeansModel struct {
	FeaturesCol, PredictionCol string

	Centers [][]float64
	// Sizes counts the training rows of each cluster, and Cost sums their squared distances from their centers.
	Sizes []int64
	Cost  float64
	Training
}

// Transform adds the index of the nearest center, as an INT.
func (m KMeansModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	return df.WithColumn(m.PredictionCol, predict(&m, m.FeaturesCol, asIndex{}))
}

func (m *KMeansModel) valid() bool {
	return rectangular(m.Centers)
}

func (m *KMeansModel) input() (string, int) {
	return m.FeaturesCol, len(m.Centers[0])
}

func (m *KMeansModel) newScore() func(*data.Block) [][]float64 {
	var assigner kmeans.Assigner
	var indexes []float64
	centers := slices.Concat(m.Centers...)
	return func(b *data.Block) [][]float64 {
		nearest, distances := assigner.Assign(b, centers)
		indexes = indexes[:0]
		for _, center := range nearest {
			indexes = append(indexes, float64(center))
		}
		return [][]float64{indexes, distances}
	}
}
