//go:build !purego

#include "textflag.h"

// PROBE32 sets a bit in mask for each of the 32 positions from offset that has all three probes.
#define PROBE32(offset, mask) \
	VPCMPEQB  offset(SI), Y0, Y3;       \
	VPCMPEQB  offset(SI)(R8*1), Y1, Y4; \
	VPCMPEQB  offset(SI)(R9*1), Y2, Y5; \
	VPAND     Y3, Y4, Y3;               \
	VPAND     Y3, Y5, Y3;               \
	VPMOVMSKB Y3, mask

// func probeAVX512(masks *uint64, blocks int, text *byte, middle, last int, wanted *[3]byte)
TEXT ·probeAVX512(SB), NOSPLIT, $0-48
	MOVQ         masks+0(FP), DI
	MOVQ         blocks+8(FP), CX
	MOVQ         text+16(FP), SI
	MOVQ         middle+24(FP), R8
	MOVQ         last+32(FP), R9
	MOVQ         wanted+40(FP), AX
	VPBROADCASTB (AX), Z0
	VPBROADCASTB 1(AX), Z1
	VPBROADCASTB 2(AX), Z2

block:
	// Each comparison is masked by the one before it.
	VPCMPEQB (SI), Z0, K1
	VPCMPEQB (SI)(R8*1), Z1, K1, K2
	VPCMPEQB (SI)(R9*1), Z2, K2, K3
	KMOVQ    K3, (DI)
	ADDQ     $64, SI
	ADDQ     $8, DI
	DECQ     CX
	JNZ      block
	VZEROUPPER
	RET

// func probeAVX2(masks *uint64, blocks int, text *byte, middle, last int, wanted *[3]byte)
TEXT ·probeAVX2(SB), NOSPLIT, $0-48
	MOVQ         masks+0(FP), DI
	MOVQ         blocks+8(FP), CX
	MOVQ         text+16(FP), SI
	MOVQ         middle+24(FP), R8
	MOVQ         last+32(FP), R9
	MOVQ         wanted+40(FP), AX
	VPBROADCASTB (AX), Y0
	VPBROADCASTB 1(AX), Y1
	VPBROADCASTB 2(AX), Y2

block:
	PROBE32(0, AX)
	PROBE32(32, BX)
	SHLQ $32, BX
	ORQ  BX, AX
	MOVQ AX, (DI)
	ADDQ $64, SI
	ADDQ $8, DI
	DECQ CX
	JNZ  block
	VZEROUPPER
	RET

// The comparisons are signed, so no ASCII byte is below a limit.
#define BELOW64(limit, offset) \
	VPCMPGTB Z5, limit, K1; \
	KMOVQ    K1, offset(DI)

#define BELOW32(limit, offset) \
	VPCMPGTB  Y5, limit, Y7; \
	VPCMPGTB  Y6, limit, Y8; \
	VPMOVMSKB Y7, AX;        \
	VPMOVMSKB Y8, BX;        \
	SHLQ      $32, BX;       \
	ORQ       BX, AX;        \
	MOVQ      AX, offset(DI)

// func classifyAVX512(classes *byteClasses, blocks int, text *byte, limits *[5]byte)
TEXT ·classifyAVX512(SB), NOSPLIT, $0-32
	MOVQ         classes+0(FP), DI
	MOVQ         blocks+8(FP), CX
	MOVQ         text+16(FP), SI
	MOVQ         limits+24(FP), AX
	VPBROADCASTB 0(AX), Z0
	VPBROADCASTB 1(AX), Z1
	VPBROADCASTB 2(AX), Z2
	VPBROADCASTB 3(AX), Z3
	VPBROADCASTB 4(AX), Z4

block:
	VMOVDQU64 (SI), Z5
	BELOW64(Z0, 0)
	BELOW64(Z1, 8)
	BELOW64(Z2, 16)
	BELOW64(Z3, 24)
	BELOW64(Z4, 32)
	ADDQ $64, SI
	ADDQ $40, DI
	DECQ CX
	JNZ  block
	VZEROUPPER
	RET

// func classifyAVX2(classes *byteClasses, blocks int, text *byte, limits *[5]byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-32
	MOVQ         classes+0(FP), DI
	MOVQ         blocks+8(FP), CX
	MOVQ         text+16(FP), SI
	MOVQ         limits+24(FP), AX
	VPBROADCASTB 0(AX), Y0
	VPBROADCASTB 1(AX), Y1
	VPBROADCASTB 2(AX), Y2
	VPBROADCASTB 3(AX), Y3
	VPBROADCASTB 4(AX), Y4

block:
	VMOVDQU (SI), Y5
	VMOVDQU 32(SI), Y6
	BELOW32(Y0, 0)
	BELOW32(Y1, 8)
	BELOW32(Y2, 16)
	BELOW32(Y3, 24)
	BELOW32(Y4, 32)
	ADDQ $64, SI
	ADDQ $40, DI
	DECQ CX
	JNZ  block
	VZEROUPPER
	RET
