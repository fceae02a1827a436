package rdd

import (
	"runtime"
	"sync"
	"weak"

	"github.com/gosql/gosql/internal/memory"
)

// A store counts what a context keeps between tasks against the memory budget.
type store struct {
	budget *memory.Budget

	mu       sync.Mutex
	accounts map[*account]struct{}
}

// An account is the memory of one shuffle. It does not keep its owner alive, and is closed when
// the owner is collected.
type account struct {
	store       *store
	owner       weak.Pointer[shuffle]
	reservation *memory.Reservation // guarded by the store's mutex
}

func newStore(budget *memory.Budget) *store {
	return &store{budget: budget, accounts: map[*account]struct{}{}}
}

func (s *store) open(owner *shuffle) *account {
	a := &account{store: s, owner: weak.Make(owner), reservation: s.budget.Reserve("the shuffle for " + owner.name)}
	runtime.AddCleanup(owner, (*account).close, a)
	return a
}

// grow reserves size more bytes. Before it gives up, it frees what no RDD can read any more.
func (a *account) grow(size int64) error {
	s := a.store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.accounts[a] = struct{}{}
	total := a.reservation.Size() + size
	if a.reservation.TryResize(total) {
		return nil
	}
	runtime.GC()
	for other := range s.accounts {
		if other.owner.Value() == nil {
			other.reservation.Release()
		}
	}
	return a.reservation.Resize(total)
}

func (a *account) shrink(size int64) {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	a.reservation.TryResize(max(a.reservation.Size()-size, 0))
}

func (a *account) close() {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	a.reservation.Release()
	delete(a.store.accounts, a)
}

func (s *store) close() error {
	s.mu.Lock()
	accounts := s.accounts
	s.accounts = map[*account]struct{}{}
	s.mu.Unlock()
	for a := range accounts {
		if owner := a.owner.Value(); owner != nil {
			owner.free()
		}
		a.close()
	}
	return nil
}
