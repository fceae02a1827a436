//go:build !purego

#include "textflag.h"

// SQUARE adds to sum the squared differences between Y12 and four rows of the column at AX.
#define SQUARE(offset, sum) \
	VSUBPD offset(AX), Y12, Y13 \
	VMULPD Y13, Y13, Y13        \
	VADDPD Y13, sum, sum

// KEEP takes the center Y14 for the rows whose sum is below their best.
#define KEEP(sum, best, index) \
	VCMPPD    $1, best, sum, Y13     \
	VMINPD    best, sum, best        \
	VBLENDVPD Y13, Y14, index, index

// func nearestAVX2(nearest *int64, distances, x, centers *float64, stride, width, count int)
// Sixteen rows at a time: Y0-Y3 are their sums, Y4-Y7 the least so far, and Y8-Y11 whose those are.
TEXT ·nearestAVX2(SB), NOSPLIT, $0-56
	MOVQ nearest+0(FP), DI
	MOVQ distances+8(FP), R8
	MOVQ x+16(FP), SI
	MOVQ stride+32(FP), R9
	SHLQ $3, R9
	XORQ BX, BX

rows:
	MOVQ         $0x7FF0000000000000, AX
	VMOVQ        AX, X4
	VPBROADCASTQ X4, Y4
	VMOVAPD      Y4, Y5
	VMOVAPD      Y4, Y6
	VMOVAPD      Y4, Y7
	VPXOR        Y8, Y8, Y8
	VPXOR        Y9, Y9, Y9
	VPXOR        Y10, Y10, Y10
	VPXOR        Y11, Y11, Y11
	VPXOR        Y14, Y14, Y14
	MOVQ         centers+24(FP), DX
	MOVQ         count+48(FP), R10

center:
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3
	LEAQ   (SI)(BX*1), AX
	MOVQ   width+40(FP), CX

column:
	VBROADCASTSD (DX), Y12
	SQUARE(0, Y0)
	SQUARE(32, Y1)
	SQUARE(64, Y2)
	SQUARE(96, Y3)
	ADDQ         $8, DX
	ADDQ         R9, AX
	DECQ         CX
	JNZ          column

	KEEP(Y0, Y4, Y8)
	KEEP(Y1, Y5, Y9)
	KEEP(Y2, Y6, Y10)
	KEEP(Y3, Y7, Y11)
	VPCMPEQQ Y13, Y13, Y13
	VPSUBQ   Y13, Y14, Y14
	DECQ     R10
	JNZ      center

	VMOVUPD Y4, (R8)(BX*1)
	VMOVUPD Y5, 32(R8)(BX*1)
	VMOVUPD Y6, 64(R8)(BX*1)
	VMOVUPD Y7, 96(R8)(BX*1)
	VMOVDQU Y8, (DI)(BX*1)
	VMOVDQU Y9, 32(DI)(BX*1)
	VMOVDQU Y10, 64(DI)(BX*1)
	VMOVDQU Y11, 96(DI)(BX*1)
	ADDQ    $128, BX
	CMPQ    BX, R9
	JB      rows
	VZEROUPPER
	RET

#define SQUARE_Z(offset, sum) \
	VSUBPD offset(AX), Z12, Z13 \
	VMULPD Z13, Z13, Z13        \
	VADDPD Z13, sum, sum

#define KEEP_Z(sum, best, index) \
	VCMPPD       $1, best, sum, K1 \
	VMOVAPD      sum, K1, best     \
	VPBROADCASTQ R10, K1, index

// func nearestAVX512(nearest *int64, distances, x, centers *float64, stride, width, count int)
// As nearestAVX2, 32 rows at a time. R10 is the center.
TEXT ·nearestAVX512(SB), NOSPLIT, $0-56
	MOVQ nearest+0(FP), DI
	MOVQ distances+8(FP), R8
	MOVQ x+16(FP), SI
	MOVQ stride+32(FP), R9
	SHLQ $3, R9
	XORQ BX, BX

rows:
	MOVQ         $0x7FF0000000000000, AX
	VPBROADCASTQ AX, Z4
	VMOVAPD      Z4, Z5
	VMOVAPD      Z4, Z6
	VMOVAPD      Z4, Z7
	VPXOR        Y8, Y8, Y8
	VPXOR        Y9, Y9, Y9
	VPXOR        Y10, Y10, Y10
	VPXOR        Y11, Y11, Y11
	MOVQ         centers+24(FP), DX
	XORQ         R10, R10

center:
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3
	LEAQ   (SI)(BX*1), AX
	MOVQ   width+40(FP), CX

column:
	VBROADCASTSD (DX), Z12
	SQUARE_Z(0, Z0)
	SQUARE_Z(64, Z1)
	SQUARE_Z(128, Z2)
	SQUARE_Z(192, Z3)
	ADDQ         $8, DX
	ADDQ         R9, AX
	DECQ         CX
	JNZ          column

	KEEP_Z(Z0, Z4, Z8)
	KEEP_Z(Z1, Z5, Z9)
	KEEP_Z(Z2, Z6, Z10)
	KEEP_Z(Z3, Z7, Z11)
	INCQ R10
	CMPQ R10, count+48(FP)
	JB   center

	VMOVUPD   Z4, (R8)(BX*1)
	VMOVUPD   Z5, 64(R8)(BX*1)
	VMOVUPD   Z6, 128(R8)(BX*1)
	VMOVUPD   Z7, 192(R8)(BX*1)
	VMOVDQU64 Z8, (DI)(BX*1)
	VMOVDQU64 Z9, 64(DI)(BX*1)
	VMOVDQU64 Z10, 128(DI)(BX*1)
	VMOVDQU64 Z11, 192(DI)(BX*1)
	ADDQ      $256, BX
	CMPQ      BX, R9
	JB        rows
	VZEROUPPER
	RET

// WEIGH adds to sum four rows of the column at AX, times Y8.
#define WEIGH(offset, sum) \
	VMULPD offset(AX), Y8, Y9 \
	VADDPD Y9, sum, sum

// func combineAVX2(out, x, weights *float64, stride, width int, bias float64)
// Y0-Y7 are the sums of 32 rows.
TEXT ·combineAVX2(SB), NOSPLIT, $0-48
	MOVQ         out+0(FP), DI
	MOVQ         x+8(FP), SI
	MOVQ         stride+24(FP), R9
	SHLQ         $3, R9
	VBROADCASTSD bias+40(FP), Y10
	XORQ         BX, BX

rows:
	VMOVAPD Y10, Y0
	VMOVAPD Y10, Y1
	VMOVAPD Y10, Y2
	VMOVAPD Y10, Y3
	VMOVAPD Y10, Y4
	VMOVAPD Y10, Y5
	VMOVAPD Y10, Y6
	VMOVAPD Y10, Y7
	LEAQ    (SI)(BX*1), AX
	MOVQ    weights+16(FP), DX
	MOVQ    width+32(FP), CX

column:
	VBROADCASTSD (DX), Y8
	WEIGH(0, Y0)
	WEIGH(32, Y1)
	WEIGH(64, Y2)
	WEIGH(96, Y3)
	WEIGH(128, Y4)
	WEIGH(160, Y5)
	WEIGH(192, Y6)
	WEIGH(224, Y7)
	ADDQ         $8, DX
	ADDQ         R9, AX
	DECQ         CX
	JNZ          column

	VMOVUPD Y0, (DI)(BX*1)
	VMOVUPD Y1, 32(DI)(BX*1)
	VMOVUPD Y2, 64(DI)(BX*1)
	VMOVUPD Y3, 96(DI)(BX*1)
	VMOVUPD Y4, 128(DI)(BX*1)
	VMOVUPD Y5, 160(DI)(BX*1)
	VMOVUPD Y6, 192(DI)(BX*1)
	VMOVUPD Y7, 224(DI)(BX*1)
	ADDQ    $256, BX
	CMPQ    BX, R9
	JB      rows
	VZEROUPPER
	RET

// OUTER adds to sum the four values of right in Y4, times one value of left.
#define OUTER(offset, sum) \
	VBROADCASTSD offset(SI)(AX*1), Y5 \
	VMULPD       Y4, Y5, Y5           \
	VADDPD       Y5, sum, sum

// func addOuterAVX2(sum, left, right *float64, length, width int)
// Y0-Y3 are one tile of sum, whose first row is R10 and first column R11, both times eight.
TEXT ·addOuterAVX2(SB), NOSPLIT, $0-40
	MOVQ sum+0(FP), DI
	MOVQ left+8(FP), SI
	MOVQ length+24(FP), CX
	SHLQ $3, CX
	MOVQ width+32(FP), R9
	SHLQ $3, R9
	LEAQ (R9)(R9*2), R8
	XORQ R10, R10

band:
	MOVQ right+16(FP), DX
	XORQ R11, R11

tile:
	LEAQ    (DI)(R11*1), BX
	VMOVUPD (BX), Y0
	VMOVUPD (BX)(R9*1), Y1
	VMOVUPD (BX)(R9*2), Y2
	VMOVUPD (BX)(R8*1), Y3
	XORQ    AX, AX

row:
	VMOVUPD (DX)(AX*1), Y4
	OUTER(0, Y0)
	OUTER(8, Y1)
	OUTER(16, Y2)
	OUTER(24, Y3)
	ADDQ    R9, AX
	CMPQ    AX, CX
	JB      row

	VMOVUPD Y0, (BX)
	VMOVUPD Y1, (BX)(R9*1)
	VMOVUPD Y2, (BX)(R9*2)
	VMOVUPD Y3, (BX)(R8*1)
	ADDQ    $32, DX
	ADDQ    $32, R11
	CMPQ    R11, R10
	JBE     tile

	LEAQ (DI)(R9*4), DI
	ADDQ $32, SI
	ADDQ $32, R10
	CMPQ R10, R9
	JB   band
	VZEROUPPER
	RET

// REDUCE splits four values into a power of two and the rest, and starts the sum of their series.
#define REDUCE(offset, rest, power, sum) \
	VBROADCASTSD (SI), Y12          \
	VMAXPD       offset(DI), Y12, rest \
	VBROADCASTSD 8(SI), Y12         \
	VMULPD       Y12, rest, power   \
	VBROADCASTSD 16(SI), Y12        \
	VADDPD       Y12, power, power  \
	VSUBPD       Y12, power, sum    \
	VPSLLQ       $52, power, power  \
	VBROADCASTSD 24(SI), Y12        \
	VMULPD       Y12, sum, Y12      \
	VSUBPD       Y12, rest, rest    \
	VBROADCASTSD 32(SI), Y12        \
	VMULPD       Y12, sum, Y12      \
	VSUBPD       Y12, rest, rest    \
	VBROADCASTSD 40(SI), sum

// TERM is one step of Horner's rule, with the coefficient in Y12.
#define TERM(rest, sum) \
	VMULPD rest, sum, sum \
	VADDPD Y12, sum, sum

#define FINISH(offset, power, sum) \
	VMULPD  power, sum, sum \
	VMOVUPD sum, offset(DI)

// func expAVX2(values *float64, n int, constants *float64, count int)
TEXT ·expAVX2(SB), NOSPLIT, $0-32
	MOVQ values+0(FP), DI
	MOVQ n+8(FP), CX
	MOVQ constants+16(FP), SI
	MOVQ count+24(FP), DX

sixteen:
	REDUCE(0, Y0, Y4, Y8)
	REDUCE(32, Y1, Y5, Y9)
	REDUCE(64, Y2, Y6, Y10)
	REDUCE(96, Y3, Y7, Y11)
	MOVQ $6, AX

term:
	VBROADCASTSD (SI)(AX*8), Y12
	TERM(Y0, Y8)
	TERM(Y1, Y9)
	TERM(Y2, Y10)
	TERM(Y3, Y11)
	INCQ         AX
	CMPQ         AX, DX
	JB           term

	FINISH(0, Y4, Y8)
	FINISH(32, Y5, Y9)
	FINISH(64, Y6, Y10)
	FINISH(96, Y7, Y11)
	ADDQ $128, DI
	SUBQ $16, CX
	JNZ  sixteen
	VZEROUPPER
	RET
