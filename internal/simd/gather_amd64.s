//go:build !purego

#include "textflag.h"

// The gathers take 16 rows a step. With AVX-512, if all lie in a window that starts at the first of them,
// as they do after a filter that most rows pass, or in a small table, the window is loaded and permuted.
// Otherwise they are moved one by one, with one bounds check for the 16.

#define GATHER_ARGUMENTS \
	MOVQ out+0(FP), DI; \
	MOVQ in+8(FP), SI; \
	MOVQ size+16(FP), R8; \
	MOVQ rows+24(FP), BX; \
	MOVQ n+32(FP), CX; \
	XORQ DX, DX

// GATHER_START sets R9 to the last start of a window, and K7 to the elements of a window that exist.
#define GATHER_START(window) \
	GATHER_ARGUMENTS; \
	VPBROADCASTD R8, Z15; \
	MOVQ         $window, R10; \
	VPBROADCASTD R10, Z14; \
	CMPQ         R8, R10; \
	CMOVQLT      R8, R10; \
	MOVQ         R8, R9; \
	SUBQ         R10, R9; \
	MOVQ         $-1, AX; \
	BZHIQ        R10, AX, AX; \
	KMOVQ        AX, K7

// GATHER_WINDOW leaves the window's start in AX and the rows relative to it in Z0, or jumps.
#define GATHER_WINDOW \
	VMOVDQU32    (BX)(DX*4), Z0; \
	VPCMPUD      $5, Z15, Z0, K1; \
	KORTESTW     K1, K1; \
	JNZ          done; \
	MOVL         (BX)(DX*4), AX; \
	CMPQ         AX, R9; \
	CMOVQGT      R9, AX; \
	VPBROADCASTD AX, Z1; \
	VPSUBD       Z1, Z0, Z0; \
	VPCMPUD      $5, Z14, Z0, K1; \
	KORTESTW     K1, K1; \
	JNZ          scattered

#define MOVE_ONE(load, store, width, i) \
	MOVL  (4*i)(BX)(DX*4), AX; \
	load  (SI)(AX*width), AX; \
	store AX, (width*i)(DI)(DX*width)

#define MOVE_FOUR(load, store, width, i) \
	MOVE_ONE(load, store, width, (i+0)); \
	MOVE_ONE(load, store, width, (i+1)); \
	MOVE_ONE(load, store, width, (i+2)); \
	MOVE_ONE(load, store, width, (i+3))

#define GATHER_NEXT \
	ADDQ $16, DX; \
	CMPQ DX, CX; \
	JLT  loop; \
done: \
	MOVQ DX, ret+40(FP); \
	VZEROUPPER; \
	RET

#define GATHER_END(load, store, width) \
next: \
	GATHER_NEXT; \
scattered: \
	MOVE_FOUR(load, store, width, 0); \
	MOVE_FOUR(load, store, width, 4); \
	MOVE_FOUR(load, store, width, 8); \
	MOVE_FOUR(load, store, width, 12); \
	JMP next

// func gather8AVX512(out, in unsafe.Pointer, size int, rows *int32, n int) int
TEXT ·gather8AVX512(SB), NOSPLIT, $0-48
	GATHER_START(64)

loop:
	GATHER_WINDOW
	VMOVDQU8.Z (SI)(AX*1), K7, Z1
	VPERMB     Z1, Z0, Z0
	VPMOVDB    Z0, (DI)(DX*1)
	GATHER_END(MOVBLZX, MOVB, 1)

// func gather32AVX512(out, in unsafe.Pointer, size int, rows *int32, n int) int
TEXT ·gather32AVX512(SB), NOSPLIT, $0-48
	GATHER_START(32)
	KSHIFTRQ $16, K7, K6

loop:
	GATHER_WINDOW
	VMOVDQU32.Z (SI)(AX*4), K7, Z1
	VMOVDQU32.Z 64(SI)(AX*4), K6, Z2
	VPERMI2D    Z2, Z1, Z0
	VMOVDQU32   Z0, (DI)(DX*4)
	GATHER_END(MOVL, MOVL, 4)

// PERMUTE_32 picks the 8 quadwords that the indexes in z name out of Z1 to Z4, and stores them.
#define PERMUTE_32(z, offset) \
	VPTESTMQ  Z13, z, K2; \
	VMOVDQA64 z, Z7; \
	VPERMI2Q  Z2, Z1, z; \
	VPERMI2Q  Z4, Z3, Z7; \
	VMOVDQA64 Z7, K2, z; \
	VMOVDQU64 z, offset(DI)(DX*8)

// func gather64AVX512(out, in unsafe.Pointer, size int, rows *int32, n int) int
TEXT ·gather64AVX512(SB), NOSPLIT, $0-48
	GATHER_START(32)
	KSHIFTRQ     $8, K7, K6
	KSHIFTRQ     $16, K7, K5
	KSHIFTRQ     $24, K7, K4
	MOVQ         $16, AX
	VPBROADCASTQ AX, Z13

loop:
	GATHER_WINDOW
	VMOVDQU64.Z   (SI)(AX*8), K7, Z1
	VMOVDQU64.Z   64(SI)(AX*8), K6, Z2
	VMOVDQU64.Z   128(SI)(AX*8), K5, Z3
	VMOVDQU64.Z   192(SI)(AX*8), K4, Z4
	VEXTRACTI64X4 $1, Z0, Y6
	VPMOVZXDQ     Y0, Z5
	VPMOVZXDQ     Y6, Z6
	PERMUTE_32(Z5, 0)
	PERMUTE_32(Z6, 64)
	GATHER_END(MOVQ, MOVQ, 8)

// With AVX2 a window is too small to pay. Rows are loaded two at a time, and values are stored a
// register at a time, since loads and stores are what limits the speed.

// CHECK_ROWS starts the loop, and leaves it at a step with a row that is out of range.
#define CHECK_ROWS \
	GATHER_ARGUMENTS; \
	DECQ         R8; \
	VMOVD        R8, X15; \
	VPBROADCASTD X15, Y15; \
	PCALIGN      $32; \
loop: \
	VPMAXUD (BX)(DX*4), Y15, Y0; \
	VPMAXUD 32(BX)(DX*4), Y0, Y0; \
	VPXOR   Y15, Y0, Y0; \
	VPTEST  Y0, Y0; \
	JNZ     done

// TWO_ROWS loads rows i and i+1 into AX and R9.
#define TWO_ROWS(i) \
	MOVQ (4*(i))(BX)(DX*4), R9; \
	MOVL R9, AX; \
	SHRQ $32, R9

#define TWO_BYTES(i, x) \
	TWO_ROWS(i); \
	VPINSRB $(i), (SI)(AX*1), x, x; \
	VPINSRB $(i+1), (SI)(R9*1), x, x

// func gather8AVX2(out, in unsafe.Pointer, size int, rows *int32, n int) int
TEXT ·gather8AVX2(SB), NOSPLIT, $0-48
	CHECK_ROWS
	VPXOR X1, X1, X1
	TWO_BYTES(0, X0)
	TWO_BYTES(2, X0)
	TWO_BYTES(4, X0)
	TWO_BYTES(6, X0)
	TWO_BYTES(8, X1)
	TWO_BYTES(10, X1)
	TWO_BYTES(12, X1)
	TWO_BYTES(14, X1)
	VPOR    X1, X0, X0
	VMOVDQU X0, (DI)(DX*1)
	GATHER_NEXT

#define FOUR_DOUBLEWORDS(i) \
	TWO_ROWS(i); \
	VMOVD   (SI)(AX*4), X0; \
	VPINSRD $1, (SI)(R9*4), X0, X0; \
	TWO_ROWS(i+2); \
	VPINSRD $2, (SI)(AX*4), X0, X0; \
	VPINSRD $3, (SI)(R9*4), X0, X0; \
	VMOVDQU X0, (4*i)(DI)(DX*4)

// func gather32AVX2(out, in unsafe.Pointer, size int, rows *int32, n int) int
TEXT ·gather32AVX2(SB), NOSPLIT, $0-48
	CHECK_ROWS
	FOUR_DOUBLEWORDS(0)
	FOUR_DOUBLEWORDS(4)
	FOUR_DOUBLEWORDS(8)
	FOUR_DOUBLEWORDS(12)
	GATHER_NEXT

#define TWO_QUADWORDS(i) \
	TWO_ROWS(i); \
	VMOVQ   (SI)(AX*8), X0; \
	VMOVHPS (SI)(R9*8), X0, X0; \
	VMOVDQU X0, (8*i)(DI)(DX*8)

// func gather64AVX2(out, in unsafe.Pointer, size int, rows *int32, n int) int
TEXT ·gather64AVX2(SB), NOSPLIT, $0-48
	CHECK_ROWS
	TWO_QUADWORDS(0)
	TWO_QUADWORDS(2)
	TWO_QUADWORDS(4)
	TWO_QUADWORDS(6)
	TWO_QUADWORDS(8)
	TWO_QUADWORDS(10)
	TWO_QUADWORDS(12)
	TWO_QUADWORDS(14)
	GATHER_NEXT
