package rdd

import (
	"errors"
	"reflect"

	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/scratch"
	"github.com/gosql/gosql/internal/sqlerr"
)

// chunkSize is about how many bytes of elements are accounted for, spilled and read at a time.
const chunkSize = 256 << 10

// A block is a sequence of elements, in chunks that are each in memory or on disk. It has no type
// parameter, so that shuffles and caches need none.
type block struct {
	chunks []chunk
	size   int64 // of the chunks in memory
}

type chunk struct {
	items  any // a []T, or nil if they are on disk
	extent scratch.Extent
}

// Size returns the bytes that b holds in memory.
func (b *block) Size() int64 {
	return b.size
}

// Volume returns the bytes of b in memory and on disk.
func (b *block) Volume() int64 {
	bytes := b.size
	for _, c := range b.chunks {
		bytes += int64(c.extent.Length)
	}
	return bytes
}

// A format is how elements of type T are written to disk, if they can be.
type format[T any] struct {
	codec codec.Codec[T]
	err   error
}

func formatOf[T any]() format[T] {
	c, err := codec.For[T]()
	if err != nil {
		err = errUnencodable(reflect.TypeFor[T](), err)
	}
	return format[T]{c, err}
}

func errUnencodable(t reflect.Type, cause error) *sqlerr.Error {
	return sqlerr.New("ENCODER_NOT_FOUND", "a value of type %v cannot leave memory: %w", t, cause).
		WithHint("Use numbers, strings, times, and structs, slices, maps and pointers of them.")
}

// spill returns chunks with their items moved to the account's file. It leaves its argument as it is.
func (f format[T]) spill(a *account, chunks []chunk) ([]chunk, error) {
	file, err := a.scratchFile()
	if err != nil {
		return nil, err
	}
	spilled := make([]chunk, len(chunks))
	var buf []byte
	for i, c := range chunks {
		if buf, err = f.codec.Append(buf[:0], c.items.([]T)); err != nil {
			return nil, errUnencodable(reflect.TypeFor[T](), err)
		}
		extents, err := file.Append(buf, len(buf))
		if errors.Is(err, scratch.ErrClosed) {
			return nil, &lostError{}
		}
		if err != nil {
			return nil, err
		}
		spilled[i].extent = extents[0]
		a.store.budget.NoteSpill(len(buf))
	}
	return spilled, nil
}

// read pushes the elements of b, which may be nil, to emit.
func (f format[T]) read(t *Task, b *block, emit func(T) error) error {
	return f.eachChunk(b, func(items []T) error { return emitAll(t, items, emit) })
}

func (f format[T]) eachChunk(b *block, use func(items []T) error) error {
	if b == nil {
		return nil
	}
	for _, c := range b.chunks {
		items, inMemory := c.items.([]T)
		if !inMemory {
			data, err := scratch.Read(nil, c.extent)
			if err != nil {
				return err
			}
			items = f.codec.Decode(data)
		}
		if err := use(items); err != nil {
			return err
		}
	}
	return nil
}

// checkEvery is how many elements pass between two checks for cancellation.
const checkEvery = 64

func emitAll[T any](t *Task, items []T, emit func(T) error) error {
	for i, item := range items {
		if i%checkEvery == 0 {
			if err := t.Err(); err != nil {
				return err
			}
		}
		if err := emit(item); err != nil {
			return err
		}
	}
	return nil
}

// A blockWriter fills several blocks at once, and can move all that they hold to disk.
type blockWriter[T any] struct {
	format format[T]
	sizer  codec.Sizer[T]
	drafts []draft[T]
	// size is the bytes in memory, and settled what it was when due last said yes.
	size, settled int64
}

// A draft is a block that is being written.
type draft[T any] struct {
	block
	onDisk   int // leading chunks
	open     []T
	openSize int64
}

func newBlockWriter[T any](f format[T], blocks int) *blockWriter[T] {
	return &blockWriter[T]{format: f, sizer: codec.NewSizer[T](), drafts: make([]draft[T], blocks)}
}

// add appends item to block i. It reports whether the writer has grown enough to settle its memory.
func (w *blockWriter[T]) add(i int, item T) (due bool) {
	d := &w.drafts[i]
	d.open = append(d.open, item)
	size := w.sizer.Of(&d.open[len(d.open)-1])
	d.openSize += size
	if d.openSize >= chunkSize {
		n := len(d.open)
		d.seal()
		d.open = make([]T, 0, n+n/16)
	}
	w.size += size
	if w.size < w.settled+chunkSize {
		return false
	}
	w.settled = w.size
	return true
}

func (d *draft[T]) seal() {
	if len(d.open) > 0 {
		if cap(d.open) > 2*len(d.open) {
			d.open = append([]T(nil), d.open...)
		}
		d.chunks = append(d.chunks, chunk{items: d.open})
		d.size += d.openSize
	}
	d.open, d.openSize = nil, 0
}

func (w *blockWriter[T]) spill(a *account) error {
	for i := range w.drafts {
		d := &w.drafts[i]
		d.seal()
		spilled, err := w.format.spill(a, d.chunks[d.onDisk:])
		if err != nil {
			return err
		}
		d.onDisk += copy(d.chunks[d.onDisk:], spilled)
		d.size = 0
	}
	w.size, w.settled = 0, 0
	w.sizer.Forget()
	return nil
}

// finish returns the blocks, with nil for the empty ones.
func (w *blockWriter[T]) finish() []*block {
	blocks := make([]*block, len(w.drafts))
	for i := range w.drafts {
		d := &w.drafts[i]
		d.seal()
		if len(d.chunks) > 0 {
			blocks[i] = &block{d.chunks, d.size}
		}
	}
	return blocks
}
