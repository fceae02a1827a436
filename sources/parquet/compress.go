package parquet

import (
	"bytes"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/snappy"
)

// zstdEncoder is shared, since its tables are large and a partitioned write has many files open.
var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithWindowSize(pageBytes))
})

// A compressor compresses the pages of one file.
type compressor struct {
	codec  format.CompressionCodec
	packed []byte
	stream interface {
		io.WriteCloser
		Reset(io.Writer)
	}
}

// compress returns the compressed page, which is good until the next call.
func (c *compressor) compress(page []byte) ([]byte, error) {
	switch c.codec {
	case format.CompressionCodec_UNCOMPRESSED:
		return page, nil
	case format.CompressionCodec_SNAPPY:
		c.packed = snappy.Append(c.packed[:0], page)
		return c.packed, nil
	case format.CompressionCodec_ZSTD:
		encoder, err := zstdEncoder()
		if err != nil {
			return nil, err
		}
		c.packed = encoder.EncodeAll(page, c.packed[:0])
		return c.packed, nil
	case format.CompressionCodec_LZ4_RAW:
		c.packed = memory.Reuse(c.packed, lz4.CompressBlockBound(len(page)))
		n, err := lz4.CompressBlock(page, c.packed, nil)
		return c.packed[:n], err
	}
	out := bytes.NewBuffer(c.packed[:0])
	switch {
	case c.stream != nil:
		c.stream.Reset(out)
	case c.codec == format.CompressionCodec_GZIP:
		c.stream = gzip.NewWriter(out)
	default:
		c.stream = brotli.NewWriterLevel(out, 4)
	}
	if _, err := c.stream.Write(page); err != nil {
		return nil, err
	}
	err := c.stream.Close()
	c.packed = out.Bytes()
	return c.packed, err
}
