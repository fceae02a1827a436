package sql

import (
	"math"
	"slices"
	"strconv"

	"github.com/gosql/gosql/catalyst/analyzer"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/optimizer"
	"github.com/gosql/gosql/columnar/types"
)

// Describe returns the count, mean, stddev, min and max, as strings, of the given columns, or of all
// that are numbers or strings.
func (df *DataFrame) Describe(columns ...string) *DataFrame {
	columns = slices.Clone(columns)
	return df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		described := slices.DeleteFunc(b.named(df, columns, at), func(column *analyzer.Column) bool {
			describable := column.Type().IsNumeric() || column.Type().Kind == types.KindString
			if !describable && len(columns) > 0 {
				fail(at, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "Describe takes numbers and strings, and %s is %s", column.Name(), column.Type().SQL())
			}
			return !describable
		})
		statistics := []string{"count", "mean", "stddev", "min", "max"}
		cells := []Column{Lit(len(statistics))}
		aggregates := []Column{Call("count", Col("*"))}
		for _, statistic := range statistics {
			cells = append(cells, Lit(statistic))
			for _, column := range described {
				operand := columnOf(column)
				name := "cell" + strconv.Itoa(len(cells))
				if !column.Type().IsNumeric() && (statistic == "mean" || statistic == "stddev") {
					operand = operand.TryCast(types.Double)
				}
				aggregates = append(aggregates, Call(statistic, operand).Cast(types.String).As(name))
				cells = append(cells, Col(name))
			}
		}
		var names []string
		for _, column := range described {
			names = append(names, column.Name())
		}
		row := &ast.Select{At: at, From: input, Items: b.exprs(aggregates)}
		return &ast.Select{At: at, From: row, Items: []ast.Expr{b.expr(Call("stack", cells...).As("summary", names...))}}
	})
}

// Sample keeps each row with the given probability. The rows that a seed picks depend on how they
// are partitioned, and so on the number of cores.
func (df *DataFrame) Sample(fraction float64, seed int64) *DataFrame {
	return df.sample(ast.Sample{Fraction: fraction, Seed: &seed})
}

// SampleWithReplacement repeats each row a random number of times, with the given mean.
func (df *DataFrame) SampleWithReplacement(mean float64, seed int64) *DataFrame {
	return df.sample(ast.Sample{Fraction: mean, Seed: &seed, WithReplacement: true})
}

func (df *DataFrame) sample(form ast.Sample) *DataFrame {
	return df.then(func(_ *builder, input ast.Query, at ast.At) ast.Query {
		if math.IsNaN(form.Fraction) || math.IsInf(form.Fraction, 0) {
			fail(at, "INVALID_SAMPLE_FRACTION", "the fraction to sample is %g", form.Fraction)
		}
		sample := form
		sample.At, sample.Input = at, input
		return &sample
	})
}

// RandomSplit deals the rows into a DataFrame for each weight, about in proportion to the weights.
// Each row is in exactly one. Which one depends on its values and the seed, not on order or partitions.
func (df *DataFrame) RandomSplit(weights []float64, seed int64) []*DataFrame {
	const range53 = 1 << 53
	total := 0.0
	for _, weight := range weights {
		total += weight
	}
	valid := total > 0 && !math.IsInf(total, 0) && slices.Min(weights) >= 0
	parts := make([]*DataFrame, len(weights))
	sum := 0.0
	for i, weight := range weights {
		low, high := int64(sum/total*range53), int64((sum+weight)/total*range53)
		sum += weight
		parts[i] = df.Session().newFrame(func(b *builder, at ast.At) ast.Query {
			// A row is placed by its values, so each part must see the same current_timestamp().
			input := &ast.ResolvedQuery{At: at, Plan: b.result(df, at).Rewritten(optimizer.KeepTime)}
			if !valid {
				fail(at, invalidArgument, "the weights must not be negative, and must have a positive sum")
			}
			values := []Column{Lit(seed)}
			for _, column := range b.named(df, nil, at) {
				value := columnOf(column)
				if column.Type().Contains(types.KindMap, types.KindVariant) {
					value = value.Cast(types.String)
				}
				// A hash skips NULLs, and so would not tell which column has one.
				values = append(values, value.IsNull(), value)
			}
			// Equal rows are numbered, so that they draw apart.
			hash := Call("xxhash64", values...)
			draw := Call("xxhash64", hash, ordinalAmong([]Column{hash})).BitAnd(int64(range53 - 1))
			return &ast.Select{At: at, From: input, Items: []ast.Expr{&ast.Star{At: at}}, Qualify: b.expr(draw.Between(low, high-1))}
		})
	}
	return parts
}
