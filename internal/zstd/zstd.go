// Package zstd decompresses Zstandard data of a known size, such as a Parquet page.
//
// Columns of numbers compress to a short match for nearly every value, so the time goes on the
// sequences. This package has a loop for them that does not branch on the common cases. Huffman
// decoding, unusual frames, the diagnosis of damage and other processors are left to klauspost's.
package zstd

import (
	"errors"

	"github.com/klauspost/compress/zstd"
)

// Slack is the capacity that a destination needs past its length, to be decoded quickly.
const Slack = 64

var errSize = errors.New("it does not decompress to its declared size")

// A Decoder reuses its memory from call to call. The zero value is ready, and must be closed.
type Decoder struct {
	general *zstd.Decoder
}

// Decode fills dst exactly from src. It may overwrite the [Slack] bytes of capacity that follow dst.
func (d *Decoder) Decode(dst, src []byte) (err error) {
	if cap(dst)-len(dst) >= Slack && decodeFrame(dst, src) {
		return nil
	}
	if d.general == nil {
		if d.general, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return err
		}
	}
	out, err := d.general.DecodeAll(src, dst[:0:min(cap(dst), len(dst)+Slack)])
	switch {
	case err != nil:
		return err
	case len(out) != len(dst):
		return errSize
	case len(out) > 0 && &out[0] != &dst[0]:
		copy(dst, out)
	}
	return nil
}

// Close frees the decoder's memory. It may be used again.
func (d *Decoder) Close() {
	if d.general != nil {
		d.general.Close()
		d.general = nil
	}
}
