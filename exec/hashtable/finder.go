package hashtable

import (
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A Finder looks keys up in a table. It is for one task.
type Finder struct {
	table    *Table
	inserts  bool
	hasher   Hasher
	shortcut shortcut
	runs     runs

	flat    []*columnar.Vector
	scratch []columnar.Vector
	// added are the rows whose keys are new, candidates those whose tags matched, and
	// doubtful the candidates whose keys then differed.
	added, candidates, doubtful []int32
	// touched keeps the loads that fetch slots ahead from being optimized away.
	touched uint64
}

// NewFinder returns a finder for t.
func (t *Table) NewFinder() *Finder {
	return &Finder{table: t}
}

// Find sets ids to the id of each row of keys, or to [Absent]. Keys may be dictionary-encoded.
func (f *Finder) Find(ids []int32, keys []*columnar.Vector) {
	if f.shortcut.fits(keys, len(ids)) {
		f.shortcut.find(ids, keys, f.findByRuns)
		return
	}
	f.findByRuns(ids, keys)
}

func (f *Finder) findByRuns(ids []int32, keys []*columnar.Vector) {
	if !f.runs.find(ids, keys, f.findByHash) {
		f.findByHash(ids, keys)
	}
}

func (f *Finder) findByHash(ids []int32, keys []*columnar.Vector) {
	t := f.table
	hashes := f.hasher.Hash(keys, len(ids))
	f.flatten(keys)
	if f.inserts {
		t.makeRoom(len(ids))
	}
	if len(t.slots) > cachedSlots {
		f.fetchAhead(hashes)
	}
	f.candidates = memory.Reuse(f.candidates, len(ids))
	known := t.Len()
	if f.inserts {
		f.insertTags(ids, hashes)
		t.store(f.flat, f.added)
	} else {
		f.findTags(ids, hashes)
	}
	f.doubtful = f.doubtful[:0]
	for c, key := range f.flat {
		f.doubtful = appendUnequal(f.doubtful, key, t.keys.Columns[c], f.candidates, ids)
	}
	slices.Sort(f.doubtful)
	tagged := t.Len()
	for _, row := range slices.Compact(f.doubtful) {
		ids[row] = f.findExactly(row, hashes[row])
	}
	if t.Len() > tagged {
		f.restoreOrder(ids, hashes, int32(known))
	}
}

// restoreOrder numbers the keys from first on, which are those that a batch has added, in order of arrival.
// One that shares its tag with another key was added after all the rest.
func (f *Finder) restoreOrder(ids []int32, hashes []uint64, first int32) {
	t := f.table
	renumbered := make([]int32, t.Len()-int(first))
	places := make([]uint64, 0, t.Len()-int(first))
	simd.Fill(renumbered, Absent)
	f.added = f.added[:0]
	for row, id := range ids {
		if id < first {
			continue
		}
		if renumbered[id-first] == Absent {
			at := hashes[row] >> t.shift
			for int32(t.slots[at]) != id+1 {
				at = (at + 1) & uint64(len(t.slots)-1)
			}
			renumbered[id-first] = first + int32(len(places))
			f.added, places = append(f.added, int32(row)), append(places, at)
		}
		ids[row] = renumbered[id-first]
	}
	for i, at := range places {
		t.slots[at] = t.slots[at]&tagMask | uint64(first+int32(i)+1)
	}
	t.keys.Rows = int(first)
	for _, column := range t.keys.Columns {
		column.Truncate(int(first))
	}
	t.store(f.flat, f.added)
}

func (f *Finder) flatten(keys []*columnar.Vector) {
	if f.scratch == nil {
		f.scratch = make([]columnar.Vector, len(keys))
	}
	f.flat = f.flat[:0]
	for c, key := range keys {
		f.flat = append(f.flat, key.Flat(&f.scratch[c]))
	}
}

// fetchAhead loads each row's first slot. With no branch between them, the cache misses overlap.
func (f *Finder) fetchAhead(hashes []uint64) {
	slots, shift := f.table.slots, f.table.shift&63
	var touched uint64
	for _, hash := range hashes {
		touched |= slots[hash>>shift]
	}
	f.touched = touched
}

// insertTags gives each row the id in the first slot with its tag, or a new id.
func (f *Finder) insertTags(ids []int32, hashes []uint64) {
	slots, shift := f.table.slots, f.table.shift&63
	mask := uint64(len(slots) - 1)
	added := memory.Reuse(f.added, len(ids))
	candidates := f.candidates
	first := f.table.Len()
	count := 0
	for i, hash := range hashes {
		at := hash >> shift
		slot := slots[at]
		for min(slot, (slot^hash)>>32) != 0 { // neither empty nor of this tag
			at = (at + 1) & mask
			slot = slots[at]
		}
		isNew := simd.Bit(slot == 0)
		slot |= (hash&tagMask | uint64(first+count+1)) & -uint64(isNew)
		slots[at] = slot
		ids[i] = int32(slot) - 1
		added[count], candidates[i-count] = int32(i), int32(i)
		count += isNew
	}
	f.added, f.candidates = added[:count], candidates[:len(ids)-count]
}

// findTags gives each row the id in the first slot with its tag, or Absent.
func (f *Finder) findTags(ids []int32, hashes []uint64) {
	slots, shift := f.table.slots, f.table.shift&63
	mask := uint64(len(slots) - 1)
	candidates, count := f.candidates, 0
	for i, hash := range hashes {
		at := hash >> shift
		slot := slots[at]
		for min(slot, (slot^hash)>>32) != 0 {
			at = (at + 1) & mask
			slot = slots[at]
		}
		ids[i] = int32(slot) - 1
		candidates[count] = int32(i)
		count += simd.Bit(slot != 0)
	}
	f.candidates = candidates[:count]
}

// findExactly handles the rare row whose tag another key has too.
func (f *Finder) findExactly(row int32, hash uint64) int32 {
	t := f.table
	at := hash >> t.shift
	for ; t.slots[at] != 0; at = (at + 1) & uint64(len(t.slots)-1) {
		if id := int32(t.slots[at]) - 1; (t.slots[at]^hash)&tagMask == 0 && f.equal(row, id) {
			return id
		}
	}
	if !f.inserts {
		return Absent
	}
	t.store(f.flat, []int32{row})
	t.slots[at] = hash&tagMask | uint64(t.Len())
	return int32(t.Len() - 1)
}

func (f *Finder) equal(row, id int32) bool {
	for c, key := range f.flat {
		if columnar.Compare(key, int(row), f.table.keys.Columns[c], int(id)) != 0 {
			return false
		}
	}
	return true
}
