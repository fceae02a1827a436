package ml

import (
	"context"

	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/ml/internal/linear"
	"github.com/gosql/gosql/sql"
)

// LinearOptions are those that [LinearRegression] and [LogisticRegression] share. They mean what they do in Spark.
type LinearOptions struct {
	FeaturesCol, LabelCol, PredictionCol string

	// RegParam is the strength of the penalty on the coefficients. The intercept has none.
	RegParam float64 `min:"0"`
	// ElasticNetParam is the share of the penalty that is L1. The rest is L2.
	ElasticNetParam float64 `min:"0" max:"1"`
	FitIntercept    bool
	// Standardization applies the penalty as if each feature had a deviation of 1. Either way the
	// coefficients are in the features' own units.
	Standardization bool
	MaxIter         int `min:"0"`
	// Tol ends the search once the gradient is this small beside the objective.
	Tol float64 `min:"0"`
}

func defaultLinearOptions() LinearOptions {
	return LinearOptions{
		FeaturesCol: "features", LabelCol: "label", PredictionCol: "prediction",
		FitIntercept: true, Standardization: true, MaxIter: 100, Tol: 1e-6,
	}
}

func (o *LinearOptions) params() linear.Params {
	return linear.Params{
		RegParam: o.RegParam, ElasticNet: o.ElasticNetParam, FitIntercept: o.FitIntercept,
		Standardization: o.Standardization, MaxIter: o.MaxIter, Tol: o.Tol,
	}
}

// LinearRegression predicts a quantity by least squares. It reads its input once, and with no L1
// penalty solves exactly, in no iterations.
type LinearRegression struct {
	LinearOptions
}

// NewLinearRegression returns the estimator with Spark's defaults.
func NewLinearRegression() *LinearRegression {
	return &LinearRegression{defaultLinearOptions()}
}

// Fit finds the coefficients. It draws no random number.
func (e *LinearRegression) Fit(ctx context.Context, df *sql.DataFrame, _ int64) (*LinearRegressionModel, error) {
	return fit(ctx, e, func(ctx context.Context) (*LinearRegressionModel, error) {
		moments, err := data.Measure(ctx, df, data.Spec{Features: e.FeaturesCol, Label: e.LabelCol, MaxWidth: linear.MaxSquaresWidth}, true)
		if err != nil {
			return nil, err
		}
		result, err := linear.LeastSquares(ctx, moments, e.params())
		if err != nil {
			return nil, err
		}
		return &LinearRegressionModel{
			FeaturesCol: e.FeaturesCol, PredictionCol: e.PredictionCol,
			Coefficients: result.Coefficients[0], Intercept: result.Intercepts[0], RMSE: result.Objective,
			Training: Training{result.Iterations, result.Converged},
		}, nil
	})
}

// FitStage implements [Estimator].
func (e *LinearRegression) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(e.Fit(ctx, df, seed))
}

// A LinearRegressionModel predicts the intercept plus each feature times its coefficient.
type LinearRegressionModel struct {
	FeaturesCol, PredictionCol string

	Coefficients []float64
	Intercept    float64
	// RMSE is the root of the mean squared error on the training rows.
	RMSE float64
	Training
}

// Transform adds the prediction, as a DOUBLE.
func (m LinearRegressionModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	return df.WithColumn(m.PredictionCol, predict(&m, m.FeaturesCol, asQuantity{}))
}

func (m *LinearRegressionModel) valid() bool {
	return len(m.Coefficients) > 0
}

func (m *LinearRegressionModel) input() (string, int) {
	return m.FeaturesCol, len(m.Coefficients)
}

func (m *LinearRegressionModel) newScore() func(*data.Block) [][]float64 {
	scores := make([][]float64, 1)
	return func(b *data.Block) [][]float64 {
		scores[0] = b.Combine(scores[0], m.Coefficients, m.Intercept)
		return scores
	}
}
