package ml

import (
	"context"
	"math"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/sql"
)

// A OneHotEncoder turns the number of a category, from 0, into a vector with a 1 in that place.
type OneHotEncoder struct {
	InputCol, OutputCol string
	// DropLast leaves out the last place, which the others determine.
	DropLast bool
	// HandleInvalid says what Transform does with a number past those that Fit saw: fail, or put it
	// in one more category.
	HandleInvalid string `oneof:"error keep"`
}

// NewOneHotEncoder returns the estimator with Spark's defaults.
func NewOneHotEncoder(input, output string) *OneHotEncoder {
	return &OneHotEncoder{InputCol: input, OutputCol: output, DropLast: true, HandleInvalid: "error"}
}

// Fit finds the number of categories. It draws no random number.
func (e *OneHotEncoder) Fit(ctx context.Context, df *sql.DataFrame, _ int64) (*OneHotEncoderModel, error) {
	return fit(ctx, e, func(ctx context.Context) (*OneHotEncoderModel, error) {
		highest, err := sql.First[*float64](ctx, df.Agg(sql.Call("max", call("category", checked{e.InputCol, true}, e.InputCol))))
		switch {
		case err != nil:
			return nil, err
		case highest == nil:
			return nil, data.ErrEmpty
		case *highest >= data.MaxWidth:
			return nil, sqlerr.New(sqlerr.LimitExceeded, "the column %s has the category %.0f, but a vector has at most %d places", e.InputCol, *highest, data.MaxWidth)
		}
		return &OneHotEncoderModel{
			InputCol: e.InputCol, OutputCol: e.OutputCol, DropLast: e.DropLast, HandleInvalid: e.HandleInvalid, Categories: int(*highest) + 1,
		}, nil
	})
}

// FitStage implements [Estimator].
func (e *OneHotEncoder) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(e.Fit(ctx, df, seed))
}

// A OneHotEncoderModel is a fitted [OneHotEncoder].
type OneHotEncoderModel struct {
	InputCol, OutputCol string
	DropLast            bool
	HandleInvalid       string

	Categories int
}

// Transform adds the vector.
func (m OneHotEncoderModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	return df.WithColumn(m.OutputCol, call("one_hot", &m, m.InputCol))
}

func (m *OneHotEncoderModel) valid() bool {
	return m.Categories > 0 && m.Categories <= data.MaxWidth
}

func (m *OneHotEncoderModel) bind(b *function.Binder) *types.Type {
	requireValid(b, m)
	bindNumber(b, 0, m.InputCol)
	return vectorType
}

func (m *OneHotEncoderModel) newKernel() function.Kernel {
	width, keep := m.Categories, m.HandleInvalid == "keep"
	if keep {
		width++
	}
	if m.DropLast {
		width--
	}
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		categories, err := checked{m.InputCol, true}.values(args[0])
		if err != nil {
			return err
		}
		// Every vector is a window on one run of zeros with a 1 in its middle.
		out.Children[0].Grow(2*width + 1)
		values := columnar.Values[float64](out.Children[0])
		spans := columnar.Values[columnar.Span](out)
		clear(values)
		values[width] = 1
		for row, category := range categories {
			if category >= float64(m.Categories) && !keep {
				return sqlerr.New(unseenLabel, "the column %s has the unseen category %v; the highest is %d", m.InputCol, category, m.Categories-1).
					WithHint("Set HandleInvalid to keep.")
			}
			spans[row] = columnar.MakeSpan(width-int(min(category, float64(m.Categories))), width)
		}
		return nil
	}
}

// checked is the computation that passes on a column of numbers, which must be finite.
type checked struct {
	column string
	// categories requires whole numbers from 0.
	categories bool
}

func (c checked) values(v *columnar.Vector) ([]float64, error) {
	values, err := data.Numbers(v, c.column, data.InvalidFeature)
	for _, value := range values {
		if c.categories && (value < 0 || value != math.Trunc(value)) {
			return nil, sqlerr.New(data.InvalidFeature, "the column %s has %v, but a category is a whole number from 0", c.column, value)
		}
	}
	return values, err
}

func (c checked) bind(b *function.Binder) *types.Type {
	bindNumber(b, 0, c.column)
	return types.Double
}

func (c checked) newKernel() function.Kernel {
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		values, err := c.values(args[0])
		copy(columnar.Values[float64](out), values)
		return err
	}
}
