package text

import (
	"bytes"
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/textfile"
)

type reader struct {
	*relation
	batchSize int

	ctx   context.Context
	text  *textfile.Text
	lines textfile.Lines
	// block is whole rows, of which those before at have been returned.
	block []byte
	at    int
	// returns tells that a carriage return may end a row of the block, and ended that no block follows.
	returns, ended bool

	all, picked columnar.Vector
}

// NewReader returns a reader for one task.
func (r *relation) NewReader(req *sources.Request, budget *memory.Budget) (sources.Reader, error) {
	reader := &reader{relation: r, batchSize: req.BatchSize}
	reader.lines.Memory = budget.Reserve("text reader")
	return reader, nil
}

// Open moves to a split.
func (r *reader) Open(ctx context.Context, split sources.Split, _ []sources.Predicate) error {
	s := split.(textfile.Split)
	r.ctx = ctx
	r.text = r.texts[s.Index]
	r.block = nil
	r.at = 0
	r.ended = false
	return r.lines.Start(ctx, r.text, s)
}

// Next moves to the next batch.
func (r *reader) Next() (int, error) {
	if r.at == len(r.block) {
		if r.ended {
			return 0, nil
		}
		if err := r.nextBlock(); err != nil {
			return 0, err
		}
	}
	r.all.Reset(types.String, r.batchSize)
	r.all.ShareHeap(r.block)
	spans := columnar.Values[columnar.Span](&r.all)
	n := 0
	for ; n < len(spans) && (r.at < len(r.block) || r.whole && n == 0); n++ {
		length, ending := r.measure(r.block[r.at:])
		spans[n] = columnar.MakeSpan(r.at, length)
		r.at += length + ending
	}
	r.all.Truncate(n)
	return n, nil
}

func (r *reader) nextBlock() (err error) {
	if r.byLineFeeds() {
		r.block, err = r.lines.Next()
		r.ended = len(r.block) == 0
	} else {
		err = r.nextUnsplit()
	}
	if err != nil {
		return err
	}
	r.at = 0
	r.returns = len(r.ending) == 0 && bytes.IndexByte(r.block, '\r') >= 0
	return r.text.CheckUTF8(r.ctx, r.block, r.lines.Offset, '\n')
}

// nextUnsplit reads on until there is a whole row.
func (r *reader) nextUnsplit() error {
	w := &r.lines.Window
	for used := len(r.block); ; used = 0 {
		if err := w.Advance(used); err != nil {
			return err
		}
		r.block, r.ended = w.Data, w.EOF
		if r.ended {
			return nil
		}
		// An ending may overlap itself, so the last is found from the front.
		end := 0
		for !r.whole {
			n := bytes.Index(w.Data[end:], r.ending)
			if n < 0 {
				break
			}
			end += n + len(r.ending)
		}
		r.block = w.Data[:end]
		if end > 0 {
			return nil
		}
	}
}

// measure returns the lengths of the first row of text and of its ending.
func (r *reader) measure(text []byte) (length, ending int) {
	switch {
	case r.whole:
		length = -1
	case len(r.ending) > 0:
		length = bytes.Index(text, r.ending)
		ending = len(r.ending)
	case r.returns:
		length = bytes.IndexAny(text, "\r\n")
		ending = 1
		if length >= 0 && bytes.HasPrefix(text[length:], []byte("\r\n")) {
			ending = 2
		}
	default:
		length = bytes.IndexByte(text, '\n')
		ending = 1
	}
	if length < 0 {
		return len(text), 0
	}
	return length, ending
}

// Column returns the rows of the batch.
func (r *reader) Column(_ int, rows []int32) (*columnar.Vector, error) {
	if rows == nil {
		return &r.all, nil
	}
	r.picked.Take(&r.all, rows)
	return &r.picked, nil
}

// Close closes the file.
func (r *reader) Close() error {
	r.lines.Memory.Release()
	return r.lines.Close()
}
