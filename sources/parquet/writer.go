package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"
	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

const (
	defaultGroupRows = 128 << 10
	// maxGroupBytes ends a row group early, which bounds the memory of a writer.
	maxGroupBytes = 64 << 20
)

// Writing checks the schema and the options.
func (fileFormat) Writing(schema types.Schema, options *sources.Options) (sources.Writing, error) {
	name := options.Choice("compression", "snappy", "snappy", "zstd", "gzip", "lz4", "lz4_raw", "brotli", "none", "uncompressed")
	groupRows := options.Int("rowGroupRows", defaultGroupRows)
	if groupRows < 1 {
		options.Reject("rowGroupRows", "at least 1")
	}
	if err := options.Err(); err != nil {
		return sources.Writing{}, err
	}
	first, err := newLayout(schema)
	if err != nil {
		return sources.Writing{}, err
	}
	spare := new(sync.Pool)
	spare.Put(first)
	codec, extension := codecNamed(name)
	newWriter := func(out io.Writer) (_ *writer, err error) {
		l, reused := spare.Get().(*layout)
		if !reused {
			if l, err = newLayout(schema); err != nil {
				return nil, err
			}
		}
		return &writer{layout: l, spare: spare, groupRows: groupRows, sink: newSink(out, codec)}, nil
	}
	newFile := func(out io.Writer) (*writer, error) {
		w, err := newWriter(out)
		if err != nil {
			return nil, err
		}
		return w, w.write([]byte(magic))
	}
	return sources.Writing{
		Extension: extension + ".parquet",
		NewWriter: func(out io.Writer) (sources.Writer, error) { return newFile(out) },
		NewParallelWriter: func(out io.Writer, threads int) (sources.Writer, error) {
			file, err := newFile(out)
			return newParallelWriter(file, threads, newWriter), err
		},
	}, nil
}

func codecNamed(name string) (codec format.CompressionCodec, extension string) {
	switch name {
	case "snappy":
		return format.CompressionCodec_SNAPPY, ".snappy"
	case "zstd":
		return format.CompressionCodec_ZSTD, ".zstd"
	case "gzip":
		return format.CompressionCodec_GZIP, ".gz"
	case "brotli":
		return format.CompressionCodec_BROTLI, ".br"
	case "lz4", "lz4_raw": // the format has given up its other LZ4, which readers disagree on
		return format.CompressionCodec_LZ4_RAW, ".lz4raw"
	default:
		return format.CompressionCodec_UNCOMPRESSED, ""
	}
}

// A writer gathers a row group in memory, and then writes it a column at a time.
type writer struct {
	*layout
	*sink
	groupRows int64
	rows      int64 // in the current row group
	meta      format.FileMetaData
	slice     columnar.Batch
	// spare takes the layout at the end, so that the next file of the same write finds its buffers grown.
	spare *sync.Pool
}

// Write adds the rows of a batch.
func (w *writer) Write(batch *columnar.Batch) error {
	for from := 0; from < batch.Rows; from += w.slice.Rows {
		w.slice.Slice(batch, from, from+int(min(int64(batch.Rows-from), columnar.BatchSize, w.groupRows-w.rows)))
		for i, column := range w.columns {
			if err := column.addColumn(w.slice.Columns[i]); err != nil {
				return err
			}
		}
		w.rows += int64(w.slice.Rows)
		if w.rows == w.groupRows || w.Gathered() >= maxGroupBytes {
			if err := w.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Gathered implements [sources.Gatherer].
func (w *writer) Gathered() (size int64) {
	for _, leaf := range w.leaves {
		size += int64(leaf.size())
	}
	return size
}

// Flush ends the row group.
func (w *writer) Flush() error {
	if w.rows == 0 {
		return nil
	}
	start := w.offset
	group := &format.RowGroup{NumRows: w.rows, FileOffset: &start}
	for _, leaf := range w.leaves {
		meta, err := leaf.flush(w.sink)
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, &format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
	}
	group.TotalCompressedSize = new(w.offset - start)
	w.meta.RowGroups = append(w.meta.RowGroups, group)
	w.meta.NumRows += w.rows
	w.rows = 0
	return nil
}

// Close writes the last row group and the footer.
func (w *writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	w.meta.Version, w.meta.Schema, w.meta.CreatedBy = 1, w.elements, new("gosql version 1.0.0 (build go)")
	for range w.leaves {
		w.meta.ColumnOrders = append(w.meta.ColumnOrders, &format.ColumnOrder{TYPE_ORDER: new(format.TypeDefinedOrder)})
	}
	if w.hints != "" {
		w.meta.KeyValueMetadata = []*format.KeyValue{{Key: sparkSchemaKey, Value: &w.hints}}
	}
	footer, err := w.encode(&w.meta)
	if err != nil {
		return err
	}
	if len(footer) > maxFooter {
		return sqlerr.New(sqlerr.LimitExceeded, "a Parquet footer is past the limit of %d MB", maxFooter>>20).
			WithHint("Raise the option rowGroupRows.")
	}
	w.spare.Put(w.layout)
	w.layout = nil
	return w.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
}

// A sink writes the parts of a file, and keeps the scratch memory that its columns share.
type sink struct {
	out    io.Writer
	offset int64
	compressor
	encoded  *thrift.TMemoryBuffer
	protocol thrift.TProtocol
	page     []byte
	// pageEntries is the most entries in a page, short of finishing a row.
	pageEntries int
}

func newSink(out io.Writer, codec format.CompressionCodec) *sink {
	encoded := thrift.NewTMemoryBuffer()
	return &sink{
		out: out, compressor: compressor{codec: codec}, pageEntries: defaultGroupRows,
		encoded: encoded, protocol: variantProtocol{thrift.NewTCompactProtocolConf(encoded, nil)},
	}
}

func (s *sink) write(data []byte) error {
	n, err := s.out.Write(data)
	s.offset += int64(n)
	return err
}

// encode returns the bytes of a structure, which are good until the next call.
func (s *sink) encode(structure thrift.TStruct) ([]byte, error) {
	s.encoded.Reset()
	err := structure.Write(context.Background(), s.protocol)
	return s.encoded.Bytes(), err
}

// variantProtocol writes the logical type UUID, which we have no other use for, as VARIANT, which
// the generated structures lack.
type variantProtocol struct {
	thrift.TProtocol
}

// WriteFieldBegin renumbers that one field.
func (p variantProtocol) WriteFieldBegin(ctx context.Context, name string, t thrift.TType, id int16) error {
	if name == "UUID" {
		id = logicalVariant
	}
	return p.TProtocol.WriteFieldBegin(ctx, name, t, id)
}

// WriteStructBegin gives it the version of the encoding, without which Spark does not read it.
func (p variantProtocol) WriteStructBegin(ctx context.Context, name string) error {
	if err := p.TProtocol.WriteStructBegin(ctx, name); err != nil || name != "UUIDType" {
		return err
	}
	return errors.Join(p.WriteFieldBegin(ctx, "specification_version", thrift.BYTE, 1), p.WriteByte(ctx, 1), p.WriteFieldEnd(ctx))
}
