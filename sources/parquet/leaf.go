package parquet

import (
	"encoding/binary"
	"errors"
	"math/bits"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/bitpack"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/snappy"
	"github.com/gosql/gosql/internal/sqlerr"
)

var errLevels = errors.New("the levels of a page are damaged")

// A leafReader finds the data pages of one leaf in a row group, and splits them into levels and values.
type leafReader struct {
	pager
	values
	group   int
	started bool
	// nullsOnly leaves values and dictionaries unread, and gives blanks for them.
	nullsOnly bool
	blanks    columnar.Vector
	// unread is the number of entries, NULL or not, in the pages after the current one.
	unread int64

	page, levelBuffer buffer
	nulls             columnar.Vector
	ranks, picked     []int32
}

// A dataPage is a page that has been split into its parts.
type dataPage struct {
	repetitions, definitions bitpack.Runs
	encoding                 format.Encoding
	values                   []byte
}

func (l *leafReader) init(s *scan, leaf *node, target *types.Type) {
	l.scan = s
	l.values.init(s.arena, leaf, target)
}

// moveTo moves to a row group, of which it reads nothing yet.
func (l *leafReader) moveTo(group int) {
	l.group, l.started, l.dictionary.vector = group, false, nil
}

func (l *leafReader) start() error {
	if l.started {
		return nil
	}
	chunks, err := l.file.chunks(l.leaf)
	if err != nil {
		return err
	}
	meta := chunks[l.group].MetaData
	l.started, l.unread = true, meta.NumValues
	err = l.open(meta)
	l.passing = l.nullsOnly // reading ahead would fetch values
	return err
}

// nextPage moves to the header of the next data page, and returns its number of entries.
func (l *leafReader) nextPage() (int, error) {
	if err := l.start(); err != nil {
		return 0, err
	}
	for {
		if err := l.advance(); err != nil {
			return 0, err
		}
		entries := int32(-1)
		switch h := &l.header; {
		case h.Type == format.PageType_DICTIONARY_PAGE && !l.nullsOnly:
			if err := l.loadDictionary(); err != nil {
				return 0, err
			}
			continue
		case h.Type == format.PageType_INDEX_PAGE, h.Type == format.PageType_DICTIONARY_PAGE:
			continue
		case h.Type == format.PageType_DATA_PAGE && h.DataPageHeader != nil:
			entries = h.DataPageHeader.NumValues
		case h.Type == format.PageType_DATA_PAGE_V2 && h.DataPageHeaderV2 != nil:
			entries = h.DataPageHeaderV2.NumValues
		}
		if entries < 0 || int64(entries) > l.unread {
			return 0, errPageHeader
		}
		l.unread -= int64(entries)
		if entries > 0 {
			return int(entries), nil
		}
	}
}

// peekDictionary returns the dictionary of a chunk of which nothing has been read, or nil if it has none.
func (l *leafReader) peekDictionary() (*columnar.Vector, error) {
	if l.started {
		return l.dictionary.vector, nil
	}
	if err := l.start(); err != nil {
		return nil, err
	}
	first := l.next
	if err := l.advance(); err != nil {
		return nil, err
	}
	if l.header.Type != format.PageType_DICTIONARY_PAGE {
		l.next = first
		return nil, nil
	}
	err := l.loadDictionary()
	return l.dictionary.vector, err
}

func (l *leafReader) loadDictionary() error {
	h := l.header.DictionaryPageHeader
	if h == nil || h.NumValues < 0 || l.dictionary.vector != nil ||
		h.Encoding != format.Encoding_PLAIN && h.Encoding != format.Encoding_PLAIN_DICTIONARY {
		return errPageHeader
	}
	data, err := l.body(&l.dictionary.page, true)
	if err != nil {
		return err
	}
	return l.setDictionary(data, int(h.NumValues))
}

// loadPage reads the page whose header is current.
func (l *leafReader) loadPage(entries int) (page dataPage, err error) {
	var data []byte
	if l.nullsOnly {
		data, err = l.levels(&l.page, entries)
	} else {
		data, err = l.body(&l.page, false)
	}
	if err != nil {
		return page, err
	}
	if l.header.Type == format.PageType_DATA_PAGE_V2 {
		h := l.header.DataPageHeaderV2
		repetitions := int(h.RepetitionLevelsByteLength)
		definitions := int(h.DefinitionLevelsByteLength)
		if repetitions < 0 || definitions < 0 || repetitions+definitions > len(data) {
			return page, errPageHeader
		}
		page.repetitions = bitpack.NewRuns(data[:repetitions], levelWidth(l.leaf.repetition))
		page.definitions = bitpack.NewRuns(data[repetitions:][:definitions], levelWidth(l.leaf.definition))
		page.encoding, page.values = h.Encoding, data[repetitions+definitions:]
		return page, nil
	}
	h := l.header.DataPageHeader
	if page.repetitions, data, err = cutLevels(data, h.RepetitionLevelEncoding, l.leaf.repetition, entries); err != nil {
		return page, err
	}
	page.encoding = h.Encoding
	page.definitions, page.values, err = cutLevels(data, h.DefinitionLevelEncoding, l.leaf.definition, entries)
	return page, err
}

func levelWidth(greatest int32) int {
	return bits.Len32(uint32(greatest))
}

// cutLevels returns the n levels at the start of a first-version page, and what follows them.
func cutLevels(data []byte, encoding format.Encoding, greatest int32, n int) (bitpack.Runs, []byte, error) {
	width := levelWidth(greatest)
	switch {
	case greatest == 0:
		return bitpack.Runs{}, data, nil
	case encoding == format.Encoding_RLE:
		runs, rest, ok := cutPrefixed(data)
		if !ok {
			return bitpack.Runs{}, nil, errLevels
		}
		return bitpack.NewRuns(runs, width), rest, nil
	case encoding != format.Encoding_BIT_PACKED:
		return bitpack.Runs{}, nil, sqlerr.New(sqlerr.Unsupported, "its levels are in the encoding %s, which is not supported", encoding)
	case (n*width+7)/8 > len(data):
		return bitpack.Runs{}, nil, errLevels
	}
	// The oldest encoding packs the highest bit first.
	levels := make([]int32, n)
	for bit := range n * width {
		levels[bit/width] = levels[bit/width]<<1 | int32(data[bit>>3]>>(7-bit&7)&1)
	}
	return bitpack.NewRuns(bitpack.AppendRuns(nil, levels, width), width), data[(n*width+7)/8:], nil
}

// cutPrefixed returns the bytes that follow their length at the start of data, and the rest.
func cutPrefixed(data []byte) (value, rest []byte, ok bool) {
	if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) > len(data)-4 {
		return nil, nil, false
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	return data[4:end], data[end:], true
}

// spread returns n rows of which those set in valid take the values from position from onwards,
// or only the given ones among those rows.
func (l *leafReader) spread(from int, valid columnar.Bitmap, n int, rows []int32) (*columnar.Vector, error) {
	count := valid.Count(n)
	switch {
	case count == n:
		return l.present(from, n, rows)
	case count == 0 && rows != nil:
		return setNulls(&l.nulls, l.target, len(rows)), nil
	case count == 0:
		return setNulls(&l.nulls, l.target, n), nil
	}
	// A NULL row takes the first value, and so stays within the bounds of the others.
	l.ranks = memory.Reuse(l.ranks, n)
	bitpack.Ranks(l.ranks, valid)
	pick := l.ranks
	if rows != nil {
		l.picked = memory.Reuse(l.picked, len(rows))
		simd.Gather(l.picked, l.ranks, rows)
		pick = l.picked
	}
	out, err := l.present(from, count, pick)
	if err != nil {
		return nil, err
	}
	out.Const = false
	if rows == nil {
		out.KeepValid(valid)
		return out, nil
	}
	own := out.MutableValid()
	for at := 0; at < len(rows); at += 64 {
		var word uint64
		for i, row := range rows[at:min(at+64, len(rows))] {
			word |= valid[row>>6] >> (row & 63) & 1 << (i & 63)
		}
		own[at>>6] &= word
	}
	return out, nil
}

// present returns n values of the page from position from, or the given ones among them.
func (l *leafReader) present(from, n int, rows []int32) (*columnar.Vector, error) {
	if !l.nullsOnly {
		return l.decode(from, n, rows)
	}
	if rows != nil {
		n = len(rows)
	}
	l.blanks.Reset(l.target, n)
	clear(l.blanks.Slots())
	return &l.blanks, nil
}

// levels returns the current page of a column that is not nested, or as much of its start as has its levels.
func (l *leafReader) levels(into *buffer, entries int) ([]byte, error) {
	data, err := l.storedBody(4<<10 + entries/2) // enough for any usual levels
	if err != nil {
		return nil, err
	}
	var length [4]byte
	switch h := &l.header; {
	case h.Type == format.PageType_DATA_PAGE_V2:
		if int64(h.DataPageHeaderV2.RepetitionLevelsByteLength)+int64(h.DataPageHeaderV2.DefinitionLevelsByteLength) <= int64(len(data)) {
			return data, nil
		}
	case l.leaf.definition == 0:
		return nil, nil
	case l.codec == format.CompressionCodec_SNAPPY && h.DataPageHeader.DefinitionLevelEncoding == format.Encoding_RLE && snappy.DecodeStart(length[:], data):
		size := min(int64(binary.LittleEndian.Uint32(length[:]))+4, int64(len(data))*greatestRatio(l.codec))
		start, err := l.resize(into, int(size), 0)
		if err != nil || snappy.DecodeStart(start, data) {
			return start, err
		}
	}
	return l.body(into, false)
}

// setNulls makes v a vector of n NULLs.
func setNulls(v *columnar.Vector, t *types.Type, n int) *columnar.Vector {
	v.Reset(t, n)
	clear(v.Slots())
	clear(v.MutableValid())
	if t.Kind == types.KindStruct {
		for _, child := range v.Children {
			setNulls(child, child.Type, n)
		}
	}
	return v
}
