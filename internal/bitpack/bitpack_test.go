package bitpack

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gosql/gosql/internal/cpu"
)

// runny returns values of width bits, some of which repeat.
func runny(random *rand.Rand, n, width int) []int32 {
	var values []int32
	for len(values) < n {
		x := int32(random.Uint64N(1 << width))
		values = append(values, slices.Repeat([]int32{x}, 1+random.IntN(200)*(random.IntN(30)/29))...)
	}
	return values[:n]
}

func TestRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for width := range 33 {
		want := runny(random, 5000+width, width)
		data := AppendRuns(nil, want, width)
		cpu.Each(func(level cpu.Level) {
			runs := NewRuns(data, width)
			for left := want; len(left) > 0; {
				part := left[:min(len(left), 1+random.IntN(1500))]
				left = left[len(part):]
				if random.IntN(4) == 0 && runs.Skip(len(part)) == nil {
					continue
				}
				got := slices.Repeat([]int32{-7}, len(part)+1)
				greatest, err := runs.Read(got[:len(part)])
				wanted := slices.MaxFunc(part, func(a, b int32) int { return int(uint32(a)) - int(uint32(b)) })
				if err != nil || !slices.Equal(got[:len(part)], part) || got[len(part)] != -7 || greatest != uint32(wanted) {
					t.Fatalf("level %d, width %d: error %v, greatest %d for %d, or the values differ", level, width, err, greatest, wanted)
				}
			}
			runs = NewRuns(data[:len(data)/2], width)
			if _, err := runs.Read(make([]int32, len(want))); err == nil {
				t.Fatalf("level %d, width %d: half of the data was enough", level, width)
			}
		})
	}
}

func TestBitsAndRanks(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 50 {
		bits := runny(random, random.IntN(3000), 1)
		bitmap := make([]uint64, len(bits)/64+2)
		runs := NewRuns(AppendRuns(nil, bits, 1), 1)
		if err := runs.ReadBits(bitmap, len(bits)); err != nil {
			t.Fatal(err)
		}
		cpu.Each(func(level cpu.Level) {
			got := make([]int32, len(bits))
			rank := int32(0)
			Ranks(got, bitmap)
			for i, bit := range bits {
				if int32(bitmap[i/64]>>(i%64)&1) != bit || got[i] != rank*bit {
					t.Fatalf("level %d: bit %d has rank %d, want %d", level, i, got[i], rank*bit)
				}
				rank += bit
			}
		})
	}
}

func TestLookup(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	var table Table
	for table.Len < TableSize {
		table.Entries[table.Len] = int32(random.Uint32())
		table.Len++
		codes := make([]int32, random.IntN(300))
		for i := range codes {
			codes[i] = random.Int32N(int32(table.Len))
		}
		cpu.Each(func(level cpu.Level) {
			narrow, wide := make([]int32, len(codes)), make([]int64, len(codes))
			Lookup(narrow, &table, codes)
			Lookup(wide, &table, codes)
			for i, code := range codes {
				if want := table.Entries[code]; narrow[i] != want || wide[i] != int64(want) {
					t.Fatalf("level %d: code %d gave %d and %d, want %d", level, code, narrow[i], wide[i], want)
				}
			}
		})
	}
}

func TestDeltas(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for width := range 65 {
		const block, least = 128, -3
		want := []int64{9}
		data := binary.AppendVarint([]byte{0x80, 1, 1, 100}, want[0])
		data = append(binary.AppendVarint(data, least), byte(width))
		packed := make([]byte, block*width/8)
		for i := range 99 {
			delta := random.Uint64() >> (64 - width)
			want = append(want, want[i]+least+int64(delta))
			for bit := range width {
				packed[(i*width+bit)/8] |= byte(delta>>bit&1) << ((i*width + bit) % 8)
			}
		}
		data = append(append(data, packed...), "rest"...)
		cpu.Each(func(level cpu.Level) {
			wide, narrow := make([]int64, len(want)), make([]int32, len(want))
			rest, err := DecodeDeltas(wide, data)
			if err != nil || string(rest) != "rest" || !slices.Equal(wide, want) {
				t.Fatalf("level %d, width %d: error %v, or the values differ", level, width, err)
			}
			if _, err := DecodeDeltas(narrow, data); err != nil || !slices.EqualFunc(narrow, want, func(a int32, b int64) bool { return a == int32(b) }) {
				t.Fatalf("level %d, width %d: error %v, or the 32-bit values differ", level, width, err)
			}
		})
	}
}

func FuzzRuns(f *testing.F) {
	f.Add(AppendRuns(nil, runny(rand.New(rand.NewPCG(5, 5)), 900, 5), 5), uint8(5))
	f.Fuzz(func(t *testing.T, data []byte, width uint8) {
		var want []int32
		cpu.Each(func(level cpu.Level) {
			got := make([]int32, 700)
			runs := NewRuns(data, int(width%33))
			if _, err := runs.Read(got); err != nil {
				got = nil
			}
			if level == cpu.Portable {
				want = got
			} else if !slices.Equal(got, want) {
				t.Fatalf("level %d disagrees with the portable decoder", level)
			}
		})
	})
}
