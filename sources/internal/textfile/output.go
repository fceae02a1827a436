package textfile

import (
	"io"

	"golang.org/x/text/encoding"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/compression"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/relay"
)

// An Encoder appends the UTF-8 text of the rows of a batch to dst.
type Encoder func(dst []byte, batch *columnar.Batch) ([]byte, error)

// Writing returns the means to write files that start with header, and whose names end in extension,
// such as ".csv". It reads the options compression and encoding. Each thread has an encoder of its own.
func Writing(options *sources.Options, extension string, header []byte, newEncoder func() Encoder) (sources.Writing, error) {
	option := "codec"
	if _, given := options.Lookup("compression"); given {
		option = "compression"
	}
	codec := map[string]string{"gzip": ".gz", "zstd": ".zst"}[options.Choice(option, "none", "none", "uncompressed", "gzip", "zstd")]
	charset := Encoding(options)
	newWriter := func(out io.Writer) (*writer, error) {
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
	}
	return sources.Writing{
		Extension: extension + codec,
		NewWriter: func(out io.Writer) (sources.Writer, error) { return newWriter(out) },
		NewParallelWriter: func(out io.Writer, threads int) (sources.Writer, error) {
			file, err := newWriter(out)
			return newParallelWriter(file, threads, newEncoder), err
		},
	}, options.Err()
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

// A parallelWriter encodes several batches of one file at once.
type parallelWriter struct {
	file  *writer
	relay *relay.Relay[*section]
}

type section struct {
	encode Encoder
	text   []byte
}

func newParallelWriter(file *writer, threads int, newEncoder func() Encoder) parallelWriter {
	const aheadPerThread = 4 // a batch is soon encoded, and no thread should wait for the file
	newSection := func() (*section, error) { return &section{encode: newEncoder()}, nil }
	return parallelWriter{file, relay.New(aheadPerThread*threads, newSection, func(s *section) error {
		if len(file.buffer) > 0 {
			if err := file.flush(); err != nil {
				return err
			}
		}
		_, err := file.out.Write(s.text)
		return err
	})}
}

func (w parallelWriter) Write(batch *columnar.Batch) error {
	return w.relay.Start(func(s *section) (err error) {
		s.text, err = s.encode(s.text[:0], batch)
		return err
	})
}

func (w parallelWriter) Close() error {
	if err := w.relay.Drain(); err != nil {
		return err
	}
	return w.file.Close()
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
