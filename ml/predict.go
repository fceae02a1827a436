package ml

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/sql"
)

// A scorer is a model that computes some numbers from each vector of features.
type scorer interface {
	Model
	// input returns the column of the features, and how many they are. The model must be valid.
	input() (column string, width int)
	// newScore returns a function for one task. That returns a slice for each of the numbers, with a
	// value for each row, and may reuse them.
	newScore() func(*data.Block) [][]float64
}

// An outcome is what a column makes of a scorer's numbers.
type outcome interface {
	columnType() *types.Type
	// write sets the rows of out from the given one on.
	write(out *columnar.Vector, from int, scores [][]float64)
}

// A prediction is the computation of an outcome.
type prediction struct {
	model   scorer
	outcome outcome
}

func predict(model scorer, features string, o outcome) sql.Column {
	return call("predict", prediction{model, o}, features)
}

func (p prediction) bind(b *function.Binder) *types.Type {
	requireValid(b, p.model)
	column, _ := p.model.input()
	bindVector(b, 0, column)
	return p.outcome.columnType()
}

func (p prediction) newKernel() function.Kernel {
	var block data.Block
	score := p.model.newScore()
	column, width := p.model.input()
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		if err := data.CheckVectors(args[0], column, width); err != nil {
			return err
		}
		for from := 0; from < out.Len(); from += block.Rows {
			rows := min(out.Len()-from, data.BlockRows(width))
			block.Reset(width, rows)
			block.AppendVectors(args[0], from, from+rows)
			scores := score(&block)
			for _, values := range scores {
				if !data.AllFinite(values) {
					return data.ErrOverflow
				}
			}
			p.outcome.write(out, from, scores)
		}
		return nil
	}
}

// asQuantity is the first number as it is.
type asQuantity struct{}

func (asQuantity) columnType() *types.Type {
	return types.Double
}

func (asQuantity) write(out *columnar.Vector, from int, scores [][]float64) {
	copy(columnar.Values[float64](out)[from:], scores[0])
}

// asIndex is the first number as an INT.
type asIndex struct{}

func (asIndex) columnType() *types.Type {
	return types.Int
}

func (asIndex) write(out *columnar.Vector, from int, scores [][]float64) {
	indexes := columnar.Values[int32](out)[from:]
	for row, score := range scores[0] {
		indexes[row] = int32(score)
	}
}

// asVector is all the numbers.
type asVector struct{}

func (asVector) columnType() *types.Type {
	return vectorType
}

func (asVector) write(out *columnar.Vector, from int, scores [][]float64) {
	if from == 0 {
		makeVectors(out, len(scores))
	}
	values := columnar.Values[float64](out.Children[0])[from*len(scores):]
	for k, output := range scores {
		for row, score := range output {
			values[row*len(scores)+k] = score
		}
	}
}

// Classes are the distinct labels that a classifier was trained on, in ascending order. That is the order of
// its probabilities too. A prediction is a STRING or a BOOLEAN if the labels were, and otherwise a DOUBLE.
type Classes struct {
	// Names has the labels if they are strings, and otherwise Values has.
	Names  []string
	Values []float64
	// Boolean tells that the values 0 and 1 stand for false and true.
	Boolean bool
}

func classesOf(set *data.Set) Classes {
	return Classes{Names: set.Names, Values: set.Values, Boolean: set.LabelKind == types.KindBoolean}
}

// Len returns the number of classes.
func (c Classes) Len() int {
	if len(c.Names) > 0 {
		return len(c.Names)
	}
	return len(c.Values)
}

// asClass is the first class of the highest probability.
type asClass struct {
	Classes
	// threshold, if thresholded, is the probability above which the second of two classes is chosen.
	threshold   float64
	thresholded bool
}

func (c asClass) columnType() *types.Type {
	switch {
	case len(c.Names) > 0:
		return types.String
	case c.Boolean:
		return types.Boolean
	}
	return types.Double
}

func (c asClass) write(out *columnar.Vector, from int, scores [][]float64) {
	for row := range scores[0] {
		switch class := c.choose(scores, row); {
		case len(c.Names) > 0:
			out.SetText(from+row, c.Names[class])
		case c.Boolean:
			columnar.Values[bool](out)[from+row] = c.Values[class] != 0
		default:
			columnar.Values[float64](out)[from+row] = c.Values[class]
		}
	}
}

func (c asClass) choose(scores [][]float64, row int) (class int) {
	if c.thresholded {
		if scores[1][row] > c.threshold {
			return 1
		}
		return 0
	}
	for k, output := range scores {
		if output[row] > scores[class][row] {
			class = k
		}
	}
	return class
}

// checkProbabilityCol refuses probabilities that would take the place of a classifier's input or other output.
func checkProbabilityCol(probability, features, prediction string) error {
	if strings.EqualFold(probability, features) || strings.EqualFold(probability, prediction) {
		return sqlerr.New(invalidOption, "probabilityCol must differ from featuresCol and predictionCol, but is %q", probability)
	}
	return nil
}

// rectangular reports whether rows has one or more, all of the same length, which is not zero.
func rectangular(rows [][]float64) bool {
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(row []float64) bool { return len(row) == 0 || len(row) != len(rows[0]) })
}
