package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"

	"github.com/gosql/gosql/internal/cpu"
)

// sample returns n bytes that mix what pages hold: numbers, words, runs and noise.
func sample(random *rand.Rand, n int) []byte {
	var data []byte
	for len(data) < n {
		kind := random.IntN(5)
		spread := uint64(1) << random.IntN(24)
		for end := len(data) + random.IntN(n+1); len(data) < end; {
			switch kind {
			case 0:
				data = binary.LittleEndian.AppendUint64(data, random.Uint64N(spread))
			case 1:
				data = append(data, []string{"amber ", "birch ", "a rather longer phrase than the others ", "x"}[random.IntN(4)]...)
			case 2:
				data = append(data, bytes.Repeat(binary.AppendUvarint(nil, random.Uint64N(spread)), random.IntN(90))...)
			case 3:
				data = binary.LittleEndian.AppendUint64(data, random.Uint64())
			default:
				data = append(data, byte(random.IntN(3)))
			}
		}
	}
	return data[:n]
}

// tags returns a valid stream of random tags of every kind, in blocks, as no encoder would choose them.
func tags(random *rand.Rand, n int) []byte {
	src := binary.AppendUvarint(nil, uint64(n))
	longest := 1 + random.IntN(64)
	literals := 1 + random.IntN(6)
	for at := 0; at < n; {
		held := at % blockSize
		length := min(1+random.IntN(longest), n-at, blockSize-held)
		offset := 1 + random.IntN(max(1, held>>random.IntN(16)))
		switch {
		case held == 0 || random.IntN(literals+1) == 0:
			if length > 60 {
				src = append(src, 60<<2, byte(length-1))
			} else {
				src = append(src, byte(length-1)<<2)
			}
			for range length {
				src = append(src, byte(random.Uint32()))
			}
		case length >= 4 && length < 12 && offset < 2048:
			src = append(src, byte(offset>>8<<5|(length-4)<<2|1), byte(offset))
		case random.IntN(100) == 0:
			src = binary.LittleEndian.AppendUint32(append(src, byte(length-1)<<2|3), uint32(offset))
		default:
			src = binary.LittleEndian.AppendUint16(append(src, byte(length-1)<<2|2), uint16(offset))
		}
		at += length
	}
	return src
}

// checkAgainstTwin decodes src at every level, and expects what klauspost's decoder makes of it.
func checkAgainstTwin(t *testing.T, src []byte) {
	t.Helper()
	n, err := s2.DecodedLen(src)
	if err != nil || n > 1<<20 {
		return
	}
	want, wantErr := s2.Decode(nil, src)
	start := make([]byte, n/3)
	if DecodeStart(start, src) && wantErr == nil && !bytes.HasPrefix(want, start) {
		t.Fatalf("the first %d bytes differ", len(start))
	}
	cpu.Each(func(level cpu.Level) {
		got := make([]byte, n)
		if err := Decode(got, src); (err != nil) != (wantErr != nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("level %d, %d bytes: got error %v, want %v, or the bytes differ", level, n, err, wantErr)
		}
	})
}

func TestRoundTrip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		want := sample(random, random.IntN(600_000)>>random.IntN(10))
		for _, src := range [][]byte{Append(nil, want), s2.EncodeSnappyBetter(nil, want)} {
			cpu.Each(func(level cpu.Level) {
				got := make([]byte, len(want))
				if err := Decode(got, src); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("level %d, %d bytes: error %v, or the bytes differ", level, len(want), err)
				}
			})
		}
	}
}

func TestOddAndDamagedStreams(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 150 {
		src := tags(random, 1+random.IntN(400_000)>>random.IntN(6))
		checkAgainstTwin(t, src)
		checkAgainstTwin(t, src[:random.IntN(len(src))])
		src[random.IntN(len(src))] ^= 1 << random.IntN(8)
		checkAgainstTwin(t, src)
	}
}

func TestBlocksNeedNoFallback(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	cpu.Each(func(level cpu.Level) {
		for range 40 {
			dst := make([]byte, 300_000)
			src := tags(random, len(dst))[3:]
			if level >= cpu.AVX2 && len(src) < len(dst)*9/10 && !decodeBlocks(dst, src) {
				t.Fatalf("level %d refused a valid stream", level)
			}
		}
	})
}

func TestDecodeStartNeedsOnlyTheStart(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range 200 {
		src := tags(random, 5000)
		want, err := s2.Decode(nil, src)
		got := make([]byte, 2+random.IntN(300))
		if err != nil || !DecodeStart(got, src[:min(len(src), 6*len(got))]) || !bytes.HasPrefix(want, got) {
			t.Fatalf("the first %d bytes differ, or are refused (%v)", len(got), err)
		}
		if DecodeStart(got, src[:4]) {
			t.Fatalf("%d bytes came of one", len(got))
		}
	}
}

func TestWrongSize(t *testing.T) {
	if Decode(make([]byte, 4), Append(nil, []byte("three"))) == nil {
		t.Error("five bytes decoded into four")
	}
}

func FuzzDecode(f *testing.F) {
	random := rand.New(rand.NewPCG(4, 4))
	f.Add(tags(random, 3000))
	f.Add(Append(nil, sample(random, 70_000)))
	f.Fuzz(checkAgainstTwin)
}
