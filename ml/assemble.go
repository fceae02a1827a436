package ml

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/sql"
)

// A VectorAssembler joins columns of numbers, of booleans and of arrays of them into one vector.
// NULL, NaN and infinity are errors.
type VectorAssembler struct {
	InputCols []string
	OutputCol string
}

// NewVectorAssembler returns the step that makes the column features of the given ones.
func NewVectorAssembler(columns ...string) *VectorAssembler {
	return &VectorAssembler{InputCols: columns, OutputCol: "features"}
}

// Transform adds the vector.
func (a VectorAssembler) Transform(df *sql.DataFrame) *sql.DataFrame {
	return df.WithColumn(a.OutputCol, call("assemble", &a, a.InputCols...))
}

// FitStage implements [Estimator]. There is nothing to learn.
func (a VectorAssembler) FitStage(context.Context, *sql.DataFrame, int64) (Transformer, error) {
	return stage(&a, checkOptions(&a))
}

func (a *VectorAssembler) valid() bool {
	return checkOptions(a) == nil
}

func (a *VectorAssembler) bind(b *function.Binder) *types.Type {
	b.Check(checkOptions(a))
	b.Arity(len(a.InputCols), len(a.InputCols))
	for i, column := range a.InputCols {
		if b.Type(i).Kind == types.KindArray {
			bindVector(b, i, column)
		} else {
			bindNumber(b, i, column)
		}
	}
	return vectorType
}

func (a *VectorAssembler) newKernel() function.Kernel {
	// widths has that of each argument, which for an array is what its first row had.
	var widths []int
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		if out.Len() == 0 {
			return nil
		}
		total := 0
		for i, arg := range args {
			if len(widths) == i {
				widths = append(widths, widthOf(arg))
			}
			if err := checkInput(arg, a.InputCols[i], widths[i]); err != nil {
				return err
			}
			total += widths[i]
		}
		values := makeVectors(out, total)
		offset := 0
		for i, arg := range args {
			if arg.Type.Kind == types.KindArray {
				for row := range out.Len() {
					copy(values[row*total+offset:], vectorAt(arg, row))
				}
			} else {
				for row, value := range columnar.Values[float64](arg) {
					values[row*total+offset] = value
				}
			}
			offset += widths[i]
		}
		return nil
	}
}

func widthOf(v *columnar.Vector) int {
	if v.Type.Kind == types.KindArray {
		return v.Span(0).Len()
	}
	return 1
}

func checkInput(v *columnar.Vector, column string, width int) error {
	if v.Type.Kind == types.KindArray {
		return data.CheckVectors(v, column, width)
	}
	_, err := data.Numbers(v, column, data.InvalidFeature)
	return err
}
