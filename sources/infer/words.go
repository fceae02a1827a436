package infer

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/datetime"
)

// The kernels of this file read the usual spellings a word at a time, and mark every other cell as odd,
// to be read again by exact code. They may look at bytes of the buffer beyond a cell.

const (
	eachByte = 0x0101010101010101
	zeros    = '0' * eachByte
	// odd is the result for a date or time that the kernel does not read.
	odd = math.MinInt64
	// maxShortDigits is the most digits that always fit an int64.
	maxShortDigits = 18
)

func load(heap []byte, at int) uint64 {
	return binary.LittleEndian.Uint64(heap[at : at+8])
}

// nonDigits returns the high bit of each byte that is over 9, and maybe of the byte after one over 127.
func nonDigits(word uint64) uint64 {
	return (word + 0x76*eachByte | word) & (0x80 * eachByte)
}

// eightDigits returns the number whose digits are the bytes of word, the lowest first.
func eightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	word = word * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return word * (10000<<32 + 1) >> 32
}

// A shape counts the digits of a number before and after its point. An odd number has none before.
type shape struct {
	whole, scale uint8
}

// scanNumbers reads cells of the form -?(0|[1-9][0-9]*)(\.[0-9]+)? of up to 18 digits, other than
// a negative zero, as their digits without the point.
func scanNumbers(heap []byte, cells []columnar.Span, digits []int64, shapes []shape) {
	digits, shapes = digits[:len(cells)], shapes[:len(cells)]
	done, long := scanShortNumbers(heap, cells, digits, shapes)
	for i := 0; i < done && long; i++ {
		if shapes[i].whole == 0 {
			digits[i], shapes[i] = scanNumber(heap, cells[i])
		}
	}
	for i := done; i < len(cells); i++ {
		digits[i], shapes[i] = scanNumber(heap, cells[i])
	}
}

func scanNumber(heap []byte, cell columnar.Span) (int64, shape) {
	start := cell.Start()
	n := cell.Len()
	if n == 0 {
		return 0, shape{}
	}
	var sign int64
	if heap[start] == '-' {
		sign = -1
	}
	start, n = start-int(sign), n+int(sign)
	var x uint64
	scale, whole := 0, n
	if uint(n-1) < 8 && start+8 <= len(heap) {
		word := (load(heap, start) ^ zeros) << (uint(64-8*n) & 63)
		if marks := nonDigits(word); marks != 0 {
			point := uint(bits.TrailingZeros64(marks)-7) & 63
			if marks&(marks-1) != 0 || byte(word>>point) != '.'^'0' || point == 56 {
				return 0, shape{}
			}
			before := uint64(1)<<point - 1
			word = word&before<<8 | word&^(before<<8|0xFF)
			scale = 7 - int(point/8)
			whole -= scale + 1
		}
		x = eightDigits(word)
	} else if x, whole, scale = longNumber(heap[start : start+n]); whole == 0 {
		return 0, shape{}
	}
	if whole == 0 || whole > 1 && heap[start] == '0' || x == 0 && sign != 0 {
		return 0, shape{}
	}
	return int64(x) ^ sign - sign, shape{uint8(whole), uint8(scale)}
}

// longNumber reads digits with an optional point among them. whole is 0 for anything else.
func longNumber(b []byte) (x uint64, whole, scale int) {
	whole = len(b)
	for i := 0; i < len(b) && len(b) <= maxShortDigits+1; i++ {
		if i+8 <= len(b) {
			if word := load(b, i) ^ zeros; nonDigits(word) == 0 {
				x = x*1e8 + eightDigits(word)
				i += 7
				continue
			}
		}
		switch c := b[i]; {
		case c-'0' <= 9:
			x = x*10 + uint64(c-'0')
		case c == '.' && scale == 0 && i < len(b)-1:
			whole, scale = i, len(b)-1-i
		default:
			return 0, 0, 0
		}
	}
	if whole+scale > maxShortDigits || len(b) > maxShortDigits+1 {
		return 0, 0, 0
	}
	return x, whole, scale
}

// A calendar remembers months by their spelling, yyyy-MM-, so that reading a date is a look-up and an addition.
type calendar [256]struct {
	spelling uint64
	// before is the date of the day before the first.
	before int32
	length uint32
}

// date reads the yyyy-MM-dd at an offset.
func (c *calendar) date(heap []byte, at int) int64 {
	spelling := load(heap, at)
	month := &c[byte(spelling>>16)*120+byte(spelling>>24)*12+byte(spelling>>40)*10+byte(spelling>>48)]
	if month.spelling != spelling {
		first, ok := datetime.ParseISODate(string(heap[at:at+8]) + "01")
		if !ok {
			return odd
		}
		month.spelling, month.before = spelling, first-1
		month.length = uint32(datetime.DaysInMonth(datetime.Year(first), datetime.Month(first)))
	}
	ones := heap[at+9] - '0'
	day := uint32(heap[at+8]-'0')*10 + uint32(ones)
	if ones > 9 || day-1 >= month.length {
		return odd
	}
	return int64(month.before) + int64(day)
}

// scanDates reads cells of the form yyyy-MM-dd.
func (c *calendar) scanDates(heap []byte, cells []columnar.Span, days []int64) {
	days = days[:len(cells)]
	for i, cell := range cells {
		days[i] = odd
		if cell.Len() == len("yyyy-MM-dd") {
			days[i] = c.date(heap, cell.Start())
		}
	}
}

// scanLocals reads cells of the form yyyy-MM-dd[ T]HH:mm:ss[.ffffff]. If zoned is set they end in an offset,
// and the results are in UTC.
func (c *calendar) scanLocals(heap []byte, cells []columnar.Span, zoned bool, locals []int64) {
	const (
		length   = len("yyyy-MM-dd HH:mm:ss")
		midnight = 0x30303A30303A3030 // 00:00:00
		colons   = 0x0000FF0000FF0000
	)
	locals = locals[:len(cells)]
	for i, cell := range cells {
		start := cell.Start()
		n := cell.Len()
		locals[i] = odd
		if n < length {
			continue
		}
		var offset int64
		if zoned {
			if n, offset = cutOffset(heap[start : start+n]); n < length {
				continue
			}
		}
		days := c.date(heap, start)
		clock := load(heap, start+11) ^ midnight
		pairs := clock*10 + clock>>8
		hour := int64(pairs & 0xFF)
		minute := int64(pairs >> 24 & 0xFF)
		second := int64(pairs >> 48 & 0xFF)
		between := heap[start+10]
		if days == odd || between != ' ' && between != 'T' || nonDigits(clock)|clock&colons != 0 || hour > 23 || minute > 59 || second > 59 {
			continue
		}
		local := (days*datetime.SecondsPerDay + hour*3600 + minute*60 + second - offset) * datetime.MicrosPerSecond
		if n == length {
			locals[i] = local
		} else if micros, rest, ok := cutFraction(heap[start+length : start+n]); ok && len(rest) == 0 {
			locals[i] = local + micros
		}
	}
}

// cutOffset returns the length of a timestamp without its final Z, ±HH or ±HH:mm, and that offset in seconds.
// The length is 0 for any other ending.
func cutOffset(b []byte) (length int, seconds int64) {
	const maxHours = 14
	twoDigits := func(at int) int64 {
		if b[at]-'0' > 9 || b[at+1]-'0' > 9 {
			return math.MaxInt8
		}
		return int64((b[at]-'0')*10 + b[at+1] - '0')
	}
	if b[len(b)-1] == 'Z' {
		return len(b) - 1, 0
	}
	var minutes int64
	length = len(b) - len("+HH")
	if b[length] == ':' {
		minutes = twoDigits(length + 1)
		length -= len(":mm")
	}
	hours := twoDigits(length + 1)
	seconds = hours*3600 + minutes*60
	switch {
	case hours > maxHours || minutes > 59:
		return 0, 0
	case b[length] == '+':
		return length, seconds
	case b[length] == '-':
		return length, -seconds
	default:
		return 0, 0
	}
}

// cutFraction reads the fraction of a second that b may start with. It fails at one finer than microseconds.
func cutFraction(b []byte) (micros int64, rest []byte, ok bool) {
	if len(b) == 0 || b[0] != '.' {
		return 0, b, true
	}
	digits, rest := cutDigits(b[1:])
	unit := int64(datetime.MicrosPerSecond)
	for _, c := range digits {
		unit /= 10
		if unit == 0 && c != '0' {
			return 0, nil, false
		}
		micros += int64(c-'0') * unit
	}
	return micros, rest, len(digits) > 0
}

// scanBool reads true or false in any letter case.
func scanBool(heap []byte, cell columnar.Span) (value, ok bool) {
	const yes, no, small = 0x65757274, 0x736C6166, 0x20202020 // true, fals
	if uint(cell.Len()-4) > 1 {
		return false, false
	}
	first := binary.LittleEndian.Uint32(heap[cell.Start():]) | small
	last := heap[cell.End()-1] | 0x20
	want := uint32(no)
	value = cell.Len() == 4
	if value {
		want = yes
	}
	return value, first == want && last == 'e'
}
