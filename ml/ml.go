// Package ml trains and applies models on DataFrames: [KMeans], [LinearRegression],
// [LogisticRegression], [RandomForestClassifier], [RandomForestRegressor] and [ALS], with feature
// steps, a [Pipeline], evaluators and a [CrossValidator]. Importing it also gives SQL its statements
// for models and the table function predict.
//
// An estimator is made by its New function, which sets Spark's defaults; change its fields from
// there. Fit runs jobs and returns a model. The same rows in the same order and the same seed give the
// same model, up to rounding, however they are partitioned. A model's Transform is a lazy step that
// adds columns, as [sql.DataFrame.WithColumn] does, and whose mistakes the next action reports.
//
// Features are an array of numbers in one column. The fields of a model are for reading.
package ml

import (
	"context"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// A Transformer is a step of a DataFrame, such as a fitted model.
type Transformer interface {
	Transform(df *sql.DataFrame) *sql.DataFrame
}

// An Estimator is a stage of a [Pipeline] or a candidate of a [CrossValidator].
type Estimator interface {
	// FitStage is the estimator's Fit, with a result of a common type.
	FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error)
}

// A Model is a [Transformer] of this package, which [Save] can store.
type Model interface {
	Transformer
	// valid reports whether the fields agree with each other, as those that Fit returns do.
	valid() bool
}

// Training says how the search for a model ended.
type Training struct {
	Iterations int
	// Converged is false if the search stopped before it met Tol, most often at MaxIter. The model
	// is then the best that was found, and Fit gives a warning; see [sql.WithWarnings].
	Converged bool
}

func (t Training) training() Training {
	return t
}

// fit checks the options of an estimator, and runs train with its jobs named after it.
func fit[M any](ctx context.Context, estimator any, train func(context.Context) (*M, error)) (model *M, err error) {
	defer sqlerr.Recover(&err)
	if err := checkOptions(estimator); err != nil {
		return nil, err
	}
	if description, _ := rdd.Description(ctx); description == "" {
		ctx = rdd.WithDescription(ctx, nameOf(estimator)+".Fit")
	}
	model, err = train(ctx)
	if trained, ok := any(model).(interface{ training() Training }); ok && err == nil && !trained.training().Converged {
		sqlerr.Warn(ctx, sqlerr.New("ML_NOT_CONVERGED", "%s did not converge in %d iterations; raise maxIter or tol", nameOf(estimator), trained.training().Iterations))
	}
	return model, err
}

// stage converts the results of a Fit.
func stage[M Transformer](model M, err error) (Transformer, error) {
	if err != nil {
		return nil, err
	}
	return model, nil
}
