package data

import (
	"context"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// MaxWidth is the most features in a vector.
const MaxWidth = 1 << 16

// A Spec says what to read.
type Spec struct {
	// Features and Label name columns. Label may be empty.
	Features, Label string
	// Classes tells that the labels name classes: they are strings, booleans or whole numbers.
	Classes bool
	// Centered asks for [Block.Center].
	Centered bool
	// MaxWidth, if not zero, lowers the limit on features.
	MaxWidth int
}

// A source is the blocks of a DataFrame, which each job reads again.
type source struct {
	blocks    *rdd.RDD[*Block]
	labelKind types.Kind
}

// Batches returns the rows of df in at most two partitions a core, which bounds the partial results of a pass.
func Batches(ctx context.Context, df *sql.DataFrame) (*rdd.RDD[*columnar.Batch], error) {
	rows, err := sql.ToBatchRDD(ctx, df)
	if err != nil {
		return nil, err
	}
	return rows.Coalesce(2 * rows.Context().Parallelism()), nil
}

// TypeOf returns the type of a column of df.
func TypeOf(ctx context.Context, df *sql.DataFrame, column string) (*types.Type, error) {
	schema, err := df.Select(column).Schema(ctx)
	if err != nil {
		return nil, err
	}
	if len(schema) != 1 {
		return nil, sqlerr.New("INVALID_USAGE_OF_STAR_OR_REGEX", "%s must name one column", column)
	}
	return schema[0].Type, nil
}

// Number returns a column of df as DOUBLE, if it is of numbers.
func Number(ctx context.Context, df *sql.DataFrame, column string) (sql.Column, error) {
	t, err := TypeOf(ctx, df, column)
	if err == nil && !IsNumber(t) {
		err = WrongType(column, t, "a number")
	}
	return sql.Col(column).Cast(types.Double), err
}

// asVector returns a column of df as ARRAY<DOUBLE>, if it is of arrays of numbers.
func asVector(ctx context.Context, df *sql.DataFrame, column string) (sql.Column, error) {
	t, err := TypeOf(ctx, df, column)
	if err == nil && !IsVector(t) {
		err = NotVector(column, t)
	}
	return sql.Col(column).Cast(types.Array(types.Double)), err
}

// scan returns the blocks of df. If transient is set, each is good only until the next.
func scan(ctx context.Context, df *sql.DataFrame, spec Spec, transient bool) (source, error) {
	features, err := asVector(ctx, df, spec.Features)
	if err != nil {
		return source{}, err
	}
	columns := []sql.Column{features}
	kind := types.KindDouble
	if spec.Label != "" {
		t, err := TypeOf(ctx, df, spec.Label)
		if err != nil {
			return source{}, err
		}
		label := sql.Col(spec.Label)
		if spec.Classes && (t.Kind == types.KindString || t.Kind == types.KindBoolean) {
			kind = t.Kind
		}
		if kind != types.KindString {
			if label, err = Number(ctx, df, spec.Label); err != nil {
				return source{}, err
			}
		}
		columns = append(columns, label)
	}
	rows, err := Batches(ctx, df.Select(columns))
	if err != nil {
		return source{}, err
	}
	return source{rdd.MapPartitionsWith(rows, packing{spec, transient}, pack), kind}, nil
}

type packing struct {
	Spec
	transient bool
}

// A packer fills blocks with the rows of one partition.
type packer struct {
	packing
	emit  func(*Block) error
	width int
	// block is being filled, unless it is nil. codes has the index of each of its Names.
	block *Block
	codes map[string]int
	spare []float64
}

func pack(_ *rdd.Task, how packing, batches iter.Seq[*columnar.Batch], emit func(*Block) error) error {
	p := packer{packing: how, emit: emit, codes: map[string]int{}}
	for batch := range batches {
		if err := p.add(batch); err != nil {
			return err
		}
	}
	return p.flush()
}

func (p *packer) add(batch *columnar.Batch) error {
	if err := p.checkFeatures(batch.Columns[0]); err != nil {
		return err
	}
	for from := 0; from < batch.Rows; {
		if p.block == nil {
			p.block = &Block{X: p.spare}
			p.block.Reset(p.width, BlockRows(p.width))
		}
		to := min(batch.Rows, from+p.block.Stride-p.block.Rows)
		p.block.AppendVectors(batch.Columns[0], from, to)
		if p.Label != "" {
			if err := p.addLabels(batch.Columns[1], from, to); err != nil {
				return err
			}
		}
		from = to
		if p.block.Rows == p.block.Stride {
			if err := p.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *packer) checkFeatures(v *columnar.Vector) error {
	if p.width == 0 && !v.IsNull(0) {
		limit := MaxWidth
		if p.MaxWidth > 0 {
			limit = p.MaxWidth
		}
		p.width = v.Span(0).Len()
		switch {
		case p.width == 0:
			return sqlerr.New(InvalidFeature, "the column %s has a vector of no features", p.Features)
		case p.width > limit:
			return sqlerr.New(sqlerr.LimitExceeded, "the column %s has a vector of %d features, past the limit of %d", p.Features, p.width, limit)
		}
	}
	return CheckVectors(v, p.Features, p.width)
}

func (p *packer) addLabels(v *columnar.Vector, from, to int) error {
	b := p.block
	b.Y = slices.Grow(b.Y, b.Stride-len(b.Y))
	if v.Type.Kind == types.KindString {
		for row := from; row < to; row++ {
			if v.IsNull(row) {
				return Missing(InvalidLabel, p.Label, "NULL")
			}
			code, known := p.codes[v.Text(row)]
			if !known {
				code = len(b.Names)
				b.Names = append(b.Names, strings.Clone(v.Text(row)))
				p.codes[b.Names[code]] = code
			}
			b.Y = append(b.Y, float64(code))
		}
		return nil
	}
	if flaw, _ := firstFlaw(v, from, to); flaw != "" {
		return Missing(InvalidLabel, p.Label, flaw)
	}
	labels := columnar.Values[float64](v)[from:to]
	for _, label := range labels {
		if p.Classes && (label != math.Trunc(label) || math.Abs(label) >= 1<<53) {
			return sqlerr.New(InvalidLabel, "the column %s has %v, but a class is a string, a boolean or a whole number below 2^53", p.Label, label).
				WithHint("To predict a quantity, use a regressor.")
		}
	}
	b.Y = append(b.Y, labels...)
	return nil
}

func (p *packer) flush() error {
	b := p.block
	if b == nil {
		return nil
	}
	if p.Centered {
		b.Center = make([]float64, b.Width)
		for j := range b.Center {
			b.Center[j] = center(b.Column(j))
		}
	}
	if p.transient {
		p.spare = b.X
	}
	p.block = nil
	clear(p.codes)
	return p.emit(b)
}
