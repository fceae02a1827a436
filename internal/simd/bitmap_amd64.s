//go:build !purego

#include "textflag.h"

// func inBitmapAVX512(flags *bool, values unsafe.Pointer, width, n int, bitmap *uint64, halfWords int, lo int64, size uint64)
//
// 16 values whose bits lie close together, as sorted keys do, share one load.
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

// TWO_WORDS blends the words of the bitmap for values i and i+1 into Y3. The stack has their numbers.
#define TWO_WORDS(i) \
	MOVQ         (4*i)(SP), DX; \
	MOVL         DX, AX; \
	SHRQ         $32, DX; \
	VPBROADCASTD (BX)(AX*4), Y4; \
	VPBROADCASTD (BX)(DX*4), Y5; \
	VPBLENDD     $(1<<i), Y4, Y3, Y3; \
	VPBLENDD     $(2<<i), Y5, Y3, Y3

// func inBitmapAVX2(flags *bool, values unsafe.Pointer, width, n int, bitmap *uint64, halfWords int, lo int64, size uint64)
//
// It takes eight values a step. It avoids the gather instruction, which is slower than plain loads on many processors that lack AVX-512.
TEXT ·inBitmapAVX2(SB), NOSPLIT, $32-64
	MOVQ         flags+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         width+16(FP), R11
	MOVQ         n+24(FP), CX
	MOVQ         bitmap+32(FP), BX
	MOVQ         halfWords+40(FP), R9
	VPBROADCASTQ lo+48(FP), Y15
	MOVQ         size+56(FP), AX
	VMOVD        AX, X14
	VPBROADCASTD X14, Y14
	VPCMPEQD     Y13, Y13, Y13
	VPSRLD       $27, Y13, Y12 // 31
	VPSLLD       $3, Y13, Y11  // the bits of a distance that is outside a window
	VPXOR        Y10, Y10, Y10
	MOVQ         $0x0101010101010101, R8
	SUBQ         $8, R9        // the last start of a window, or negative if none fits

	PCALIGN $32
loop:
	CMPQ    R11, $4
	JEQ     widen
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1

offsets:
	LEAQ     (SI)(R11*8), SI
	VPSUBQ   Y15, Y0, Y0
	VPSUBQ   Y15, Y1, Y1
	VSHUFPS  $0xdd, Y1, Y0, Y2 // the high halves
	VSHUFPS  $0x88, Y1, Y0, Y0
	VPCMPEQD Y10, Y2, Y2
	VPXOR    Y13, Y2, Y2
	VPOR     Y2, Y0, Y0
	VPMINUD  Y14, Y0, Y0
	VPERMQ   $0xd8, Y0, Y0     // the bit of each value
	VPSRLD   $5, Y0, Y1        // its 32-bit word

	VMOVD        X1, AX
	VPBROADCASTD X1, Y2
	VPSUBD       Y2, Y1, Y2
	VPTEST       Y11, Y2
	JNZ          scattered
	CMPQ         AX, R9
	JGT          scattered
	VPERMD       (BX)(AX*4), Y2, Y3

bits:
	VPANDN    Y12, Y0, Y0
	VPSLLVD   Y0, Y3, Y3
	VMOVMSKPS Y3, AX
	PDEPQ     R8, AX, AX
	MOVQ      AX, (DI)
	ADDQ      $8, DI
	SUBQ      $8, CX
	JGT       loop
	VZEROUPPER
	RET

widen:
	VPMOVSXDQ (SI), Y0
	VPMOVSXDQ 16(SI), Y1
	JMP       offsets

scattered:
	VMOVDQU Y1, (SP)
	VPXOR   Y3, Y3, Y3
	TWO_WORDS(0)
	TWO_WORDS(2)
	TWO_WORDS(4)
	TWO_WORDS(6)
	JMP     bits
