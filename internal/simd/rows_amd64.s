//go:build !purego

#include "textflag.h"

// The gathers take 16 rows a step. If all lie in a window that starts at the first of them, as they
// do after a filter that most rows pass, or in a small table, the window is loaded and permuted.
// Otherwise they are moved one by one, with one bounds check for the 16.

// GATHER_START sets R9 to the last start of a window, and K7 to the elements of a window that exist.
#define GATHER_START(window) \
	MOVQ         out+0(FP), DI; \
	MOVQ         in+8(FP), SI; \
	MOVQ         size+16(FP), R8; \
	MOVQ         rows+24(FP), BX; \
	MOVQ         n+32(FP), CX; \
	VPBROADCASTD R8, Z15; \
	MOVQ         $window, R10; \
	VPBROADCASTD R10, Z14; \
	CMPQ         R8, R10; \
	CMOVQLT      R8, R10; \
	MOVQ         R8, R9; \
	SUBQ         R10, R9; \
	MOVQ         $-1, AX; \
	BZHIQ        R10, AX, AX; \
	KMOVQ        AX, K7; \
	XORQ         DX, DX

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

#define GATHER_END(load, store, width) \
next: \
	ADDQ $16, DX; \
	CMPQ DX, CX; \
	JLT  loop; \
done: \
	MOVQ DX, ret+40(FP); \
	VZEROUPPER; \
	RET; \
scattered: \
	MOVE_FOUR(load, store, width, 0); \
	MOVE_FOUR(load, store, width, 4); \
	MOVE_FOUR(load, store, width, 8); \
	MOVE_FOUR(load, store, width, 12); \
	JMP next

// The searches for the least and the greatest leave a vector of each in lanes.

#define MINMAX_START \
	MOVQ lanes+0(FP), DI; \
	MOVQ values+8(FP), SI; \
	MOVQ n+16(FP), CX

#define MINMAX_END \
	VMOVDQU Y0, (DI); \
	VMOVDQU Y1, 32(DI); \
	VZEROUPPER; \
	RET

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

// func minMax32AVX2(lanes *[2][4]int64, values unsafe.Pointer, n int)
TEXT ·minMax32AVX2(SB), NOSPLIT, $0-24
	MINMAX_START
	VMOVDQU (SI), Y0
	VMOVDQU Y0, Y1

loop:
	VMOVDQU (SI), Y2
	VPMINSD 32(SI), Y2, Y3
	VPMAXSD 32(SI), Y2, Y4
	VPMINSD Y3, Y0, Y0
	VPMAXSD Y4, Y1, Y1
	ADDQ    $64, SI
	SUBQ    $16, CX
	JGT     loop
	MINMAX_END

// func minMax64AVX2(lanes *[2][4]int64, values unsafe.Pointer, n int)
TEXT ·minMax64AVX2(SB), NOSPLIT, $0-24
	MINMAX_START
	VMOVDQU (SI), Y0
	VMOVDQU Y0, Y1

loop:
	VMOVDQU   (SI), Y2
	VMOVDQU   32(SI), Y3
	VPCMPGTQ  Y3, Y2, Y4
	VBLENDVPD Y4, Y3, Y2, Y5 // the lesser of the two
	VBLENDVPD Y4, Y2, Y3, Y6 // the greater
	VPCMPGTQ  Y5, Y0, Y4
	VBLENDVPD Y4, Y5, Y0, Y0
	VPCMPGTQ  Y1, Y6, Y4
	VBLENDVPD Y4, Y6, Y1, Y1
	ADDQ      $64, SI
	SUBQ      $8, CX
	JGT       loop
	MINMAX_END

// func minMax64AVX512(lanes *[2][4]int64, values unsafe.Pointer, n int)
TEXT ·minMax64AVX512(SB), NOSPLIT, $0-24
	MINMAX_START
	VMOVDQU64 (SI), Z0
	VMOVDQU64 Z0, Z1

loop:
	VMOVDQU64     (SI), Z2
	VPMINSQ       64(SI), Z2, Z3
	VPMAXSQ       64(SI), Z2, Z4
	VPMINSQ       Z3, Z0, Z0
	VPMAXSQ       Z4, Z1, Z1
	ADDQ          $128, SI
	SUBQ          $16, CX
	JGT           loop
	VEXTRACTI64X4 $1, Z0, Y2
	VEXTRACTI64X4 $1, Z1, Y3
	VPMINSQ       Y2, Y0, Y0
	VPMAXSQ       Y3, Y1, Y1
	MINMAX_END

DATA ascending<>+0(SB)/8, $0x0706050403020100
DATA ascending<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL ascending<>(SB), RODATA|NOPTR, $16

// The selections store whole vectors, and then advance by the rows that count. That stays within
// rows, which is as long as flags.

// func selectAVX2(rows *int32, flags *bool, n int) int
TEXT ·selectAVX2(SB), NOSPLIT, $0-32
	MOVQ         rows+0(FP), DI
	MOVQ         flags+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         ascending<>(SB), R8
	MOVL         $8, AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2
	VPXOR        Y1, Y1, Y1
	XORQ         DX, DX

loop:
	MOVQ      (SI), AX
	POPCNTQ   AX, BX
	IMUL3Q    $255, AX, AX   // a byte of ones for each true flag
	PEXTQ     AX, R8, AX     // their positions, packed
	VMOVQ     AX, X0
	VPMOVZXBD X0, Y0
	VPADDD    Y1, Y0, Y0
	VMOVDQU   Y0, (DI)(DX*4)
	ADDQ      BX, DX
	VPADDD    Y2, Y1, Y1
	ADDQ      $8, SI
	SUBQ      $8, CX
	JGT       loop
	MOVQ      DX, ret+24(FP)
	VZEROUPPER
	RET

#define SELECT_16 \
	VPCOMPRESSD.Z Z1, K1, Z0; \
	VMOVDQU32     Z0, (DI)(DX*4); \
	KMOVW         K1, AX; \
	POPCNTL       AX, AX; \
	ADDQ          AX, DX; \
	VPADDD        Z2, Z1, Z1; \
	KSHIFTRQ      $16, K1, K1

// func selectAVX512(rows *int32, flags *bool, n int) int
TEXT ·selectAVX512(SB), NOSPLIT, $0-32
	MOVQ         rows+0(FP), DI
	MOVQ         flags+8(FP), SI
	MOVQ         n+16(FP), CX
	VPMOVZXBD    ascending<>(SB), Z1
	MOVL         $16, AX
	VPBROADCASTD AX, Z2
	XORQ         DX, DX

loop:
	VMOVDQU8 (SI), Z0
	VPTESTMB Z0, Z0, K1
	SELECT_16
	SELECT_16
	SELECT_16
	SELECT_16
	ADDQ     $64, SI
	SUBQ     $64, CX
	JGT      loop
	MOVQ     DX, ret+24(FP)
	VZEROUPPER
	RET

// func addScaledAVX2(out, in *int32, n int, scale, offset int32)
TEXT ·addScaledAVX2(SB), NOSPLIT, $0-32
	MOVQ         out+0(FP), DI
	MOVQ         in+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS scale+24(FP), Y2
	VBROADCASTSS offset+28(FP), Y3

loop:
	VPMULLD (SI), Y2, Y0
	VPMULLD 32(SI), Y2, Y1
	VPADDD  Y3, Y0, Y0
	VPADDD  Y3, Y1, Y1
	VPADDD  (DI), Y0, Y0
	VPADDD  32(DI), Y1, Y1
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	ADDQ    $64, SI
	ADDQ    $64, DI
	SUBQ    $16, CX
	JGT     loop
	VZEROUPPER
	RET

// func narrowAVX2(out *int32, in *int64, n int)
TEXT ·narrowAVX2(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ n+16(FP), CX

loop:
	VMOVDQU (SI), Y0
	VSHUFPS $0x88, 32(SI), Y0, Y0 // the low halves, interleaved by 128-bit lane
	VPERMQ  $0xD8, Y0, Y0
	VMOVDQU Y0, (DI)
	ADDQ    $64, SI
	ADDQ    $32, DI
	SUBQ    $8, CX
	JGT     loop
	VZEROUPPER
	RET

// func inBitmapAVX512(flags *bool, values unsafe.Pointer, width, n int, bitmap *uint64, halfWords int, lo int64, size uint64)
//
// As in the gathers, 16 values whose bits lie close together, as sorted keys do, share one load.
TEXT ·inBitmapAVX512(SB), NOSPLIT, $0-64
	MOVQ         flags+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         width+16(FP), R11
	MOVQ         n+24(FP), CX
	MOVQ         bitmap+32(FP), BX
	MOVQ         halfWords+40(FP), R9
	VPBROADCASTQ lo+48(FP), Z15
	VPBROADCASTQ size+56(FP), Z14
	MOVL         $16, R10
	VPBROADCASTD R10, Z13
	MOVL         $1, AX
	VPBROADCASTD AX, Z12
	CMPQ         R9, R10
	CMOVQLT      R9, R10
	SUBQ         R10, R9              // the last start of a window
	MOVQ         $-1, AX
	BZHIQ        R10, AX, AX
	KMOVW        AX, K7               // the words of a window that exist

loop:
	CMPQ      R11, $4
	JEQ       widen
	VMOVDQU64 (SI), Z0
	VMOVDQU64 64(SI), Z1
	ADDQ      $128, SI

offsets:
	VPSUBQ       Z15, Z0, Z0
	VPSUBQ       Z15, Z1, Z1
	VPMINUQ      Z14, Z0, Z0
	VPMINUQ      Z14, Z1, Z1
	VPMOVQD      Z0, Y0
	VPMOVQD      Z1, Y1
	VINSERTI64X4 $1, Y1, Z0, Z0 // the bit of each value
	VPSRLD       $5, Z0, Z1     // its 32-bit word
	VMOVD        X1, AX
	CMPQ         AX, R9
	CMOVQGT      R9, AX
	VPBROADCASTD AX, Z2
	VPSUBD       Z2, Z1, Z2
	VPCMPUD      $5, Z13, Z2, K1
	KORTESTW     K1, K1
	JNZ          scattered
	VMOVDQU32.Z  (BX)(AX*4), K7, Z3
	VPERMD       Z3, Z2, Z3

bits:
	VPRORVD Z0, Z3, Z3
	VPANDD  Z12, Z3, Z3
	VPMOVDB Z3, (DI)
	ADDQ    $16, DI
	SUBQ    $16, CX
	JGT     loop
	VZEROUPPER
	RET

widen:
	VPMOVSXDQ (SI), Z0
	VPMOVSXDQ 32(SI), Z1
	ADDQ      $64, SI
	JMP       offsets

scattered:
	KXNORW     K0, K0, K1
	VPXORD     Z3, Z3, Z3
	VPGATHERDD (BX)(Z1*4), K1, Z3
	JMP        bits
