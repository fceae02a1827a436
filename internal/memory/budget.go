// Package memory holds the budget that operators reserve from, and allocates large pointer-free state.
package memory

import (
	"sync/atomic"

	"github.com/gosql/gosql/internal/sqlerr"
)

// assumedMemory stands in for the size of a machine that does not tell it.
const assumedMemory = 8 << 30

// A Budget is the memory that all running work may hold. It is safe for concurrent use.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget {
	return &Budget{limit: limit}
}

// Limit returns the size of the budget in bytes.
func (b *Budget) Limit() int64 {
	return b.limit
}

// Used returns the bytes that are reserved now.
func (b *Budget) Used() int64 {
	return b.used.Load()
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

// Resize is like TryResize, for an owner that cannot go on without the memory.
func (r *Reservation) Resize(size int64) error {
	if r.TryResize(size) {
		return nil
	}
	return sqlerr.New("UNABLE_TO_ACQUIRE_MEMORY", "%s needs %d MB, and %d MB of the %d MB memory limit are free",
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
