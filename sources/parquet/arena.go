package parquet

import (
	"math/bits"
	"sync"

	"github.com/gosql/gosql/internal/memory"
)

// slack is the room past a buffer's end, so that kernels can load and store whole registers.
const slack = 128

// pools keep buffers from one task to the next, in four sizes to each doubling.
var pools [4 * 64]sync.Pool

// A buffer is memory that a reader reuses from page to page.
type buffer struct {
	block *[]byte
}

// An arena hands out a reader's buffers, and reserves each from the budget before allocating it.
type arena struct {
	reservation *memory.Reservation
	blocks      map[*[]byte]struct{}
	// window is lent to one column after another, so that what was just read is still in the cache.
	window buffer
}

func newArena(budget *memory.Budget) *arena {
	return &arena{reservation: budget.Reserve("the Parquet reader"), blocks: map[*[]byte]struct{}{}}
}

// sizeClass returns the smallest pooled size that holds n bytes, and its pool.
func sizeClass(n int) (size int, pool *sync.Pool) {
	n = max(n, 4096) - 1
	shift := bits.Len(uint(n)) - 3
	return (n>>shift + 1) << shift, &pools[shift*4+n>>shift&3]
}

// resize returns n bytes of b, followed by [slack]. The first keep of them are what b held before.
func (a *arena) resize(b *buffer, n, keep int) ([]byte, error) {
	if b.block != nil && n+slack <= len(*b.block) {
		return (*b.block)[:n], nil
	}
	size, pool := sizeClass(n + slack)
	if err := a.reserve(int64(size)); err != nil {
		return nil, err
	}
	block, pooled := pool.Get().(*[]byte)
	if !pooled {
		block = new(memory.Make[byte](size))
	}
	if b.block != nil {
		copy(*block, (*b.block)[:keep])
		a.free(b.block)
	}
	b.block, a.blocks[block] = block, struct{}{}
	return (*block)[:n], nil
}

// reserve takes more bytes from the budget, until release.
func (a *arena) reserve(bytes int64) error {
	return a.reservation.Resize(a.reservation.Size() + bytes)
}

// allocate returns n elements of b that hold anything.
func allocate[T any](a *arena, b *buffer, n int) ([]T, error) {
	var one [1]T
	raw, err := a.resize(b, n*len(memory.Bytes(one[:])), 0)
	return memory.As[T](raw), err
}

func (a *arena) free(block *[]byte) {
	delete(a.blocks, block)
	a.reservation.TryResize(a.reservation.Size() - int64(len(*block)))
	_, pool := sizeClass(len(*block))
	pool.Put(block)
}

// release frees every buffer. None may be used again.
func (a *arena) release() {
	for block := range a.blocks {
		a.free(block)
	}
	a.window = buffer{}
	a.reservation.Release()
}
