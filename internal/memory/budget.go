// Package memory holds the budget that operators reserve from, and allocates large pointer-free state.
package memory

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/internal/sqlerr"
)

// assumedMemory stands in for the size of a machine that does not tell it.
const assumedMemory = 8 << 30

// A Budget is the memory that all running work may hold. It is safe for concurrent use.
type Budget struct {
	spilled atomic.Int64
	limit   int64
	used    atomic.Int64

	mu     sync.Mutex
	offers list.List // of func(bytes int64) error
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget {
	return &Budget{limit: limit}
}

// BudgetWithin returns the budget that keeps a process within limit bytes. It leaves the rest to
// what is not reserved: the program, small state, and garbage that waits for the collector.
func BudgetWithin(limit int64) *Budget {
	return NewBudget(limit / 4 * 3)
}

// Limit returns the size of the budget in bytes.
func (b *Budget) Limit() int64 {
	return b.limit
}

// Used returns the bytes that are reserved now.
func (b *Budget) Used() int64 {
	return b.used.Load()
}

// Offer registers a holder of memory that can do without it. When another owner needs room, reclaim is
// called to shrink the holder's reservation by about that many bytes. The result ends the offer.
func (b *Budget) Offer(reclaim func(bytes int64) error) (withdraw func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	offer := b.offers.PushBack(reclaim)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.offers.Remove(offer)
	}
}

// holders returns the offers, oldest first.
func (b *Budget) holders() (holders []func(int64) error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for offer := b.offers.Front(); offer != nil; offer = offer.Next() {
		holders = append(holders, offer.Value.(func(int64) error))
	}
	return holders
}

// Reserve returns an empty reservation. Errors name its owner, such as "hash join".
func (b *Budget) Reserve(owner string) *Reservation {
	return &Reservation{budget: b, owner: owner}
}

// A Reservation is one owner's share of a budget. It is for one goroutine at a time.
type Reservation struct {
	budget *Budget
	owner  string
	size   int64
}

// TryResize sets the reservation to size bytes, and reports whether the budget had room.
func (r *Reservation) TryResize(size int64) bool {
	growth := size - r.size
	if growth == 0 {
		return true
	}
	if r.budget.used.Add(growth) > r.budget.limit && growth > 0 {
		r.budget.used.Add(-growth)
		return false
	}
	r.size = size
	return true
}

// TrySpare is like TryResize, for data that could go to disk instead. It leaves three tenths of the
// budget to data that cannot.
func (r *Reservation) TrySpare(size int64) bool {
	return r.budget.Used()-r.size+size <= r.budget.limit/10*7 && r.TryResize(size)
}

// Resize is like TryResize, for an owner that cannot go on without the memory.
// It takes up the offers of other holders, and fails only if that is not enough.
func (r *Reservation) Resize(size int64) error {
	if r.TryResize(size) {
		return nil
	}
	for _, reclaim := range r.budget.holders() {
		// Ask for more than is missing, so that the next growth does not have to ask again.
		if err := reclaim(r.budget.Used() + size - r.size - r.budget.limit/10*9); err != nil {
			return err
		}
		if r.TryResize(size) {
			return nil
		}
	}
	return sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY", "%s needs %d MB, and %d MB of the %d MB that the memory limit leaves to queries are free",
		r.owner, size>>20, (r.budget.limit-r.budget.Used()+r.size)>>20, r.budget.limit>>20).
		WithHint("Raise the limit with --memory-limit.")
}

// Size returns the bytes reserved.
func (r *Reservation) Size() int64 {
	return r.size
}

// Release gives everything back. The reservation may grow again afterwards.
func (r *Reservation) Release() {
	r.TryResize(0)
}

// NoteSpill counts bytes that went to a scratch file.
func (b *Budget) NoteSpill(bytes int) {
	b.spilled.Add(int64(bytes))
}

// Spilled returns the bytes that have gone to scratch files so far.
func (b *Budget) Spilled() int64 {
	return b.spilled.Load()
}
