package ml

import (
	"context"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/ml/internal/linear"
	"github.com/gosql/gosql/sql"
)

const evenOdds = 0.5

// LogisticRegression predicts one of the [Classes] from linear functions of the features.
type LogisticRegression struct {
	LinearOptions
	ProbabilityCol string
	// Family is binomial for one function, and multinomial for one a class. Auto is binomial for two classes.
	Family string `oneof:"auto binomial multinomial"`
	// Threshold is the probability above which a binomial model predicts its second class.
	Threshold float64 `min:"0" max:"1"`
}

// NewLogisticRegression returns the estimator with Spark's defaults.
func NewLogisticRegression() *LogisticRegression {
	return &LogisticRegression{LinearOptions: defaultLinearOptions(), ProbabilityCol: "probability", Family: "auto", Threshold: evenOdds}
}

// Fit finds the coefficients. It draws no random number.
func (e *LogisticRegression) Fit(ctx context.Context, df *sql.DataFrame, _ int64) (*LogisticRegressionModel, error) {
	return fit(ctx, e, func(ctx context.Context) (*LogisticRegressionModel, error) {
		if err := checkProbabilityCol(e.ProbabilityCol, e.FeaturesCol, e.PredictionCol); err != nil {
			return nil, err
		}
		set, err := data.Load(ctx, df, data.Spec{Features: e.FeaturesCol, Label: e.LabelCol, Classes: true, Centered: true})
		if err != nil {
			return nil, err
		}
		defer set.Release()
		binomial := set.NumClasses() == 2 && e.Family != "multinomial"
		switch {
		case set.NumClasses() == 1:
			return nil, sqlerr.New(data.InvalidLabel, "the column %s has only one class, and a logistic regression needs two", e.LabelCol)
		case !binomial && e.Family == "binomial":
			return nil, sqlerr.New(data.InvalidLabel, "the column %s has %d classes, but the family is binomial", e.LabelCol, set.NumClasses())
		case !binomial && e.Threshold != evenOdds:
			return nil, sqlerr.New(invalidOption, "threshold is for a binomial model, and this one is multinomial")
		}
		result, err := linear.Logistic(ctx, set, binomial, e.params())
		if err != nil {
			return nil, err
		}
		return &LogisticRegressionModel{
			FeaturesCol: e.FeaturesCol, PredictionCol: e.PredictionCol, ProbabilityCol: e.ProbabilityCol,
			Classes: classesOf(set), Coefficients: result.Coefficients, Intercepts: result.Intercepts, Threshold: e.Threshold,
			Objective: result.Objective, Training: Training{result.Iterations, result.Converged},
		}, nil
	})
}

// FitStage implements [Estimator].
func (e *LogisticRegression) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(e.Fit(ctx, df, seed))
}

// A LogisticRegressionModel is a fitted [LogisticRegression].
type LogisticRegressionModel struct {
	FeaturesCol, PredictionCol, ProbabilityCol string

	Classes Classes
	// Coefficients and Intercepts have one entry, for the log odds of the second class, if the
	// model is binomial, and otherwise one for each class.
	Coefficients [][]float64
	Intercepts   []float64
	Threshold    float64
	// Objective is the mean log loss on the training rows, plus the penalty.
	Objective float64
	Training
}

// Transform adds an array with the probability of each class, and the predicted class.
func (m LogisticRegressionModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	return df.WithColumn(m.ProbabilityCol, predict(&m, m.FeaturesCol, asVector{})).
		WithColumn(m.PredictionCol, predict(&m, m.FeaturesCol, asClass{m.Classes, m.Threshold, len(m.Coefficients) == 1}))
}

func (m *LogisticRegressionModel) valid() bool {
	outputs := len(m.Coefficients)
	return rectangular(m.Coefficients) && len(m.Intercepts) == outputs && m.Classes.Len() == max(outputs, 2)
}

func (m *LogisticRegressionModel) input() (string, int) {
	return m.FeaturesCol, len(m.Coefficients[0])
}

func (m *LogisticRegressionModel) newScore() func(*data.Block) [][]float64 {
	var softmax linear.Softmax
	scores := make([][]float64, m.Classes.Len())
	return func(b *data.Block) [][]float64 {
		scores[0] = memory.ExtendZeroed(scores[0][:0], b.Rows) // stays if the model is binomial
		margins := scores[len(scores)-len(m.Coefficients):]
		for k, weights := range m.Coefficients {
			margins[k] = b.Combine(margins[k], weights, m.Intercepts[k])
			if !data.AllFinite(margins[k]) {
				return scores // which the caller refuses
			}
		}
		softmax.Apply(scores)
		return scores
	}
}
