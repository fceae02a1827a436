//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define LL R8  // the states
#define OF R9
#define ML R10
#define BIT R11 // the stream's position, as the address of a bit
#define LEFT R14
#define S R15

// ADVANCE moves a state on by the lowest bits of DX, and leaves its old entry in e.
#define ADVANCE(state, e) \
	MOVQ    tables_entries(S)(state*8), e; \
	MOVWLZX (tables_entries+2)(S)(state*8), state; \
	BZHIQ   e, DX, AX; \
	SHRXQ   e, DX, DX; \
	ADDL    AX, state

// VALUE turns the entry e into its value, by the lowest bits of DX.
#define VALUE(e) \
	RORXQ $8, e, BX; \
	SHRQ  $32, e; \
	BZHIQ BX, DX, AX; \
	ADDL  AX, e

// func runSequences(s *sequences, n int) int
// DI is the output and SI the literals. Short moves pass their ends by less than Slack.
TEXT ·runSequences(SB), NOSPLIT, $24-24
	MOVQ s+0(FP), S
	MOVQ n+8(FP), LEFT
	MOVQ (sequences_states+8*const_literalLength)(S), LL
	MOVQ (sequences_states+8*const_offset)(S), OF
	MOVQ (sequences_states+8*const_matchLength)(S), ML
	VMOVDQU sequences_recent(S), X2
	MOVQ sequences_src(S), AX
	SHLQ $3, AX
	MOVQ sequences_position(S), BIT
	ADDQ AX, BIT
	ADDQ sequences_floor(S), AX
	MOVQ AX, floor-8(SP)
	MOVQ sequences_dst(S), DI
	MOVQ (sequences_dst+8)(S), AX
	ADDQ DI, AX
	MOVQ AX, dstEnd-16(SP)
	ADDQ sequences_written(S), DI
	MOVQ sequences_literals(S), SI
	MOVQ (sequences_literals+8)(S), AX
	ADDQ SI, AX
	MOVQ AX, literalsEnd-24(SP)
	ADDQ sequences_taken(S), SI

	PCALIGN $64
loop:
	// One load has all six numbers. Shifted down by their total width, they come off from the last.
	// It reaches seven bytes below the stream at most, where the headers are.
	MOVBLZX tables_widths(S)(OF*1), AX
	MOVBLZX tables_widths(S)(ML*1), BX
	MOVBLZX tables_widths(S)(LL*1), CX
	ADDL    BX, AX
	ADDL    CX, AX
	CMPL    AX, $56
	JHI     done
	MOVQ    BIT, DX
	SHRQ    $3, DX
	MOVL    BIT, BX
	ORL     $56, BX
	SUBL    AX, BX
	SHRXQ   BX, -7(DX), DX
	SUBQ    AX, BIT
	CMPQ    BIT, floor-8(SP)
	JCS     damaged
	ADVANCE(OF, CX)
	ADVANCE(ML, R13)
	ADVANCE(LL, R12)
	VALUE(R12) // the number of literals
	SHRXQ BX, DX, DX
	VALUE(R13) // the length of the match
	SHRXQ BX, DX, DX
	VALUE(CX)

	// CX becomes the offset, by a shuffle of the recent ones and the new.
	VPINSRD $3, CX, X2, X2
	CMPL    R12, $1
	ADCL    $-1, CX
	MOVL    $4, AX
	CMPL    CX, AX
	CMOVLHI AX, CX
	SHLL    $5, CX
	VPERMILPS sequences_choices(S)(CX*1), X2, X2
	VPADDD  (sequences_choices+16)(S)(CX*1), X2, X2
	VMOVD   X2, CX

	VMOVDQU (SI), X0
	VMOVDQU X0, (DI)
	ADDQ    R12, SI
	ADDQ    R12, DI
	CMPQ    SI, literalsEnd-24(SP)
	JHI     damaged
	LEAQ    (DI)(R13*1), DX
	CMPQ    DX, dstEnd-16(SP)
	JHI     damaged
	CMPL    R12, $16
	JHI     literals
match:
	MOVQ    DI, BX
	SUBQ    CX, BX
	CMPQ    BX, sequences_dst(S)
	JLT     damaged
	CMPL    CX, R13
	JCS     overlap
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (DI)
	CMPL    R13, $32
	JHI     long
next:
	MOVQ DX, DI
	DECQ LEFT
	JNE  loop

done:
	MOVQ LL, (sequences_states+8*const_literalLength)(S)
	MOVQ OF, (sequences_states+8*const_offset)(S)
	MOVQ ML, (sequences_states+8*const_matchLength)(S)
	VMOVDQU X2, sequences_recent(S)
	SUBQ floor-8(SP), BIT
	ADDQ sequences_floor(S), BIT
	MOVQ BIT, sequences_position(S)
	SUBQ sequences_dst(S), DI
	MOVQ DI, sequences_written(S)
	SUBQ sequences_literals(S), SI
	MOVQ SI, sequences_taken(S)
	MOVQ LEFT, ret+16(FP)
	VZEROUPPER
	RET
damaged:
	MOVQ $-1, ret+16(FP)
	VZEROUPPER
	RET

literals: // the rest of more than 16
	NEGQ R12
more:
	VMOVDQU 16(SI)(R12*1), Y0
	VMOVDQU Y0, 16(DI)(R12*1)
	ADDQ    $32, R12
	CMPQ    R12, $-16
	JLT     more
	JMP     match

long: // the rest of a match of more than 32 bytes, whose offset is no less
	ADDQ    $32, BX
	ADDQ    $32, DI
	CMPQ    DI, DX
	JCC     next
	VMOVDQU (BX), Y0
	VMOVDQU Y0, (DI)
	JMP     long

overlap:
	CMPL CX, $16
	JCS  pattern
steps:
	VMOVDQU (BX), X0
	VMOVDQU X0, (DI)
	ADDQ    $16, BX
	ADDQ    $16, DI
	CMPQ    DI, DX
	JCS     steps
	JMP     next
pattern:
	MOVBLZX sequences_strides(S)(CX*1), AX
	SHLL    $4, CX
	JEQ     damaged
	VMOVDQU (BX), X0
	VPSHUFB sequences_patterns(S)(CX*1), X0, X0
repeat:
	VMOVDQU X0, (DI)
	ADDQ    AX, DI
	CMPQ    DI, DX
	JCS     repeat
	JMP     next
