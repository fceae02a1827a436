package javaregex

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// A search may take freeSteps, and stepsPerByte for each byte of its text. It
// recurses maxDepth deep at most.
const (
	freeSteps    = 256
	stepsPerByte = 16
	maxDepth     = 2000
)

// A backtracker matches depth first, a run of characters at a time, and gives up rather than take long.
type backtracker struct {
	program  program
	start    int
	anchored bool
	// Every match starts with prefix, and with one of first.
	prefix string
	first  *byteSet
	// lead is set if the pattern starts with a run of that class. A match that fails at the start of such a run
	// has tried every end of it, so none starts within it.
	lead *class

	text   string
	bounds []int
	// steps is what is left of the allowance. It is negative once the search has given up.
	steps int
}

func newBacktracker(tree *syntax.Regexp, bounds []int) *backtracker {
	b := &backtracker{program: program{{op: opMatch}, {op: opGiveUp}}, bounds: bounds}
	b.start = b.program.compile(tree, 0)
	b.first = b.program.firstBytes(b.start)
	for i := range b.program {
		if in := &b.program[i]; in.op == opRun {
			in.follow = b.program.firstBytes(in.next)
		}
	}
	in := b.program[b.start]
	for in.op == opSave {
		in = b.program[in.next]
	}
	b.prefix, b.anchored = in.text, in.empty == syntax.EmptyBeginText
	if in.op == opRun || in.op == opOne && b.program[in.next].op == opRun && b.program[in.next].class == in.class {
		b.lead = in.class
	}
	return b
}

// find sets the bounds of the first match at or after from. Its answer counts only if it is settled.
func (b *backtracker) find(text string, from int) (found, settled bool) {
	b.text, b.steps = text, freeSteps+stepsPerByte*(len(text)-from)
	for i := range b.bounds {
		b.bounds[i] = -1
	}
	for at := from; at <= len(text) && b.steps >= 0; {
		if b.prefix != "" {
			skipped := strings.Index(text[at:], b.prefix)
			if skipped < 0 {
				return false, true
			}
			at += skipped
		}
		for !b.anchored && at < len(text) && !b.first[text[at]] {
			at++
		}
		b.bounds[0] = at
		if b.match(b.start, at, 0) {
			return true, true
		}
		if b.anchored {
			break
		}
		if b.lead != nil {
			at = b.lead.run(text, at)
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		at += max(size, 1)
	}
	return false, b.steps >= 0
}

func (b *backtracker) match(next, at, depth int) bool {
	text := b.text
	if depth > maxDepth {
		b.steps = -1
	}
	for b.steps--; b.steps >= 0; b.steps-- {
		in := &b.program[next]
		next = in.next
		switch in.op {
		case opMatch:
			b.bounds[1] = at
			return true
		case opLiteral:
			if at >= len(text) || text[at] != in.text[0] || len(in.text) > 1 && !strings.HasPrefix(text[at:], in.text) {
				return false
			}
			at += len(in.text)
		case opOne:
			size := in.class.size(text[at:])
			if size == 0 {
				return false
			}
			at += size
		case opRun:
			end := in.class.run(text, at)
			b.steps -= (end - at) / 4
			if b.giveBack(in, at, end, depth) {
				return true
			}
		case opFork:
			if b.match(next, at, depth+1) {
				return true
			}
			next = in.other
		case opSave:
			before := b.bounds[in.other]
			b.bounds[in.other] = at
			if b.match(next, at, depth+1) {
				return true
			}
			b.bounds[in.other] = before
			return false
		case opAssert:
			if context(text, at)&in.empty == 0 {
				return false
			}
		case opGiveUp:
			b.steps = 0
		}
	}
	return false
}

// giveBack tries what follows a run at each of its ends but the empty one, the longest first.
func (b *backtracker) giveBack(run *instruction, start, end, depth int) bool {
	text := b.text
	for at := end; at > start; at-- {
		possible := at == len(text) || run.follow[text[at]] && (at == end || utf8.RuneStart(text[at]))
		if possible && b.match(run.next, at, depth+1) {
			return true
		}
	}
	return false
}

// context returns what is true of a position. Only ASCII text is asked about words, so bytes stand for characters.
func context(text string, at int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before = rune(text[at-1])
	}
	if at < len(text) {
		after = rune(text[at])
	}
	return syntax.EmptyOpContext(before, after)
}
