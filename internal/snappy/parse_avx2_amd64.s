//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL places<>(SB), RODATA|NOPTR, $16

// live has 16 words of ones and then 16 of zeros, so that a load gives a mask of the first few.
DATA live<>+0(SB)/8, $-1
DATA live<>+8(SB)/8, $-1
DATA live<>+16(SB)/8, $-1
DATA live<>+24(SB)/8, $-1
GLOBL live<>(SB), RODATA|NOPTR, $64

// carry shuffles the fourth word into the four after it.
DATA carry<>+0(SB)/8, $-1
DATA carry<>+8(SB)/8, $0x0706070607060706
GLOBL carry<>(SB), RODATA|NOPTR, $16

#define SPLAT(value, x, y) MOVL value, AX; VMOVD AX, x; VPBROADCASTD x, y
#define SPLAT_WORD(value, x, y) MOVL value, AX; VMOVD AX, x; VPBROADCASTW x, y

// A tag of this size or more is a long literal or a far copy, which these kernels leave alone.
#define FOREIGN 62

#define PLACES Y8
#define NEXT Y9     // the place of the tag after each byte's, counted from the end of the chunk
#define JUMP Y10    // that place within the chunk, or the byte's own for the last tag
#define LENGTHS Y11 // by the kind of a tag, the mask of its literal's length
#define SIZES Y12   // and the rest of its size, less 16
#define FOUND Y13   // the place of tag i, in both bytes of word i; the last is repeated
#define BASE Y14    // in every word, the place among the literals of the chunk's second byte
#define ENTRY X15   // in every byte, where the first chunk's first tag is
#define BYTE3 0(SP)
#define BYTE15 32(SP)
#define BYTE16 64(SP)
#define WORD32 96(SP)
#define KEEP(value, place) SPLAT(value, X0, Y0); VMOVDQU Y0, place

// MEASURE copies 32 bytes to the literals, and sets NEXT and JUMP as if a tag started at each.
#define MEASURE(at) \
	VMOVDQU   at(SI), Y0; \
	VMOVDQU   Y0, at(SI)(R10*1); \
	VPAND     BYTE3, Y0, JUMP; \
	VPSRLW    $2, Y0, Y0; \
	VPSHUFB   JUMP, LENGTHS, NEXT; \
	VPSHUFB   JUMP, SIZES, JUMP; \
	VPAND     NEXT, Y0, Y0; \
	VPADDB    PLACES, JUMP, JUMP; \
	VPADDB    Y0, JUMP, NEXT; \
	VPADDB    BYTE16, NEXT, JUMP; \
	VPBLENDVB NEXT, JUMP, PLACES, JUMP

// FOLLOW turns the measures into the places of the tags, in Y7, and measures the next 32 bytes.
// Y1, Y2, Y4 and Y5 jump 1, 2, 4 and 8 tags. The first and last bytes of DX are where each chunk is left.
#define FOLLOW \
	VMOVDQA      JUMP, Y1; \
	VMOVDQA      NEXT, Y3; \
	MEASURE(32); \
	VPSHUFB      Y1, Y1, Y2; \
	VPSHUFB      Y2, Y2, Y4; \
	VPSHUFB      Y4, Y4, Y5; \
	VPSHUFB      Y5, Y3, Y3; \
	VEXTRACTI128 $1, Y3, X6; \
	VPSHUFB      ENTRY, X3, X3; \
	VINSERTI128  $1, X3, Y15, Y7; \
	VPSHUFB      X3, X6, ENTRY; \
	VPUNPCKLBW   ENTRY, X3, X3; \
	VMOVD        X3, DX; \
	VPSHUFB      Y7, Y1, Y1; \
	VPBLENDW     $0xaa, Y1, Y7, Y7; \
	VPSHUFB      Y7, Y2, Y2; \
	VPBLENDD     $0xaa, Y2, Y7, Y7; \
	VPSHUFB      Y7, Y4, Y4; \
	VPBLENDD     $0xcc, Y4, Y7, Y7

// LIST appends the FOUND tags of the 32 bytes before SI. BX is where those of the second chunk begin.
#define LIST \
	VPSHUFB      BYTE15, FOUND, Y5; \
	VPCMPEQB     FOUND, Y5, Y5; \
	VPMOVMSKB    Y5, CX; \
	VMOVDQU      -32(SI), Y0; \
	VMOVDQU      -31(SI), Y1; \
	VMOVDQU      -30(SI), Y2; \
	VPSHUFB      FOUND, Y0, Y0; \
	VPSHUFB      FOUND, Y1, Y1; \
	VPSHUFB      FOUND, Y2, Y2; \
	VPXOR        Y1, Y2, Y2; \
	VPSLLW       $8, Y2, Y2; \
	VPXOR        Y2, Y1, Y1; \
	VPSRLW       $8, FOUND, Y2; \
	VPADDW       BASE, Y2, Y2; \
	VPADDW       WORD32, BASE, BASE; \
	VMOVDQU      X0, tagList_tags(DI); \
	VMOVDQU      X1, tagList_operands(DI); \
	VMOVDQU      X2, tagList_places(DI); \
	TZCNTL       CX, AX; \
	LEAQ         2(DI)(AX*1), BX; \
	VEXTRACTI128 $1, Y0, tagList_tags(BX); \
	VEXTRACTI128 $1, Y1, tagList_operands(BX); \
	VEXTRACTI128 $1, Y2, tagList_places(BX); \
	SHRL         $16, CX; \
	TZCNTL       CX, CX; \
	LEAQ         2(BX)(CX*1), DI

// func findTagsAVX2(tags *tagList, l *lane, src *byte, n int) (count, size int)
//
// It lists the tags in the 32-byte steps that start in the first n bytes, up to a foreign one, and
// returns their size. It copies them to the lane's next literals. Each half of a register has a chunk
// of 16 bytes, whose tags are found as parseAVX512 finds them; a chunk has at most eight.
//
// A step's instructions form one long chain. So each pass measures one step, follows the one
// before, and lists the one before that, and few instructions wait at a time.
TEXT ·findTagsAVX2(SB), NOSPLIT, $128-48
	MOVQ tags+0(FP), DI
	MOVQ l+8(FP), R10
	MOVQ src+16(FP), SI
	MOVQ n+24(FP), R9
	ADDQ SI, R9
	MOVQ lane_literal(R10), R11
	LEAQ const_blockSize(R10)(R11*1), R10
	SUBQ SI, R10 // from the input to its copy
	INCQ R11
	SUBQ SI, R11 // from a tag's address to its listed place
	VBROADCASTI128 places<>(SB), PLACES
	SPLAT($0x0000003f, X11, LENGTHS)
	SPLAT($((FOREIGN-16)<<24|0xf3f2f2), X12, SIZES)
	KEEP($0x03030303, BYTE3)
	KEEP($0x0f0f0f0f, BYTE15)
	KEEP($0x10101010, BYTE16)
	KEEP($0x00200020, WORD32)

start:
	LEAQ (SI)(R11*1), BX
	SPLAT_WORD(BX, X14, BASE)
	ADDQ $16, BX
	SPLAT_WORD(BX, X0, Y0)
	VPBLENDD $0xf0, Y0, BASE, BASE
	VPXOR    ENTRY, ENTRY, ENTRY
	MEASURE(0)
	FOLLOW
	JMP check

	PCALIGN $64
step:
	PREFETCHT0 1024(SI)
	FOLLOW
	LIST
check:
	VMOVDQA Y7, FOUND
	ADDQ    $32, SI
	TESTL   $0xf0f0, DX
	JNE     last
	CMPQ    SI, R9
	JCS     step
last:
	LIST
	TESTL $0xf0f0, DX
	JNE   leap
	SHRL  $24, DX
	ADDQ  DX, SI
done:
	VPXOR   X0, X0, X0
	VMOVDQU Y0, tagList_tags(DI)
	SUBQ    tags+0(FP), DI
	SHRQ    $1, DI
	SUBQ    src+16(FP), SI
	MOVQ    DI, count+32(FP)
	MOVQ    SI, size+40(FP)
	VZEROUPPER
	RET

leap: // a chunk's last tag covers all of the next chunk, or is foreign
	VMOVDQU 32(SI), Y0
	VMOVDQU Y0, 32(SI)(R10*1)
	MOVBLZX DX, AX
	SHRL    $24, DX
	SUBQ    $16, AX
	CMOVQCC AX, DX
	CMOVQCC BX, DI
	ADDQ    DX, SI
	MOVWLZX (tagList_places-2)(DI), AX
	SUBQ    R11, AX // the address of that tag
	LEAQ    FOREIGN(AX), BX
	CMPQ    SI, BX
	JCC     foreign
	CMPQ    SI, R9
	JCS     start
	JMP     done
foreign:
	MOVQ AX, SI
	SUBQ $2, DI
	JMP  done

#define ONE Y8
#define THREE Y9
#define SEVEN Y10
#define SIXTEEN Y11
#define CARRY Y12
#define LAST Y13 // shuffles the last word of each half into all
#define SIZE Y14 // the output so far
#define ZERO Y15

// func movesOfTagsAVX2(l *lane, tags *tagList, count int) (done int)
//
// It turns tags into moves, 16 at a time, until some pass the end of the block or its start.
TEXT ·movesOfTagsAVX2(SB), NOSPLIT, $32-32
	MOVQ l+0(FP), R8
	MOVQ tags+8(FP), SI
	MOVQ count+16(FP), CX
	MOVQ lane_count(R8), DI
	LEAQ lane_moves(R8)(DI*4), DI
	MOVQ lane_size(R8), R12
	LEAQ live<>+32(SB), R9
	XORL R10, R10 // twice the number of moves that are not short
	XORL DX, DX   // the tags that are done
	SPLAT_WORD($1, X8, ONE)
	SPLAT_WORD($3, X9, THREE)
	SPLAT_WORD($7, X10, SEVEN)
	SPLAT_WORD($const_shortMove, X11, SIXTEEN)
	SPLAT_WORD($0x0f0e, X13, LAST)
	SPLAT_WORD(R12, X14, SIZE)
	SPLAT_WORD($const_moveSize, X0, Y0)
	VMOVDQU        Y0, whole-32(SP)
	VBROADCASTI128 carry<>(SB), CARRY
	VPXOR          ZERO, ZERO, ZERO

	PCALIGN $64
loop:
	// R11 is minus the number of tags in this step.
	MOVQ    DX, R11
	SUBQ    CX, R11
	MOVQ    $-16, AX
	CMPQ    R11, AX
	CMOVQLT AX, R11

	// Y2 is the length, Y5 the offset, and Y7 the mask of the literals.
	VMOVDQU   tagList_tags(SI)(DX*2), Y0
	VMOVDQU   tagList_operands(SI)(DX*2), Y5
	VPAND     THREE, Y0, Y7
	VPCMPEQW  ONE, Y7, Y6 // the copies with one byte of offset
	VPCMPEQW  ZERO, Y7, Y7
	VPSLLW    $15, Y0, Y1
	VPSRLW    $5, Y0, Y4
	VPBLENDVB Y1, Y4, Y5, Y5
	VPSRLW    $10, Y0, Y2
	VPAND     SEVEN, Y2, Y3
	VPADDW    THREE, Y3, Y3
	VPBLENDVB Y6, Y3, Y2, Y2
	VPADDW    ONE, Y2, Y2
	VPAND     (R9)(R11*2), Y2, Y2

	// A running sum gives the place of each output in Y3, and their total length in Y6.
	VPSLLQ     $16, Y2, Y3
	VPADDW     Y2, Y3, Y3
	VPSLLQ     $32, Y3, Y4
	VPADDW     Y4, Y3, Y3
	VPSHUFB    CARRY, Y3, Y4
	VPADDW     Y4, Y3, Y3
	VPSHUFB    LAST, Y3, Y6
	VPERM2I128 $0x01, Y6, Y6, Y4
	VPADDW     Y4, Y6, Y6
	VPBLENDD   $0x0f, ZERO, Y4, Y4
	VPSUBW     Y2, SIZE, Y0
	VPADDW     Y0, Y3, Y3
	VPADDW     Y4, Y3, Y3

	// A copy's source must lie in the block, and its offset must not be zero.
	VPSUBW    ONE, Y5, Y0
	VPSUBUSW  Y0, Y3, Y0
	VPCMPEQW  ZERO, Y0, Y0
	VPTEST    Y0, Y7
	JCC       done
	VMOVD     X6, AX
	MOVWLZX   AX, BX
	ADDQ      R12, BX
	CMPQ      BX, (lane_dst+8)(R8)
	JHI       done
	MOVQ      BX, R12
	VPADDW    Y6, SIZE, SIZE

	// Y3 is the low word of each move, and Y0 the period and then the high word.
	VPSUBW    Y5, Y3, Y3
	VPBLENDVB Y7, tagList_places(SI)(DX*2), Y3, Y3
	VPOR      Y7, Y5, Y5
	VPMINUW   whole-32(SP), Y5, Y5
	VPCMPGTW  Y5, Y2, Y1
	VPCMPGTW  SIXTEEN, Y2, Y4
	VPAND     whole-32(SP), Y4, Y0
	VPBLENDVB Y1, Y5, Y0, Y0
	VPOR      Y1, Y4, Y4
	VPMOVMSKB Y4, AX
	POPCNTL   AX, AX
	ADDQ      AX, R10
	VPADDW    Y0, Y0, Y0
	VPSLLW    $8, Y2, Y2
	VPSUBW    Y7, Y2, Y2
	VPOR      Y2, Y0, Y0

	VPUNPCKLWD   Y0, Y3, Y1
	VPUNPCKHWD   Y0, Y3, Y2
	VMOVDQU      X1, (DI)(DX*4)
	VMOVDQU      X2, 16(DI)(DX*4)
	VEXTRACTI128 $1, Y1, 32(DI)(DX*4)
	VEXTRACTI128 $1, Y2, 48(DI)(DX*4)

	ADDQ $16, DX
	CMPQ DX, CX
	JLT  loop
	MOVQ CX, DX
done:
	SHRQ $1, R10
	ADDQ DX, lane_count(R8)
	ADDQ R10, lane_long(R8)
	MOVQ R12, lane_size(R8)
	MOVQ DX, done+24(FP)
	VZEROUPPER
	RET
