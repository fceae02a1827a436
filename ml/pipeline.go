package ml

import (
	"context"
	"slices"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/sql"
)

// A Pipeline fits each of its stages to what those before it make of the input.
type Pipeline struct {
	Stages []Estimator
}

// NewPipeline returns a pipeline of the given stages.
func NewPipeline(stages ...Estimator) *Pipeline {
	return &Pipeline{stages}
}

// Fit fits the stages in turn. Each reads df again, so cache one that is slow to compute.
func (p *Pipeline) Fit(ctx context.Context, df *sql.DataFrame, seed int64) (*PipelineModel, error) {
	return fit(ctx, p, func(ctx context.Context) (*PipelineModel, error) {
		m := new(PipelineModel)
		for i, estimator := range p.Stages {
			if estimator == nil {
				return nil, sqlerr.New(invalidOption, "stage %d of the Pipeline is nil", i+1)
			}
			fitted, err := estimator.FitStage(ctx, df, seed)
			if err != nil {
				return nil, err
			}
			m.Stages, df = append(m.Stages, fitted), fitted.Transform(df)
		}
		return m, nil
	})
}

// FitStage implements [Estimator].
func (p *Pipeline) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(p.Fit(ctx, df, seed))
}

// A PipelineModel is the fitted stages of a [Pipeline].
type PipelineModel struct {
	Stages []Transformer
}

// Transform applies the stages in turn.
func (m PipelineModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	for _, stage := range m.Stages {
		df = stage.Transform(df)
	}
	return df
}

func (m *PipelineModel) valid() bool {
	return len(m.Stages) > 0
}

// A CrossValidator chooses among estimators, such as one with several settings, by how well each
// does on rows that it was not fitted to.
type CrossValidator struct {
	Candidates []Estimator
	Evaluator  Evaluator
	NumFolds   int `min:"2" max:"100"`
}

// NewCrossValidator returns the estimator with Spark's default of three folds.
func NewCrossValidator(evaluator Evaluator, candidates ...Estimator) *CrossValidator {
	return &CrossValidator{Candidates: candidates, Evaluator: evaluator, NumFolds: 3}
}

// Fit splits df into folds, measures each candidate on each fold after fitting it to the others, and
// fits the one with the best mean to all of df. It caches the folds meanwhile.
func (v *CrossValidator) Fit(ctx context.Context, df *sql.DataFrame, seed int64) (*CrossValidatorModel, error) {
	return fit(ctx, v, func(ctx context.Context) (*CrossValidatorModel, error) {
		if v.Evaluator == nil || slices.Contains(v.Candidates, nil) {
			return nil, sqlerr.New(invalidOption, "neither the evaluator nor a candidate of a CrossValidator may be nil")
		}
		df = df.Select("*").Cache()
		defer df.Unpersist()
		folds := df.RandomSplit(slices.Repeat([]float64{1}, v.NumFolds), seed)
		for i, fold := range folds {
			defer fold.Cache().Unpersist()
			if rows, err := fold.Count(ctx); err != nil {
				return nil, err
			} else if rows == 0 {
				return nil, sqlerr.New(data.EmptyInput, "fold %d is empty: the input has too few rows for %d folds", i+1, v.NumFolds)
			}
		}
		m := new(CrossValidatorModel)
		for i, candidate := range v.Candidates {
			metric, err := v.measure(ctx, candidate, folds, seed)
			if err != nil {
				return nil, err
			}
			m.AvgMetrics = append(m.AvgMetrics, metric)
			if best := m.AvgMetrics[m.BestIndex]; metric != best && metric > best == v.Evaluator.LargerIsBetter() {
				m.BestIndex = i
			}
		}
		var err error
		if m.Best, err = v.Candidates[m.BestIndex].FitStage(ctx, df, seed); err != nil {
			return nil, err
		}
		return m, nil
	})
}

// measure returns the mean metric of a candidate.
func (v *CrossValidator) measure(ctx context.Context, candidate Estimator, folds []*sql.DataFrame, seed int64) (mean float64, err error) {
	for i, held := range folds {
		others := slices.Delete(slices.Clone(folds), i, i+1)
		training := others[0]
		for _, fold := range others[1:] {
			training = training.Union(fold)
		}
		model, err := candidate.FitStage(ctx, training, seed)
		if err != nil {
			return 0, err
		}
		metric, err := v.Evaluator.Evaluate(ctx, model.Transform(held))
		if err != nil {
			return 0, err
		}
		mean += metric / float64(len(folds))
	}
	return mean, nil
}

// FitStage implements [Estimator].
func (v *CrossValidator) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(v.Fit(ctx, df, seed))
}

// A CrossValidatorModel is the best of a [CrossValidator]'s candidates.
type CrossValidatorModel struct {
	// Best is candidate BestIndex, fitted to all rows.
	Best      Transformer
	BestIndex int
	// AvgMetrics has each candidate's mean over the folds.
	AvgMetrics []float64
}

// Transform applies the best model.
func (m CrossValidatorModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	return m.Best.Transform(df)
}

func (m *CrossValidatorModel) valid() bool {
	return m.Best != nil
}
