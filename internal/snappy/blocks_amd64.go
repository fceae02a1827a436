//go:build !purego

package snappy

import (
	"sync"

	"github.com/gosql/gosql/internal/cpu"
)

// A plain decoder is slow for two reasons. It finds each tag only after reading the one before, and
// a copy must wait for the recent stores that it reads from. So this one works in two steps. It
// parses a block into a list of moves, many tags at a time. It then carries out the moves of four
// blocks in turn, so that each one's waits overlap with the others'.

const (
	lanes = 4
	// moveSize is the most bytes in one move. A move may write that many whatever its length.
	moveSize = 64
	// shortMove is the most bytes in a move that one plain load and store carry out.
	shortMove = 16
	maxMoves  = 24 << 10
	// window is how much input the parser takes at a time. It reads as much again past that.
	window = 64
	// stretch is how much input a parser finds the tags of, before it decodes them.
	stretch = 1024
	// lastLiteral is the highest place in a lane's literals at which a window may be put.
	lastLiteral = blockSize - 2*window
	// mispredictCost is how many moves a branch on their kind must speed up, for each that it mispredicts.
	mispredictCost = 24
	// minSize is the least output that repays the setting up.
	minSize = 2 << 10
)

// A move appends up to 64 bytes to a block. Its bits are:
//
//	0-16   where in the lane's memory the bytes are
//	17-23  0 for a short move, the period of one that overlaps its own output, and otherwise 64
//	24-31  the number of bytes
type move = uint32

// A lane decodes one block at a time.
type lane struct {
	// memory is the block, and then its literals, which start a move's size further on.
	memory [2 * blockSize]byte
	moves  [maxMoves]move

	// The parser has made count moves, of which long are not short, for size bytes of the block.
	count, long, size int
	literal           int // where the next literals go, past the block
	// The moves before done have been carried out, and have written that many bytes.
	done, written int
	dst           []byte // where the block belongs, or nil if the lane is idle

	_ [1000]byte // keeps the lanes from sharing cache sets
}

// A tagList has the tags of a stretch, a word of each field for each.
//
//nolint:unused // only the assembly reads some fields
type tagList struct {
	tags     [stretch/2 + window]uint16 // the first byte, twice; zeros follow the last
	operands [stretch/2 + window]uint16 // the two bytes after it
	places   [stretch/2 + window]uint16 // where those are among the lane's literals
}

type decoder struct {
	lanes [lanes]lane
	// idle is moves of no bytes, for a lane that has no block.
	idle [maxMoves]move
	// patterns has, for each period, the byte of a move's source that each byte of it repeats.
	patterns [moveSize + 1][moveSize]byte
	tags     tagList
}

var decoders = sync.Pool{New: func() any {
	d := new(decoder)
	for period := range d.patterns {
		for i := range moveSize {
			d.patterns[period][i] = byte(i % (1 + (period+moveSize-1)%moveSize))
		}
	}
	return d
}}

// decodeBlocks fills dst from the tags in src. It reports false if they are damaged, do not form
// independent blocks, or are so few that a plain decoder is faster.
func decodeBlocks(dst, src []byte) bool {
	if cpu.Active < cpu.AVX2 || len(dst) < minSize || len(src) > len(dst)-len(dst)/16 {
		return false
	}
	d, _ := decoders.Get().(*decoder)
	defer decoders.Put(d)
	for {
		busy := false
		for i := range d.lanes {
			l := &d.lanes[i]
			if l.dst == nil && len(dst) > 0 {
				size := min(len(dst), blockSize)
				var ok bool
				l.dst, dst = dst[:size], dst[size:]
				if src, ok = d.parse(l, src); !ok {
					d.abandon()
					return false
				}
			}
			busy = busy || l.dst != nil
		}
		if !busy {
			return len(src) == 0
		}
		d.run()
		for i := range d.lanes {
			if l := &d.lanes[i]; l.done == l.count {
				copy(l.dst, l.memory[:blockSize])
				l.dst = nil
			}
		}
	}
}

func (d *decoder) abandon() {
	for i := range d.lanes {
		l := &d.lanes[i]
		l.dst, l.done, l.count = nil, 0, 0
	}
}

// parse turns the tags of a lane's block into moves, and returns the rest of src.
func (d *decoder) parse(l *lane, src []byte) (rest []byte, ok bool) {
	l.count = 0
	l.long = 0
	l.size = 0
	l.literal = moveSize
	l.done = 0
	l.written = 0
	for bulk := true; l.size < len(l.dst); {
		bulk = bulk && len(src) > 2*window
		if bulk {
			d.makeRoom(l)
			var used int
			used, bulk = d.parseBulk(l, src)
			src = src[used:]
			if l.size == len(l.dst) {
				break
			}
		}
		if src, ok = d.parseTag(l, src); !ok {
			return nil, false
		}
	}
	return src, true
}

// parseBulk parses tags by the dozen, and returns the bytes that it has used. It stops before a tag
// that it cannot parse, and reports whether it is worth calling again after that one.
func (d *decoder) parseBulk(l *lane, src []byte) (used int, again bool) {
	n := len(src) - 2*window
	if cpu.Active >= cpu.AVX512 {
		return parseAVX512(l, &src[0], n)
	}
	for again = true; again && used < n; {
		d.makeRoom(l)
		step := min(n-used, stretch, 2*(maxMoves-l.count)-window, lastLiteral+1-l.literal)
		count, size := findTagsAVX2(&d.tags, l, &src[used], step)
		if count == 0 {
			break
		}
		if done := movesOfTagsAVX2(l, &d.tags, count); done < count {
			again = false
			size = int(d.tags.places[done]) - 1 - l.literal
		}
		l.literal += size
		used += size
	}
	return used, again
}

// makeRoom lets a lane take another window, by carrying out its moves early if it is full.
func (d *decoder) makeRoom(l *lane) {
	if l.count <= maxMoves-window && l.literal <= lastLiteral {
		return
	}
	for l.done < l.count {
		d.run()
	}
	l.count = 0
	l.long = 0
	l.done = 0
	l.literal = moveSize
}

// parseTag parses one tag of any kind.
func (d *decoder) parseTag(l *lane, src []byte) (rest []byte, ok bool) {
	length, offset, size := readTag(src)
	switch {
	case size == 0 || length > len(l.dst)-l.size || offset > l.size:
		return nil, false
	case offset > 0:
		d.makeRoom(l)
		l.add(l.size-offset, length, offset)
		return src[size:], true
	case size+length > len(src):
		return nil, false
	default:
		d.addLiteral(l, src[size:size+length])
		return src[size+length:], true
	}
}

func (d *decoder) addLiteral(l *lane, literal []byte) {
	for len(literal) > 0 {
		d.makeRoom(l)
		n := copy(l.memory[blockSize+l.literal:], literal[:min(len(literal), (maxMoves-l.count)*moveSize)])
		for at := 0; at < n; at += moveSize {
			l.add(blockSize+l.literal+at, min(moveSize, n-at), moveSize)
		}
		l.literal, literal = l.literal+n, literal[n:]
	}
}

func (l *lane) add(from, length, offset int) {
	period := 0
	if offset < length {
		period = offset
	} else if length > shortMove {
		period = moveSize
	}
	l.moves[l.count] = move(from | period<<17 | length<<24)
	l.count, l.long, l.size = l.count+1, l.long+min(period, 1), l.size+length
}

// A cursor is a lane's next move, and the place in its memory that the move writes to.
type cursor struct {
	move *move
	at   int
}

// run carries out moves until a lane has none left.
func (d *decoder) run() {
	var cursors [lanes]cursor
	n, count, long := maxMoves, 0, 0
	for i := range d.lanes {
		// An idle lane writes among its spent literals, at an address that the processor cannot
		// mistake for that of its loads.
		cursors[i] = cursor{&d.idle[0], blockSize + 2048}
		if l := &d.lanes[i]; l.done < l.count {
			cursors[i] = cursor{&l.moves[l.done], l.written}
			n, count, long = min(n, l.count-l.done), count+l.count, long+l.long
		}
	}
	switch {
	case count == d.lanes[0].count && d.lanes[0].done < count:
		moveFirstAVX2(d, &cursors, n, long*mispredictCost > count)
	case long*mispredictCost <= count:
		moveShortAVX2(d, &cursors, n)
	case cpu.Active >= cpu.AVX512:
		moveAnyAVX512(d, &cursors, n)
	default:
		moveLongAVX2(d, &cursors, n)
	}
	for i := range d.lanes {
		if l := &d.lanes[i]; l.done < l.count {
			l.done, l.written = l.done+n, cursors[i].at
		}
	}
}

//go:noescape
func parseAVX512(l *lane, src *byte, n int) (used int, again bool)

//go:noescape
func findTagsAVX2(tags *tagList, l *lane, src *byte, n int) (count, size int)

//go:noescape
func movesOfTagsAVX2(l *lane, tags *tagList, count int) (done int)

//go:noescape
func moveFirstAVX2(d *decoder, cursors *[lanes]cursor, n int, long bool)

//go:noescape
func moveShortAVX2(d *decoder, cursors *[lanes]cursor, n int)

//go:noescape
func moveLongAVX2(d *decoder, cursors *[lanes]cursor, n int)

//go:noescape
func moveAnyAVX512(d *decoder, cursors *[lanes]cursor, n int)
