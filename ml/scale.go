package ml

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/sql"
)

// A StandardScaler gives each feature of a vector the mean 0, the sample deviation 1, or both.
type StandardScaler struct {
	InputCol, OutputCol string
	WithMean, WithStd   bool
}

// NewStandardScaler returns the estimator with Spark's defaults: it scales, and does not center.
func NewStandardScaler(input, output string) *StandardScaler {
	return &StandardScaler{InputCol: input, OutputCol: output, WithStd: true}
}

// Fit measures the features. It draws no random number.
func (e *StandardScaler) Fit(ctx context.Context, df *sql.DataFrame, _ int64) (*StandardScalerModel, error) {
	return fit(ctx, e, func(ctx context.Context) (*StandardScalerModel, error) {
		moments, err := data.Measure(ctx, df, data.Spec{Features: e.InputCol}, false)
		if err != nil {
			return nil, err
		}
		m := &StandardScalerModel{InputCol: e.InputCol, OutputCol: e.OutputCol, WithMean: e.WithMean, WithStd: e.WithStd, Mean: moments.Mean}
		for j := range m.Mean {
			m.Std = append(m.Std, moments.Deviation(j))
		}
		return m, nil
	})
}

// FitStage implements [Estimator].
func (e *StandardScaler) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(e.Fit(ctx, df, seed))
}

// A StandardScalerModel is a fitted [StandardScaler].
type StandardScalerModel struct {
	InputCol, OutputCol string
	WithMean, WithStd   bool

	Mean, Std []float64
}

// Transform adds the scaled vector. Scaling makes a feature that did not vary 0.
func (m StandardScalerModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	return df.WithColumn(m.OutputCol, call("scale", &m, m.InputCol))
}

func (m *StandardScalerModel) valid() bool {
	return rectangular([][]float64{m.Mean, m.Std})
}

func (m *StandardScalerModel) bind(b *function.Binder) *types.Type {
	requireValid(b, m)
	bindVector(b, 0, m.InputCol)
	return vectorType
}

func (m *StandardScalerModel) newKernel() function.Kernel {
	width := len(m.Mean)
	shift, factor := make([]float64, width), make([]float64, width)
	if m.WithMean {
		shift = m.Mean
	}
	for j, deviation := range m.Std {
		if !m.WithStd {
			factor[j] = 1
		} else if deviation != 0 {
			factor[j] = 1 / deviation
		}
	}
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		if err := data.CheckVectors(args[0], m.InputCol, width); err != nil {
			return err
		}
		values := makeVectors(out, width)
		for row := range out.Len() {
			for j, value := range vectorAt(args[0], row) {
				values[row*width+j] = (value - shift[j]) * factor[j]
			}
		}
		return nil
	}
}
