//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL places<>(SB), RODATA|NOPTR, $16

#define SPLAT(value, x, y) MOVL value, AX; VMOVD AX, x; VPBROADCASTD x, y

#define PLACES Y7
#define BYTE1 Y8
#define BYTE3 Y9
#define BYTE16 Y10
#define BYTE60 Y11
#define BYTE63 Y12
#define BYTE127 Y13
#define SECOND Y14 // the second byte of each doubleword
#define ENTRY Y15  // in every byte, where the chunk's first tag is

// func findTagsAVX2(tags *tagList, src *byte, n int) (count, size int)
//
// It lists the tags in the 16-byte chunks that start in the first n bytes, up to a long literal or
// a far copy, and returns their size. It finds them as parseAVX512 does; a chunk has at most eight.
TEXT ·findTagsAVX2(SB), NOSPLIT, $0-40
	MOVQ tags+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), R9
	ADDQ SI, R9
	VBROADCASTI128 places<>(SB), PLACES
	SPLAT($0x01010101, X8, BYTE1)
	SPLAT($0x03030303, X9, BYTE3)
	SPLAT($0x10101010, X10, BYTE16)
	SPLAT($0x3c3c3c3c, X11, BYTE60)
	SPLAT($0x3f3f3f3f, X12, BYTE63)
	SPLAT($0x7f7f7f7f, X13, BYTE127)
	SPLAT($0x0000ff00, X14, SECOND)
	VPXOR ENTRY, ENTRY, ENTRY

	PCALIGN $64
chunk:
	// Y3 is the place of the next tag, or 127 after one that is not for us.
	PREFETCHT0 1024(SI)
	VBROADCASTI128 (SI), Y0
	VPAND    BYTE3, Y0, Y1
	VPSRLW   $2, Y0, Y2
	VPAND    BYTE63, Y2, Y2
	VPADDB   BYTE1, Y2, Y2
	VPCMPGTB Y1, BYTE1, Y3
	VPAND    Y3, Y2, Y2 // the length of a literal
	VPADDB   PLACES, Y1, Y3
	VPADDB   BYTE1, Y3, Y3
	VPADDB   Y2, Y3, Y3
	VPCMPGTB BYTE60, Y2, Y2
	VPCMPEQB BYTE3, Y1, Y1
	VPOR     Y1, Y2, Y2
	VPOR     Y2, Y3, Y3
	VPAND    BYTE127, Y3, Y3

	// Y1, Y2, Y4 and Y5 jump 1, 2, 4 and 8 tags, and stop at the chunk's last.
	VPCMPGTB  Y3, BYTE16, Y1
	VPBLENDVB Y1, Y3, PLACES, Y1
	VPSHUFB   Y1, Y1, Y2
	VPSHUFB   Y2, Y2, Y4
	VPSHUFB   Y4, Y4, Y5
	VPSHUFB   Y5, Y3, Y3
	VPSUBB    BYTE16, Y3, Y3

	// Y6 is the place of tag i, in every byte of doubleword i. Y5 is that of the last.
	VPSHUFB  ENTRY, Y5, Y5
	VPSHUFB  ENTRY, Y1, Y1
	VPBLENDD $0xaa, Y1, ENTRY, Y6
	VPSHUFB  ENTRY, Y3, ENTRY
	VPSHUFB  Y6, Y2, Y2
	VPBLENDD $0xcc, Y2, Y6, Y6
	VPSHUFB  Y6, Y4, Y4
	VPBLENDD $0xf0, Y4, Y6, Y6

	VBROADCASTI128 1(SI), Y1
	VBROADCASTI128 2(SI), Y2
	VPSHUFB   Y6, Y0, Y0
	VPSHUFB   Y6, Y1, Y1
	VPSHUFB   Y6, Y2, Y2
	VPBLENDVB SECOND, Y1, Y0, Y0
	VPBLENDW  $0xaa, Y2, Y0, Y0
	VMOVDQU   Y0, (DI)
	VPCMPEQD  Y5, Y6, Y6
	VMOVMSKPS Y6, CX
	TZCNTL    CX, CX
	LEAQ      4(DI)(CX*4), DI

	VMOVD   X15, DX
	MOVBLZX DX, DX
	ADDQ    $16, SI
	CMPL    DX, $16
	JCC     leap
more:
	CMPQ SI, R9
	JCS  chunk
	ADDQ DX, SI
done:
	SUBQ tags+0(FP), DI
	SHRQ $2, DI
	SUBQ src+8(FP), SI
	MOVQ DI, count+24(FP)
	MOVQ SI, size+32(FP)
	VZEROUPPER
	RET

leap: // a literal covers all of the next chunk, or the last tag is not for us
	CMPL  DX, $(127-16)
	JEQ   foreign
	ADDQ  DX, SI
	XORL  DX, DX
	VPXOR ENTRY, ENTRY, ENTRY
	JMP   more
foreign:
	VMOVD   X5, DX
	MOVBLZX DX, DX
	LEAQ    -16(SI)(DX*1), SI
	SUBQ    $4, DI
	JMP     done

#define ONE Y8
#define THREE Y9
#define SEVEN Y10
#define LOW Y11   // the low word of each doubleword
#define LEFT Y12  // in doubleword i, the number of tags after tag i, plus one
#define SIZE Y13  // the output so far
#define INPUT Y14 // where in the lane's memory the first tag's literal would be
#define ZERO Y15

// func movesOfTagsAVX2(l *lane, tags *tagList, count int) (all bool)
//
// It turns tags into moves, eight at a time, until some pass the end of the block or its start.
// The tags are followed by zeros, and their input has been copied to the lane's next literals.
TEXT ·movesOfTagsAVX2(SB), NOSPLIT, $0-25
	MOVQ l+0(FP), R8
	MOVQ tags+8(FP), SI
	MOVQ count+16(FP), CX
	MOVQ lane_count(R8), DI
	MOVQ lane_long(R8), R10
	MOVQ lane_literal(R8), R11
	MOVQ lane_size(R8), R12
	SPLAT($1, X8, ONE)
	SPLAT($3, X9, THREE)
	SPLAT($7, X10, SEVEN)
	SPLAT($0xffff, X11, LOW)
	SPLAT(CX, X12, LEFT)
	VPMOVZXBD places<>(SB), Y0
	VPSUBD    Y0, LEFT, LEFT
	SPLAT(R12, X13, SIZE)
	LEAL (const_blockSize+1)(R11), BX
	SPLAT(BX, X14, INPUT)
	VPXOR ZERO, ZERO, ZERO
	MOVB  $0, all+24(FP)

	PCALIGN $64
loop:
	// Y2 is the length, Y5 the offset, and Y7 the mask of the literals.
	VMOVDQU   (SI), Y0
	VPAND     THREE, Y0, Y1
	VPCMPEQD  ZERO, Y1, Y7
	VPSLLD    $31, Y0, Y6 // set for the copies with one byte of offset
	VPSRLW    $8, LOW, Y4
	VPAND     Y4, Y0, Y3
	VPSRLD    $8, Y0, Y5
	VPAND     Y4, Y5, Y4
	VPAND     LOW, Y5, Y5
	VPSRLD    $5, Y3, Y0
	VPSLLD    $8, Y0, Y0
	VPOR      Y0, Y4, Y4
	VBLENDVPS Y6, Y4, Y5, Y5
	VPSRLD    $2, Y3, Y2
	VPAND     SEVEN, Y2, Y3
	VPADDD    THREE, Y3, Y3
	VBLENDVPS Y6, Y3, Y2, Y2
	VPADDD    ONE, Y2, Y2

	// One running sum gives the place of the output in the low word, and of the input in the high.
	VPAND      Y7, Y2, Y3
	VPADDD     ONE, Y1, Y1
	VPADDD     Y3, Y1, Y1
	VPSLLD     $16, Y1, Y1
	VPOR       Y2, Y1, Y1
	VPCMPGTD   ZERO, LEFT, Y3
	VPAND      Y3, Y1, Y1
	VPSLLDQ    $4, Y1, Y3
	VPADDD     Y1, Y3, Y3
	VPSLLDQ    $8, Y3, Y4
	VPADDD     Y4, Y3, Y3
	VPSHUFD    $0xff, Y3, Y4
	VPERM2I128 $0x08, Y4, Y4, Y4
	VPADDD     Y4, Y3, Y3
	VPERMD     Y3, SEVEN, Y6
	VPSUBD     Y1, Y3, Y3
	VPSRLD     $16, Y3, Y4
	VPADDD     INPUT, Y4, Y4
	VPAND      LOW, Y3, Y3
	VPADDD     SIZE, Y3, Y3

	// A copy's source must lie in the block, and its offset must not be zero.
	VPSUBD    Y5, Y3, Y3
	VPSUBD    ONE, Y5, Y0
	VPOR      Y3, Y0, Y0
	VPANDN    Y0, Y7, Y0
	VTESTPS   Y0, Y0
	JNE       done
	VMOVD     X6, AX
	MOVWLZX   AX, BX
	ADDQ      R12, BX
	CMPQ      BX, (lane_dst+8)(R8)
	JHI       done
	MOVQ      BX, R12
	SHRL      $16, AX
	ADDQ      AX, R11
	VPSRLD    $16, Y6, Y0
	VPADDD    Y0, INPUT, INPUT
	VPAND     LOW, Y6, Y6
	VPADDD    Y6, SIZE, SIZE

	// Y3 is the source, and Y0 the period.
	VBLENDVPS Y7, Y4, Y3, Y3
	VPSLLD    $4, ONE, Y0
	VPCMPGTD  Y0, Y2, Y4
	VPCMPGTD  Y5, Y2, Y1
	VPANDN    Y1, Y7, Y1
	VPSRLD    $31, Y4, Y0
	VPSLLD    $6, Y0, Y0
	VBLENDVPS Y1, Y5, Y0, Y0
	VPOR      Y1, Y4, Y4
	VMOVMSKPS Y4, AX
	POPCNTL   AX, AX
	ADDQ      AX, R10
	VPSLLD    $17, Y0, Y0
	VPSLLD    $24, Y2, Y2
	VPOR      Y0, Y3, Y3
	VPOR      Y2, Y3, Y3
	VMOVDQU   Y3, lane_moves(R8)(DI*4)

	VPSUBD SEVEN, LEFT, LEFT
	VPSUBD ONE, LEFT, LEFT
	ADDQ $32, SI
	ADDQ $8, DI
	SUBQ $8, CX
	JGT  loop
	ADDQ CX, DI
	MOVB $1, all+24(FP)
done:
	MOVQ DI, lane_count(R8)
	MOVQ R10, lane_long(R8)
	MOVQ R11, lane_literal(R8)
	MOVQ R12, lane_size(R8)
	VZEROUPPER
	RET
