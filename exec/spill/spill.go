// Package spill keeps finished batches in memory while the budget has room, and on disk when it has not.
// The batches never change, so any task that needs memory can move another's to disk, even while they are read.
package spill

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/scratch"
)

// readBytes is about how much of a chunk is read from disk at once.
const readBytes = 1 << 20

// errReleased has no class, so that the scheduler tries the task again, after recomputing its input.
var errReleased = fmt.Errorf("the rows that a task was reading have been freed: %w", scratch.ErrClosed)

// Options say where a pile keeps its chunks.
type Options struct {
	Memory *memory.Budget
	// Dir is the folder for scratch files, or empty for the system's.
	Dir string
	// Force sends every chunk to disk.
	Force bool
}

// A Pile owns some chunks, their share of the budget and their file. It is safe for concurrent use.
type Pile struct {
	options Options

	mu          sync.Mutex
	chunks      []*Chunk
	reservation *memory.Reservation
	file        *scratch.File
	// withdraw ends the pile's offer to give memory back. It is nil while there is none.
	withdraw func()
}

// NewPile returns an empty pile.
func NewPile(options Options) *Pile {
	return &Pile{options: options, reservation: options.Memory.Reserve("stored rows")}
}

// Options returns what p was made with.
func (p *Pile) Options() Options {
	return p.options
}

// A Chunk is a flat batch, cut into pieces that can be read by themselves.
type Chunk struct {
	// Starts has the first row of each piece, and then the number of rows.
	Starts []int32
	// Bytes is the memory that the rows need.
	Bytes int64

	columns []*types.Type
	size    int64
	place   atomic.Pointer[place]
}

// A place has a chunk's rows, as they are or packed, or once they are on disk an extent for each piece.
type place struct {
	rows    *columnar.Batch
	packed  []packedColumn
	extents []scratch.Extent
}

// Add takes over rows, which own their memory.
func (p *Pile) Add(rows *columnar.Batch, starts []int32) (*Chunk, error) {
	c := &Chunk{Starts: starts, Bytes: int64(rows.Used()), columns: rows.Types(), size: rows.Size()}
	c.place.Store(&place{rows: rows})
	return p.add(c)
}

// AddPacked adds a copy of rows, which must not be empty. order has each of them once.
func (p *Pile) AddPacked(packer *Packer, rows *columnar.Batch, order, starts []int32) (*Chunk, error) {
	return p.add(packer.pack(rows, order, starts))
}

func (p *Pile) add(c *Chunk) (*Chunk, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.chunks = append(p.chunks, c)
	if p.options.Force || !p.reservation.TrySpare(p.reservation.Size()+c.size) {
		return c, p.write(c)
	}
	if p.withdraw == nil {
		p.withdraw = p.options.Memory.Offer(p.reclaim)
	}
	return c, nil
}

// reclaim moves chunks to disk until it has freed that many bytes, or has none left.
func (p *Pile) reclaim(bytes int64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.chunks {
		if bytes <= 0 || p.reservation.Size() == 0 {
			break
		}
		if !c.inMemory() {
			continue
		}
		if err := p.write(c); err != nil {
			return err
		}
		p.reservation.TryResize(max(p.reservation.Size()-c.size, 0))
		bytes -= c.size
	}
	return nil
}

// buffers has memory for encoding and for reading.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (p *Pile) write(c *Chunk) (err error) {
	if p.file == nil {
		if p.file, err = scratch.Create(p.options.Dir); err != nil {
			return err
		}
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	data := memory.Reuse(*buffer, int(c.Bytes+c.Bytes/8))[:0]
	encode := func(rows *columnar.Batch) error {
		data = rows.AppendEncoded(data, 0, rows.Rows)
		return nil
	}
	var reader Reader
	ends := make([]int, len(c.Starts)-1)
	for i := range ends {
		if err := reader.Pieces(c, i, i+1, math.MaxInt, encode); err != nil {
			return err
		}
		ends[i] = len(data)
	}
	*buffer = data
	extents, err := p.file.Append(data, ends...)
	if err == nil {
		c.place.Store(&place{extents: extents})
		p.options.Memory.NoteSpill(len(data))
	}
	return err
}

// Drop frees one chunk's memory ahead of the rest. It must not be read again.
func (p *Pile) Drop(c *Chunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.inMemory() {
		p.reservation.TryResize(max(p.reservation.Size()-c.size, 0))
	}
	c.place.Store(nil)
}

// Release frees every chunk. It may be called again.
func (p *Pile) Release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.chunks {
		c.place.Store(nil)
	}
	if p.withdraw != nil {
		p.withdraw()
	}
	_ = p.file.Close() // the data is not wanted, so failing to close its file loses nothing
	p.chunks, p.file, p.withdraw = nil, nil, nil
	p.reservation.Release()
}

// Rows returns the number of rows of c.
func (c *Chunk) Rows() int {
	return int(c.Starts[len(c.Starts)-1])
}

func (c *Chunk) inMemory() bool {
	at := c.place.Load()
	return at != nil && (at.rows != nil || at.packed != nil)
}

// Resident returns the rows of c if they are in memory and not packed, and otherwise nil.
func (c *Chunk) Resident() *columnar.Batch {
	if at := c.place.Load(); at != nil {
		return at.rows
	}
	return nil
}

// A Reader reads chunks. It is for one task, and its zero value is ready.
type Reader struct {
	slice, decoded columnar.Batch
	unpacker       unpacker
}

// All is [Reader.Pieces] for every piece of c.
func (r *Reader) All(c *Chunk, size int, emit func(*columnar.Batch) error) error {
	return r.Pieces(c, 0, len(c.Starts)-1, size, emit)
}

// Pieces passes the rows of pieces [from, to) of c to emit, in order, at most size at a time.
func (r *Reader) Pieces(c *Chunk, from, to, size int, emit func(*columnar.Batch) error) error {
	at := c.place.Load()
	switch {
	case c.Starts[from] == c.Starts[to]:
		return nil
	case at == nil:
		return errReleased
	case at.rows != nil:
		return r.emit(at.rows, int(c.Starts[from]), int(c.Starts[to]), size, emit)
	case at.packed != nil:
		return r.unpacker.pieces(c, at.packed, from, to, size, emit)
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for extents := at.extents[from:to]; len(extents) > 0; {
		n := 0
		for length := 0; n < len(extents) && length < readBytes; n++ {
			length += extents[n].Length
		}
		data, err := scratch.Read(*buffer, extents[:n]...)
		if err != nil {
			return err
		}
		for *buffer, extents = data, extents[n:]; len(data) > 0; {
			data = r.decoded.Decode(c.columns, data)
			if err := r.emit(&r.decoded, 0, r.decoded.Rows, size, emit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) emit(rows *columnar.Batch, from, to, size int, emit func(*columnar.Batch) error) error {
	for from < to {
		end := from + min(size, to-from)
		r.slice.Slice(rows, from, end)
		if err := emit(&r.slice); err != nil {
			return err
		}
		from = end
	}
	return nil
}
