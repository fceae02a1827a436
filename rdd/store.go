package rdd

import (
	"container/list"
	"errors"
	"runtime"
	"sync"
	"weak"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/scratch"
)

// A store counts what a context keeps between tasks against the memory budget, and evicts cached
// partitions to make room.
type store struct {
	budget *memory.Budget
	dir    string

	mu       sync.Mutex
	accounts map[*account]struct{}
	// persisted has the RDD of each cache.
	persisted map[*cache]weak.Pointer[node]
	// resident lists the cached partitions that are in memory, the least recently used first.
	resident     list.List
	residentSize int64
}

// An account is the memory and the scratch file of a shuffle, a cache or a checkpoint. It does not
// keep that owner alive, and is closed when the owner is collected. The store's mutex guards it.
type account struct {
	store       *store
	reservation *memory.Reservation
	file        *scratch.File
	// abandoned reports whether the owner has been collected; free makes it drop what it holds.
	abandoned func() bool
	free      func()
}

func newStore(budget *memory.Budget, dir string) *store {
	return &store{budget: budget, dir: dir, accounts: map[*account]struct{}{}, persisted: map[*cache]weak.Pointer[node]{}}
}

func openAccount[O any](s *store, name string, owner *O, free func(*O)) *account {
	pointer := weak.Make(owner)
	a := &account{store: s, reservation: s.budget.Reserve(name)}
	a.abandoned = func() bool { return pointer.Value() == nil }
	a.free = func() {
		if owner := pointer.Value(); owner != nil {
			free(owner)
		}
	}
	runtime.AddCleanup(owner, func(a *account) { _ = a.close() }, a) // nobody is left to hear of an error
	return a
}

// grow reserves size more bytes.
func (a *account) grow(size int64) error {
	return a.store.insist(func() error {
		a.store.mu.Lock()
		defer a.store.mu.Unlock()
		a.store.accounts[a] = struct{}{}
		return a.reservation.Resize(a.reservation.Size() + size)
	})
}

func (a *account) shrink(size int64) {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	a.reservation.TryResize(max(a.reservation.Size()-size, 0))
}

// scratchFile returns the account's file, which it creates at the first call.
func (a *account) scratchFile() (file *scratch.File, err error) {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	if a.file == nil {
		a.store.accounts[a] = struct{}{}
		a.file, err = scratch.Create(a.store.dir)
	}
	return a.file, err
}

// close gives back the memory and deletes the file. The account may be used again.
func (a *account) close() error {
	a.store.mu.Lock()
	defer a.store.mu.Unlock()
	a.reservation.Release()
	delete(a.store.accounts, a)
	file := a.file
	a.file = nil
	return file.Close()
}

// insist calls reserve until it succeeds or no more memory can be freed for it.
func (s *store) insist(reserve func() error) error {
	if reserve() == nil {
		return nil
	}
	for s.evict(nil) {
		if reserve() == nil {
			return nil
		}
	}
	runtime.GC() // finds the shuffles that no RDD can read any more
	s.mu.Lock()
	for a := range s.accounts {
		if a.abandoned() {
			a.reservation.Release()
		}
	}
	s.mu.Unlock()
	return reserve()
}

// resize sets a task's reservation to size, if need be at the cost of the cache.
func (s *store) resize(r *memory.Reservation, size int64) error {
	return s.insist(func() error { return r.Resize(size) })
}

func (s *store) close() error {
	s.mu.Lock()
	accounts := s.accounts
	s.accounts = map[*account]struct{}{}
	s.mu.Unlock()
	var errs []error
	for a := range accounts {
		errs = append(errs, a.close())
		a.free()
	}
	return errors.Join(errs...)
}
