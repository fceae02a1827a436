package parquet

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/bitpack"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A nestedLeaf reads the levels and the values of one leaf of a nested column.
// A row of the table is an entry whose repetition level is 0, and those that follow up to the next.
type nestedLeaf struct {
	leafReader
	enclosed   int32 // see [part]
	levelsOnly bool

	// The entries of the loaded page that have not been read, and the position of their first value.
	pageDefinitions, pageRepetitions []int32
	nextValue                        int
	// row is the number of rows that have been started.
	row int64

	// The rows that were last read. They have no repetitions if the leaf is in no list.
	definitions, repetitions []int32
	full                     bool // no definition is below the greatest
	result                   *columnar.Vector

	repetitionBuffer buffer
	valid            columnar.Bitmap
	joined, flat     columnar.Vector
	reserved         int64
}

// newNestedLeaf returns a reader of values of type t, or of levels only if t is nil.
func newNestedLeaf(s *scan, n *node, t *types.Type, enclosed int32) *nestedLeaf {
	l := &nestedLeaf{enclosed: enclosed, levelsOnly: t == nil}
	if l.levelsOnly {
		t = n.typ
	}
	l.init(s, n, t)
	return l
}

func (l *nestedLeaf) open(group int) {
	l.moveTo(group)
	l.pageDefinitions, l.row = nil, 0
}

// readRows reads n rows from start.
func (l *nestedLeaf) readRows(start int64, n int) error {
	if err := l.start(); err != nil {
		return err
	}
	l.definitions = l.definitions[:0]
	l.repetitions = l.repetitions[:0]
	l.full = true
	l.joined.Reset(l.target, 0)
	l.result = &l.joined
	for _, keep := range [...]bool{false, true} {
		end := start + int64(n*simd.Bit(keep))
		// A row may go on in the next page.
		for len(l.pageDefinitions) > 0 || l.unread > 0 && (l.row < end || l.leaf.repetition > 0 && l.row > 0) {
			if len(l.pageDefinitions) == 0 {
				if err := l.load(start); err != nil {
					return err
				}
			}
			if err := l.consume(l.entriesBefore(end), keep); err != nil {
				return err
			}
			if len(l.pageDefinitions) > 0 {
				break
			}
		}
		if l.row != end {
			return errChunkEnds
		}
	}
	if l.row == l.file.groups[l.group].rows && (l.unread > 0 || len(l.pageDefinitions) > 0) {
		return errShape
	}
	return nil
}

// load reads the next page. Where entries are rows, it passes over the pages before start.
func (l *nestedLeaf) load(start int64) error {
	entries, err := l.nextPage()
	if err != nil {
		return err
	}
	if l.leaf.repetition == 0 && l.row+int64(entries) <= start {
		l.row += int64(entries)
		return nil
	}
	page, err := l.loadPage(entries)
	if err != nil {
		return err
	}
	if l.pageDefinitions, err = l.readLevels(&l.levelBuffer, &page.definitions, l.leaf.definition, entries); err != nil {
		return err
	}
	if l.leaf.repetition > 0 {
		if l.pageRepetitions, err = l.readLevels(&l.repetitionBuffer, &page.repetitions, l.leaf.repetition, entries); err != nil {
			return err
		}
		if l.row == 0 && l.pageRepetitions[0] != 0 {
			return errLevels
		}
	}
	l.nextValue = 0
	if l.levelsOnly {
		return nil
	}
	return l.setPage(page.encoding, page.values, countLevels(l.pageDefinitions, l.leaf.definition))
}

func (l *nestedLeaf) readLevels(into *buffer, runs *bitpack.Runs, greatest int32, n int) ([]int32, error) {
	levels, err := allocate[int32](l.buffers, into, n)
	if err != nil {
		return nil, err
	}
	if greatest == 0 {
		clear(levels)
	} else if found, err := runs.Read(levels); err != nil || found > uint32(greatest) {
		return nil, errLevels
	}
	return levels, nil
}

// entriesBefore returns how many of the page's entries come before a row, and counts the rows among them.
func (l *nestedLeaf) entriesBefore(row int64) int {
	left := row - l.row
	if l.leaf.repetition == 0 {
		left = min(left, int64(len(l.pageDefinitions)))
		l.row += left
		return int(left)
	}
	for i, level := range l.pageRepetitions[:len(l.pageDefinitions)] {
		left -= int64(simd.Bit(level == 0))
		if left < 0 {
			l.row = row
			return i
		}
	}
	l.row = row - left
	return len(l.pageDefinitions)
}

// consume moves past n entries of the page, and adds them to the result if keep is set.
func (l *nestedLeaf) consume(n int, keep bool) error {
	definitions, from := l.pageDefinitions[:n], l.nextValue
	count := countLevels(definitions, l.leaf.definition)
	l.pageDefinitions, l.nextValue = l.pageDefinitions[n:], from+count
	if l.leaf.repetition > 0 {
		if keep {
			l.repetitions = append(l.repetitions, l.pageRepetitions[:n]...)
		}
		l.pageRepetitions = l.pageRepetitions[n:]
	}
	if !keep || n == 0 {
		return nil
	}
	first := len(l.definitions) == 0
	l.definitions = append(l.definitions, definitions...)
	l.full = l.full && count == n
	if err := l.reserveBatch(); err != nil || l.levelsOnly {
		return err
	}
	piece, err := l.piece(definitions, from, count)
	if err != nil {
		return err
	}
	if first && len(l.pageDefinitions) > 0 { // the only piece
		l.result = piece.Flat(&l.flat)
	} else {
		l.joined.AppendVector(piece)
	}
	return nil
}

// reserveBatch accounts for the levels and values of a batch, whose lists may be of any length.
func (l *nestedLeaf) reserveBatch() error {
	const perEntry = 24 // two levels, a slot and the scratch for decoding it
	size := int64(cap(l.definitions))*perEntry + int64(cap(l.joined.Heap()))
	if size <= l.reserved {
		return nil
	}
	growth := size - l.reserved
	l.reserved = size
	return l.buffers.reserve(growth)
}

// piece returns the rows of the leaf's vector for some entries, which have count values.
func (l *nestedLeaf) piece(definitions []int32, from, count int) (*columnar.Vector, error) {
	if count == len(definitions) {
		return l.decode(from, count, nil)
	}
	l.valid = memory.Reuse(l.valid, columnar.BitmapWords(len(definitions)))
	clear(l.valid)
	rows := 0
	for _, level := range definitions {
		l.valid[rows>>6] |= uint64(simd.Bit(level == l.leaf.definition)) << (rows & 63)
		rows += simd.Bit(level >= l.enclosed)
	}
	if rows == 0 {
		return setNulls(&l.nulls, l.target, 0), nil
	}
	return l.spread(from, l.valid, rows, nil)
}
