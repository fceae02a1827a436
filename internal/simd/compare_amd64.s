//go:build !purego

#include "textflag.h"

// Every kernel is a loop over steps of 16 rows, given a TEST of one register of rows.
// DI is the output, SI and DX the inputs, AX the row and CX the row count. X12 is a 1 in each
// byte, X13 the flag for a failed test, X14 that for a passed one, and registers 10 and 11 the constants.

#define ENTER \
	MOVQ         out+0(FP), DI; \
	MOVQ         n+8(FP), CX; \
	MOVL         $1, AX; \
	VMOVD        AX, X12; \
	VPBROADCASTB X12, X12; \
	VPBROADCASTB negate+16(FP), X13; \
	VPXOR        X12, X13, X14; \
	XORL         AX, AX

#define ENTER_RANGE(BROADCAST, first, second) \
	ENTER; \
	MOVQ      in+24(FP), SI; \
	BROADCAST x+32(FP), first; \
	BROADCAST y+40(FP), second

#define ENTER_PAIR \
	ENTER; \
	MOVQ a+24(FP), SI; \
	MOVQ b+32(FP), DX

// NEXT stores the 16 flags in X0, and loops or returns.
#define NEXT \
	VMOVDQU X0, (DI)(AX*1); \
	ADDQ    $16, AX; \
	CMPQ    AX, CX; \
	JB      step; \
	VZEROUPPER; \
	RET

// With AVX2 a TEST leaves lanes of all ones or zeros, which are packed into bytes. Packing works
// within each half of a register, so a shuffle restores the order.
#define LOOP32_AVX2(TEST) \
step: \
	TEST(0, Y0); \
	TEST(32, Y1); \
	VPACKSSDW    Y1, Y0, Y0; \
	VEXTRACTI128 $1, Y0, X1; \
	VPACKSSWB    X1, X0, X0; \
	VPSHUFD      $0xD8, X0, X0; \
	VPAND        X12, X0, X0; \
	VPXOR        X13, X0, X0; \
	NEXT

#define LOOP64_AVX2(TEST) \
step: \
	TEST(0, Y0); \
	TEST(32, Y1); \
	TEST(64, Y2); \
	TEST(96, Y3); \
	VPACKSSDW    Y1, Y0, Y0; \
	VPACKSSDW    Y3, Y2, Y2; \
	VPACKSSDW    Y2, Y0, Y0; \
	VEXTRACTI128 $1, Y0, X1; \
	VPUNPCKHDQ   X1, X0, X2; \
	VPUNPCKLDQ   X1, X0, X0; \
	VPACKSSWB    X2, X0, X0; \
	VPAND        X12, X0, X0; \
	VPXOR        X13, X0, X0; \
	NEXT

// With AVX-512 a TEST leaves a mask, which picks between the two flags.
#define LOOP32_AVX512(TEST) \
step: \
	TEST(0, K1); \
	VPBLENDMB X14, X13, K1, X0; \
	NEXT

#define LOOP64_AVX512(TEST) \
step: \
	TEST(0, K1); \
	TEST(64, K2); \
	KUNPCKBW  K1, K2, K1; \
	VPBLENDMB X14, X13, K1, X0; \
	NEXT

// The predicates of VCMPPD.
#define EQUAL $0x00
#define UNORDERED $0x03
#define ORDERED $0x07
#define AT_MOST $0x12
#define NOT_AT_MOST $0x16
#define AT_LEAST $0x1D

// Outside: in - x > y.
#define OUTSIDE32_Y(at, r) VMOVDQU at(SI)(AX*4), r; VPSUBD Y10, r, r; VPCMPGTD Y11, r, r
#define OUTSIDE64_Y(at, r) VMOVDQU at(SI)(AX*8), r; VPSUBQ Y10, r, r; VPCMPGTQ Y11, r, r
#define OUTSIDE32_Z(at, k) VMOVDQU32 at(SI)(AX*4), Z0; VPSUBD Z10, Z0, Z0; VPCMPGTD Z11, Z0, k
#define OUTSIDE64_Z(at, k) VMOVDQU64 at(SI)(AX*8), Z0; VPSUBQ Z10, Z0, Z0; VPCMPGTQ Z11, Z0, k

#define GREATER32_Y(at, r) VMOVDQU at(SI)(AX*4), r; VPCMPGTD at(DX)(AX*4), r, r
#define GREATER64_Y(at, r) VMOVDQU at(SI)(AX*8), r; VPCMPGTQ at(DX)(AX*8), r, r
#define GREATER32_Z(at, k) VMOVDQU32 at(SI)(AX*4), Z0; VPCMPGTD at(DX)(AX*4), Z0, k
#define GREATER64_Z(at, k) VMOVDQU64 at(SI)(AX*8), Z0; VPCMPGTQ at(DX)(AX*8), Z0, k

#define EQUAL32_Y(at, r) VMOVDQU at(SI)(AX*4), r; VPCMPEQD at(DX)(AX*4), r, r
#define EQUAL64_Y(at, r) VMOVDQU at(SI)(AX*8), r; VPCMPEQQ at(DX)(AX*8), r, r
#define EQUAL32_Z(at, k) VMOVDQU32 at(SI)(AX*4), Z0; VPCMPEQD at(DX)(AX*4), Z0, k
#define EQUAL64_Z(at, k) VMOVDQU64 at(SI)(AX*8), Z0; VPCMPEQQ at(DX)(AX*8), Z0, k

// Within: x <= in <= y.
#define WITHIN_FLOATS_Y(at, r) \
	VMOVUPD at(SI)(AX*8), Y4; \
	VCMPPD  AT_LEAST, Y10, Y4, r; \
	VCMPPD  AT_MOST, Y11, Y4, Y4; \
	VPAND   Y4, r, r

#define WITHIN_FLOATS_Z(at, k) \
	VMOVUPD at(SI)(AX*8), Z4; \
	VCMPPD  AT_LEAST, Z10, Z4, K3; \
	VCMPPD  AT_MOST, Z11, Z4, K3, k

// Greater: b is a number, and a is not at most b.
#define GREATER_FLOATS_Y(at, r) \
	VMOVUPD at(SI)(AX*8), Y4; \
	VMOVUPD at(DX)(AX*8), Y5; \
	VCMPPD  NOT_AT_MOST, Y5, Y4, r; \
	VCMPPD  ORDERED, Y5, Y5, Y5; \
	VPAND   Y5, r, r

#define GREATER_FLOATS_Z(at, k) \
	VMOVUPD at(SI)(AX*8), Z4; \
	VMOVUPD at(DX)(AX*8), Z5; \
	VCMPPD  ORDERED, Z5, Z5, K3; \
	VCMPPD  NOT_AT_MOST, Z5, Z4, K3, k

// Equal: as numbers, or both NaN.
#define EQUAL_FLOATS_Y(at, r) \
	VMOVUPD at(SI)(AX*8), Y4; \
	VMOVUPD at(DX)(AX*8), Y5; \
	VCMPPD  EQUAL, Y5, Y4, r; \
	VCMPPD  UNORDERED, Y4, Y4, Y4; \
	VCMPPD  UNORDERED, Y5, Y5, Y5; \
	VPAND   Y4, Y5, Y5; \
	VPOR    Y5, r, r

#define EQUAL_FLOATS_Z(at, k) \
	VMOVUPD at(SI)(AX*8), Z4; \
	VMOVUPD at(DX)(AX*8), Z5; \
	VCMPPD  EQUAL, Z5, Z4, k; \
	VCMPPD  UNORDERED, Z4, Z4, K3; \
	VCMPPD  UNORDERED, Z5, Z5, K3, K3; \
	KORB    K3, k, k

TEXT ·outside32AVX2(SB), NOSPLIT, $0-48
	ENTER_RANGE(VPBROADCASTD, Y10, Y11)
	LOOP32_AVX2(OUTSIDE32_Y)

TEXT ·outside32AVX512(SB), NOSPLIT, $0-48
	ENTER_RANGE(VPBROADCASTD, Z10, Z11)
	LOOP32_AVX512(OUTSIDE32_Z)

TEXT ·outside64AVX2(SB), NOSPLIT, $0-48
	ENTER_RANGE(VPBROADCASTQ, Y10, Y11)
	LOOP64_AVX2(OUTSIDE64_Y)

TEXT ·outside64AVX512(SB), NOSPLIT, $0-48
	ENTER_RANGE(VPBROADCASTQ, Z10, Z11)
	LOOP64_AVX512(OUTSIDE64_Z)

TEXT ·withinFloatsAVX2(SB), NOSPLIT, $0-48
	ENTER_RANGE(VPBROADCASTQ, Y10, Y11)
	LOOP64_AVX2(WITHIN_FLOATS_Y)

TEXT ·withinFloatsAVX512(SB), NOSPLIT, $0-48
	ENTER_RANGE(VPBROADCASTQ, Z10, Z11)
	LOOP64_AVX512(WITHIN_FLOATS_Z)

TEXT ·greater32AVX2(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP32_AVX2(GREATER32_Y)

TEXT ·greater32AVX512(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP32_AVX512(GREATER32_Z)

TEXT ·greater64AVX2(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP64_AVX2(GREATER64_Y)

TEXT ·greater64AVX512(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP64_AVX512(GREATER64_Z)

TEXT ·greaterFloatsAVX2(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP64_AVX2(GREATER_FLOATS_Y)

TEXT ·greaterFloatsAVX512(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP64_AVX512(GREATER_FLOATS_Z)

TEXT ·equal32AVX2(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP32_AVX2(EQUAL32_Y)

TEXT ·equal32AVX512(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP32_AVX512(EQUAL32_Z)

TEXT ·equal64AVX2(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP64_AVX2(EQUAL64_Y)

TEXT ·equal64AVX512(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP64_AVX512(EQUAL64_Z)

TEXT ·equalFloatsAVX2(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP64_AVX2(EQUAL_FLOATS_Y)

TEXT ·equalFloatsAVX512(SB), NOSPLIT, $0-40
	ENTER_PAIR
	LOOP64_AVX512(EQUAL_FLOATS_Z)
