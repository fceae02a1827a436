package parquet

import (
	"context"
	"fmt"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// A columnReader reads one column of a request from the files of one schema.
type columnReader interface {
	// open moves to a row group, and reads nothing.
	open(group int)
	// column returns n rows from start, or the given ones among them, of which there are some.
	// Successive calls ask for later rows.
	column(start int64, n int, rows []int32) (*columnar.Vector, error)
}

// A rowRange is the rows of a row group from start, up to end.
type rowRange struct {
	start, end int64
}

// A reader counts rows, and leaves all the work to the columns that are asked for.
type reader struct {
	scan
	relation  *relation
	request   []sources.Column
	batchSize int64

	root    *node // the schema that columns are for
	columns []columnReader
	empty   []columnar.Vector

	ranges []rowRange // what is left of the row group
	batch  rowRange
	// before is how many rows of the table come before the row group.
	before int64
}

// Open moves to a row group, and leaves out as much of it as the predicates rule out.
func (r *reader) Open(ctx context.Context, s sources.Split, predicates []sources.Predicate) error {
	at, ok := s.(Split)
	if !ok || at.FileIndex >= len(r.relation.files) || at.RowGroup >= len(r.relation.files[at.FileIndex].groups) {
		return sqlerr.New(sqlerr.Internal, "the split %v is not of this Parquet table", s)
	}
	f := r.relation.files[at.FileIndex]
	r.ranges, r.batch = nil, rowRange{}
	r.ctx = ctx
	r.before = at.Before
	if f != r.file {
		if err := r.close(); err != nil {
			return err
		}
		r.file = f
	}
	if f.root != r.root {
		if err := r.bind(f); err != nil {
			return err
		}
	}
	for _, column := range r.columns {
		column.open(at.RowGroup)
	}
	var err error
	r.ranges, err = r.rowsToRead(at, predicates)
	return err
}

// bind makes the columns for the schema of a file.
func (r *reader) bind(f *file) error {
	r.release()
	r.root, r.columns = nil, r.columns[:0]
	for _, wanted := range r.request {
		column, err := r.newColumn(r.relation.nodes[f.root][wanted.Index], wanted)
		if err != nil {
			return f.columnFailure(r.relation.schema[wanted.Index].Name, err)
		}
		r.columns = append(r.columns, column)
	}
	r.root = f.root
	return nil
}

func (r *reader) newColumn(n *node, wanted sources.Column) (columnReader, error) {
	switch t := wanted.Type; {
	case n == nil || n.typ.Kind == types.KindNull:
		return &missingColumn{typ: t}, nil
	case n.isLeaf():
		column := newFlatColumn(&r.scan, n, t)
		column.nullsOnly = wanted.NullsOnly
		return column, checkConvertible(n.typ, t)
	default:
		return newNestedColumn(&r.scan, n, t)
	}
}

func checkConvertible(from, to *types.Type) error {
	if sources.Convertible(from, to) {
		return nil
	}
	return errMismatch(from, to)
}

func errMismatch(from, to *types.Type) error {
	return sqlerr.New("FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH", "it is %s there, and the table has %s", from.SQL(), to.SQL())
}

// Next moves to the next batch.
func (r *reader) Next() (int, error) {
	for len(r.ranges) > 0 && r.ranges[0].start >= r.ranges[0].end {
		r.ranges = r.ranges[1:]
	}
	if len(r.ranges) == 0 {
		return 0, nil
	}
	next := &r.ranges[0]
	r.batch = rowRange{next.start, min(next.start+r.batchSize, next.end)}
	next.start = r.batch.end
	return int(r.batch.end - r.batch.start), nil
}

// FirstRow implements [sources.Numbered].
func (r *reader) FirstRow() int64 {
	return r.before + r.batch.start
}

// Column decodes the given rows of a column.
func (r *reader) Column(i int, rows []int32) (*columnar.Vector, error) {
	n := int(r.batch.end - r.batch.start)
	switch {
	case len(rows) == n:
		rows = nil
	case rows != nil && len(rows) == 0:
		r.empty[i].Reset(r.request[i].Type, 0)
		return &r.empty[i], nil
	}
	v, err := r.columns[i].column(r.batch.start, n, rows)
	if err != nil {
		return nil, r.file.columnFailure(r.relation.schema[r.request[i].Index].Name, err)
	}
	return v, nil
}

// Close gives back the buffers and closes the file.
func (r *reader) Close() error {
	r.root, r.columns, r.ranges = nil, nil, nil
	r.release()
	r.zstd.Close()
	if err := r.close(); err != nil {
		return fmt.Errorf("closing %s: %w", r.file.Path, err)
	}
	return nil
}

// A missingColumn is one that a file does not have.
type missingColumn struct {
	typ   *types.Type
	nulls columnar.Vector
}

func (*missingColumn) open(int) {}

func (c *missingColumn) column(_ int64, n int, rows []int32) (*columnar.Vector, error) {
	if rows != nil {
		n = len(rows)
	}
	return setNulls(&c.nulls, c.typ, n), nil
}
