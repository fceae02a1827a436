package textfile

import (
	"io"

	"golang.org/x/text/encoding"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/compression"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// An Encoder appends the UTF-8 text of the rows of a batch to dst.
type Encoder func(dst []byte, batch *columnar.Batch) ([]byte, error)

// Writing returns the means to write files that start with header, and whose names end in extension,
// such as ".csv". It reads the options compression and encoding. Each file has an encoder of its own.
func Writing(options *sources.Options, extension string, header []byte, newEncoder func() Encoder) (sources.Writing, error) {
	option := "codec"
	if _, given := options.Lookup("compression"); given {
		option = "compression"
	}
	codec := map[string]string{"gzip": ".gz", "zstd": ".zst"}[options.Choice(option, "none", "none", "uncompressed", "gzip", "zstd")]
	charset := Encoding(options)
	return sources.Writing{Extension: extension + codec, NewWriter: func(out io.Writer) (sources.Writer, error) {
		w := &writer{out: out, encode: newEncoder(), buffer: append([]byte(nil), header...)}
		if codec != "" {
			compressor, err := compression.Compressor(codec, out)
			if err != nil {
				return nil, err
			}
			w.push(compressor)
		}
		if charset != nil {
			w.push(newRecoder(charset, w.out))
		}
		return w, nil
	}}, options.Err()
}

type writer struct {
	out    io.Writer
	layers []io.Closer
	encode Encoder
	buffer []byte
}

func (w *writer) push(layer io.WriteCloser) {
	w.out = layer
	w.layers = append([]io.Closer{layer}, w.layers...)
}

func (w *writer) Write(batch *columnar.Batch) (err error) {
	const worthWriting = 32 << 10
	if w.buffer, err = w.encode(w.buffer, batch); err != nil || len(w.buffer) < worthWriting {
		return err
	}
	return w.flush()
}

func (w *writer) flush() error {
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

func (w *writer) Close() error {
	err := w.flush()
	for _, layer := range w.layers {
		if err == nil {
			err = layer.Close()
		}
	}
	return err
}

// A recoder writes UTF-8 in another encoding, and fails at a character that it lacks.
type recoder struct {
	io.WriteCloser
}

func newRecoder(charset encoding.Encoding, out io.Writer) recoder {
	return recoder{charset.NewEncoder().Writer(out).(io.WriteCloser)}
}

func (r recoder) Write(p []byte) (int, error) {
	n, err := r.WriteCloser.Write(p)
	if _, lacking := err.(interface{ Replacement() byte }); lacking {
		err = sqlerr.New("MALFORMED_CHARACTER_CODING", "the encoding has no character %.1q", p[n:])
	}
	return n, err
}
