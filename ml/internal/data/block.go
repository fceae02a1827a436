// Package data turns a DataFrame into the flat blocks of numbers that training passes over, and checks them.
//
// A pass is a job with one result for each partition, and the results are merged in partition order.
// Random draws are hashes of a row's number. So partitioning changes a model only by rounding.
package data

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/ml/internal/kernel"
)

// A Block is some consecutive rows.
type Block struct {
	// First is the number of its first row in a [Set].
	First int64
	Rows  int
	// X has Width columns of Stride values. Those past Rows are finite, and mean nothing.
	Width, Stride int
	X             []float64
	// Center, if it was asked for, has the mean of each column, which has been taken off X.
	Center []float64
	// Y has the labels. In a [Set] of classes they are indexes of its classes.
	Y []float64
	// Names, if not nil, has the strings that Y indexes.
	Names []string
}

// BlockRows returns how many rows of a width make a block that stays in the processor's cache. It is
// an odd multiple of [kernel.RowStep], so that the columns of a row fall in different cache sets.
func BlockRows(width int) int {
	const values, fewestSteps, mostSteps = 32 << 10, 5, 31
	return (min(max(values/width/kernel.RowStep, fewestSteps), mostSteps) | 1) * kernel.RowStep
}

// Reset makes b an empty block with room for some rows, in the memory that it had before.
func (b *Block) Reset(width, rows int) {
	b.Rows, b.Width = 0, width
	b.Stride = (rows + kernel.RowStep - 1) / kernel.RowStep * kernel.RowStep
	b.X = memory.Reuse(b.X, width*b.Stride)
}

// Column returns one feature of all rows.
func (b *Block) Column(j int) []float64 {
	return b.X[j*b.Stride:][:b.Rows]
}

// Append adds a row.
func (b *Block) Append(row []float64) {
	x, at, stride := b.X, b.Rows, b.Stride
	for _, value := range row {
		x[at] = value
		at += stride
	}
	b.Rows++
}

// AppendVectors adds the rows [from, to) of a column that has passed [CheckVectors].
func (b *Block) AppendVectors(v *columnar.Vector, from, to int) {
	values := columnar.Values[float64](v.Children[0])
	spans := columnar.Values[columnar.Span](v)[from:to]
	for ; len(spans) >= 4; spans = spans[4:] {
		r0 := values[spans[0].Start():][:b.Width]
		r1 := values[spans[1].Start():][:len(r0)]
		r2 := values[spans[2].Start():][:len(r0)]
		r3 := values[spans[3].Start():][:len(r0)]
		x, stride := b.X[b.Rows:], b.Stride
		for j := range r0 {
			out := (*[4]float64)(x[j*stride:])
			out[0], out[1], out[2], out[3] = r0[j], r1[j], r2[j], r3[j]
		}
		b.Rows += 4
	}
	for _, span := range spans {
		b.Append(values[span.Start():span.End()])
	}
}

// AppendRowTo appends the features of one row to out.
func (b *Block) AppendRowTo(out []float64, row int) []float64 {
	for j := range b.Width {
		out = append(out, b.X[j*b.Stride+row])
	}
	return out
}

// Combine returns for each row bias plus its features times their weights, in the memory of out.
func (b *Block) Combine(out, weights []float64, bias float64) []float64 {
	out = memory.Reuse(out, b.Stride)
	kernel.Combine(out, b.X, weights, bias)
	return out[:b.Rows]
}

// center takes their mean off values, and returns it. Equal values become exactly zero.
func center(values []float64) float64 {
	first := values[0]
	floats.AddConst(-first, values)
	rest := floats.Sum(values) / float64(len(values))
	floats.AddConst(-rest, values)
	return first + rest
}

// Hash returns 64 random bits that depend only on a key and a number. It is the SplitMix64 generator.
func Hash(key uint64, n int64) uint64 {
	z := key + uint64(n+1)*0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// Uniform is [Hash] as a number in (0, 1].
func Uniform(key uint64, n int64) float64 {
	return float64(int64(Hash(key, n)>>11)+1) / (1 << 53)
}
