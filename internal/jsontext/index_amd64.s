//go:build !purego

#include "textflag.h"

// A byte c is a stop if c^2 < 33 or c is a backslash, and is no digit if c^'0' >= 10.
// Register 8 gathers the high bits of all the bytes.

// CLASSIFY32 indexes the 32 bytes from offset into the four bytes of each bitmap from bits.
#define CLASSIFY32(offset, bits) \
	VMOVDQU   offset(SI), Y5; \
	VPOR      Y5, Y8, Y8;     \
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

// func classifyAVX512(stops, nonDigits *uint64, text *byte, blocks int, wanted *[5]byte) (high uint64)
TEXT ·classifyAVX512(SB), NOSPLIT, $0-48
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
	VPXORQ       Z8, Z8, Z8

block:
	VMOVDQU64 (SI), Z5
	VPORQ     Z5, Z8, Z8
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
	VPMOVB2M  Z8, K1
	KMOVQ     K1, AX
	MOVQ      AX, high+40(FP)
	VZEROUPPER
	RET

// func classifyAVX2(stops, nonDigits *uint64, text *byte, blocks int, wanted *[5]byte) (high uint64)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-48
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
	VPXOR        Y8, Y8, Y8

block:
	CLASSIFY32(0, 0)
	CLASSIFY32(32, 4)
	ADDQ $64, SI
	ADDQ $8, DI
	ADDQ $8, DX
	DECQ CX
	JNZ  block

	VPMOVMSKB Y8, AX
	MOVQ      AX, high+40(FP)
	VZEROUPPER
	RET
