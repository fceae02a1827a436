//go:build !purego

#include "textflag.h"

// offsets has the bytes 0 to 63.
DATA offsets<>+0(SB)/8, $0x0706050403020100
DATA offsets<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA offsets<>+16(SB)/8, $0x1716151413121110
DATA offsets<>+24(SB)/8, $0x1f1e1d1c1b1a1918
DATA offsets<>+32(SB)/8, $0x2726252423222120
DATA offsets<>+40(SB)/8, $0x2f2e2d2c2b2a2928
DATA offsets<>+48(SB)/8, $0x3736353433323130
DATA offsets<>+56(SB)/8, $0x3f3e3d3c3b3a3938
GLOBL offsets<>(SB), RODATA|NOPTR, $64

// func classifyAVX512(out *masks, blocks int, text *byte, chars *[4]byte)
TEXT ·classifyAVX512(SB), NOSPLIT, $0-32
	MOVQ         out+0(FP), DI
	MOVQ         blocks+8(FP), CX
	MOVQ         text+16(FP), SI
	MOVQ         chars+24(FP), AX
	VPBROADCASTB 0(AX), Z4
	VPBROADCASTB 1(AX), Z5
	VPBROADCASTB 2(AX), Z6
	VPBROADCASTB 3(AX), Z7

block:
	VMOVDQU64 (SI), Z0
	VPCMPEQB  Z4, Z0, K1
	VPCMPEQB  Z5, Z0, K2
	VPCMPEQB  Z6, Z0, K3
	VPCMPEQB  Z7, Z0, K4
	KMOVQ     K1, 0(DI)
	KMOVQ     K2, 8(DI)
	KMOVQ     K3, 16(DI)
	KMOVQ     K4, 24(DI)
	ADDQ      $64, SI
	ADDQ      $32, DI
	DECQ      CX
	JNZ       block
	VZEROUPPER
	RET

// MASK stores which bytes of Y0 and Y1 equal those of char.
#define MASK(char, offset) \
	VPCMPEQB  char, Y0, Y2   \
	VPCMPEQB  char, Y1, Y3   \
	VPMOVMSKB Y2, AX         \
	VPMOVMSKB Y3, BX         \
	MOVL      AX, offset(DI) \
	MOVL      BX, (offset+4)(DI)

// func classifyAVX2(out *masks, blocks int, text *byte, chars *[4]byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-32
	MOVQ         out+0(FP), DI
	MOVQ         blocks+8(FP), CX
	MOVQ         text+16(FP), SI
	MOVQ         chars+24(FP), AX
	VPBROADCASTB 0(AX), Y4
	VPBROADCASTB 1(AX), Y5
	VPBROADCASTB 2(AX), Y6
	VPBROADCASTB 3(AX), Y7

block:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	MASK(Y4, 0)
	MASK(Y5, 8)
	MASK(Y6, 16)
	MASK(Y7, 24)
	ADDQ    $64, SI
	ADDQ    $32, DI
	DECQ    CX
	JNZ     block
	VZEROUPPER
	RET

// func positionsAVX512(out *int32, blocks *masks, n int)
TEXT ·positionsAVX512(SB), NOSPLIT, $0-24
	MOVQ         out+0(FP), DI
	MOVQ         blocks+8(FP), SI
	MOVQ         n+16(FP), CX
	VMOVDQU64    offsets<>(SB), Z4
	VPXORQ       Z5, Z5, Z5 // the offset of the block
	MOVL         $64, AX
	VPBROADCASTD AX, Z6

block:
	MOVQ        (SI), AX
	KMOVQ       AX, K1
	VMOVDQA64   Z4, Z0
	VPCOMPRESSB Z4, K1, Z0
	POPCNTQ     AX, AX
	MOVQ        DI, DX
	LEAQ        (DI)(AX*4), DI

sixteen:
	VPMOVZXBD X0, Z1
	VPADDD    Z5, Z1, Z1
	VMOVDQU64 Z1, (DX)
	VALIGND   $4, Z0, Z0, Z0
	ADDQ      $64, DX
	SUBQ      $16, AX
	JGT       sixteen
	VPADDD    Z6, Z5, Z5
	ADDQ      $32, SI
	DECQ      CX
	JNZ       block
	VZEROUPPER
	RET

// LOWEST stores the position of the lowest bit of AX, and clears that bit.
#define LOWEST(offset) \
	TZCNTQ AX, BX \
	BLSRQ  AX, AX \
	ADDL   R8, BX \
	MOVL   BX, offset(DX)

// func positionsBMI(out *int32, blocks *masks, n int)
TEXT ·positionsBMI(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ blocks+8(FP), SI
	MOVQ n+16(FP), CX
	XORL R8, R8 // the offset of the block

block:
	MOVQ    (SI), AX
	POPCNTQ AX, BX
	MOVQ    DI, DX
	LEAQ    (DI)(BX*4), DI

	// Writing too many costs less than a branch for each.
twelve:
	LOWEST(0)
	LOWEST(4)
	LOWEST(8)
	LOWEST(12)
	LOWEST(16)
	LOWEST(20)
	LOWEST(24)
	LOWEST(28)
	LOWEST(32)
	LOWEST(36)
	LOWEST(40)
	LOWEST(44)
	ADDQ  $48, DX
	TESTQ AX, AX
	JNZ   twelve
	ADDL  $64, R8
	ADDQ  $32, SI
	DECQ  CX
	JNZ   block
	RET

// func hideQuotedCLMUL(blocks *masks, n int, returns uint64) (stray, doubled uint64)
TEXT ·hideQuotedCLMUL(SB), NOSPLIT, $0-40
	MOVQ     blocks+0(FP), SI
	MOVQ     n+8(FP), CX
	VPCMPEQB X7, X7, X7
	XORL     R8, R8   // all ones if the block starts inside quotes
	MOVL     $1, R9   // 1 if it starts after an edge,
	XORL     R10, R10 // after a closing quote,
	XORL     R11, R11 // or after that and a carriage return
	XORL     R12, R12 // stray
	XORL     R13, R13 // doubled

block:
	// A product with all ones, without carries, is the running parity.
	MOVQ       16(SI), AX
	VMOVQ      AX, X0
	VPCLMULQDQ $0, X7, X0, X0
	VMOVQ      X0, BX
	XORQ       R8, BX // inside
	MOVQ       BX, R8
	SARQ       $63, R8
	MOVQ       0(SI), DX
	ANDNQ      DX, BX, DI
	MOVQ       DI, 0(SI)
	ORQ        AX, DX // edges

	LEAQ  (R9)(DX*2), DI // after an edge
	MOVQ  DX, R9
	SHRQ  $63, R9
	ANDNQ AX, DI, DI
	ANDQ  BX, DI
	ORQ   DI, R12

	ANDNQ AX, BX, R15     // closing quotes
	LEAQ  (R10)(R15*2), DI // after one
	SHRQ  $63, R15
	MOVQ  R15, R10
	ANDQ  DI, AX
	ORQ   AX, R13
	MOVQ  24(SI), AX
	ANDQ  returns+16(FP), AX
	ANDQ  DI, AX           // closing returns
	ORQ   AX, DX
	ANDNQ DI, DX, DI
	ORQ   DI, R12

	LEAQ  (R11)(AX*2), DI // after a closing return
	SHRQ  $63, AX
	MOVQ  AX, R11
	MOVQ  8(SI), DX
	ANDNQ DI, DX, DI
	ORQ   DI, R12
	ANDNQ DX, BX, DX
	MOVQ  DX, 8(SI)

	ADDQ $32, SI
	DECQ CX
	JNZ  block
	MOVQ R12, stray+24(FP)
	MOVQ R13, doubled+32(FP)
	RET

// func spansAVX512(out *columnar.Span, n int, ends *int32, width int, text *byte, quote uint64) (quoted bool)
TEXT ·spansAVX512(SB), NOSPLIT, $0-49
	MOVQ         out+0(FP), DI
	MOVQ         n+8(FP), CX
	MOVQ         ends+16(FP), SI
	MOVQ         width+24(FP), DX
	MOVQ         text+32(FP), BX
	MOVQ         quote+40(FP), R8
	VPBROADCASTB R8, Z5
	VPBROADCASTQ DX, Z4
	VPMOVZXBQ    offsets<>(SB), Z0
	VPMULLQ      Z0, Z4, Z4 // the places of eight rows
	SHLQ         $5, DX
	MOVL         $1, AX
	VPBROADCASTQ AX, Z6
	KXORQ        K7, K7, K7

eight:
	// One word has the end of the field before, and that of this one.
	KXNORB     K1, K1, K1
	VPXORQ     Z0, Z0, Z0
	VPGATHERQQ (SI)(Z4*4), K1, Z0
	VPSRLQ     $32, Z0, Z1
	VPSLLQ     $32, Z0, Z0
	VPSRAQ     $32, Z0, Z0
	VPADDQ     Z6, Z0, Z0 // the start
	VPSUBQ     Z0, Z1, Z1 // the length
	VPTESTMQ   Z1, Z1, K2
	VPSLLQ     $29, Z0, Z2
	VPORQ.Z    Z2, Z1, K2, Z2
	VMOVDQU64  Z2, (DI)
	TESTQ      R8, R8
	JZ         next
	VPXORQ     Z3, Z3, Z3
	VPGATHERQQ (BX)(Z0*1), K2, Z3
	VPCMPEQB   Z5, Z3, K3
	KORQ       K3, K7, K7

next:
	ADDQ  DX, SI
	ADDQ  $64, DI
	SUBQ  $8, CX
	JNZ   eight
	KMOVQ K7, AX
	MOVQ  $0x0101010101010101, CX // the first byte of each word
	TESTQ CX, AX
	SETNE quoted+48(FP)
	VZEROUPPER
	RET

// NOTE_QUOTE sets the sign of R10 if the field after the end at place starts with the quote.
#define NOTE_QUOTE(place) \
	MOVLQSX place, AX \
	MOVBLZX 1(BX)(AX*1), AX \
	XORL    R8, AX \
	DECL    AX \
	ORL     AX, R10

// func spansAVX2(out *columnar.Span, n int, ends *int32, width int, text *byte, quote uint64) (quoted bool)
TEXT ·spansAVX2(SB), NOSPLIT, $0-49
	MOVQ     out+0(FP), DI
	MOVQ     n+8(FP), CX
	MOVQ     ends+16(FP), SI
	MOVQ     width+24(FP), DX
	MOVQ     text+32(FP), BX
	MOVQ     quote+40(FP), R8
	SHLQ     $2, DX
	LEAQ     (DX)(DX*2), R9
	XORL     R10, R10
	VPXOR    Y5, Y5, Y5
	VPCMPEQD Y6, Y6, Y6
	VPSRLQ   $32, Y6, Y6

four:
	VPBROADCASTQ (SI), Y0
	VPBROADCASTQ (SI)(DX*1), Y1
	VPBROADCASTQ (SI)(DX*2), Y2
	VPBROADCASTQ (SI)(R9*1), Y3
	VPBLENDD     $0x0c, Y1, Y0, Y0
	VPBLENDD     $0xc0, Y3, Y2, Y2
	VPBLENDD     $0xf0, Y2, Y0, Y0
	VPSRLQ       $32, Y0, Y1
	VPSUBD       Y6, Y0, Y0
	VPAND        Y6, Y0, Y0 // the start
	VPSUBQ       Y0, Y1, Y1 // the length
	VPCMPEQQ     Y5, Y1, Y2
	VPSLLQ       $29, Y0, Y0
	VPOR         Y1, Y0, Y0
	VPANDN       Y0, Y2, Y0
	VMOVDQU      Y0, (DI)
	TESTQ        R8, R8
	JZ           next
	NOTE_QUOTE((SI))
	NOTE_QUOTE((SI)(DX*1))
	NOTE_QUOTE((SI)(DX*2))
	NOTE_QUOTE((SI)(R9*1))

next:
	LEAQ  (SI)(DX*4), SI
	ADDQ  $32, DI
	SUBQ  $4, CX
	JNZ   four
	TESTL R10, R10
	SETMI quoted+48(FP)
	VZEROUPPER
	RET
