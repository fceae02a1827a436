//go:build !purego

#include "textflag.h"

// func widenAVX2(out *int64, in *int32, n int)
// It extends the signs of eight values a turn.
TEXT ·widenAVX2(SB), NOSPLIT, $0-24
	MOVQ out+0(FP), DI
	MOVQ in+8(FP), SI
	MOVQ n+16(FP), CX
loop:
	VPMOVSXDQ (SI), Y0
	VPMOVSXDQ 16(SI), Y1
	VMOVDQU   Y0, (DI)
	VMOVDQU   Y1, 32(DI)
	ADDQ $32, SI
	ADDQ $64, DI
	SUBQ $8, CX
	JNE  loop
	VZEROUPPER
	RET
