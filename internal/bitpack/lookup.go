package bitpack

// TableSize is the most entries in a [Table].
const TableSize = 64

// A Table is a dictionary that is small enough to be looked up in vector registers.
type Table struct {
	Entries [TableSize]int32
	Len     int
}

// Lookup sets out[i] to entry codes[i] of the table. Every code must be below its Len.
func Lookup[T int32 | int64](out []T, table *Table, codes []int32) {
	out = out[:len(codes)]
	for i := lookupBulk(out, table, codes); i < len(codes); i++ {
		out[i] = T(table.Entries[codes[i]&(TableSize-1)])
	}
}

// Ranks sets out[i] to the number of set bits before bit i if that bit is set, and otherwise to 0.
// Gathering by the result spreads values over the rows that are not NULL.
func Ranks(out []int32, bitmap []uint64) {
	done, rank := ranksBulk(out, bitmap)
	for i := done; i < len(out); i++ {
		bit := int32(bitmap[i>>6] >> (i & 63) & 1)
		out[i] = rank & -bit
		rank += bit
	}
}
