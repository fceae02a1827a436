// Package parquet reads and writes Apache Parquet files.
//
// A split is a row group, or part of a large one. A reader only counts rows: each column finds its
// own pages when the engine asks for it, so a page that no batch touches is never decompressed.
// Plain values are used where they lie in the page, and strings from a dictionary stay encoded.
//
// The options for reading are:
//
//   - nanoseconds says what to do with a time that has digits below a microsecond: "error" (the default),
//     "truncate", or "bigint" to read the column as its count of nanoseconds.
//   - binaryAsString reads bytes that have no annotation as STRING.
//   - mergeSchema, if false, takes the columns of the first file instead of those of all.
//
// The options for writing are compression and rowGroupRows.
package parquet

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// Format is the Parquet file format.
var Format sources.FileFormat = fileFormat{}

type fileFormat struct{}

// The values of the option nanoseconds.
const (
	nanosError    = "error"
	nanosTruncate = "truncate"
	nanosBigInt   = "bigint"
)

// settings are the options that decide the types of a file's columns.
type settings struct {
	nanoseconds    string
	binaryAsString bool
	// julian tells that the file counts early dates and timestamps, or early INT96 ones, in the Julian calendar.
	julian, julianInt96 bool
}

// Open reads the footers of the files.
func (fileFormat) Open(ctx context.Context, list []sources.File, schema types.Schema, options *sources.Options) (sources.Relation, error) {
	s := settings{
		nanoseconds:    options.Choice("nanoseconds", nanosError, nanosError, nanosTruncate, nanosBigInt),
		binaryAsString: options.Bool("binaryAsString", false),
	}
	merge := options.Bool("mergeSchema", true)
	if err := options.Err(); err != nil {
		return nil, err
	}
	if schema == nil && len(list) == 0 {
		return nil, sqlerr.New("UNABLE_TO_INFER_SCHEMA", "there is no Parquet file to take the columns from")
	}
	files, err := readFooters(ctx, list, options.Threads)
	if err != nil {
		return nil, err
	}
	distinct, err := shareSchemas(files, s)
	if err != nil {
		return nil, err
	}
	if schema == nil {
		if schema, err = inferSchema(distinct, merge); err != nil {
			return nil, err
		}
	}
	return newRelation(files, distinct, schema, options.Threads), nil
}

// readFooters returns the error of the first file that has one.
func readFooters(ctx context.Context, list []sources.File, threads int) ([]*file, error) {
	files, errs := make([]*file, len(list)), make([]error, len(list))
	var next atomic.Int64
	work := func() {
		scratch := new([footerGuess]byte)
		for i := next.Add(1) - 1; i < int64(len(list)); i = next.Add(1) - 1 {
			if errs[i] = ctx.Err(); errs[i] == nil {
				files[i], errs[i] = readFooter(ctx, list[i], scratch)
			}
			if errs[i] != nil {
				next.Store(int64(len(list)))
			}
		}
	}
	var workers sync.WaitGroup
	for range min(threads, len(list)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (f *file) interpretSchema(s settings, hints string) (*node, error) {
	elements, err := f.elements()
	if err != nil {
		return nil, err
	}
	root, err := parseSchema(elements, s)
	if err == nil {
		applyHints(root, hints)
	}
	return root, err
}

// shareSchemas interprets each different schema once, and returns the first file of each.
func shareSchemas(files []*file, s settings) (distinct []*file, err error) {
	type key struct {
		elements, hints string
		settings
	}
	roots := map[key]*node{}
	for _, f := range files {
		s.julian, s.julianInt96 = f.calendars()
		k := key{string(f.schemaBytes), f.typeHints(), s}
		root := roots[k]
		if root == nil {
			root, err = f.interpretSchema(s, k.hints)
			roots[k] = root
			distinct = append(distinct, f)
		}
		if err == nil {
			err = f.setSchema(root)
		}
		if err != nil {
			return nil, f.failure("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "", err)
		}
	}
	return distinct, nil
}

func inferSchema(files []*file, merge bool) (types.Schema, error) {
	schema := types.Schema(files[0].root.typ.Fields)
	if !merge {
		return schema, nil
	}
	for _, f := range files[1:] {
		var err error
		if schema, err = sources.MergeSchemas(schema, f.root.typ.Fields); err != nil {
			return nil, f.failure("CANNOT_MERGE_SCHEMAS", "", err)
		}
	}
	return schema, nil
}
