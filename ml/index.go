package ml

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/sql"
)

const unseenLabel sqlerr.Class = "ML_UNSEEN_LABEL"

// A StringIndexer numbers the distinct values of a column from 0. Values of other types are cast to STRING.
type StringIndexer struct {
	InputCol, OutputCol string
	// StringOrderType is the order of the numbers. Equal frequencies go by the alphabet.
	StringOrderType string `oneof:"frequencyDesc frequencyAsc alphabetDesc alphabetAsc"`
	// HandleInvalid says what Transform does with NULL or a value that Fit did not see: fail, drop
	// the row, or give it the number after the last.
	HandleInvalid string `oneof:"error skip keep"`
}

// NewStringIndexer returns the estimator with Spark's defaults.
func NewStringIndexer(input, output string) *StringIndexer {
	return &StringIndexer{InputCol: input, OutputCol: output, StringOrderType: "frequencyDesc", HandleInvalid: "error"}
}

// Fit finds the values. It draws no random number.
func (e *StringIndexer) Fit(ctx context.Context, df *sql.DataFrame, _ int64) (*StringIndexerModel, error) {
	type frequency struct {
		Label string
		Count int64
	}
	return fit(ctx, e, func(ctx context.Context) (*StringIndexerModel, error) {
		labels := df.Select(sql.Col(e.InputCol).Cast(types.String).As("label")).Filter(sql.Col("label").IsNotNull())
		counts, err := sql.Collect[frequency](ctx, labels.GroupBy("label").Count())
		if err != nil {
			return nil, err
		}
		if len(counts) == 0 {
			return nil, sqlerr.New(data.EmptyInput, "the input is empty: the column %s has no value", e.InputCol)
		}
		slices.SortFunc(counts, func(a, b frequency) int {
			switch e.StringOrderType {
			case "frequencyDesc":
				return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Label, b.Label))
			case "frequencyAsc":
				return cmp.Or(cmp.Compare(a.Count, b.Count), strings.Compare(a.Label, b.Label))
			case "alphabetDesc":
				return strings.Compare(b.Label, a.Label)
			}
			return strings.Compare(a.Label, b.Label)
		})
		m := &StringIndexerModel{InputCol: e.InputCol, OutputCol: e.OutputCol, HandleInvalid: e.HandleInvalid}
		for _, count := range counts {
			m.Labels = append(m.Labels, count.Label)
		}
		return m, nil
	})
}

// FitStage implements [Estimator].
func (e *StringIndexer) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(e.Fit(ctx, df, seed))
}

// A StringIndexerModel is a fitted [StringIndexer].
type StringIndexerModel struct {
	InputCol, OutputCol, HandleInvalid string

	// Labels has the value of each number.
	Labels []string
}

// Transform adds the number of each value, as an INT.
func (m StringIndexerModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	df = df.WithColumn(m.OutputCol, call("index", &m, m.InputCol))
	if m.HandleInvalid == "skip" {
		return df.Filter(exactly(m.OutputCol).Lt(len(m.Labels)))
	}
	return df
}

func (m *StringIndexerModel) valid() bool {
	return len(m.Labels) > 0
}

func (m *StringIndexerModel) bind(b *function.Binder) *types.Type {
	requireValid(b, m)
	b.Cast(0, types.String)
	return types.Int
}

func (m *StringIndexerModel) newKernel() function.Kernel {
	numbers := make(map[string]int32, len(m.Labels))
	for number, label := range m.Labels {
		numbers[label] = int32(number)
	}
	lenient := m.HandleInvalid == "skip" || m.HandleInvalid == "keep"
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		indexes := columnar.Values[int32](out)
		for row := range indexes {
			number, seen := numbers[args[0].Text(row)]
			switch null := args[0].IsNull(row); {
			case seen && !null:
				indexes[row] = number
			case lenient:
				indexes[row] = int32(len(m.Labels))
			case null:
				return data.Missing(data.InvalidFeature, m.InputCol, "NULL")
			default:
				return sqlerr.New(unseenLabel, "the column %s has the unseen label %.100q", m.InputCol, args[0].Text(row)).
					WithHint("Set HandleInvalid to skip or keep.")
			}
		}
		return nil
	}
}
