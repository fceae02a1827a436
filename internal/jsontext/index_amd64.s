//go:build !purego

#include "textflag.h"

// A byte c is a stop if c^2 < 33 or c is a backslash, and is no digit if c^'0' >= 10.

// CLASSIFY32 indexes the 32 bytes from offset into the four bytes of each bitmap from bits.
#define CLASSIFY32(offset, bits) \
	VMOVDQU   offset(SI), Y5; \
	VPXOR     Y0, Y5, Y6;     \
	VPMAXUB   Y1, Y6, Y7;     \
	VPCMPEQB  Y6, Y7, Y6;     \
	VPCMPEQB  Y2, Y5, Y7;     \
	VPANDN    Y6, Y7, Y6;     \
	VPMOVMSKB Y6, AX;         \
	NOTL      AX;             \
	MOVL      AX, bits(DI);   \
	VPXOR     Y3, Y5, Y6;     \
	VPMAXUB   Y4, Y6, Y7;     \
	VPCMPEQB  Y6, Y7, Y6;     \
	VPMOVMSKB Y6, AX;         \
	MOVL      AX, bits(DX)

// func classifyAVX512(stops, nonDigits *uint64, text *byte, blocks int, wanted *[5]byte)
TEXT ·classifyAVX512(SB), NOSPLIT, $0-40
	MOVQ         stops+0(FP), DI
	MOVQ         nonDigits+8(FP), DX
	MOVQ         text+16(FP), SI
	MOVQ         blocks+24(FP), CX
	MOVQ         wanted+32(FP), AX
	VPBROADCASTB (AX), Z0
	VPBROADCASTB 1(AX), Z1
	VPBROADCASTB 2(AX), Z2
	VPBROADCASTB 3(AX), Z3
	VPBROADCASTB 4(AX), Z4

block:
	VMOVDQU64 (SI), Z5
	VPXORQ    Z0, Z5, Z6
	VPCMPUB   $1, Z1, Z6, K1 // less than
	VPCMPEQB  Z2, Z5, K2
	KORQ      K1, K2, K1
	KMOVQ     K1, (DI)
	VPXORQ    Z3, Z5, Z6
	VPCMPUB   $5, Z4, Z6, K3 // not less than
	KMOVQ     K3, (DX)
	ADDQ      $64, SI
	ADDQ      $8, DI
	ADDQ      $8, DX
	DECQ      CX
	JNZ       block
	VZEROUPPER
	RET

// func classifyAVX2(stops, nonDigits *uint64, text *byte, blocks int, wanted *[5]byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-40
	MOVQ         stops+0(FP), DI
	MOVQ         nonDigits+8(FP), DX
	MOVQ         text+16(FP), SI
	MOVQ         blocks+24(FP), CX
	MOVQ         wanted+32(FP), AX
	VPBROADCASTB (AX), Y0
	VPBROADCASTB 1(AX), Y1
	VPBROADCASTB 2(AX), Y2
	VPBROADCASTB 3(AX), Y3
	VPBROADCASTB 4(AX), Y4

block:
	CLASSIFY32(0, 0)
	CLASSIFY32(32, 4)
	ADDQ $64, SI
	ADDQ $8, DI
	ADDQ $8, DX
	DECQ CX
	JNZ  block
	VZEROUPPER
	RET
