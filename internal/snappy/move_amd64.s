//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// R15 is the decoder and DX the cursors.
// R8 to R11 are the ends of the lanes' moves, which SI counts up to from below.
// R12, R13, R14 and DI are where the lanes write.
#define LOAD(i, moves, out) \
	MOVQ (i*cursor__size+cursor_move)(DX), moves; \
	LEAQ (moves)(SI*4), moves; \
	MOVQ (i*cursor__size+cursor_at)(DX), out; \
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
	MOVQ out, (i*cursor__size+cursor_at)(DX)

#define FINISH \
	SAVE(0, R12); \
	SAVE(1, R13); \
	SAVE(2, R14); \
	SAVE(3, DI); \
	VZEROUPPER

// SHORT carries out a short move, and jumps to other with the rest.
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

// LONG carries out a move that does not overlap its output, and jumps to other with the rest.
#define LONG(i, moves, out, other, back) \
	MOVL    (moves)(SI*4), AX; \
	MOVBLZX 3(moves)(SI*4), CX; \
	TESTL   $0x7e0000, AX; \
	JNE     other; \
	ANDL    $0x1ffff, AX; \
	VMOVDQU (i*lane__size)(R15)(AX*1), Y0; \
	VMOVDQU (i*lane__size+32)(R15)(AX*1), Y1; \
	VMOVDQU Y0, (out); \
	VMOVDQU Y1, 32(out); \
back: \
	ADDQ    CX, out

// SPLIT leaves the source of the move in AX, and the offset of its pattern in BX.
#define SPLIT \
	RORXL $11, AX, BX; \
	ANDL  $0x1fc0, BX; \
	ANDL  $0x1ffff, AX

// OTHER carries out the move in AX: in four steps, or by shuffling if its period is under one step.
#define OTHER(i, out, other, shuffle, back) \
other: \
	SPLIT; \
	LEAQ    (i*lane__size)(R15)(AX*1), AX; \
	CMPL    BX, $(16*64); \
	JCS     shuffle; \
	VMOVDQU (AX), X0; \
	VMOVDQU X0, (out); \
	VMOVDQU 16(AX), X0; \
	VMOVDQU X0, 16(out); \
	VMOVDQU 32(AX), X0; \
	VMOVDQU X0, 32(out); \
	VMOVDQU 48(AX), X0; \
	VMOVDQU X0, 48(out); \
	JMP     back; \
shuffle: \
	VBROADCASTI128 (AX), Y0; \
	VPSHUFB decoder_patterns(R15)(BX*1), Y0, Y1; \
	VPSHUFB (decoder_patterns+32)(R15)(BX*1), Y0, Y0; \
	VMOVDQU Y1, (out); \
	VMOVDQU Y0, 32(out); \
	JMP     back

#define OTHERS \
	OTHER(0, R12, other0, shuffle0, back0); \
	OTHER(1, R13, other1, shuffle1, back1); \
	OTHER(2, R14, other2, shuffle2, back2); \
	OTHER(3, DI, other3, shuffle3, back3)

// ANY carries out any move, by arranging 64 bytes of its source in the pattern of its period.
#define ANY(i, moves, out) \
	MOVL      (moves)(SI*4), AX; \
	MOVBLZX   3(moves)(SI*4), CX; \
	SPLIT; \
	VMOVDQU64 decoder_patterns(R15)(BX*1), Z1; \
	VPERMB    (i*lane__size)(R15)(AX*1), Z1, Z0; \
	VMOVDQU64 Z0, (out); \
	ADDQ      CX, out

// func moveFirstAVX2(d *decoder, cursors *[lanes]cursor, n int, long bool)
// It is for when only the first lane has moves, as in a page of one block.
TEXT ·moveFirstAVX2(SB), NOSPLIT, $0-25
	MOVQ d+0(FP), R15
	MOVQ cursors+8(FP), DX
	MOVQ n+16(FP), SI
	START
	CMPB long+24(FP), $0
	JNE  long
	PCALIGN $64
short:
	SHORT(0, R8, R12, other0, back0)
	INCQ SI
	JNE  short
	JMP  done
	PCALIGN $64
long:
	LONG(0, R8, R12, other1, back1)
	INCQ SI
	JNE  long
done:
	FINISH
	RET
	OTHER(0, R12, other0, shuffle0, back0)
	OTHER(0, R12, other1, shuffle1, back1)

// func moveShortAVX2(d *decoder, cursors *[lanes]cursor, n int)
// It is for blocks in which nearly every move is short, so that its branches are predictable.
TEXT ·moveShortAVX2(SB), NOSPLIT, $0-24
	MOVQ d+0(FP), R15
	MOVQ cursors+8(FP), DX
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
	FINISH
	RET
	OTHERS

// func moveLongAVX2(d *decoder, cursors *[lanes]cursor, n int)
TEXT ·moveLongAVX2(SB), NOSPLIT, $0-24
	MOVQ d+0(FP), R15
	MOVQ cursors+8(FP), DX
	MOVQ n+16(FP), SI
	START
	PCALIGN $64
loop:
	LONG(0, R8, R12, other0, back0)
	LONG(1, R9, R13, other1, back1)
	LONG(2, R10, R14, other2, back2)
	LONG(3, R11, DI, other3, back3)
	INCQ SI
	JNE  loop
	FINISH
	RET
	OTHERS

// func moveAnyAVX512(d *decoder, cursors *[lanes]cursor, n int)
// It treats all moves alike, and has no branch to mispredict.
TEXT ·moveAnyAVX512(SB), NOSPLIT, $0-24
	MOVQ d+0(FP), R15
	MOVQ cursors+8(FP), DX
	MOVQ n+16(FP), SI
	START
	PCALIGN $64
loop:
	ANY(0, R8, R12)
	ANY(1, R9, R13)
	ANY(2, R10, R14)
	ANY(3, R11, DI)
	INCQ SI
	JNE  loop
	FINISH
	RET
