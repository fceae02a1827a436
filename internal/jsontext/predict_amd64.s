//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// SI is the text, R11 its length and DX the position. R8 is the state, and BX the step being tried.
// A value starts at CX and ends at DI, and AX becomes the low half of its token.

// BITS loads into R13 the bits of a bitmap from a position. At least 56 are real, and zeros follow.
#define BITS(bitmap, at) \
	MOVQ  at, R13;              \
	SHRQ  $3, R13;              \
	MOVL  at, R12;              \
	ANDL  $7, R12;              \
	SHRXQ R12, (bitmap)(R13*1), R13

// func predictAVX2(s *Shredder, from *state) *state
TEXT ·predictAVX2(SB), NOSPLIT, $0-24
	MOVQ s+0(FP), AX
	MOVQ from+8(FP), BX
	MOVQ (Shredder_Scanner+Scanner_Text)(AX), SI
	MOVQ (Shredder_Scanner+Scanner_Text+8)(AX), R11
	MOVQ (Shredder_Scanner+Scanner_At)(AX), DX
	MOVQ (Shredder_index+index_stops)(AX), R9
	MOVQ (Shredder_index+index_nonDigits)(AX), R10

enter:
	MOVQ    BX, R8
	VMOVDQU (SI)(DX*1), Y0

try:
	VPCMPEQB  step_head(BX), Y0, Y1
	VPMOVMSKB Y1, AX
	ANDNL     step_headBits(BX), AX, AX
	JNZ       other
	MOVQ      (step_literal+8)(BX), CX
	ADDQ      DX, CX
	MOVBLZX   step_headOp(BX), AX
	CMPL      AX, $const_opNumber
	JEQ       number
	CMPL      AX, $const_opString
	JNE       word

	BITS(R9, CX)
	TZCNTQ R13, AX
	JCS    leave
	LEAQ   1(CX)(AX*1), DI
	CMPB   -1(SI)(DI*1), $'"'
	JNE    leave
	SHLL   $4, AX
	ORL    $const_String, AX

emit:
	CMPQ  DI, R11
	JGT   leave
	MOVQ  step_tokens(BX), R12
	TESTQ R12, R12
	JZ    next
	MOVQ  8(R12), R13
	CMPQ  R13, 16(R12)
	JEQ   leave
	SHLQ  $32, CX
	ORQ   CX, AX
	MOVQ  (R12), CX
	MOVQ  AX, (CX)(R13*8)
	INCQ  R13
	MOVQ  R13, 8(R12)

next:
	MOVQ DI, DX
	MOVQ step_next(BX), BX
	JMP  enter

number:
	MOVQ CX, DI
	CMPB (SI)(CX*1), $'-'
	JNE  digits
	INCQ DI

digits:
	BITS(R10, DI)
	TZCNTQ R13, R12
	JBE    other              // no digit, or no end in reach
	CMPB   (SI)(DI*1), $'0'
	JNE    whole
	CMPL   R12, $1
	JNE    leave

whole:
	ADDQ    DI, R12
	MOVL    $const_Integer, R14
	MOVBLZX (SI)(R12*1), AX
	CMPL    AX, $'.'
	JNE     ended
	BLSRQ   R13, R13
	TZCNTQ  R13, R13
	JCS     leave
	LEAQ    1(R12), AX
	LEAQ    (DI)(R13*1), R12
	CMPQ    R12, AX
	JEQ     leave
	MOVL    $const_Fraction, R14
	MOVBLZX (SI)(R12*1), AX

ended:
	ORL  $0x20, AX
	CMPL AX, $'e'
	JEQ  leave
	MOVQ R12, DI
	SUBL CX, R12
	SHLL $4, R12
	LEAL (R12)(R14*1), AX
	JMP  emit

word:
	MOVQ CX, DI
	CMPL AX, $const_opLiteral
	JNE  boolean
	MOVL step_token(BX), AX
	MOVL (step_token+4)(BX), CX
	ADDQ DX, CX
	JMP  emit

boolean:
	CMPL    AX, $const_opBoolean
	JNE     end
	MOVL    (SI)(CX*1), R12
	XORL    R13, R13
	CMPL    R12, $const_trueWord
	SETEQ   R13
	XORL    $(const_falseWord&0xFFFFFFFF), R12
	MOVBLZX 4(SI)(CX*1), AX
	XORL    $'e', AX
	ORL     AX, R12
	LEAL    -1(R13), AX
	TESTL   AX, R12           // neither true nor false
	JNZ     other
	ADDQ    $5, DI
	SUBQ    R13, DI
	IMUL3L  $-15, R13, AX     // true is one byte shorter, and the next kind
	ADDL    $(5<<4+const_False), AX
	JMP     emit

end:
	CMPL AX, $const_opEnd
	JNE  leave
	CMPQ DI, R11
	JGT  leave
	MOVQ DI, DX
	XORL R8, R8
	JMP  leave

other:
	MOVQ  step_other(BX), BX
	TESTQ BX, BX
	JNZ   try

leave:
	MOVQ s+0(FP), AX
	MOVQ DX, (Shredder_Scanner+Scanner_At)(AX)
	MOVQ R8, ret+16(FP)
	VZEROUPPER
	RET
