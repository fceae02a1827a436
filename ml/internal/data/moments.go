package data

import (
	"context"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// Moments are the means and the spread of the features, and of the label, if any, as one more.
type Moments struct {
	Rows float64
	Mean []float64
	// Products has for column i its sums of products about the means: with each column up to
	// itself if all pairs were asked for, and otherwise only with itself.
	Products [][]float64
}

// Squares returns the sum of the squared deviations of column i.
func (m *Moments) Squares(i int) float64 {
	return m.Products[i][len(m.Products[i])-1]
}

// Deviation returns the sample standard deviation of column i, which is 0 for one row.
func (m *Moments) Deviation(i int) float64 {
	return math.Sqrt(m.Squares(i) / max(m.Rows-1, 1))
}

// Measure returns the moments of df in one pass that keeps nothing.
func Measure(ctx context.Context, df *sql.DataFrame, spec Spec, pairs bool) (*Moments, error) {
	spec.Centered = true
	source, err := scan(ctx, df, spec, true)
	if err != nil {
		return nil, err
	}
	return measuring{spec.Features, pairs}.run(ctx, source.blocks)
}

// Measure returns the moments of a centered set.
func (s *Set) Measure(ctx context.Context, pairs bool) (*Moments, error) {
	return measuring{s.Features, pairs}.run(ctx, s.Blocks)
}

type measuring struct {
	features string
	pairs    bool
}

// A measured is the moments of some blocks of one width.
type measured struct {
	Moments
	width int
}

func (how measuring) run(ctx context.Context, blocks *rdd.RDD[*Block]) (*Moments, error) {
	var all *measured
	for part, err := range rdd.MapPartitionsWith(blocks, how, measure).All(ctx) {
		switch {
		case err != nil:
			return nil, err
		case all == nil:
			all = part
			continue
		case part.width != all.width:
			return nil, errWidth(how.features, part.width, all.width)
		}
		for i, products := range part.Products {
			floats.Add(all.Products[i], products)
		}
		all.shift(part.Rows, part.Mean)
	}
	if all == nil {
		return nil, ErrEmpty
	}
	for _, products := range all.Products {
		if !AllFinite(products) {
			return nil, ErrOverflow
		}
	}
	return &all.Moments, nil
}

// shift completes a merge with other rows, whose products about their own mean have been added.
func (m *Moments) shift(rows float64, mean []float64) {
	delta := floats.SubTo(make([]float64, len(mean)), mean, m.Mean)
	share := rows / (m.Rows + rows)
	for i, products := range m.Products {
		floats.AddScaled(products, m.Rows*share*delta[i], delta[i+1-len(products):i+1])
	}
	floats.AddScaled(m.Mean, share, delta)
	m.Rows += rows
}

func measure(t *rdd.Task, how measuring, blocks iter.Seq[*Block], emit func(*measured) error) error {
	var m *measured
	var columns [][]float64
	var mean, labels []float64
	for b := range blocks {
		columns = columns[:0]
		mean = append(mean[:0], b.Center...)
		for j := range b.Width {
			columns = append(columns, b.Column(j))
		}
		if b.Y != nil {
			labels = append(labels[:0], b.Y...)
			columns, mean = append(columns, labels), append(mean, center(labels))
		}
		if m == nil {
			m = how.start(b.Width, len(columns))
		}
		for i, products := range m.Products {
			for k, other := range columns[i+1-len(products) : i+1] {
				products[k] += floats.Dot(columns[i], other)
			}
		}
		m.shift(float64(b.Rows), mean)
		if err := t.Err(); err != nil {
			return err
		}
	}
	if m == nil {
		return nil
	}
	return emit(m)
}

func (how measuring) start(width, columns int) *measured {
	m := &measured{Moments{Mean: make([]float64, columns), Products: make([][]float64, columns)}, width}
	for i := range m.Products {
		m.Products[i] = make([]float64, 1)
		if how.pairs {
			m.Products[i] = make([]float64, i+1)
		}
	}
	return m
}
