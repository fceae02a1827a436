//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// If AX is id, CASE_Y and CASE_Z apply OP to the CX bytes at SI and DX, store them at DI, and return.
#define CASE_Y(id, OP, again, other) \
	CMPQ    AX, $(id)          \
	JNE     other              \
again:                         \
	VMOVDQU (SI)(BX*1), Y0     \
	VMOVDQU 32(SI)(BX*1), Y1   \
	OP      (DX)(BX*1), Y0, Y0 \
	OP      32(DX)(BX*1), Y1, Y1 \
	VMOVDQU Y0, (DI)(BX*1)     \
	VMOVDQU Y1, 32(DI)(BX*1)   \
	ADDQ    $64, BX            \
	CMPQ    BX, CX             \
	JB      again              \
	VZEROUPPER                 \
	RET                        \
other:

#define CASE_Z(id, OP, again, other) \
	CMPQ      AX, $(id)          \
	JNE       other              \
again:                           \
	VMOVDQU64 (SI)(BX*1), Z0     \
	OP        (DX)(BX*1), Z0, Z0 \
	VMOVDQU64 Z0, (DI)(BX*1)     \
	ADDQ      $64, BX            \
	CMPQ      BX, CX             \
	JB        again              \
	VZEROUPPER                   \
	RET                          \
other:

// MULTIPLY_Y sets Y0 to the low 64 bits of Y0*Y1 from 32-bit products, as AVX2 has no wider one.
#define MULTIPLY_Y \
	VPSRLQ   $32, Y0, Y2 \
	VPSRLQ   $32, Y1, Y3 \
	VPMULUDQ Y1, Y2, Y2  \
	VPMULUDQ Y0, Y3, Y3  \
	VPMULUDQ Y1, Y0, Y0  \
	VPADDQ   Y3, Y2, Y2  \
	VPSLLQ   $32, Y2, Y2 \
	VPADDQ   Y2, Y0, Y0

// func arithmeticAVX2(loop int, out, a, b unsafe.Pointer, size int)
TEXT ·arithmeticAVX2(SB), NOSPLIT, $0-40
	MOVQ loop+0(FP), AX
	MOVQ out+8(FP), DI
	MOVQ a+16(FP), SI
	MOVQ b+24(FP), DX
	MOVQ size+32(FP), CX
	XORQ BX, BX
	CASE_Y(const_lanesInt32+const_Add, VPADDD, addInt32, notAddInt32)
	CASE_Y(const_lanesInt32+const_Subtract, VPSUBD, subtractInt32, notSubtractInt32)
	CASE_Y(const_lanesInt32+const_Multiply, VPMULLD, multiplyInt32, notMultiplyInt32)
	CASE_Y(const_lanesInt64+const_Add, VPADDQ, addInt64, notAddInt64)
	CASE_Y(const_lanesInt64+const_Subtract, VPSUBQ, subtractInt64, notSubtractInt64)
	CASE_Y(const_lanesFloat32+const_Add, VADDPS, addFloat32, notAddFloat32)
	CASE_Y(const_lanesFloat32+const_Subtract, VSUBPS, subtractFloat32, notSubtractFloat32)
	CASE_Y(const_lanesFloat32+const_Multiply, VMULPS, multiplyFloat32, notMultiplyFloat32)
	CASE_Y(const_lanesFloat32+const_Divide, VDIVPS, divideFloat32, notDivideFloat32)
	CASE_Y(const_lanesFloat64+const_Add, VADDPD, addFloat64, notAddFloat64)
	CASE_Y(const_lanesFloat64+const_Subtract, VSUBPD, subtractFloat64, notSubtractFloat64)
	CASE_Y(const_lanesFloat64+const_Multiply, VMULPD, multiplyFloat64, notMultiplyFloat64)
	CASE_Y(const_lanesFloat64+const_Divide, VDIVPD, divideFloat64, notDivideFloat64)

multiplyInt64:
	VMOVDQU (SI)(BX*1), Y0
	VMOVDQU (DX)(BX*1), Y1
	MULTIPLY_Y
	VMOVDQU Y0, (DI)(BX*1)
	ADDQ    $32, BX
	CMPQ    BX, CX
	JB      multiplyInt64
	VZEROUPPER
	RET

// func arithmeticAVX512(loop int, out, a, b unsafe.Pointer, size int)
TEXT ·arithmeticAVX512(SB), NOSPLIT, $0-40
	MOVQ loop+0(FP), AX
	MOVQ out+8(FP), DI
	MOVQ a+16(FP), SI
	MOVQ b+24(FP), DX
	MOVQ size+32(FP), CX
	XORQ BX, BX
	CASE_Z(const_lanesInt32+const_Add, VPADDD, addInt32, notAddInt32)
	CASE_Z(const_lanesInt32+const_Subtract, VPSUBD, subtractInt32, notSubtractInt32)
	CASE_Z(const_lanesInt32+const_Multiply, VPMULLD, multiplyInt32, notMultiplyInt32)
	CASE_Z(const_lanesInt64+const_Add, VPADDQ, addInt64, notAddInt64)
	CASE_Z(const_lanesInt64+const_Subtract, VPSUBQ, subtractInt64, notSubtractInt64)
	CASE_Z(const_lanesInt64+const_Multiply, VPMULLQ, multiplyInt64, notMultiplyInt64)
	CASE_Z(const_lanesFloat32+const_Add, VADDPS, addFloat32, notAddFloat32)
	CASE_Z(const_lanesFloat32+const_Subtract, VSUBPS, subtractFloat32, notSubtractFloat32)
	CASE_Z(const_lanesFloat32+const_Multiply, VMULPS, multiplyFloat32, notMultiplyFloat32)
	CASE_Z(const_lanesFloat32+const_Divide, VDIVPS, divideFloat32, notDivideFloat32)
	CASE_Z(const_lanesFloat64+const_Add, VADDPD, addFloat64, notAddFloat64)
	CASE_Z(const_lanesFloat64+const_Subtract, VSUBPD, subtractFloat64, notSubtractFloat64)
	CASE_Z(const_lanesFloat64+const_Multiply, VMULPD, multiplyFloat64, notMultiplyFloat64)
	CASE_Z(const_lanesFloat64+const_Divide, VDIVPD, divideFloat64, notDivideFloat64)
	RET

// func affineAVX2(out, in *int64, n int, factor, offset int64)
TEXT ·affineAVX2(SB), NOSPLIT, $0-40
	MOVQ         out+0(FP), DI
	MOVQ         in+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ factor+24(FP), Y1
	VPBROADCASTQ offset+32(FP), Y4
	XORQ         BX, BX

again:
	VMOVDQU (SI)(BX*8), Y0
	MULTIPLY_Y
	VPADDQ  Y4, Y0, Y0
	VMOVDQU Y0, (DI)(BX*8)
	ADDQ    $4, BX
	CMPQ    BX, CX
	JB      again
	VZEROUPPER
	RET

// func affineAVX512(out, in *int64, n int, factor, offset int64)
TEXT ·affineAVX512(SB), NOSPLIT, $0-40
	MOVQ         out+0(FP), DI
	MOVQ         in+8(FP), SI
	MOVQ         n+16(FP), CX
	VPBROADCASTQ factor+24(FP), Z1
	VPBROADCASTQ offset+32(FP), Z4
	XORQ         BX, BX

again:
	VMOVDQU64 (SI)(BX*8), Z0
	VPMULLQ   Z1, Z0, Z0
	VPADDQ    Z4, Z0, Z0
	VMOVDQU64 Z0, (DI)(BX*8)
	ADDQ      $8, BX
	CMPQ      BX, CX
	JB        again
	VZEROUPPER
	RET

// TOTAL_Y puts the sum of the four lanes of y, whose low half is x, in AX.
#define TOTAL_Y(y, x) \
	VEXTRACTI128 $1, y, X12 \
	VPADDQ       X12, x, x  \
	VPSRLDQ      $8, x, X12 \
	VPADDQ       X12, x, x  \
	VMOVQ        x, AX

#define TOTAL_Z(z, y, x) \
	VEXTRACTI64X4 $1, z, Y12 \
	VPADDQ        Y12, y, y  \
	TOTAL_Y(y, x)

#define CLEAR_SUMS \
	VPXOR X0, X0, X0 \
	VPXOR X1, X1, X1 \
	VPXOR X2, X2, X2 \
	VPXOR X3, X3, X3 \
	XORQ  BX, BX

// SUM_LOOP adds CX values of the given width at SI to Y0-Y3. LOAD widens them to 64 bits.
#define SUM_LOOP(LOAD, width, again) \
again:                                \
	LOAD   (SI)(BX*width), Y4           \
	LOAD   (4*width)(SI)(BX*width), Y5  \
	LOAD   (8*width)(SI)(BX*width), Y6  \
	LOAD   (12*width)(SI)(BX*width), Y7 \
	VPADDQ Y4, Y0, Y0                   \
	VPADDQ Y5, Y1, Y1                   \
	VPADDQ Y6, Y2, Y2                   \
	VPADDQ Y7, Y3, Y3                   \
	ADDQ   $16, BX                      \
	CMPQ   BX, CX                       \
	JB     again

// func sumAVX2(values unsafe.Pointer, n, width int) int64
TEXT ·sumAVX2(SB), NOSPLIT, $0-32
	MOVQ values+0(FP), SI
	MOVQ n+8(FP), CX
	CLEAR_SUMS
	CMPQ width+16(FP), $8
	JEQ  wide
	SUM_LOOP(VPMOVSXDQ, 4, narrow)
	JMP  total
	SUM_LOOP(VMOVDQU, 8, wide)

total:
	VPADDQ Y1, Y0, Y0
	VPADDQ Y3, Y2, Y2
	VPADDQ Y2, Y0, Y0
	TOTAL_Y(Y0, X0)
	MOVQ   AX, ret+24(FP)
	VZEROUPPER
	RET

// NEXT_GROUP_Y fills y, whose low half is x, with the group number in AX, and moves on to the next.
#define NEXT_GROUP_Y(y, x) \
	VMOVQ        AX, x \
	VPBROADCASTQ x, y  \
	INCQ         AX

#define ADD_IF_GROUP_Y(group, sum) \
	VPCMPEQQ group, Y8, Y10 \
	VPAND    Y9, Y10, Y10   \
	VPADDQ   Y10, sum, sum

// GROUPS_LOOP_Y adds each value at SI to the one of Y0-Y3 whose group, in Y4-Y7, is the one at DX.
#define GROUPS_LOOP_Y(LOAD, width, again) \
again:                          \
	VPMOVZXDQ (DX)(BX*4), Y8     \
	LOAD      (SI)(BX*width), Y9 \
	ADD_IF_GROUP_Y(Y4, Y0)       \
	ADD_IF_GROUP_Y(Y5, Y1)       \
	ADD_IF_GROUP_Y(Y6, Y2)       \
	ADD_IF_GROUP_Y(Y7, Y3)       \
	ADDQ      $4, BX             \
	CMPQ      BX, CX             \
	JB        again

// func sumFourGroupsAVX2(sums *int64, first int, groups *int32, values unsafe.Pointer, n, width int)
TEXT ·sumFourGroupsAVX2(SB), NOSPLIT, $0-48
	MOVQ sums+0(FP), DI
	MOVQ first+8(FP), AX
	MOVQ groups+16(FP), DX
	MOVQ values+24(FP), SI
	MOVQ n+32(FP), CX
	NEXT_GROUP_Y(Y4, X4)
	NEXT_GROUP_Y(Y5, X5)
	NEXT_GROUP_Y(Y6, X6)
	NEXT_GROUP_Y(Y7, X7)
	CLEAR_SUMS
	CMPQ width+40(FP), $8
	JEQ  wide
	GROUPS_LOOP_Y(VPMOVSXDQ, 4, narrow)
	JMP  total
	GROUPS_LOOP_Y(VMOVDQU, 8, wide)

total:
	TOTAL_Y(Y0, X0)
	ADDQ AX, 0(DI)
	TOTAL_Y(Y1, X1)
	ADDQ AX, 8(DI)
	TOTAL_Y(Y2, X2)
	ADDQ AX, 16(DI)
	TOTAL_Y(Y3, X3)
	ADDQ AX, 24(DI)
	VZEROUPPER
	RET

// ADD_IF_GROUP_Z compares 16 groups at once, and adds the first 8 values under the mask's low half,
// and the other 8 under its high half.
#define ADD_IF_GROUP_Z(group, mask, low, high) \
	VPCMPEQD group, Z8, mask    \
	VPADDQ   Z9, low, mask, low \
	KSHIFTRW $8, mask, mask     \
	VPADDQ   Z10, high, mask, high

#define GROUPS_LOOP_Z(LOAD, width, again) \
again:                                      \
	VMOVDQU32 (DX)(BX*4), Z8                 \
	LOAD      (SI)(BX*width), Z9             \
	LOAD      (8*width)(SI)(BX*width), Z10   \
	ADD_IF_GROUP_Z(Z4, K1, Z0, Z16)          \
	ADD_IF_GROUP_Z(Z5, K2, Z1, Z17)          \
	ADD_IF_GROUP_Z(Z6, K3, Z2, Z18)          \
	ADD_IF_GROUP_Z(Z7, K4, Z3, Z19)          \
	ADDQ      $16, BX                        \
	CMPQ      BX, CX                         \
	JB        again

#define START_GROUP_Z(group, high) \
	VPBROADCASTD AX, group        \
	VPXORQ       high, high, high \
	INCQ         AX

// func sumFourGroupsAVX512(sums *int64, first int, groups *int32, values unsafe.Pointer, n, width int)
TEXT ·sumFourGroupsAVX512(SB), NOSPLIT, $0-48
	MOVQ sums+0(FP), DI
	MOVQ first+8(FP), AX
	MOVQ groups+16(FP), DX
	MOVQ values+24(FP), SI
	MOVQ n+32(FP), CX
	START_GROUP_Z(Z4, Z16)
	START_GROUP_Z(Z5, Z17)
	START_GROUP_Z(Z6, Z18)
	START_GROUP_Z(Z7, Z19)
	CLEAR_SUMS
	CMPQ width+40(FP), $8
	JEQ  wide
	GROUPS_LOOP_Z(VPMOVSXDQ, 4, narrow)
	JMP  total
	GROUPS_LOOP_Z(VMOVDQU64, 8, wide)

total:
	VPADDQ Z16, Z0, Z0
	TOTAL_Z(Z0, Y0, X0)
	ADDQ   AX, 0(DI)
	VPADDQ Z17, Z1, Z1
	TOTAL_Z(Z1, Y1, X1)
	ADDQ   AX, 8(DI)
	VPADDQ Z18, Z2, Z2
	TOTAL_Z(Z2, Y2, X2)
	ADDQ   AX, 16(DI)
	VPADDQ Z19, Z3, Z3
	TOTAL_Z(Z3, Y3, X3)
	ADDQ   AX, 24(DI)
	VZEROUPPER
	RET
