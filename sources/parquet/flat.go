package parquet

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
)

// A flatColumn reads a column that is not nested, where each entry of a page is a row.
type flatColumn struct {
	leafReader
	// The loaded page has the rows from pageStart to pageEnd of the row group.
	pageStart, pageEnd int64
	// valid has a bit for each row of the page, or is nil if none is NULL.
	valid columnar.Bitmap
	// The words of valid before countedWords have countedValues bits set.
	countedWords, countedValues int

	batchValid    columnar.Bitmap
	pieceRows     []int32
	joined, spare columnar.Vector
	joinedCodes   []int32
	joinedValid   columnar.Bitmap
}

func newFlatColumn(s *scan, leaf *node, target *types.Type) *flatColumn {
	c := new(flatColumn)
	c.init(s, leaf, target)
	return c
}

func (c *flatColumn) open(group int) {
	c.moveTo(group)
	c.pageStart, c.pageEnd = 0, 0
}

func (c *flatColumn) column(start int64, n int, rows []int32) (*columnar.Vector, error) {
	first := start
	if rows != nil {
		first, n = start+int64(rows[0]), int(rows[len(rows)-1])+1
	}
	if err := c.seek(first); err != nil {
		return nil, err
	}
	if start >= c.pageStart && start+int64(n) <= c.pageEnd {
		return c.fromPage(int(start-c.pageStart), n, rows)
	}
	return c.fromPages(start, n, rows)
}

// seek loads the page that has the given row. The pages before it are not decompressed.
func (c *flatColumn) seek(row int64) error {
	if row < c.pageEnd {
		return nil
	}
	for row >= c.pageEnd {
		entries, err := c.nextPage()
		if err != nil {
			return err
		}
		c.pageStart, c.pageEnd = c.pageEnd, c.pageEnd+int64(entries)
	}
	entries := int(c.pageEnd - c.pageStart)
	page, err := c.loadPage(entries)
	if err != nil {
		return err
	}
	c.valid, c.countedWords, c.countedValues = nil, 0, 0
	count := entries
	if c.leaf.definition > 0 && !page.definitions.Repeats(1, entries) {
		if c.valid, err = allocate[uint64](c.arena, &c.levelBuffer, columnar.BitmapWords(entries)+1); err != nil {
			return err
		}
		if page.definitions.ReadBits(c.valid, entries) != nil {
			return errLevels
		}
		count = c.valid.Count(entries)
	}
	if c.nullsOnly {
		return nil
	}
	return c.setPage(page.encoding, page.values, count)
}

// fromPage returns n rows of the page from row at, or the given ones among them.
func (c *flatColumn) fromPage(at, n int, rows []int32) (*columnar.Vector, error) {
	if c.valid == nil {
		return c.present(at, n, rows)
	}
	c.countedValues += c.valid[c.countedWords:].Count((at>>6 - c.countedWords) << 6)
	c.countedWords = at >> 6
	valid := c.valid[at>>6:]
	from := c.countedValues + valid.Count(at&63)
	if at&63 != 0 {
		c.batchValid = memory.Reuse(c.batchValid, columnar.BitmapWords(n))
		c.batchValid.CopyRange(0, c.valid, at, n)
		valid = c.batchValid
	}
	return c.spread(from, valid, n, rows)
}

// fromPages is like column for rows that lie in several pages. While the pieces all come from the
// dictionary, so does the result.
func (c *flatColumn) fromPages(start int64, n int, rows []int32) (*columnar.Vector, error) {
	c.joined.Reset(c.target, 0)
	c.joinedCodes, c.joinedValid = c.joinedCodes[:0], memory.Reuse(c.joinedValid, columnar.BitmapWords(n))
	for at := 0; at < n; {
		if rows != nil {
			at = int(rows[0])
		}
		if err := c.seek(start + int64(at)); err != nil {
			return nil, err
		}
		end := int(min(int64(n), c.pageEnd-start))
		var pieceRows []int32
		if rows != nil {
			for c.pieceRows = c.pieceRows[:0]; len(rows) > 0 && int(rows[0]) < end; rows = rows[1:] {
				c.pieceRows = append(c.pieceRows, rows[0]-int32(at))
			}
			pieceRows = c.pieceRows
		}
		piece, err := c.fromPage(int(start+int64(at)-c.pageStart), end-at, pieceRows)
		if err != nil {
			return nil, err
		}
		c.join(piece)
		at = end
	}
	if c.joined.Len() == 0 {
		return c.encoded(), nil
	}
	return &c.joined, nil
}

func (c *flatColumn) join(piece *columnar.Vector) {
	if piece.Dict != nil && c.joined.Len() == 0 {
		c.joinedValid.CopyRange(len(c.joinedCodes), piece.Valid, 0, piece.Len())
		c.joinedCodes = append(c.joinedCodes, piece.Codes()...)
		return
	}
	if len(c.joinedCodes) > 0 {
		c.joined.AppendVector(c.encoded())
		c.joinedCodes = c.joinedCodes[:0]
	}
	c.joined.AppendVector(piece)
}

// encoded returns the codes that have been joined, as a vector.
func (c *flatColumn) encoded() *columnar.Vector {
	c.spare.Encode(c.dictionary.vector, c.joinedCodes)
	if n := len(c.joinedCodes); c.joinedValid.Count(n) < n {
		c.spare.KeepValid(c.joinedValid)
	}
	return &c.spare
}
