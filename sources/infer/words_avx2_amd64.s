//go:build !purego

#include "textflag.h"

// There are too few registers for the constants, so most are kept on the stack.
#define LAST 0(SP)
#define LENGTH 32(SP)
#define ZEROS 64(SP)
#define MINUS 96(SP)
#define POINTS 128(SP)
#define NINES 160(SP)
#define TENS 192(SP)
#define HUNDREDS 224(SP)
#define MYRIAD 256(SP)
#define LOW_BYTE 288(SP)
#define LEFT Y11 // the lanes in which a cell was left
#define EIGHT Y12
#define EACH_BYTE Y13
#define ONE Y14
#define ZERO Y15

#define KEEP(value, place) \
	MOVQ         value, AX \
	VMOVQ        AX, X0    \
	VPBROADCASTQ X0, Y0    \
	VMOVDQU      Y0, place

// WORD_OF fills y with the eight bytes at the start of cell i, or with the heap's last.
#define WORD_OF(i, y) \
	MOVQ         (8*i)(BX), AX \
	SHRQ         $29, AX       \
	CMPQ         AX, R8        \
	CMOVQHI      R8, AX        \
	VPBROADCASTQ (SI)(AX*1), y

// func numbersAVX2(heap *byte, size int, cells *columnar.Span, n int, digits *int64, shapes *shape) (long bool)
// It takes the steps of numbersAVX512. The sign of a lane of Y10 marks a cell as odd.
TEXT ·numbersAVX2(SB), NOSPLIT, $320-49
	MOVQ heap+0(FP), SI
	MOVQ size+8(FP), R8
	SUBQ $8, R8
	MOVQ cells+16(FP), BX
	MOVQ n+24(FP), CX
	MOVQ digits+32(FP), DI
	MOVQ shapes+40(FP), DX
	KEEP(R8, LAST)
	KEEP($0x1FFFFFFF, LENGTH)
	KEEP($0x3030303030303030, ZEROS)
	KEEP($0x1D, MINUS)
	KEEP($0x1E1E1E1E1E1E1E1E, POINTS)
	KEEP($0x0909090909090909, NINES)
	KEEP($0x010A010A010A010A, TENS)
	KEEP($0x0001006400010064, HUNDREDS)
	KEEP($10000, MYRIAD)
	KEEP($0xFF, LOW_BYTE)
	KEEP($8, EIGHT)
	KEEP($0x0101010101010101, EACH_BYTE)
	KEEP($1, ONE)
	VPXOR ZERO, ZERO, ZERO
	VPXOR LEFT, LEFT, LEFT

four:
	WORD_OF(0, Y2)
	WORD_OF(1, Y3)
	WORD_OF(2, Y4)
	WORD_OF(3, Y5)
	VPBLENDD $0x0c, Y3, Y2, Y2
	VPBLENDD $0xc0, Y5, Y4, Y4
	VPBLENDD $0xf0, Y4, Y2, Y2
	VPXOR    ZEROS, Y2, Y2
	VMOVDQU  (BX), Y0
	VPAND    LENGTH, Y0, Y1
	VPSRLQ   $29, Y0, Y0
	VPCMPGTQ LAST, Y0, Y0
	VPCMPGTQ EIGHT, Y1, Y10
	VPOR     Y0, Y10, Y10
	VPOR     Y10, LEFT, LEFT

	// Drop a minus sign (Y9), keep the first digit in Y3, and move the last to the top byte.
	VPAND    LOW_BYTE, Y2, Y3
	VPCMPEQQ MINUS, Y3, Y9
	VPAND    EIGHT, Y9, Y4
	VPSRLVQ  Y4, Y2, Y2
	VPADDQ   Y9, Y1, Y1
	VPAND    LOW_BYTE, Y2, Y3
	VPSUBQ   Y1, EIGHT, Y4
	VPSLLQ   $3, Y4, Y4
	VPSLLVQ  Y4, Y2, Y2

	// All but one point (Y4) must be digits, and it must not be last. Y6 marks the cells that have one.
	VPCMPEQB POINTS, Y2, Y4
	VPOR     Y4, Y10, Y10
	VPSUBUSB NINES, Y2, Y0
	VPANDN   Y0, Y4, Y0
	VPAND    EACH_BYTE, Y4, Y7
	VPCMPGTQ ZERO, Y7, Y6
	VPADDQ   Y6, Y7, Y5 // the bytes before the point
	VPAND    Y5, Y7, Y7
	VPOR     Y7, Y0, Y0
	VPSUBQ   Y0, ZERO, Y7
	VPOR     Y7, Y0, Y0
	VPOR     Y0, Y10, Y10

	// Close the gap of the point, and count the digits after it (Y8) and before it (Y1).
	VPOR     Y5, Y4, Y4
	VPAND    Y5, Y2, Y7
	VPSLLQ   $8, Y7, Y7
	VPANDN   Y2, Y4, Y2
	VPOR     Y7, Y2, Y2
	VPAND    EACH_BYTE, Y6, Y8
	VPANDN   Y8, Y4, Y8
	VPSADBW  ZERO, Y8, Y8
	VPADDQ   Y6, Y1, Y1
	VPSUBQ   Y8, Y1, Y1
	VPSUBQ   ONE, Y1, Y0
	VPOR     Y0, Y10, Y10
	VPCMPGTQ ONE, Y1, Y0
	VPCMPEQQ ZERO, Y3, Y3
	VPAND    Y3, Y0, Y0 // a leading zero
	VPOR     Y0, Y10, Y10
	VPCMPEQQ ZERO, Y2, Y0
	VPAND    Y9, Y0, Y0 // a negative zero
	VPOR     Y0, Y10, Y10
	VPCMPGTQ Y10, ZERO, Y10

	VPMADDUBSW   TENS, Y2, Y2
	VPMADDWD     HUNDREDS, Y2, Y2
	VPSRLQ       $32, Y2, Y3
	VPMULUDQ     MYRIAD, Y2, Y2
	VPADDQ       Y3, Y2, Y2
	VPXOR        Y9, Y2, Y2
	VPSUBQ       Y9, Y2, Y2
	VPANDN       Y2, Y10, Y2
	VMOVDQU      Y2, (DI)
	VPSLLQ       $8, Y8, Y8
	VPOR         Y8, Y1, Y1
	VPANDN       Y1, Y10, Y1
	VEXTRACTI128 $1, Y1, X0
	VPACKUSDW    X0, X1, X1
	VPACKUSDW    X1, X1, X1
	VMOVQ        X1, (DX)

	ADDQ   $32, BX
	ADDQ   $32, DI
	ADDQ   $8, DX
	SUBQ   $4, CX
	JNZ    four
	VPTEST LEFT, LEFT
	SETNE  long+48(FP)
	VZEROUPPER
	RET
