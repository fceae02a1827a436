package javaregex

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/gosql/gosql/internal/simd"
)

type opcode uint8

const (
	opMatch   opcode = iota
	opLiteral        // text
	opOne            // one character of class
	opRun            // as many characters of class as the rest allows
	opFork           // next, or else other
	opSave           // the position, as bound other
	opAssert         // the position is as empty requires
	opGiveUp         // leave the search to another engine
)

// An instruction is a node of the graph that a backtracker walks.
type instruction struct {
	op          opcode
	empty       syntax.EmptyOp
	next, other int
	text        string
	class       *class
	// follow has the bytes that what comes after a run can start with.
	follow *byteSet
}

type byteSet [256]bool

// A class is a set of characters.
type class struct {
	// bytes has the ASCII members, and every other byte if all other characters are members.
	bytes byteSet
	// wide has the ranges as pairs if only some of the characters past ASCII are members.
	wide []rune
}

func newClass(pairs []rune) *class {
	c := new(class)
	for pair := range slices.Chunk(pairs, 2) {
		for member := pair[0]; member <= min(pair[1], unicode.MaxASCII); member++ {
			c.bytes[member] = true
		}
		if pair[0] <= utf8.RuneSelf && pair[1] == unicode.MaxRune {
			simd.Fill(c.bytes[utf8.RuneSelf:], true)
		} else if pair[1] > unicode.MaxASCII {
			c.wide = pairs
		}
	}
	return c
}

// size returns the bytes in the first character of text if that is a member, or else 0.
func (c *class) size(text string) int {
	if text == "" {
		return 0
	}
	if text[0] < utf8.RuneSelf {
		return simd.Bit(c.bytes[text[0]])
	}
	first, size := utf8.DecodeRuneInString(text)
	at, atEdge := slices.BinarySearch(c.wide, first)
	return size * simd.Bit(c.bytes[text[0]] || atEdge || at%2 == 1)
}

// run returns where the members that start at text[at] end.
func (c *class) run(text string, at int) int {
	for {
		for at < len(text) && c.bytes[text[at]] {
			at++
		}
		if c.wide == nil {
			return at
		}
		size := c.size(text[at:])
		if size == 0 {
			return at
		}
		at += size
	}
}

// maxInstructions keeps compiling cheap. A larger pattern is left to Go's regexp.
const maxInstructions = 1000

// A program is built from its end. Instruction 0 is the match, and instruction 1 gives up.
type program []instruction

const giveUp = 1

func (p *program) add(in instruction) int {
	*p = append(*p, in)
	return len(*p) - 1
}

func classOf(tree *syntax.Regexp) *class {
	switch {
	case tree.Op == syntax.OpCharClass:
		return newClass(tree.Rune)
	case tree.Op == syntax.OpAnyChar:
		return newClass([]rune{0, unicode.MaxRune})
	case tree.Op == syntax.OpAnyCharNotNL:
		return newClass([]rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune})
	case tree.Op != syntax.OpLiteral || len(tree.Rune) != 1:
		return nil
	}
	members := set{{tree.Rune[0], tree.Rune[0]}}
	if tree.Flags&syntax.FoldCase != 0 {
		members = members.folded(unicode.MaxRune).tidy()
	}
	var pairs []rune
	for _, r := range members {
		pairs = append(pairs, r.lo, r.hi)
	}
	return newClass(pairs)
}

// compile adds the instructions that match tree and go on to next, and returns the first.
func (p *program) compile(tree *syntax.Regexp, next int) int {
	if len(*p) > maxInstructions {
		return giveUp
	}
	switch tree.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		return p.literal(tree, next)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return p.add(instruction{op: opOne, class: classOf(tree), next: next})
	case syntax.OpBeginText:
		return p.add(instruction{op: opAssert, empty: syntax.EmptyBeginText, next: next})
	case syntax.OpEndText:
		return p.add(instruction{op: opAssert, empty: syntax.EmptyEndText, next: next})
	case syntax.OpWordBoundary:
		return p.add(instruction{op: opAssert, empty: syntax.EmptyWordBoundary, next: next})
	case syntax.OpNoWordBoundary:
		return p.add(instruction{op: opAssert, empty: syntax.EmptyNoWordBoundary, next: next})
	case syntax.OpCapture:
		next = p.add(instruction{op: opSave, other: 2*tree.Cap + 1, next: next})
		return p.add(instruction{op: opSave, other: 2 * tree.Cap, next: p.compile(tree.Sub[0], next)})
	case syntax.OpConcat:
		for _, sub := range slices.Backward(tree.Sub) {
			next = p.compile(sub, next)
		}
		return next
	case syntax.OpAlternate:
		first := p.compile(tree.Sub[len(tree.Sub)-1], next)
		for _, sub := range slices.Backward(tree.Sub[:len(tree.Sub)-1]) {
			first = p.add(instruction{op: opFork, next: p.compile(sub, next), other: first})
		}
		return first
	case syntax.OpQuest:
		return p.add(fork(tree, p.compile(tree.Sub[0], next), next))
	case syntax.OpStar, syntax.OpPlus:
		return p.loop(tree, next)
	}
	return giveUp
}

func (p *program) literal(tree *syntax.Regexp, next int) int {
	if text := literalOf(tree); text != "" {
		return p.add(instruction{op: opLiteral, text: text, next: next})
	}
	for _, c := range slices.Backward(tree.Rune) {
		single := syntax.Regexp{Op: syntax.OpLiteral, Flags: tree.Flags, Rune: []rune{c}}
		next = p.add(instruction{op: opOne, class: classOf(&single), next: next})
	}
	return next
}

func fork(repeat *syntax.Regexp, body, exit int) instruction {
	if repeat.Flags&syntax.NonGreedy != 0 {
		body, exit = exit, body
	}
	return instruction{op: opFork, next: body, other: exit}
}

func (p *program) loop(tree *syntax.Regexp, next int) int {
	var star, plus int
	if members := classOf(tree.Sub[0]); members != nil && tree.Flags&syntax.NonGreedy == 0 {
		star = p.add(instruction{op: opRun, class: members, next: next})
		plus = p.add(instruction{op: opOne, class: members, next: star})
	} else {
		star = p.add(instruction{})
		plus = p.compile(tree.Sub[0], star)
		(*p)[star] = fork(tree, plus, next)
	}
	if tree.Op == syntax.OpPlus {
		return plus
	}
	return star
}

// firstBytes returns the bytes that a match from an instruction can start with: all, if it can be empty.
func (p program) firstBytes(start int) *byteSet {
	first := new(byteSet)
	seen := make([]bool, len(p))
	for pending := []int{start}; len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		switch in := &p[pending[0]]; in.op {
		case opMatch, opGiveUp:
			simd.Fill(first[:], true)
		case opLiteral:
			first[in.text[0]] = true
		case opOne, opRun:
			for c, member := range in.class.bytes {
				first[c] = first[c] || member || c >= utf8.RuneSelf && in.class.wide != nil
			}
			if in.op == opRun {
				pending = append(pending, in.next)
			}
		case opFork:
			pending = append(pending, in.next, in.other)
		default:
			pending = append(pending, in.next)
		}
	}
	return first
}
