package parquet

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/sources"
)

// bloomSalts pick one bit in each word of a Bloom filter's block. The format fixes them.
var bloomSalts = [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

const bloomBlockSize = 4 * int64(len(bloomSalts))

// bloomMayContain reports whether the chunk's Bloom filter, if it has one, allows p to hold.
// It reads one block of the filter for each value.
func (c *flatColumn) bloomMayContain(meta *format.ColumnMetaData, p sources.Predicate) (bool, error) {
	// The filter knows stored bytes, and equal floats may have different ones.
	asStored := c.convert == nil && c.natural.Equal(c.target) && !c.target.IsFloating() && c.leaf.physical != format.Type_BOOLEAN
	offset := meta.GetBloomFilterOffset()
	if offset <= 0 || p.Op != sources.In || !asStored {
		return true, nil
	}
	var header format.BloomFilterHeader
	size, err := c.readIndex(&header, offset, min(headerGuess, c.file.dataEnd-offset))
	if err != nil {
		return false, err
	}
	if header.Algorithm.BLOCK == nil || header.Hash.XXHASH == nil || header.Compression.UNCOMPRESSED == nil {
		return true, nil
	}
	offset, size = offset+size, int64(header.NumBytes)
	if size <= 0 || size%bloomBlockSize != 0 || size > c.file.dataEnd-offset {
		return false, errIndex
	}
	var block [bloomBlockSize]byte
	for _, x := range p.Values {
		hash := plainHash(x)
		if err := c.read(block[:], offset+int64(hash>>32*uint64(size/bloomBlockSize)>>32)*bloomBlockSize); err != nil {
			return false, err
		}
		present := uint32(1)
		for i, salt := range bloomSalts {
			present &= binary.LittleEndian.Uint32(block[4*i:]) >> (uint32(hash) * salt >> 27)
		}
		if present == 1 {
			return true, nil
		}
	}
	return false, nil
}

func plainHash(x columnar.Value) uint64 {
	if columnar.LayoutOf(x.Type) == columnar.LayoutBytes {
		return xxhash.Sum64String(x.Text)
	}
	return xxhash.Sum64(x.Vector().Slots())
}
