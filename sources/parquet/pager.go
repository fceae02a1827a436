package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"strings"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/sources/parquet/internal/compact"
)

const (
	// readAhead is how much is read beyond what is needed, so that small pages share a read.
	readAhead = 1 << 20
	// largePage is the size from which a page that is passed over is not worth reading with its neighbours.
	largePage = 64 << 10
	// headerGuess is the first guess at the size of a page header, and maxHeader the last.
	headerGuess, maxHeader = 256, 64 << 20
	// maxPageSize is the most bytes that the format allows a page.
	maxPageSize = math.MaxInt32
)

var (
	errChunkEnds  = errors.New("its pages end before its rows do")
	errPageHeader = errors.New("a page header is damaged")
)

// A scan is what the columns of one reader share.
type scan struct {
	input
	*arena
	decompressor
	thrift compact.Reader
}

// A pager steps through the pages of a column chunk, and reads only those that it is asked for.
type pager struct {
	*scan
	codec     format.CompressionCodec
	header    format.PageHeader
	bodyAt    int64 // where the current page's body starts
	next, end int64 // where the next page starts, and where the chunk ends

	// passing tells that the current page is large, and has not been asked for.
	passing bool

	window   buffer
	held     []byte // what window holds of the file
	heldFrom int64
}

// chunkStart returns the offset of a chunk's first page.
func chunkStart(meta *format.ColumnMetaData) int64 {
	if dictionary := meta.GetDictionaryPageOffset(); dictionary > 0 && (dictionary < meta.DataPageOffset || meta.DataPageOffset == 0) {
		return dictionary
	}
	return meta.DataPageOffset
}

func (p *pager) open(meta *format.ColumnMetaData) error {
	start := chunkStart(meta)
	size := meta.TotalCompressedSize
	dataEnd := p.file.dataEnd
	if start < int64(len(magic)) || size < 0 || size > dataEnd-start {
		return errors.New("its pages lie outside the file")
	}
	p.codec = meta.Codec
	p.next = start
	p.end = start + size
	p.held = nil
	p.passing = false
	// The earliest parquet-mr left the header of the dictionary out of the size.
	if by := p.file.meta.GetCreatedBy(); by == "parquet-mr" || strings.HasPrefix(by, "parquet-mr version 1.2.") {
		p.end = min(p.end+100, dataEnd)
	}
	return nil
}

// fetch returns at least n bytes of the chunk from offset. They are good until the next call.
func (p *pager) fetch(offset int64, n int) ([]byte, error) {
	var kept []byte
	if at := offset - p.heldFrom; at >= 0 && at < int64(len(p.held)) {
		kept = p.held[at:]
		if len(kept) >= n {
			return kept, nil
		}
		copy(p.held, kept)
	}
	if p.window.block == nil {
		p.window, p.arena.window = p.arena.window, buffer{}
	}
	p.held = nil
	if !p.passing {
		n += readAhead
	}
	held, err := p.resize(&p.window, int(min(int64(n), p.end-offset)), len(kept))
	if err != nil {
		return nil, err
	}
	if err := p.read(held[len(kept):], offset+int64(len(kept))); err != nil {
		return nil, err
	}
	p.held, p.heldFrom = held, offset
	return held, nil
}

// advance reads the header of the next page.
func (p *pager) advance() error {
	left := p.end - p.next
	if left <= 0 {
		return errChunkEnds
	}
	for want := min(headerGuess, left); ; {
		data, err := p.fetch(p.next, int(want))
		if err != nil {
			return err
		}
		p.header = format.PageHeader{}
		p.thrift.Reset(data)
		if p.thrift.Decode(&p.header) == nil {
			break
		}
		if int64(len(data)) >= min(left, maxHeader) {
			return errPageHeader
		}
		want = min(int64(len(data))*4, left)
	}
	p.bodyAt = p.next + int64(p.thrift.Pos())
	p.next = p.bodyAt + int64(p.header.CompressedPageSize)
	p.passing = p.header.CompressedPageSize >= largePage
	if p.header.CompressedPageSize < 0 || p.header.UncompressedPageSize < 0 || p.next > p.end {
		return errPageHeader
	}
	return nil
}

// storedBody returns the current page as it is stored: up to limit bytes, or all if it has a checksum to be checked.
func (p *pager) storedBody(limit int) ([]byte, error) {
	n := int(p.header.CompressedPageSize)
	if p.header.Crc == nil {
		n = min(n, limit)
	}
	data, err := p.fetch(p.bodyAt, n)
	if err != nil {
		return nil, err
	}
	if p.header.Crc != nil && crc32.ChecksumIEEE(data[:n]) != uint32(*p.header.Crc) {
		return nil, fmt.Errorf("the page at byte %d does not match its checksum", p.bodyAt)
	}
	return data[:n], nil
}

// body returns the current page, decompressed into a buffer. Unless own is set, a page that is
// not compressed is left where it was read, and is good only until the next page.
func (p *pager) body(into *buffer, own bool) ([]byte, error) {
	stored := int(p.header.CompressedPageSize)
	size := int(p.header.UncompressedPageSize)
	p.passing = false
	data, err := p.storedBody(stored)
	if err != nil {
		return nil, err
	}
	plain := p.plainPrefix()
	if plain < 0 || plain > min(stored, size) || int64(size-plain) > int64(stored-plain)*greatestRatio(p.codec) {
		return nil, errPageHeader
	}
	if plain == stored && !own {
		return data, nil
	}
	page, err := p.resize(into, size, 0)
	if err != nil {
		return nil, err
	}
	copy(page, data[:plain])
	if size > plain {
		err = p.decompress(p.codec, page[plain:], data[plain:])
	}
	if p.next == p.end && p.arena.window.block == nil {
		p.arena.window, p.window, p.held = p.window, buffer{}, nil
	}
	return page, err
}

// plainPrefix returns how many bytes at the start of the current page are not compressed.
func (p *pager) plainPrefix() int {
	v2 := p.header.DataPageHeaderV2
	if p.header.Type != format.PageType_DATA_PAGE_V2 {
		v2 = nil
	}
	switch {
	case p.codec == format.CompressionCodec_UNCOMPRESSED || v2 != nil && !v2.IsCompressed:
		return int(p.header.CompressedPageSize)
	case v2 != nil:
		return int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
	default:
		return 0
	}
}
