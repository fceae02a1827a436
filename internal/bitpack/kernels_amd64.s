//go:build !purego

#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0706050403020100
DATA lanes<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL lanes<>(SB), RODATA|NOPTR, $16

#define SPLAT(value, x, y) \
	MOVL value, AX; \
	VMOVD AX, x; \
	VPBROADCASTD x, y

// Eight values of DX bits take DX bytes. The low half of a register is loaded from their start, and
// the high half from the byte of the fifth, R8 further. PREPARE leaves in Y4 the four bytes that
// hold each value, in Y5 its offset in them, in Y6 its mask, and zero in Y7 for the greatest value.
#define PREPARE \
	MOVQ DX, R8; \
	SHRQ $1, R8; \
	SPLAT(DX, X0, Y0); \
	VPMOVZXBD lanes<>(SB), Y1; \
	VPMULLD Y0, Y1, Y1; \
	SPLAT($7, X5, Y5); \
	VPAND Y1, Y5, Y5; \
	VPSRLD $3, Y1, Y1; \
	VPSHUFD $0, Y1, Y2; \
	VPSUBD Y2, Y1, Y1; \
	SPLAT($0x01010101, X2, Y2); \
	VPMULLD Y2, Y1, Y1; \
	VPBROADCASTD lanes<>(SB), Y4; \
	VPADDD Y1, Y4, Y4; \
	MOVL $-1, BX; \
	BZHIL DX, BX, BX; \
	SPLAT(BX, X6, Y6); \
	VPXOR Y7, Y7, Y7

// GROUP unpacks eight values from SI to DI, and moves both on.
#define GROUP \
	VMOVDQU (SI), X0; \
	VINSERTI128 $1, (SI)(R8*1), Y0, Y0; \
	VPSHUFB Y4, Y0, Y0; \
	VPSRLVD Y5, Y0, Y0; \
	VPAND Y6, Y0, Y0; \
	VPMAXUD Y0, Y7, Y7; \
	VMOVDQU Y0, (DI); \
	ADDQ DX, SI; \
	ADDQ $32, DI

// GREATEST reduces Y7 to AX.
#define GREATEST \
	VEXTRACTI128 $1, Y7, X0; \
	VPMAXUD X0, X7, X7; \
	VPSHUFD $0x4e, X7, X0; \
	VPMAXUD X0, X7, X7; \
	VPSHUFD $0xb1, X7, X0; \
	VPMAXUD X0, X7, X7; \
	VMOVD X7, AX; \
	VZEROUPPER

// func unpackAVX2(dst *int32, src *byte, groups, width int) uint32
TEXT ·unpackAVX2(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ groups+16(FP), CX
	MOVQ width+24(FP), DX
	PREPARE
	PCALIGN $32
loop:
	GROUP
	DECQ CX
	JNE  loop
	GREATEST
	MOVL AX, ret+32(FP)
	RET

// func runsAVX2(dst *int32, src *byte, n, width, size int) (done, used int, greatest uint32)
// It stops before a run that is empty, has a header of over two bytes, or does not fit.
TEXT ·runsAVX2(SB), NOSPLIT, $0-60
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), R9
	MOVQ width+24(FP), DX
	MOVQ size+32(FP), R10
	LEAQ (DI)(R9*4), R9 // the end of dst
	ADDQ SI, R10        // the last place where a group may start
	LEAQ 7(DX), R11
	ANDQ $~7, R11       // the bits of a repeated value
	MOVQ R11, R12
	SHRQ $3, R12        // and its bytes
	PREPARE
run:
	CMPQ    SI, R10
	JCC     done
	MOVBLZX (SI), CX
	LEAQ    1(SI), BX   // what follows the header
	TESTB   CX, CX
	JPL     parsed
	MOVBLZX (BX), AX
	TESTB   AX, AX
	JMI     done
	SHLL    $7, AX
	LEAL    -128(CX)(AX*1), CX
	INCQ    BX
parsed:
	SHRL  $1, CX
	JEQ   done
	JCC   repeated
	MOVQ  CX, AX
	SHLQ  $5, AX
	ADDQ  DI, AX
	CMPQ  AX, R9
	JHI   done
	MOVQ  CX, AX
	IMULQ DX, AX
	ADDQ  BX, AX
	CMPQ  AX, R10
	JHI   done
	MOVQ  BX, SI
	PCALIGN $32
packed:
	GROUP
	DECQ CX
	JNE  packed
	JMP  run
repeated:
	LEAQ  (DI)(CX*4), CX // the end of the run, which the stores pass by under 128 bytes
	LEAQ  128(CX), AX
	CMPQ  AX, R9
	JHI   done
	BZHIL R11, (BX), AX
	LEAQ  (BX)(R12*1), SI
	VMOVD AX, X0
	VPBROADCASTD X0, Y0
	VPMAXUD Y0, Y7, Y7
store:
	VMOVDQU Y0, (DI)
	VMOVDQU Y0, 32(DI)
	VMOVDQU Y0, 64(DI)
	VMOVDQU Y0, 96(DI)
	ADDQ $128, DI
	CMPQ DI, CX
	JCS  store
	MOVQ CX, DI
	JMP  run
done:
	SUBQ dst+0(FP), DI
	SHRQ $2, DI
	SUBQ src+8(FP), SI
	MOVQ DI, done+40(FP)
	MOVQ SI, used+48(FP)
	GREATEST
	MOVL AX, greatest+56(FP)
	RET

// func lookupAVX512(out unsafe.Pointer, table *[TableSize]int32, codes *int32, n int, wide bool)
TEXT ·lookupAVX512(SB), NOSPLIT, $0-33
	MOVQ    out+0(FP), DI
	MOVQ    table+8(FP), BX
	MOVQ    codes+16(FP), SI
	MOVQ    n+24(FP), CX
	MOVBLZX wide+32(FP), DX
	VMOVDQU32 (BX), Z4
	VMOVDQU32 64(BX), Z5
	VMOVDQU32 128(BX), Z6
	VMOVDQU32 192(BX), Z7
	SPLAT($32, X8, Z8)
loop:
	// Look in both halves of the table, and let bit 5 of the code choose.
	VMOVDQU32 (SI), Z0
	VPTESTMD  Z8, Z0, K1
	VMOVDQA32 Z0, Z1
	VPERMI2D  Z5, Z4, Z0
	VPERMI2D  Z7, Z6, Z1
	VMOVDQA32 Z1, K1, Z0
	TESTL     DX, DX
	JEQ       store
	VPMOVSXDQ Y0, Z1
	VMOVDQU64 Z1, (DI)
	ADDQ      $64, DI
	VEXTRACTI64X4 $1, Z0, Y0
	VPMOVSXDQ Y0, Z0
store:
	VMOVDQU64 Z0, (DI)
	ADDQ $64, DI
	ADDQ $64, SI
	SUBQ $16, CX
	JNE  loop
	VZEROUPPER
	RET

// func lookupAVX2(out unsafe.Pointer, table *[TableSize]int32, codes *int32, n int, wide bool)
// It looks in the first 16 entries only.
TEXT ·lookupAVX2(SB), NOSPLIT, $0-33
	MOVQ    out+0(FP), DI
	MOVQ    table+8(FP), BX
	MOVQ    codes+16(FP), SI
	MOVQ    n+24(FP), CX
	MOVBLZX wide+32(FP), DX
	VMOVDQU (BX), Y4
	VMOVDQU 32(BX), Y5
loop:
	// Look in both halves, and let bit 3 of the code, moved to the sign, choose.
	VMOVDQU   (SI), Y2
	VPERMD    Y4, Y2, Y0
	VPERMD    Y5, Y2, Y1
	VPSLLD    $28, Y2, Y2
	VBLENDVPS Y2, Y1, Y0, Y0
	TESTL     DX, DX
	JEQ       store
	VPMOVSXDQ X0, Y1
	VMOVDQU   Y1, (DI)
	ADDQ      $32, DI
	VEXTRACTI128 $1, Y0, X0
	VPMOVSXDQ X0, Y0
store:
	VMOVDQU Y0, (DI)
	ADDQ $32, DI
	ADDQ $32, SI
	SUBQ $8, CX
	JNE  loop
	VZEROUPPER
	RET

// func ranksAVX512(out *int32, bitmap *uint64, n int) int32
// It spreads the next ranks over the set bits, 16 at a time.
TEXT ·ranksAVX512(SB), NOSPLIT, $0-28
	MOVQ out+0(FP), DI
	MOVQ bitmap+8(FP), SI
	MOVQ n+16(FP), CX
	XORL DX, DX
	VPMOVZXBD lanes<>(SB), Z4
loop:
	MOVWLZX (SI), AX
	KMOVW   AX, K1
	VPBROADCASTD DX, Z0
	VPADDD  Z4, Z0, Z0
	VPEXPANDD.Z Z0, K1, Z0
	VMOVDQU32 Z0, (DI)
	POPCNTL AX, AX
	ADDL AX, DX
	ADDQ $2, SI
	ADDQ $64, DI
	SUBQ $16, CX
	JNE  loop
	MOVL DX, ret+24(FP)
	VZEROUPPER
	RET

// func ranksAVX2(out *int32, bitmap *uint64, n int) int32
// It spreads eight bits over eight bytes, and a multiplication sums those before each.
TEXT ·ranksAVX2(SB), NOSPLIT, $0-28
	MOVQ out+0(FP), DI
	MOVQ bitmap+8(FP), SI
	MOVQ n+16(FP), CX
	XORL DX, DX
	MOVQ $0x0101010101010101, R8
	MOVQ $0x0101010101010100, R9
loop:
	MOVBLZX (SI), AX
	PDEPQ   R8, AX, BX
	VMOVQ   BX, X1
	IMULQ   R9, BX
	VMOVQ   BX, X0
	VMOVD   DX, X2
	VPMOVZXBD X0, Y0
	VPMOVZXBD X1, Y1
	VPBROADCASTD X2, Y2
	VPADDD  Y2, Y0, Y0
	VPSIGND Y1, Y0, Y0 // zero where the bit is clear
	VMOVDQU Y0, (DI)
	POPCNTL AX, AX
	ADDL AX, DX
	INCQ SI
	ADDQ $32, DI
	SUBQ $8, CX
	JNE  loop
	MOVL DX, ret+24(FP)
	VZEROUPPER
	RET
