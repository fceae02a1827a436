package data

import (
	"context"
	"iter"
	"slices"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// MaxClasses is the most distinct labels of a classifier.
const MaxClasses = 1000

// A Set is the rows of a DataFrame, checked, numbered and cached. It has at least one.
type Set struct {
	Spec
	Blocks *rdd.RDD[*Block]
	Rows   int64
	Width  int
	// LabelKind is that of STRING, BOOLEAN or DOUBLE.
	LabelKind types.Kind
	// The classes are in order in Names if they are strings, and otherwise in Values.
	Names  []string
	Values []float64
}

// NumClasses returns the number of distinct labels, if they name classes.
func (s *Set) NumClasses() int {
	return len(s.Names) + len(s.Values)
}

// Release frees the blocks.
func (s *Set) Release() {
	s.Blocks.Unpersist()
	s.Blocks.FreeShuffles()
}

// Load reads df, once. The caller releases the set.
func Load(ctx context.Context, df *sql.DataFrame, spec Spec) (*Set, error) {
	source, err := scan(ctx, df, spec, false)
	if err != nil {
		return nil, err
	}
	read := source.blocks.Persist(rdd.MemoryAndDisk)
	defer read.Unpersist()
	parts, err := rdd.MapPartitionsWith(read, spec, takeCensus).Collect(ctx)
	if err != nil {
		return nil, err
	}
	var all census
	starts := make([]int64, len(parts))
	for i, part := range parts {
		starts[i] = all.rows
		if err := all.merge(part, spec); err != nil {
			return nil, err
		}
	}
	if all.rows == 0 {
		return nil, ErrEmpty
	}
	blocks := rdd.MapPartitionsWith(read, numbering{starts, all}, number)
	if cores := read.Context().Parallelism(); leavesCoresIdle(parts, all.rows, cores) {
		blocks = spread(blocks, all.rows, cores)
	}
	set := &Set{
		Spec: spec, Blocks: blocks.Persist(rdd.MemoryAndDisk), Rows: all.rows, Width: all.width,
		LabelKind: source.labelKind, Names: all.names, Values: all.values,
	}
	if _, err := set.Blocks.Count(ctx); err != nil {
		set.Release()
		return nil, err
	}
	set.Blocks.FreeShuffles()
	return set, nil
}

// A census is what some blocks hold. Its classes are sorted.
type census struct {
	rows   int64
	width  int
	names  []string
	values []float64
}

func takeCensus(_ *rdd.Task, spec Spec, blocks iter.Seq[*Block], emit func(census) error) error {
	var all census
	for b := range blocks {
		part := census{rows: int64(b.Rows), width: b.Width, names: b.Names}
		if spec.Classes && b.Names == nil {
			part.values = b.Y
		}
		if err := all.merge(part, spec); err != nil {
			return err
		}
	}
	return emit(all)
}

func (c *census) merge(other census, spec Spec) error {
	if other.rows == 0 {
		return nil
	}
	if c.rows > 0 && other.width != c.width {
		return errWidth(spec.Features, other.width, c.width)
	}
	c.rows += other.rows
	c.width = other.width
	for _, name := range other.names {
		if at, found := slices.BinarySearch(c.names, name); !found {
			c.names = slices.Insert(c.names, at, name)
		}
	}
	for _, value := range other.values {
		if at, found := findClass(c.values, value); !found {
			c.values = slices.Insert(c.values, at, value+0) // never -0
		}
	}
	if len(c.names)+len(c.values) > MaxClasses {
		return sqlerr.New(sqlerr.LimitExceeded, "the column %s has more than %d classes", spec.Label, MaxClasses).
			WithHint("To predict a quantity, use a regressor.")
	}
	return nil
}

// findClass searches sorted values, which are most often 0, 1, 2 and so on.
func findClass(values []float64, value float64) (int, bool) {
	if at := int(value); uint(at) < uint(len(values)) && values[at] == value {
		return at, true
	}
	return slices.BinarySearch(values, value)
}

type numbering struct {
	starts []int64
	census
}

// number gives blocks their place among all rows, and their labels a place among all classes.
func number(t *rdd.Task, n numbering, blocks iter.Seq[*Block], emit func(*Block) error) error {
	next := n.starts[t.Partition()]
	for b := range blocks {
		numbered := *b
		numbered.First, numbered.Names = next, nil
		next += int64(b.Rows)
		known := b.Width == n.width
		if len(n.names)+len(n.values) > 0 {
			numbered.Y = make([]float64, b.Rows)
			for row, label := range b.Y {
				class, found := findClass(n.values, label)
				if b.Names != nil {
					class, found = slices.BinarySearch(n.names, b.Names[int(label)])
				}
				numbered.Y[row], known = float64(class), known && found
			}
		}
		if !known {
			return ErrChanged
		}
		if err := emit(&numbered); err != nil {
			return err
		}
	}
	return nil
}

// ErrChanged is the error for lost rows that are not the same when they are read again.
var ErrChanged error = &sqlerr.Error{Class: CannotFit, Msg: "the input changed during training"}

// leavesCoresIdle reports whether passes would end much sooner with the rows spread evenly.
func leavesCoresIdle(parts []census, rows int64, cores int) bool {
	const worthwhile, slack = 1 << 15, 1.15
	loads := make([]int64, cores)
	for _, part := range parts {
		loads[slices.Index(loads, slices.Min(loads))] += part.rows
	}
	return rows >= worthwhile && float64(slices.Max(loads)) > slack*float64(rows)/float64(cores)
}

// spread returns blocks in even partitions, in the same order.
func spread(blocks *rdd.RDD[*Block], rows int64, partitions int) *rdd.RDD[*Block] {
	bounds := make([]int64, partitions-1)
	for i := range bounds {
		bounds[i] = rows * int64(i+1) / int64(partitions)
	}
	return rdd.Values(rdd.PartitionBy(rdd.KeyBy(blocks, firstRow), rdd.RangePartitioner(bounds...)))
}

func firstRow(b *Block) int64 {
	return b.First
}
