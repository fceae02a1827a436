//go:build !purego

#include "textflag.h"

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
