//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R15 is the decoder. R8 to R11 are the ends of the lanes' moves, which SI counts up to from below.
// R12, R13, R14 and DI are where the lanes write.
#define LOAD(i, moves, out) \
	MOVQ (i*cursor__size+cursor_move)(AX), moves; \
	LEAQ (moves)(SI*4), moves; \
	MOVQ (i*cursor__size+cursor_at)(AX), out; \
	LEAQ (i*lane__size)(R15)(out*1), out

#define START \
	LOAD(0, R8, R12); \
	LOAD(1, R9, R13); \
	LOAD(2, R10, R14); \
	LOAD(3, R11, DI); \
	NEGQ SI

#define SAVE(i, out) \
	SUBQ R15, out; \
	SUBQ $(i*lane__size), out; \
	MOVQ out, (i*cursor__size+cursor_at)(AX)

#define FINISH \
	SAVE(0, R12); \
	SAVE(1, R13); \
	SAVE(2, R14); \
	SAVE(3, DI); \
	VZEROUPPER

// SHORT carries out a short move, or jumps to other with the move, less its length, in AX.
#define SHORT(i, moves, out, other, back) \
	MOVL    (moves)(SI*4), AX; \
	MOVBLZX 3(moves)(SI*4), CX; \
	ANDL    $0xffffff, AX; \
	CMPL    AX, $0x1ffff; \
	JHI     other; \
	VMOVDQU (i*lane__size)(R15)(AX*1), X0; \
	VMOVDQU X0, (out); \
back: \
	ADDQ    CX, out

// ANY carries out the move in AX, by arranging 64 bytes of its source in the pattern of its period.
#define ANY(i, out) \
	RORXL $11, AX, BX; \
	ANDL  $0x1fc0, BX; \
	ANDL  $0x1ffff, AX; \
	VMOVDQU64 decoder_patterns(R15)(BX*1), Z1; \
	VPERMB    (i*lane__size)(R15)(AX*1), Z1, Z0; \
	VMOVDQU64 Z0, (out)

#define LONG(i, moves, out) \
	MOVL    (moves)(SI*4), AX; \
	MOVBLZX 3(moves)(SI*4), CX; \
	ANY(i, out); \
	ADDQ    CX, out

// func moveShortAVX512(d *decoder, cursors *[lanes]cursor, n int)
// It is for blocks in which nearly every move is short, so that its branches are predictable.
TEXT ·moveShortAVX512(SB), NOSPLIT, $0-24
	MOVQ d+0(FP), R15
	MOVQ cursors+8(FP), AX
	MOVQ n+16(FP), SI
	START
	PCALIGN $64
loop:
	SHORT(0, R8, R12, other0, back0)
	SHORT(1, R9, R13, other1, back1)
	SHORT(2, R10, R14, other2, back2)
	SHORT(3, R11, DI, other3, back3)
	INCQ SI
	JNE  loop
	MOVQ cursors+8(FP), AX
	FINISH
	RET
other0:
	ANY(0, R12)
	JMP back0
other1:
	ANY(1, R13)
	JMP back1
other2:
	ANY(2, R14)
	JMP back2
other3:
	ANY(3, DI)
	JMP back3

// func moveLongAVX512(d *decoder, cursors *[lanes]cursor, n int)
// It treats all moves alike, and has no branch to mispredict.
TEXT ·moveLongAVX512(SB), NOSPLIT, $0-24
	MOVQ d+0(FP), R15
	MOVQ cursors+8(FP), AX
	MOVQ n+16(FP), SI
	START
	PCALIGN $64
loop:
	LONG(0, R8, R12)
	LONG(1, R9, R13)
	LONG(2, R10, R14)
	LONG(3, R11, DI)
	INCQ SI
	JNE  loop
	MOVQ cursors+8(FP), AX
	FINISH
	RET
