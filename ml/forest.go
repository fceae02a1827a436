package ml

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/ml/internal/forest"
	"github.com/gosql/gosql/sql"
)

// ForestOptions are those that [RandomForestClassifier] and [RandomForestRegressor] share. They mean what they do in Spark.
type ForestOptions struct {
	FeaturesCol, LabelCol, PredictionCol string

	NumTrees int `min:"1" max:"10000"`
	MaxDepth int `min:"0" max:"30"`
	// MaxBins is the most ranges that a feature's values are cut into. Splits lie between them.
	MaxBins             int     `min:"2" max:"256"`
	MinInstancesPerNode int     `min:"1"`
	MinInfoGain         float64 `min:"0"`
	// SubsamplingRate is the share of the rows that each tree draws, with replacement if Bootstrap is set.
	SubsamplingRate float64 `min:"0.0001" max:"1"`
	Bootstrap       bool
	// FeatureSubsetStrategy is how many features a node chooses from: all, sqrt, log2, onethird, a
	// count such as 3, or a share such as 0.5. Auto is sqrt for classes, onethird otherwise, and all for one tree.
	FeatureSubsetStrategy string
}

func defaultForestOptions() ForestOptions {
	return ForestOptions{
		FeaturesCol: "features", LabelCol: "label", PredictionCol: "prediction",
		NumTrees: 20, MaxDepth: 5, MaxBins: 32, MinInstancesPerNode: 1, SubsamplingRate: 1, Bootstrap: true, FeatureSubsetStrategy: "auto",
	}
}

// featuresPerNode applies the strategy to vectors of a width.
func (o *ForestOptions) featuresPerNode(width float64, classes bool) (float64, error) {
	strategy := o.FeatureSubsetStrategy
	switch auto := strategy == "auto"; {
	case strategy == "all", auto && o.NumTrees == 1:
		return width, nil
	case strategy == "sqrt", auto && classes:
		return math.Sqrt(width), nil
	case strategy == "onethird", auto:
		return width / 3, nil
	case strategy == "log2":
		return max(math.Log2(width), 1), nil
	}
	if count, err := strconv.Atoi(strategy); err == nil && count > 0 {
		return min(float64(count), width), nil
	}
	if share, err := strconv.ParseFloat(strategy, 64); err == nil && share > 0 && share <= 1 {
		return share * width, nil
	}
	return 0, sqlerr.New(invalidOption, "featureSubsetStrategy must be auto, all, sqrt, log2, onethird, a count, or a share up to 1, but is %q", strategy)
}

func (o *ForestOptions) grow(ctx context.Context, df *sql.DataFrame, seed int64, impurity forest.Impurity) (f Forest, _ Classes, _ error) {
	classes := impurity != forest.Variance
	if _, err := o.featuresPerNode(1, classes); err != nil {
		return f, Classes{}, err
	}
	set, err := data.Load(ctx, df, data.Spec{Features: o.FeaturesCol, Label: o.LabelCol, Classes: classes})
	if err != nil {
		return f, Classes{}, err
	}
	defer set.Release()
	features, _ := o.featuresPerNode(float64(set.Width), classes) // checked above, before any job
	f = Forest{FeaturesCol: o.FeaturesCol, PredictionCol: o.PredictionCol}
	f.Trees, f.FeatureImportances, err = forest.Fit(ctx, set, forest.Params{
		Trees: o.NumTrees, MaxDepth: o.MaxDepth, MaxBins: o.MaxBins, MinInstancesPerNode: o.MinInstancesPerNode,
		Features: int(math.Ceil(features)), MinInfoGain: o.MinInfoGain, SubsamplingRate: o.SubsamplingRate,
		Bootstrap: o.Bootstrap, Impurity: impurity, Seed: uint64(seed),
	})
	return f, classesOf(set), err
}

// A Tree is the nodes of a decision tree, by columns, with the root first. At node n a row goes on to
// Left[n] if its feature Feature[n] is at most Threshold[n], and otherwise to Left[n]+1. Left[n] is 0
// for a leaf. Values has for each node in turn the share of each class, or else the mean label.
type Tree = forest.Tree

// A Forest is what both kinds of random forest consist of.
type Forest struct {
	FeaturesCol, PredictionCol string

	Trees []Tree
	// FeatureImportances has each feature's share of what the splits gained.
	FeatureImportances []float64
}

func (f *Forest) gives(outputs int) bool {
	invalid := func(t Tree) bool { return !t.Valid(len(f.FeatureImportances), outputs) }
	return outputs > 0 && len(f.Trees) > 0 && !slices.ContainsFunc(f.Trees, invalid)
}

func (f *Forest) input() (string, int) {
	return f.FeaturesCol, len(f.FeatureImportances)
}

// newScore returns the means of the trees' values.
func (f *Forest) newScore() func(*data.Block) [][]float64 {
	var nodes []int32
	scores := make([][]float64, len(f.Trees[0].Values)/len(f.Trees[0].Left))
	return func(b *data.Block) [][]float64 {
		nodes = memory.Reuse(nodes, b.Rows)
		for k := range scores {
			scores[k] = memory.ExtendZeroed(scores[k][:0], b.Rows)
		}
		for i := range f.Trees {
			f.Trees[i].AddTo(scores, b, nodes)
		}
		for _, output := range scores {
			for row := range output {
				output[row] /= float64(len(f.Trees))
			}
		}
		return scores
	}
}

// RandomForestClassifier predicts one of the [Classes] by the mean of its trees' probabilities.
type RandomForestClassifier struct {
	ForestOptions
	ProbabilityCol string
	Impurity       string `oneof:"gini entropy"`
}

// NewRandomForestClassifier returns the estimator with Spark's defaults.
func NewRandomForestClassifier() *RandomForestClassifier {
	return &RandomForestClassifier{ForestOptions: defaultForestOptions(), ProbabilityCol: "probability", Impurity: "gini"}
}

// Fit grows the trees.
func (e *RandomForestClassifier) Fit(ctx context.Context, df *sql.DataFrame, seed int64) (*RandomForestClassifierModel, error) {
	return fit(ctx, e, func(ctx context.Context) (*RandomForestClassifierModel, error) {
		if err := checkProbabilityCol(e.ProbabilityCol, e.FeaturesCol, e.PredictionCol); err != nil {
			return nil, err
		}
		impurity := forest.Gini
		if e.Impurity == "entropy" {
			impurity = forest.Entropy
		}
		grown, classes, err := e.grow(ctx, df, seed, impurity)
		if err != nil {
			return nil, err
		}
		return &RandomForestClassifierModel{Forest: grown, ProbabilityCol: e.ProbabilityCol, Classes: classes}, nil
	})
}

// FitStage implements [Estimator].
func (e *RandomForestClassifier) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(e.Fit(ctx, df, seed))
}

// A RandomForestClassifierModel is a fitted [RandomForestClassifier].
type RandomForestClassifierModel struct {
	Forest
	ProbabilityCol string
	Classes        Classes
}

// Transform adds an array with the probability of each class, and the predicted class.
func (m RandomForestClassifierModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	return df.WithColumn(m.ProbabilityCol, predict(&m, m.FeaturesCol, asVector{})).
		WithColumn(m.PredictionCol, predict(&m, m.FeaturesCol, asClass{Classes: m.Classes}))
}

func (m *RandomForestClassifierModel) valid() bool {
	return m.gives(m.Classes.Len())
}

// RandomForestRegressor predicts a quantity by the mean of its trees.
type RandomForestRegressor struct {
	ForestOptions
	Impurity string `oneof:"variance"`
}

// NewRandomForestRegressor returns the estimator with Spark's defaults.
func NewRandomForestRegressor() *RandomForestRegressor {
	return &RandomForestRegressor{ForestOptions: defaultForestOptions(), Impurity: "variance"}
}

// Fit grows the trees.
func (e *RandomForestRegressor) Fit(ctx context.Context, df *sql.DataFrame, seed int64) (*RandomForestRegressorModel, error) {
	return fit(ctx, e, func(ctx context.Context) (*RandomForestRegressorModel, error) {
		grown, _, err := e.grow(ctx, df, seed, forest.Variance)
		if err != nil {
			return nil, err
		}
		return &RandomForestRegressorModel{grown}, nil
	})
}

// FitStage implements [Estimator].
func (e *RandomForestRegressor) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(e.Fit(ctx, df, seed))
}

// A RandomForestRegressorModel is a fitted [RandomForestRegressor].
type RandomForestRegressorModel struct {
	Forest
}

// Transform adds the prediction, as a DOUBLE.
func (m RandomForestRegressorModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	return df.WithColumn(m.PredictionCol, predict(&m, m.FeaturesCol, asQuantity{}))
}

func (m *RandomForestRegressorModel) valid() bool {
	return m.gives(1)
}
