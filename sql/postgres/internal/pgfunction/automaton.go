package pgfunction

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// boundaryGroup starts the name of the empty group that stands for a word boundary. The letter of its escape ends it.
const boundaryGroup = "boundary_"

// An automaton runs a compiled pattern in time that is linear in the text. It does the two things that Go's
// matcher cannot: it knows the words of every script, and it can prefer the shortest match.
type automaton struct {
	program  *syntax.Prog
	shortest bool
	// boundaries has, for each group, the letter of its escape if it stands for a word boundary.
	boundaries []byte
	// reached has the last step at which each instruction was reached.
	reached []int
	step    int
}

// A thread is one way of matching so far. Threads share their groups, and so never change them.
type thread struct {
	at     uint32
	groups []int
}

// A gap is the place between two characters, which are -1 beyond the text.
type gap struct {
	offset        int
	before, after rune
}

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r)
}

// is reports whether g is the word boundary that a letter names. Any gap passes for no letter.
func (g gap) is(letter byte) bool {
	switch letter {
	case 'm':
		return !isWordRune(g.before) && isWordRune(g.after)
	case 'M':
		return isWordRune(g.before) && !isWordRune(g.after)
	case 'y', 'Y':
		return (isWordRune(g.before) != isWordRune(g.after)) == (letter == 'y')
	}
	return true
}

// find returns the offsets of the leftmost match that starts at from or later, and of its groups, or nil.
func (a *automaton) find(text string, from int) []int {
	var best []int
	var threads, advanced []thread
	here := gap{offset: from, before: -1}
	if from > 0 {
		here.before, _ = utf8.DecodeLastRuneInString(text[:from])
	}
	for size := 1; size > 0 && (best == nil || len(advanced) > 0); here.offset, here.before = here.offset+size, here.after {
		if here.after, size = utf8.DecodeRuneInString(text[here.offset:]); size == 0 {
			here.after = -1
		}
		if best == nil {
			groups := slices.Repeat([]int{-1}, 2*len(a.boundaries))
			groups[0] = here.offset
			advanced = append(advanced, thread{uint32(a.program.Start), groups})
		}
		a.step++
		threads = threads[:0]
		for _, t := range advanced {
			threads = a.follow(threads, t, here)
		}
		advanced = advanced[:0]
		for _, t := range threads {
			switch inst := &a.program.Inst[t.at]; {
			case best != nil && (t.groups[0] > best[0] || a.shortest && t.groups[0] == best[0]):
			case inst.Op == syntax.InstMatch:
				best = slices.Clone(t.groups)
				best[1] = here.offset
			case inst.MatchRune(here.after):
				advanced = append(advanced, thread{inst.Out, t.groups})
			}
		}
	}
	return a.withoutBoundaries(best)
}

// follow appends the threads that t becomes without reading a character, the preferred ones first.
func (a *automaton) follow(threads []thread, t thread, here gap) []thread {
	for a.reached[t.at] != a.step {
		a.reached[t.at] = a.step
		inst := &a.program.Inst[t.at]
		next := inst.Out
		switch inst.Op {
		case syntax.InstNop:
		case syntax.InstFail:
			return threads
		case syntax.InstAlt, syntax.InstAltMatch:
			threads = a.follow(threads, thread{inst.Out, t.groups}, here)
			next = inst.Arg
		case syntax.InstEmptyWidth:
			if !inst.MatchEmptyWidth(here.before, here.after) {
				return threads
			}
		case syntax.InstCapture:
			if letter := a.boundaries[inst.Arg/2]; !here.is(letter) {
				return threads
			} else if letter == 0 {
				t.groups = slices.Clone(t.groups)
				t.groups[inst.Arg] = here.offset
			}
		default:
			return append(threads, t)
		}
		t.at = next
	}
	return threads
}

func (a *automaton) withoutBoundaries(match []int) []int {
	kept := match[:0]
	for i, offset := range match {
		if a.boundaries[i/2] == 0 {
			kept = append(kept, offset)
		}
	}
	return kept
}

// preference returns what the first choice in re prefers: 1 for more text, -1 for less, or 0 if it has none.
// In PostgreSQL that holds for the whole match.
func preference(re *syntax.Regexp) int {
	switch re.Op {
	case syntax.OpAlternate:
		return 1
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Min == re.Max {
			break
		}
		if re.Flags&syntax.NonGreedy != 0 {
			return -1
		}
		return 1
	}
	for _, sub := range re.Sub {
		if preferred := preference(sub); preferred != 0 {
			return preferred
		}
	}
	return 0
}
