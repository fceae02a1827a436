package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"strings"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/internal/bitpack"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

// pageBytes is the size that a page aims for.
const pageBytes = 1 << 20

// flush writes the chunk, and makes room for the next.
func (l *leafWriter) flush(s *sink) (*format.ColumnMetaData, error) {
	defer l.reset()
	if l.encoded && (l.values == 0 || l.table.entries > l.values-l.values/4) {
		l.dropDictionary()
	}
	meta := &format.ColumnMetaData{
		Type: l.physical, PathInSchema: l.path, Codec: s.codec, NumValues: int64(l.entries),
		Encodings: []format.Encoding{format.Encoding_PLAIN, format.Encoding_RLE}, Statistics: l.statistics(),
	}
	data := &format.PageEncodingStats{PageType: format.PageType_DATA_PAGE, Encoding: format.Encoding_PLAIN}
	if l.encoded {
		data.Encoding = format.Encoding_RLE_DICTIONARY
		meta.Encodings = append(meta.Encodings, data.Encoding)
		meta.DictionaryPageOffset = new(s.offset)
		meta.EncodingStats = []*format.PageEncodingStats{{PageType: format.PageType_DICTIONARY_PAGE, Encoding: format.Encoding_PLAIN, Count: 1}}
		header := &format.DictionaryPageHeader{NumValues: int32(l.table.entries), Encoding: format.Encoding_PLAIN}
		if err := s.writePage(meta, &format.PageHeader{Type: format.PageType_DICTIONARY_PAGE, DictionaryPageHeader: header}, l.table.plain); err != nil {
			return nil, err
		}
	}
	meta.DataPageOffset = s.offset
	meta.EncodingStats = append(meta.EncodingStats, data)
	step := min(s.pageEntries, max(1, l.entries*pageBytes/max(1, len(l.plain))))
	var at cursor
	for ; at.entry < l.entries; data.Count++ {
		end := min(at.entry+step, l.entries)
		for end < len(l.repetitions) && l.repetitions[end] != 0 {
			end++
		}
		header := &format.DataPageHeader{
			NumValues: int32(end - at.entry), Encoding: data.Encoding,
			DefinitionLevelEncoding: format.Encoding_RLE, RepetitionLevelEncoding: format.Encoding_RLE,
		}
		s.page = l.appendPage(s.page[:0], &at, end)
		if err := s.writePage(meta, &format.PageHeader{Type: format.PageType_DATA_PAGE, DataPageHeader: header}, s.page); err != nil {
			return nil, err
		}
	}
	return meta, nil
}

// A cursor is a position in a chunk: among its entries, its values, and their plain bytes.
type cursor struct {
	entry, value, offset int
}

// appendPage appends the entries from the cursor up to end, and moves the cursor there.
func (l *leafWriter) appendPage(page []byte, at *cursor, end int) []byte {
	if l.repetition > 0 {
		page = appendLevels(page, l.repetitions[at.entry:end], l.repetition)
	}
	count := end - at.entry
	if len(l.definitions) == 0 {
		page = appendPrefixed(page, bitpack.AppendRepeat(nil, 1, count, 1))
	} else {
		page = appendLevels(page, l.definitions[at.entry:end], l.definition)
		count = countLevels(l.definitions[at.entry:end], l.definition)
	}
	from := *at
	at.entry, at.value = end, at.value+count
	if l.encoded {
		width := max(1, bits.Len(uint(l.table.entries-1)))
		return bitpack.AppendRuns(append(page, byte(width)), l.codes[from.value:at.value], width)
	}
	switch {
	case end == l.entries:
		at.offset = len(l.plain)
	case l.width == 0:
		at.offset = skipPrefixed(l.plain, at.offset, count)
	default:
		at.offset += count * l.width
	}
	values := l.plain[from.offset:at.offset]
	if l.physical != format.Type_BOOLEAN {
		return append(page, values...)
	}
	for ; len(values) > 0; values = values[min(8, len(values)):] {
		var eight [8]byte
		copy(eight[:], values)
		page = append(page, byte(binary.LittleEndian.Uint64(eight[:])*0x0102040810204080>>56)) // gathers the low bit of each byte
	}
	return page
}

func appendLevels(page []byte, levels []int32, greatest int32) []byte {
	start := len(page) + 4
	page = bitpack.AppendRuns(append(page, 0, 0, 0, 0), levels, levelWidth(greatest))
	binary.LittleEndian.PutUint32(page[start-4:], uint32(len(page)-start))
	return page
}

// countLevels returns how many of the levels are the given one.
func countLevels(levels []int32, wanted int32) (n int) {
	for _, level := range levels {
		n += simd.Bit(level == wanted)
	}
	return n
}

// writePage completes the header of a page, writes both, and adds their size to the chunk's.
func (s *sink) writePage(meta *format.ColumnMetaData, header *format.PageHeader, page []byte) error {
	if len(page) > maxPageSize/4*3 { // leaving room for compression to enlarge it
		return sqlerr.New(sqlerr.LimitExceeded, "neighbouring values of column %s take %d MB, too much for a Parquet page",
			strings.Join(meta.PathInSchema, "."), len(page)>>20).WithHint("Lower the option rowGroupRows.")
	}
	packed, err := s.compress(page)
	if err != nil {
		return err
	}
	header.UncompressedPageSize = int32(len(page))
	header.CompressedPageSize = int32(len(packed))
	header.Crc = new(int32(crc32.ChecksumIEEE(packed)))
	encoded, err := s.encode(header)
	if err != nil {
		return err
	}
	meta.TotalUncompressedSize += int64(len(encoded) + len(page))
	meta.TotalCompressedSize += int64(len(encoded) + len(packed))
	if err := s.write(encoded); err != nil {
		return err
	}
	return s.write(packed)
}
