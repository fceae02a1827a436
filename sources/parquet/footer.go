package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"
	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/parquet/internal/compact"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// trailerSize is the bytes after the footer: its length, and the magic.
	trailerSize = 8
	// footerGuess is how much of a file's end is read in the hope that it holds the whole footer.
	footerGuess = 16 << 10
	// maxFooter is the largest footer that is read.
	maxFooter = 1 << 30
	// maxGroupRows is the most rows in one row group.
	maxGroupRows = 1 << 40
)

// A file is the footer of one file. Most of a footer describes column chunks, which are only
// located at first, and decoded when a query needs their column.
type file struct {
	sources.File
	footer  []byte
	dataEnd int64 // where the footer starts
	meta    format.FileMetaData
	// schemaBytes is the encoded schema, which is decoded once for all files that have the same.
	schemaBytes []byte
	root        *node
	groups      []rowGroup
	rows        int64
	columns     []lazy[[]*format.ColumnChunk] // by leaf, then by row group
}

// An element is an entry of a file's schema.
type element struct {
	format.SchemaElement
	// newer is the id of a logical type that the generated structure does not know.
	newer int16
}

type rowGroup struct {
	rows   int64
	chunks []int32 // by leaf, the chunk's position in the footer
}

// lazy holds a result that is computed at its first use in each process.
type lazy[T any] struct {
	once  sync.Once `travel:"no"`
	value T         `travel:"no"`
	err   error     `travel:"no"`
}

func (l *lazy[T]) get(compute func() (T, error)) (T, error) {
	l.once.Do(func() { l.value, l.err = compute() })
	return l.value, l.err
}

// readFooter reads the footer of a file, but does not yet interpret its schema. It may overwrite scratch.
func readFooter(ctx context.Context, source sources.File, scratch *[footerGuess]byte) (*file, error) {
	f := &file{File: source}
	in := input{ctx: ctx, file: f}
	err := f.fetchFooter(&in, scratch)
	if err = errors.Join(err, in.close()); err == nil {
		err = f.parseFooter()
	}
	if err != nil {
		return nil, f.failure("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "", err)
	}
	return f, nil
}

func (f *file) fetchFooter(in *input, scratch *[footerGuess]byte) error {
	if f.Size < int64(len(magic)+trailerSize) {
		return fmt.Errorf("it has only %d bytes, too few for a Parquet file", f.Size)
	}
	tail := scratch[:min(f.Size, footerGuess)]
	if err := in.read(tail, f.Size-int64(len(tail))); err != nil {
		return err
	}
	tail, trailer := tail[:len(tail)-trailerSize], tail[len(tail)-trailerSize:]
	switch string(trailer[4:]) {
	case magic:
	case encryptedMagic:
		return errEncrypted()
	default:
		return errors.New("it does not end as a Parquet file does: it is cut short, or of another format")
	}
	size := int64(binary.LittleEndian.Uint32(trailer))
	f.dataEnd = f.Size - trailerSize - size
	if f.dataEnd < int64(len(magic)) || size > maxFooter {
		return fmt.Errorf("it declares a footer of %d bytes, and has %d in all", size, f.Size)
	}
	f.footer = make([]byte, size)
	missing := max(0, int(size)-len(tail))
	copy(f.footer[missing:], tail[len(tail)-(int(size)-missing):])
	return in.read(f.footer[:missing], f.dataEnd)
}

func errEncrypted() error {
	return sqlerr.New(sqlerr.Unsupported, "it is encrypted, which is not supported")
}

func (f *file) parseFooter() error {
	var r compact.Reader
	r.Reset(f.footer)
	ctx := context.Background()
	err := r.Fields(func(id int16, t thrift.TType) error {
		switch {
		case id == 2 && t == thrift.LIST:
			start := r.Pos()
			err := r.Elements(r.SkipStruct)
			f.schemaBytes = f.footer[start:r.Pos()]
			return err
		case id == 3 && t == thrift.I64:
			return f.meta.ReadField3(ctx, &r)
		case id == 4 && t == thrift.LIST:
			return r.Elements(func() error { return f.parseRowGroup(&r) })
		case id == 5 && t == thrift.LIST:
			return f.meta.ReadField5(ctx, &r)
		case id == 6 && t == thrift.STRING:
			return f.meta.ReadField6(ctx, &r)
		case id == 7 && t == thrift.LIST:
			return f.meta.ReadField7(ctx, &r)
		default:
			return r.Skip(ctx, t)
		}
	})
	// Some writers leave the total at zero.
	if err == nil && f.meta.NumRows != f.rows && f.meta.NumRows != 0 {
		return fmt.Errorf("it declares %d rows, and its row groups %d", f.meta.NumRows, f.rows)
	}
	return err
}

// elements decodes the schema.
func (f *file) elements() (elements []element, err error) {
	var r compact.Reader
	r.Reset(f.schemaBytes)
	err = r.Elements(func() error {
		var e element
		r.Skipped = 0
		err := r.Decode(&e.SchemaElement)
		if e.LogicalType != nil {
			e.newer = r.Skipped
		}
		elements = append(elements, e)
		return err
	})
	return elements, err
}

func (f *file) parseRowGroup(r *compact.Reader) error {
	group := rowGroup{rows: -1}
	if len(f.groups) > 0 {
		group.chunks = make([]int32, 0, len(f.groups[len(f.groups)-1].chunks))
	}
	ctx := context.Background()
	err := r.Fields(func(id int16, t thrift.TType) (err error) {
		switch {
		case id == 1 && t == thrift.LIST:
			return r.Elements(func() error {
				group.chunks = append(group.chunks, int32(r.Pos()))
				return r.SkipStruct()
			})
		case id == 3 && t == thrift.I64:
			group.rows, err = r.ReadI64(ctx)
			return err
		default:
			return r.Skip(ctx, t)
		}
	})
	if err != nil || group.rows < 0 || group.rows > min(maxGroupRows, math.MaxInt64-f.rows) {
		return compact.ErrMalformed
	}
	f.groups = append(f.groups, group)
	f.rows += group.rows
	return nil
}

// setSchema gives the file its interpreted schema, which other files may share.
func (f *file) setSchema(root *node) error {
	for i, group := range f.groups {
		if len(group.chunks) != root.leaves {
			return fmt.Errorf("row group %d has %d columns, and the schema %d", i, len(group.chunks), root.leaves)
		}
	}
	f.root = root
	f.columns = make([]lazy[[]*format.ColumnChunk], root.leaves)
	return nil
}

// property returns the value of a key in the footer's free-form metadata.
func (f *file) property(key string) (string, bool) {
	for _, pair := range f.meta.KeyValueMetadata {
		if pair.Key == key {
			return pair.GetValue(), true
		}
	}
	return "", false
}

// chunks returns the chunk of a leaf in each row group.
func (f *file) chunks(leaf *node) ([]*format.ColumnChunk, error) {
	return f.columns[leaf.index].get(func() ([]*format.ColumnChunk, error) {
		var r compact.Reader
		chunks := make([]*format.ColumnChunk, len(f.groups))
		for i, group := range f.groups {
			chunk := new(format.ColumnChunk)
			r.Reset(f.footer[group.chunks[leaf.index]:])
			if err := r.Decode(chunk); err != nil {
				return nil, err
			}
			if err := checkChunk(chunk, leaf, group.rows); err != nil {
				return nil, err
			}
			chunks[i] = chunk
		}
		return chunks, nil
	})
}

func checkChunk(chunk *format.ColumnChunk, leaf *node, rows int64) error {
	switch meta := chunk.MetaData; {
	case chunk.CryptoMetadata != nil:
		return errEncrypted()
	case chunk.GetFilePath() != "":
		return sqlerr.New(sqlerr.Unsupported, "its data is in another file, which is not supported")
	case meta == nil || meta.Type != leaf.physical:
		return compact.ErrMalformed
	case meta.NumValues < rows || leaf.repetition == 0 && meta.NumValues != rows:
		return fmt.Errorf("it has %d values in a row group of %d rows", meta.NumValues, rows)
	}
	return nil
}

// failure returns err with the name of the file and a place in it, in class unless it has its own.
func (f *file) failure(class sqlerr.Class, place string, err error) error {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if e, ok := errors.AsType[*sqlerr.Error](err); ok {
		named := *e
		named.Msg = fmt.Sprintf("cannot read %s%s: %s", f.Path, place, e.Msg)
		return &named
	}
	return sqlerr.New(class, "cannot read %s%s: %w", f.Path, place, err)
}

// columnFailure is like failure, for an error in one column.
func (f *file) columnFailure(name string, err error) error {
	return f.failure("FAILED_READ_FILE.NO_HINT", ", column "+name, err)
}

// An input reads a file, which it opens only when it has to.
type input struct {
	ctx    context.Context
	file   *file
	reader sources.FileReader
}

// read fills dst from the given offset.
func (in *input) read(dst []byte, offset int64) error {
	if len(dst) == 0 {
		return nil
	}
	if in.reader == nil {
		reader, err := in.file.Open(in.ctx)
		if err != nil {
			return err
		}
		in.reader = reader
	}
	n, err := in.reader.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return errors.New("it is cut short")
	default:
		return err
	}
}

func (in *input) close() error {
	reader := in.reader
	in.reader = nil
	if reader == nil {
		return nil
	}
	return reader.Close()
}
