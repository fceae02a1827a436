//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA positions<>+0(SB)/8, $0x0706050403020100
DATA positions<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA positions<>+16(SB)/8, $0x1716151413121110
DATA positions<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA positions<>+32(SB)/8, $0x2726252423222120
DATA positions<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA positions<>+48(SB)/8, $0x3736353433323130
DATA positions<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL positions<>(SB), RODATA|NOPTR, $64

#define BYTES(value, z) MOVL $value, AX; VPBROADCASTB AX, z
#define WORDS(value, z) MOVL $value, AX; VPBROADCASTW AX, z
#define MASK(value, k) MOVQ $value, AX; KMOVQ AX, k

#define POSITIONS Z14
#define BYTE1 Z15
#define BYTE3 Z16
#define BYTE63 Z17
#define BYTE60 Z18
#define BYTE128 Z19
#define WORD1 Z20
#define WORD4 Z21
#define WORD7 Z22
#define WORD16 Z23
#define WORD128 Z24
#define WORD255 Z25
#define ZERO Z26
#define LASTWORD Z27 // for VPSHUFB: the last word of each quadword
#define SPREAD Z28   // for VPERMQ: an order that unpacking words puts right again
#define ENTRY Z29    // in every byte, where in the window its first tag is
#define SIZE Z30     // in every word, the output so far

// func parseAVX512(l *lane, src *byte, n int) (used int, again bool)
//
// It parses the windows that start in the first n bytes, a stretch at a time. The first loop takes
// each of a window's 64 bytes for a tag and finds where the next would be. Composing that map with
// itself gives the tag 2, 4, 8 and 16 further on, and so the place of each true tag. The second loop
// decodes a window's tags, at most 32, side by side in 16-bit words. As one loop, their chain of
// dependent instructions would be too long for the processor to overlap with the next window's.
TEXT ·parseAVX512(SB), 0, $2176-33
	MOVQ l+0(FP), R8
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), R9
	ADDQ SI, R9
	MOVQ lane_count(R8), DI
	MOVQ lane_long(R8), R10
	MOVQ lane_literal(R8), R11
	MOVQ (lane_dst+8)(R8), R12
	SUBQ lane_size(R8), R12 // the output that the block still lacks

	VMOVDQU64 positions<>(SB), POSITIONS
	BYTES(1, BYTE1)
	BYTES(3, BYTE3)
	BYTES(63, BYTE63)
	BYTES(60, BYTE60)
	BYTES(128, BYTE128)
	WORDS(1, WORD1)
	WORDS(4, WORD4)
	WORDS(7, WORD7)
	WORDS(const_shortMove, WORD16)
	WORDS(128, WORD128)
	WORDS(255, WORD255)
	VPXORQ ZERO, ZERO, ZERO
	VPXORQ ENTRY, ENTRY, ENTRY
	VPBROADCASTW lane_size(R8), SIZE
	BYTES(8, LASTWORD)
	WORDS(0x0706, Z0)
	VPTERNLOGQ $0xec, POSITIONS, Z0, LASTWORD // LASTWORD&POSITIONS | Z0
	MOVQ $0x0703060205010400, AX
	VMOVQ AX, X0
	VPMOVZXBQ X0, SPREAD
	// Word i takes a jump of 2^k tags if bit k of i is set.
	MASK(0xcccccccccccccccc, K3)
	MASK(0xf0f0f0f0f0f0f0f0, K4)
	MASK(0xff00ff00ff00ff00, K5)
	MASK(0xffff0000ffff0000, K6)
	MASK(0xffffffff00000000, K7)
	MOVB $1, again+32(FP)

	// The stack has 128 bytes for each window: the places of its tags, and their mask.
stretch:
	LEAQ 63(SP), R14
	ANDQ $~63, R14
	MOVQ R14, R15
	MOVQ SI, BX
	LEAQ const_stretch(SI), CX
	CMPQ CX, R9
	CMOVQHI R9, CX
	PCALIGN $64
find:
	PREFETCHT0 const_stretch(BX)
	VMOVDQU64 (BX), Z0

	// Z3 is the place of the next tag. It is 128 or more after a long literal or a far copy.
	VPANDQ    BYTE3, Z0, Z1
	VPSRLW    $2, Z0, Z2
	VPANDQ    BYTE63, Z2, Z2
	VPTESTNMB BYTE3, Z0, K1
	VPADDB    BYTE1, Z1, Z3
	VPADDB    Z2, Z3, K1, Z3
	VPADDB    BYTE1, Z3, K1, Z3
	VPCMPUB   $5, BYTE60, Z2, K1, K1
	VPCMPEQB  BYTE3, Z1, K2
	KORQ      K1, K2, K2
	VMOVDQU8  BYTE128, K2, Z3
	VPADDB    POSITIONS, Z3, Z3

	// Z4 to Z9 jump 1 to 32 tags, and stop at the window's last.
	VPCMPUB   $2, BYTE63, Z3, K1
	VPBLENDMB Z3, POSITIONS, K1, Z4
	VPERMB    Z4, Z4, Z5
	VPERMB    Z5, Z5, Z6
	VPERMB    Z6, Z6, Z7
	VPERMB    Z7, Z7, Z8
	VPERMB    Z8, Z8, Z9
	VPERMB    Z3, Z9, Z3

	// Z10 is the place of tag i, in both bytes of word i. Z9 is that of the last.
	VPERMB Z9, ENTRY, Z9
	VPANDQ BYTE63, ENTRY, Z10
	VPERMB Z3, ENTRY, ENTRY
	VPERMB Z4, Z10, K3, Z10
	VPERMB Z5, Z10, K4, Z10
	VPERMB Z6, Z10, K5, Z10
	VPERMB Z7, Z10, K6, Z10
	VPERMB Z8, Z10, K7, Z10

	// The mask leaves out a last tag that is not for us.
	VPCMPUW   $4, Z9, Z10, K1
	VMOVDQA64 Z10, (R15)
	KMOVD     K1, AX
	VMOVD     X29, DX
	ADDQ      $128, R15
	TESTB     DX, DX
	JMI       found
	LEAL      1(AX)(AX*1), AX
	MOVL      AX, -64(R15)
	ADDQ      $const_window, BX
	CMPQ      BX, CX
	JCS       find
found:
	MOVL AX, -64(R15)

	PCALIGN $64
decode:
	VMOVDQU64 (SI), Z0
	VMOVDQU64 Z0, const_blockSize(R8)(R11*1)
	VMOVDQA64 (R14), Z10
	POPCNTL   64(R14), CX

	// Z2 is the length and Z5 the offset, at first as a copy with two bytes of offset has them.
	VPERMB  Z0, Z10, Z1
	VPANDQ  WORD255, Z1, Z1
	VPERMB  1(SI), Z10, Z4
	VPERMB  2(SI), Z10, Z5
	VPSHLDW $8, Z4, Z5, Z5
	VPSRLW  $2, Z1, Z3
	VPADDW  WORD1, Z3, Z2
	VPTESTMW   WORD1, Z1, K1
	VPANDQ     WORD7, Z3, Z3
	VPADDW     WORD4, Z3, K1, Z2
	VPSLLW     $3, Z1, Z3
	VPTERNLOGQ $0xd8, WORD255, Z5, Z3 // the low byte of Z5 and the high byte of Z3
	VMOVDQU16  Z3, K1, Z5
	KMOVD      64(R14), K1
	VMOVDQU16.Z Z2, K1, Z2

	// Z3 is the place of each tag's output: a running sum within quadwords, and then across them.
	VPSLLQ  $16, Z2, Z3
	VPADDW  Z2, Z3, Z3
	VPSLLQ  $32, Z3, Z4
	VPADDW  Z4, Z3, Z3
	VPSHUFB LASTWORD, Z3, Z4
	VPSUBW  Z2, Z3, Z3
	VPSUBW  Z4, Z3, Z3
	VALIGNQ $7, ZERO, Z4, Z6
	VPADDW  Z6, Z4, Z4
	VALIGNQ $6, ZERO, Z4, Z6
	VPADDW  Z6, Z4, Z4
	VALIGNQ $4, ZERO, Z4, Z6
	VPADDW  Z6, Z4, Z4
	VPADDW  Z4, Z3, Z3
	VPADDW  SIZE, Z3, Z3
	VPERMQ  Z4, WORD7, Z4
	VPADDW  Z4, SIZE, SIZE
	VMOVD   X4, AX
	MOVWLZX AX, AX
	CMPQ    AX, R12
	JHI     stop

	// K2 is the copies. Each offset must be from 1 to the place of the output.
	VPTESTMW  BYTE3, Z1, K1, K2
	VPSUBW    WORD1, Z5, Z4
	VPCMPUW   $5, Z3, Z4, K2, K0
	KORTESTD  K0, K0
	JNE       stop
	SUBQ      AX, R12

	// Z4 is the low half of each move, and Z6 the high half.
	LEAL      1(R11), AX
	VPBROADCASTW AX, Z4
	VPSRLW    $8, Z10, Z10
	VPADDW    Z10, Z4, Z4
	VPSUBW    Z5, Z3, K2, Z4
	VPCMPUW   $6, WORD16, Z2, K1
	VMOVDQU16.Z WORD128, K1, Z6
	VPCMPUW   $1, Z2, Z5, K2, K1
	VPADDW    Z5, Z5, K1, Z6
	VPTESTMW  Z6, Z6, K1
	KMOVD     K1, AX
	POPCNTL   AX, AX
	ADDQ      AX, R10
	VPSLLW    $8, Z2, Z2
	VPTERNLOGQ $0xfe, WORD1, Z2, Z6
	VPSUBW    WORD1, Z6, K2, Z6
	VPERMQ    Z4, SPREAD, Z4
	VPERMQ    Z6, SPREAD, Z6
	VPUNPCKLWD Z6, Z4, Z2
	VPUNPCKHWD Z6, Z4, Z3
	VMOVDQU64 Z2, lane_moves(R8)(DI*4)
	VMOVDQU64 Z3, (lane_moves+64)(R8)(DI*4)
	ADDQ      CX, DI

	ADDQ  $const_window, R11
	ADDQ  $128, R14
	CMPQ  R14, R15
	JEQ   last
	ADDQ  $const_window, SI
	CMPQ  DI, $(const_maxMoves-const_window)
	JHI   full
	CMPQ  R11, $const_lastLiteral
	JLS   decode
	JMP   full
last:
	TESTB DX, DX
	JMI   foreign
	ADDQ  $const_window, SI
	MOVL  DX, R13
	ANDL  $63, R13
	CMPQ  SI, R9
	JCC   spill
	CMPQ  DI, $(const_maxMoves-const_window)
	JHI   spill
	CMPQ  R11, $const_lastLiteral
	JLS   stretch
	JMP   spill

foreign: // the window's last tag is for the caller, and no literal before it leaves the window
	VMOVD X9, R13
	ANDL  $63, R13
	JMP   done
stop:
	MOVB $0, again+32(FP)
full:
	MOVBLZX (R14), R13
spill: // R13 is the first tag of a window that was not parsed, and the last literal may reach up to it
	VMOVDQU64 (SI), Z0
	VMOVDQU64 Z0, const_blockSize(R8)(R11*1)
	ADDQ R13, R11
done:
	ADDQ R13, SI
	SUBQ src+8(FP), SI
	MOVQ SI, used+24(FP)
	MOVQ DI, lane_count(R8)
	MOVQ R10, lane_long(R8)
	MOVQ R11, lane_literal(R8)
	MOVQ (lane_dst+8)(R8), AX
	SUBQ R12, AX
	MOVQ AX, lane_size(R8)
	VZEROUPPER
	RET
