// Package compression chooses the codec of a whole file by its name.
package compression

import (
	"compress/bzip2"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/gosql/gosql/internal/sqlerr"
)

// Decompressor returns what undoes the compression that the name of a file tells, or nil if it tells none.
// A stream that is cut short gives [io.ErrUnexpectedEOF].
func Decompressor(name string) func(io.Reader) (io.ReadCloser, error) {
	switch strings.ToLower(path.Ext(name)) {
	case ".gz", ".gzip":
		return func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }
	case ".bz2":
		return func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }
	case ".zst", ".zstd":
		return func(r io.Reader) (io.ReadCloser, error) {
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		}
	case ".zip", ".xz", ".lz4", ".snappy", ".deflate", ".br":
		return func(io.Reader) (io.ReadCloser, error) {
			return nil, sqlerr.New(sqlerr.Unsupported, "%s cannot be decompressed", name).WithHint("Use .gz, .zst or .bz2.")
		}
	default:
		return nil
	}
}

// Compressor returns what compresses a file whose name ends in extension, which is .gz or .zst.
// Closing the result ends the stream, and leaves out open.
func Compressor(extension string, out io.Writer) (io.WriteCloser, error) {
	if extension == ".gz" {
		return gzip.NewWriter(out), nil
	}
	return zstd.NewWriter(out, zstd.WithEncoderConcurrency(1))
}
