//go:build !purego

#include "textflag.h"

#define SPLAT(value, z) \
	MOVQ         $value, AX \
	VPBROADCASTQ AX, z

// func numbersAVX512(heap *byte, size int, cells *columnar.Span, n int, digits *int64, shapes *shape) (long bool)
TEXT ·numbersAVX512(SB), NOSPLIT, $0-49
	MOVQ         heap+0(FP), SI
	MOVQ         size+8(FP), AX
	SUBQ         $8, AX
	VPBROADCASTQ AX, Z16 // the last offset that a word can be loaded from
	MOVQ         cells+16(FP), BX
	MOVQ         n+24(FP), CX
	MOVQ         digits+32(FP), DI
	MOVQ         shapes+40(FP), DX
	SPLAT(0x1FFFFFFF, Z17) // the length of a span
	SPLAT(8, Z18)
	SPLAT(0x3030303030303030, Z19)
	SPLAT(0x1D, Z20) // '-' ^ '0'
	SPLAT(0x1E1E1E1E1E1E1E1E, Z21) // '.' ^ '0'
	SPLAT(0x0909090909090909, Z22)
	SPLAT(0x0101010101010101, Z23)
	SPLAT(1, Z24)
	SPLAT(0xFF, Z25)
	SPLAT(0x010A010A010A010A, Z26)
	SPLAT(0x0001006400010064, Z27)
	SPLAT(10000, Z28)
	VPXORQ       Z29, Z29, Z29
	KXORB        K7, K7, K7 // the lanes in which a cell was left

eight:
	VMOVDQU64  (BX), Z0
	VPANDQ     Z17, Z0, Z1 // n, the length
	VPSRLQ     $29, Z0, Z0
	VPCMPUQ    $2, Z16, Z0, K1
	VPCMPUQ    $2, Z18, Z1, K1, K1 // K1: still a number
	KNOTB      K1, K2
	KORB       K2, K7, K7
	KMOVB      K1, K2
	VPXORQ     Z2, Z2, Z2
	VPGATHERQQ (SI)(Z0*1), K2, Z2
	VPXORQ     Z19, Z2, Z2

	// Drop a minus sign (K3), keep the first digit in Z3, and move the last to the top byte.
	VPANDQ   Z25, Z2, Z3
	VPCMPEQQ Z20, Z3, K3
	VPSRLQ   $8, Z2, K3, Z2
	VPSUBQ   Z24, Z1, K3, Z1
	VPANDQ   Z25, Z2, Z3
	VPSUBQ   Z1, Z18, Z4
	VPSLLQ   $3, Z4, Z4
	VPSLLVQ  Z4, Z2, Z2

	// All but one point (Z4) must be digits.
	VPCMPEQB Z21, Z2, K4
	VPMOVM2B K4, Z4
	VPCMPUB  $6, Z22, Z2, K4
	VPMOVM2B K4, Z5
	VPCMPEQQ Z4, Z5, K1, K1
	VPANDQ   Z23, Z4, Z5
	VPSADBW  Z29, Z5, Z6 // the number of points
	VPCMPUQ  $2, Z24, Z6, K1, K1
	VPTESTMQ Z6, Z6, K4

	// Close the gap of the point, and count the digits after it (Z8) and before it (Z1).
	VPSUBQ.Z   Z24, Z5, K4, Z5 // the bytes before the point
	VPORQ      Z5, Z4, Z4
	VPANDQ     Z5, Z2, Z7
	VPSLLQ     $8, Z7, Z7
	VPANDNQ    Z2, Z4, Z2
	VPORQ      Z7, Z2, Z2
	VPANDNQ.Z  Z23, Z4, K4, Z8
	VPSADBW    Z29, Z8, Z8
	VPCMPUQ    $5, Z6, Z8, K1, K1 // a point has a digit after it
	VPSUBQ     Z8, Z1, Z1
	VPSUBQ     Z6, Z1, Z1
	VPCMPQ     $6, Z29, Z1, K1, K1
	VPCMPQ     $6, Z24, Z1, K5
	VPTESTNMQ  Z3, Z3, K5, K5 // a leading zero
	KANDNB     K1, K5, K1

	// Join the digits into pairs, fours and the eight.
	VPMADDUBSW Z26, Z2, Z2
	VPMADDWD   Z27, Z2, Z2
	VPSRLQ     $32, Z2, Z3
	VPMULUDQ   Z28, Z2, Z2
	VPADDQ     Z3, Z2, Z2
	VPTESTNMQ  Z2, Z2, K3, K5 // a negative zero
	KANDNB     K1, K5, K1
	VPSUBQ     Z2, Z29, K3, Z2
	VMOVDQA64.Z Z2, K1, Z2
	VMOVDQU64  Z2, (DI)
	VPSLLQ     $8, Z8, Z8
	VPORQ.Z    Z8, Z1, K1, Z1
	VPMOVQW    Z1, X1
	VMOVDQU    X1, (DX)

	ADDQ $64, BX
	ADDQ $64, DI
	ADDQ $16, DX
	SUBQ $8, CX
	JNZ  eight
	KORTESTB K7, K7
	SETNE    long+48(FP)
	VZEROUPPER
	RET
