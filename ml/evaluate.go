package ml

import (
	"context"
	"math"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/ml/internal/kmeans"
	"github.com/gosql/gosql/sql"
)

// An Evaluator measures the predictions in a DataFrame. No rows, NULL and NaN are errors.
type Evaluator interface {
	Evaluate(ctx context.Context, df *sql.DataFrame) (float64, error)
	LargerIsBetter() bool
}

// finite returns a column of numbers as DOUBLE. A value that is not finite fails the query.
func finite(column string) sql.Column {
	return call("finite", checked{column: column}, column)
}

// A RegressionEvaluator measures how far predicted quantities are from their labels.
type RegressionEvaluator struct {
	LabelCol, PredictionCol string
	MetricName              string `oneof:"rmse mse mae r2"`
}

// NewRegressionEvaluator returns the evaluator with Spark's defaults. Its metric is rmse.
func NewRegressionEvaluator() *RegressionEvaluator {
	return &RegressionEvaluator{LabelCol: "label", PredictionCol: "prediction", MetricName: "rmse"}
}

// LargerIsBetter implements [Evaluator].
func (e *RegressionEvaluator) LargerIsBetter() bool {
	return e.MetricName == "r2"
}

// Evaluate implements [Evaluator].
func (e *RegressionEvaluator) Evaluate(ctx context.Context, df *sql.DataFrame) (float64, error) {
	if err := checkOptions(e); err != nil {
		return 0, err
	}
	means, err := sql.First[struct{ Squared, Absolute, Variance *float64 }](ctx, df.
		Select(finite(e.LabelCol).As("label"), finite(e.PredictionCol).As("prediction")).
		SelectExpr("label", "prediction - label AS error").
		SelectExpr("avg(error * error) AS squared", "avg(abs(error)) AS absolute", "var_pop(label) AS variance"))
	switch {
	case err != nil:
		return 0, err
	case means.Squared == nil:
		return 0, data.ErrEmpty
	case e.MetricName == "mae":
		return *means.Absolute, nil
	case !data.Finite(*means.Squared):
		return 0, data.ErrOverflow
	case e.MetricName == "mse":
		return *means.Squared, nil
	case e.MetricName == "rmse":
		return math.Sqrt(*means.Squared), nil
	case *means.Variance == 0:
		return 0, sqlerr.New(data.InvalidLabel, "the column %s never varies, so r2 is not defined", e.LabelCol)
	}
	return 1 - *means.Squared / *means.Variance, nil
}

// classColumn returns a column of classes as STRING, or as DOUBLE if it is of numbers, and which.
func classColumn(ctx context.Context, df *sql.DataFrame, column string) (_ sql.Column, isString bool, _ error) {
	t, err := data.TypeOf(ctx, df, column)
	if err == nil && t.Kind == types.KindString {
		return sql.Col(column), true, nil
	}
	return finite(column), false, err
}

// A MulticlassEvaluator measures how often predicted classes equal their labels.
type MulticlassEvaluator struct {
	LabelCol, PredictionCol string
	// MetricName is accuracy, or a mean over the classes, weighted by their rows.
	MetricName string `oneof:"f1 accuracy weightedPrecision weightedRecall"`
}

// NewMulticlassEvaluator returns the evaluator with Spark's defaults. Its metric is f1.
func NewMulticlassEvaluator() *MulticlassEvaluator {
	return &MulticlassEvaluator{LabelCol: "label", PredictionCol: "prediction", MetricName: "f1"}
}

// LargerIsBetter implements [Evaluator].
func (*MulticlassEvaluator) LargerIsBetter() bool {
	return true
}

// Evaluate implements [Evaluator].
func (e *MulticlassEvaluator) Evaluate(ctx context.Context, df *sql.DataFrame) (float64, error) {
	if err := checkOptions(e); err != nil {
		return 0, err
	}
	cells, err := e.confusion(ctx, df)
	if err != nil {
		return 0, err
	}
	labelled, predicted := map[string]float64{}, map[string]float64{}
	var rows, sum float64
	for _, c := range cells {
		switch {
		case c.Label == nil:
			return 0, data.Missing(data.InvalidLabel, e.LabelCol, "NULL")
		case c.Prediction == nil:
			return 0, data.Missing(data.InvalidLabel, e.PredictionCol, "NULL")
		}
		labelled[*c.Label] += c.Count
		predicted[*c.Prediction] += c.Count
		rows += c.Count
	}
	for _, c := range cells {
		if *c.Label != *c.Prediction {
			continue
		}
		switch weight := labelled[*c.Label]; e.MetricName {
		case "weightedPrecision":
			sum += weight * c.Count / predicted[*c.Label]
		case "f1":
			sum += weight * 2 * c.Count / (weight + predicted[*c.Label])
		default: // the weighted recall is the accuracy
			sum += c.Count
		}
	}
	return sum / rows, nil
}

// A cell counts the rows with one label and one prediction.
type cell struct {
	Label, Prediction *string
	Count             float64
}

func (e *MulticlassEvaluator) confusion(ctx context.Context, df *sql.DataFrame) ([]cell, error) {
	const mostCells = data.MaxClasses * data.MaxClasses
	label, named, err := classColumn(ctx, df, e.LabelCol)
	if err != nil {
		return nil, err
	}
	prediction, alsoNamed, err := classColumn(ctx, df, e.PredictionCol)
	if err != nil {
		return nil, err
	}
	if named != alsoNamed {
		return nil, sqlerr.New("DATATYPE_MISMATCH.DATA_DIFF_TYPES", "the columns %s and %s must both be strings, or both numbers", e.LabelCol, e.PredictionCol)
	}
	cells, err := sql.Collect[cell](ctx, df.Select(label.As("label"), prediction.As("prediction")).GroupBy("label", "prediction").Count().
		SelectExpr("string(label) AS label", "string(prediction) AS prediction", "double(count) AS count").OrderBy("label", "prediction").Limit(mostCells+1))
	switch {
	case err != nil:
		return nil, err
	case len(cells) == 0:
		return nil, data.ErrEmpty
	case len(cells) > mostCells:
		return nil, sqlerr.New(sqlerr.LimitExceeded, "the columns %s and %s have more than %d classes", e.LabelCol, e.PredictionCol, data.MaxClasses)
	}
	return cells, nil
}

// A BinaryEvaluator measures how well scores rank the rows of the greater of two labels above the others.
type BinaryEvaluator struct {
	// ScoreCol has numbers, or the two probabilities of a classifier.
	LabelCol, ScoreCol string
	MetricName         string `oneof:"areaUnderROC areaUnderPR"`
}

// NewBinaryEvaluator returns the evaluator of the area under the ROC curve of the column probability.
func NewBinaryEvaluator() *BinaryEvaluator {
	return &BinaryEvaluator{LabelCol: "label", ScoreCol: "probability", MetricName: "areaUnderROC"}
}

// LargerIsBetter implements [Evaluator].
func (*BinaryEvaluator) LargerIsBetter() bool {
	return true
}

// Evaluate implements [Evaluator]. It uses every distinct score, where Spark thins them to a thousand.
func (e *BinaryEvaluator) Evaluate(ctx context.Context, df *sql.DataFrame) (float64, error) {
	if err := checkOptions(e); err != nil {
		return 0, err
	}
	levels, err := e.levels(ctx, df)
	if err != nil {
		return 0, err
	}
	var positives, negatives, underROC, underPR, precision float64
	for level, err := range sql.All[struct{ Positives, Rows int64 }](ctx, levels) {
		if err != nil {
			return 0, err
		}
		hits, misses := float64(level.Positives), float64(level.Rows-level.Positives)
		if positives+negatives == 0 {
			precision = hits / (hits + misses)
		}
		underROC += misses * (positives + hits/2)
		positives, negatives = positives+hits, negatives+misses
		next := positives / (positives + negatives)
		underPR += hits * (precision + next) / 2
		precision = next
	}
	if e.MetricName == "areaUnderPR" {
		return underPR / positives, nil
	}
	return underROC / positives / negatives, nil
}

// levels returns the numbers of positives and of rows for each score, from the highest.
func (e *BinaryEvaluator) levels(ctx context.Context, df *sql.DataFrame) (*sql.DataFrame, error) {
	label, _, err := classColumn(ctx, df, e.LabelCol)
	if err != nil {
		return nil, err
	}
	classes, err := df.Select(label.As("label")).Distinct().OrderBy("label").Take(ctx, 3)
	switch {
	case err != nil:
		return nil, err
	case len(classes) == 0:
		return nil, data.ErrEmpty
	case classes[0][0] == nil:
		return nil, data.Missing(data.InvalidLabel, e.LabelCol, "NULL")
	case len(classes) != 2:
		return nil, sqlerr.New(data.InvalidLabel, "the column %s must have exactly two classes", e.LabelCol)
	}
	t, err := data.TypeOf(ctx, df, e.ScoreCol)
	if err != nil {
		return nil, err
	}
	score := finite(e.ScoreCol)
	if t.Kind == types.KindArray {
		second := &LinearRegressionModel{FeaturesCol: e.ScoreCol, Coefficients: []float64{0, 1}}
		score = predict(second, e.ScoreCol, asQuantity{})
	}
	return df.Select(score.As("score"), label.Eq(classes[1][0]).As("positive")).
		GroupBy("score").Agg(sql.Expr("count_if(positive) AS positives"), sql.Expr("count(*) AS `rows`")).
		OrderBy(sql.Col("score").Desc()).Drop("score"), nil
}

// A ClusteringEvaluator measures the mean silhouette of the rows, by squared Euclidean distance.
type ClusteringEvaluator struct {
	FeaturesCol, PredictionCol string
}

// NewClusteringEvaluator returns the evaluator with Spark's defaults.
func NewClusteringEvaluator() *ClusteringEvaluator {
	return &ClusteringEvaluator{FeaturesCol: "features", PredictionCol: "prediction"}
}

// LargerIsBetter implements [Evaluator].
func (*ClusteringEvaluator) LargerIsBetter() bool {
	return true
}

// Evaluate implements [Evaluator].
func (e *ClusteringEvaluator) Evaluate(ctx context.Context, df *sql.DataFrame) (float64, error) {
	if err := checkOptions(e); err != nil {
		return 0, err
	}
	set, err := data.Load(ctx, df, data.Spec{Features: e.FeaturesCol, Label: e.PredictionCol, Classes: true})
	if err != nil {
		return 0, err
	}
	defer set.Release()
	return kmeans.Silhouette(ctx, set)
}
