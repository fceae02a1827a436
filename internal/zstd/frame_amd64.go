//go:build !purego

package zstd

import (
	"encoding/binary"
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"

	"github.com/gosql/gosql/internal/cpu"
	"github.com/gosql/gosql/internal/simd"
)

// The functions of the fast path report false for whatever is damaged or unusual. See RFC 8878.

const maxBlock = 128 << 10

// A frame is the state that passes from block to block.
type frame struct {
	sequences
	huffman    *huff0.Scratch
	hasHuffman bool
	buffer     [maxBlock + Slack]byte // for literals
}

var frames = sync.Pool{New: func() any {
	f := &frame{huffman: new(huff0.Scratch)}
	f.prepare()
	return f
}}

// decodeFrame decodes a single frame that has no dictionary and no checksum.
func decodeFrame(dst, src []byte) bool {
	var header zstd.Header
	if cpu.Active < cpu.AVX2 || header.Decode(src) != nil || header.Skippable || header.HasCheckSum || header.DictionaryID != 0 ||
		header.HasFCS && header.FrameContentSize != uint64(len(dst)) {
		return false
	}
	f, _ := frames.Get().(*frame)
	defer frames.Put(f)
	f.start(dst, src)
	defer f.start(nil, nil)
	f.hasHuffman = false
	for at := header.HeaderSize; at+3 <= len(src); {
		word := int(littleEndian(src[at : at+3]))
		last, kind, size := word&1 == 1, word>>1&3, word>>3
		stored := size
		at += 3
		if kind == 1 {
			stored = 1
		}
		if size > maxBlock || stored > len(src)-at || kind < 2 && size > len(dst)-f.written {
			return false
		}
		switch kind {
		case 0:
			f.written += copy(dst[f.written:], src[at:at+size])
		case 1:
			simd.Fill(dst[f.written:][:size], src[at])
			f.written += size
		case 2:
			if rest, ok := f.readLiterals(src[at : at+size]); !ok || !f.decode(rest, at+size) {
				return false
			}
		default:
			return false
		}
		at += stored
		if last {
			return at == len(src) && f.written == len(dst)
		}
	}
	return false
}

// littleEndian returns the first eight bytes of b, with zeros for those past its end.
func littleEndian(b []byte) uint64 {
	var word [8]byte
	copy(word[:], b)
	return binary.LittleEndian.Uint64(word[:])
}

// readLiterals decodes the literals at the start of a block, and returns the rest of it.
func (f *frame) readLiterals(block []byte) (rest []byte, ok bool) {
	word := littleEndian(block)
	kind, sizeFormat := word&3, word>>2&3
	var header, size, stored int
	if kind >= 2 {
		width := [4]int{10, 10, 14, 18}[sizeFormat]
		header = (4 + 2*width) / 8
		size = int(word>>4) & (1<<width - 1)
		stored = int(word>>(4+width)) & (1<<width - 1)
	} else {
		header = [4]int{1, 2, 1, 3}[sizeFormat]
		size = int(word) & (1<<(8*header) - 1) >> (3 + sizeFormat&1)
		stored = [2]int{size, 1}[kind]
	}
	if size > maxBlock || header+stored > len(block) {
		return nil, false
	}
	f.literals, f.taken = f.buffer[:size], 0
	data, rest := block[header:header+stored], block[header+stored:]
	var err error
	switch kind {
	case 0:
		copy(f.literals, data)
		return rest, true
	case 1:
		simd.Fill(f.literals, data[0])
		return rest, true
	case 2:
		_, data, err = huff0.ReadTable(data, f.huffman)
		f.hasHuffman = err == nil
	}
	if !f.hasHuffman {
		return nil, false
	}
	var out []byte
	if sizeFormat == 0 {
		out, err = f.huffman.Decoder().Decompress1X(f.buffer[:0:size], data)
	} else {
		out, err = f.huffman.Decoder().Decompress4X(f.buffer[:0:size], data)
	}
	return rest, err == nil && len(out) == size && size > 0 && &out[0] == &f.buffer[0]
}
