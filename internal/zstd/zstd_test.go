package zstd

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/gosql/gosql/internal/cpu"
)

// sample returns n bytes of literals and matches, in stretches of differing habits.
func sample(random *rand.Rand, n int) []byte {
	data := []byte{0}
	for len(data) < n {
		alphabet := 1 << random.IntN(9)
		literals := 1 << random.IntN(12)
		longest := 4 << random.IntN(14)
		farthest := 1 << random.IntN(20)
		for end := len(data) + random.IntN(n); len(data) < end; {
			for range random.IntN(literals) >> random.IntN(8) {
				data = append(data, byte(random.IntN(alphabet)))
			}
			distance := 1 + random.IntN(min(farthest, len(data)))
			for range random.IntN(longest) >> random.IntN(10) {
				data = append(data, data[len(data)-distance])
			}
			data = binary.LittleEndian.AppendUint64(data, random.Uint64N(uint64(farthest)))
		}
	}
	return data[:n]
}

func compress(t testing.TB, data []byte, options ...zstd.EOption) []byte {
	t.Helper()
	encoder, err := zstd.NewWriter(nil, append(options, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))...)
	if err != nil {
		t.Fatal(err)
	}
	return encoder.EncodeAll(data, nil)
}

// checkAgainstTwin expects the same bytes from the fast path as from klauspost's, where both give some.
func checkAgainstTwin(t *testing.T, src []byte, size uint32) {
	t.Helper()
	var d Decoder
	defer d.Close()
	n := int(size % (1 << 20))
	want := make([]byte, n)
	guarded := bytes.Repeat([]byte{0xee}, n+2*Slack)
	if decodeFrame(guarded[:n], src) && d.Decode(want, src) == nil && !bytes.Equal(guarded[:n], want) {
		t.Fatal("the decoders disagree")
	}
	if bytes.Count(guarded[n+Slack:], []byte{0xee}) != Slack {
		t.Fatal("the decoder wrote past the slack")
	}
}

func TestDecode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 90 {
		want := sample(random, random.IntN(700_000)>>random.IntN(14))
		src := compress(t, want, zstd.WithEncoderCRC(false), zstd.WithEncoderLevel(zstd.EncoderLevel(1+round%3)))
		cpu.Each(func(level cpu.Level) {
			var d Decoder
			defer d.Close()
			got := make([]byte, len(want), len(want)+Slack)
			if err := d.Decode(got, src); err != nil || !bytes.Equal(got, want) {
				t.Fatalf("level %d, %d bytes: error %v, or the bytes differ", level, len(want), err)
			}
			if level >= cpu.AVX2 && !decodeFrame(got, src) {
				t.Fatalf("level %d, %d bytes: the fast path refused a plain frame", level, len(want))
			}
			if d.Decode(make([]byte, len(want)+1, len(want)+2*Slack), src) == nil {
				t.Fatalf("level %d: a wrong size went unnoticed", level)
			}
		})
		for range 10 {
			src[random.IntN(len(src))] ^= 1 << random.IntN(8)
			checkAgainstTwin(t, src, uint32(len(want)))
		}
	}
}

func TestChecksumsAndSeveralFrames(t *testing.T) {
	var d Decoder
	defer d.Close()
	src := append(compress(t, []byte("one "), zstd.WithEncoderCRC(false)), compress(t, []byte("two"))...)
	got := make([]byte, 7, 7+Slack)
	if err := d.Decode(got, src); err != nil || string(got) != "one two" {
		t.Errorf("got %q, %v", got, err)
	}
	src[len(src)-1]++
	if d.Decode(got, src) == nil {
		t.Error("a wrong checksum went unnoticed")
	}
}

func FuzzDecode(f *testing.F) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{200, 3000, 9000} {
		f.Add(compress(f, sample(random, n), zstd.WithEncoderCRC(false)), uint32(n))
	}
	f.Fuzz(checkAgainstTwin)
}
