package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/pierrec/lz4/v4"
	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/internal/snappy"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/internal/zstd"
)

var errPageSize = errors.New("it is not of its declared size")

// A decompressor keeps the state that codecs reuse from page to page.
type decompressor struct {
	zstd   zstd.Decoder
	gzip   gzip.Reader
	source bytes.Reader
}

// greatestRatio returns how many bytes one compressed byte can stand for.
func greatestRatio(codec format.CompressionCodec) int64 {
	switch codec {
	case format.CompressionCodec_SNAPPY:
		return 32
	case format.CompressionCodec_LZ4, format.CompressionCodec_LZ4_RAW:
		return 256
	case format.CompressionCodec_GZIP:
		return 1100
	case format.CompressionCodec_ZSTD:
		return 1 << 16
	default:
		return math.MaxInt32
	}
}

// decompress fills dst exactly from src.
func (d *decompressor) decompress(codec format.CompressionCodec, dst, src []byte) error {
	var err error
	d.source.Reset(src)
	switch codec {
	case format.CompressionCodec_SNAPPY:
		err = snappy.Decode(dst, src)
	case format.CompressionCodec_ZSTD:
		err = d.zstd.Decode(dst, src)
	case format.CompressionCodec_GZIP:
		if err = d.gzip.Reset(&d.source); err == nil {
			err = readExactly(dst, &d.gzip)
		}
	case format.CompressionCodec_BROTLI:
		err = readExactly(dst, brotli.NewReader(&d.source))
	case format.CompressionCodec_LZ4_RAW:
		err = decompressLZ4(dst, src)
	case format.CompressionCodec_LZ4: // writers disagree on whether Hadoop's frames belong in it
		if !decompressHadoopLZ4(dst, src) {
			err = decompressLZ4(dst, src)
		}
	default:
		return sqlerr.New(sqlerr.Unsupported, "its compression, %s, is not supported", codec)
	}
	if err != nil {
		return fmt.Errorf("a %s page is damaged: %w", codec, err)
	}
	return nil
}

// readExactly also reads the end of the stream, where its checksum is.
func readExactly(dst []byte, stream io.Reader) error {
	if _, err := io.ReadFull(stream, dst); err != nil {
		return err
	}
	var extra [1]byte
	switch _, err := io.ReadFull(stream, extra[:]); {
	case err == nil:
		return errPageSize
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

func decompressLZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	if err == nil && n != len(dst) {
		return errPageSize
	}
	return err
}

// decompressHadoopLZ4 reads blocks that each follow their two sizes, and reports whether src is such.
func decompressHadoopLZ4(dst, src []byte) bool {
	for len(src) >= 8 {
		plain := int(binary.BigEndian.Uint32(src))
		packed := int(binary.BigEndian.Uint32(src[4:]))
		if plain > len(dst) || packed > len(src)-8 || decompressLZ4(dst[:plain], src[8:8+packed]) != nil {
			return false
		}
		dst, src = dst[plain:], src[8+packed:]
	}
	return len(dst) == 0 && len(src) == 0
}
