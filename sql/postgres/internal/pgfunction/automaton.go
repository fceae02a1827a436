package pgfunction

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// boundaryGroup starts the name of the empty group that stands for a word boundary. The letter of its escape ends it.
const boundaryGroup = "boundary_"

// The roles of the groups that mark a piece of a pattern, which takes as much text as it can, or as little.
const (
	greedy = '+'
	lazy   = '-'
)

// An automaton runs a compiled pattern in time that is linear in the text. It does what Go's matcher cannot:
// it knows the words of every script, can prefer the shortest match, and divides a match among groups as PostgreSQL does.
type automaton struct {
	program  *syntax.Prog
	shortest bool
	// roles has, for each group that the pattern did not ask for, greedy, lazy or the letter of a word boundary.
	roles []byte
	// reached has the last step at which each instruction was reached, and groups those of the best thread there.
	reached []int
	groups  [][]int
	step    int
}

func newAutomaton(tree *syntax.Regexp) (a *automaton, err error) {
	a = &automaton{shortest: preference(tree) == lazy}
	for _, name := range tree.CapNames() {
		role := byte(0)
		if strings.HasPrefix(name, boundaryGroup) {
			role = name[len(name)-1]
		}
		a.roles = append(a.roles, role)
	}
	if slices.Contains(a.roles[1:], 0) {
		a.markPieces(tree)
	}
	if a.program, err = syntax.Compile(tree.Simplify()); err != nil {
		return nil, err
	}
	a.reached = make([]int, len(a.program.Inst))
	a.groups = make([][]int, len(a.program.Inst))
	return a, nil
}

// markPieces puts a group around each piece of a sequence that has a choice of lengths, unless the sequence is repeated.
func (a *automaton) markPieces(re *syntax.Regexp) {
	if repeatsGroup(re) {
		// PostgreSQL reads x+ as x*x, and only the last x captures.
		earlier := &syntax.Regexp{Op: syntax.OpStar, Flags: re.Flags, Sub: []*syntax.Regexp{withoutGroups(re.Sub[0])}}
		if re.Op == syntax.OpRepeat {
			earlier.Op, earlier.Min, earlier.Max = re.Op, re.Min-1, max(re.Max-1, -1)
		}
		*re = syntax.Regexp{Op: syntax.OpConcat, Sub: []*syntax.Regexp{earlier, re.Sub[0]}}
	}
	if re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max != 1 {
		return
	}
	for i, sub := range re.Sub {
		if role := preference(sub); role != 0 && re.Op == syntax.OpConcat {
			re.Sub[i] = &syntax.Regexp{Op: syntax.OpCapture, Cap: len(a.roles), Sub: []*syntax.Regexp{sub}}
			a.roles = append(a.roles, role)
		}
		a.markPieces(sub)
	}
}

// repeatsGroup reports whether re matches something with a group in it at least once, and maybe more often.
func repeatsGroup(re *syntax.Regexp) bool {
	return (re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Min > 0 && re.Max != 1) &&
		within(re, func(sub *syntax.Regexp) bool { return sub.Op == syntax.OpCapture && !isBoundary(sub) })
}

func isBoundary(re *syntax.Regexp) bool {
	return strings.HasPrefix(re.Name, boundaryGroup)
}

// withoutGroups returns a copy of re whose only groups are word boundaries.
func withoutGroups(re *syntax.Regexp) *syntax.Regexp {
	if re.Op == syntax.OpCapture && !isBoundary(re) {
		return withoutGroups(re.Sub[0])
	}
	copied := *re
	copied.Sub = make([]*syntax.Regexp, len(re.Sub))
	for i, sub := range re.Sub {
		copied.Sub[i] = withoutGroups(sub)
	}
	return &copied
}

// prefers reports whether the groups x are better than y: of the first piece that ends elsewhere, x has the preferred length.
func (a *automaton) prefers(x, y []int) bool {
	if x[0] != y[0] {
		return x[0] < y[0]
	}
	for group, role := range a.roles {
		if xEnd, yEnd := x[2*group+1], y[2*group+1]; (role == greedy || role == lazy) && xEnd != yEnd {
			return min(xEnd, yEnd) >= 0 && (xEnd > yEnd) == (role == greedy)
		}
	}
	return false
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

// is reports whether g is the word boundary that a letter names. Any gap passes for another role.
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
	var waiting []uint32
	var advanced []thread
	here := gap{offset: from, before: -1}
	if from > 0 {
		here.before, _ = utf8.DecodeLastRuneInString(text[:from])
	}
	for size := 1; size > 0 && (best == nil || len(advanced) > 0); here.offset, here.before = here.offset+size, here.after {
		if here.after, size = utf8.DecodeRuneInString(text[here.offset:]); size == 0 {
			here.after = -1
		}
		if best == nil {
			groups := slices.Repeat([]int{-1}, 2*len(a.roles))
			groups[0] = here.offset
			advanced = append(advanced, thread{uint32(a.program.Start), groups})
		}
		a.step++
		waiting = waiting[:0]
		for _, t := range advanced {
			waiting = a.follow(waiting, t, here)
		}
		advanced = advanced[:0]
		for _, at := range waiting {
			t := thread{at, a.groups[at]}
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
	return a.askedFor(best)
}

// follow appends the instructions that t newly reaches without reading a character, the preferred ones first.
func (a *automaton) follow(waiting []uint32, t thread, here gap) []uint32 {
	for a.reached[t.at] != a.step || a.prefers(t.groups, a.groups[t.at]) {
		again := a.reached[t.at] == a.step
		a.reached[t.at], a.groups[t.at] = a.step, t.groups
		inst := &a.program.Inst[t.at]
		next := inst.Out
		switch inst.Op {
		case syntax.InstNop:
		case syntax.InstFail:
			return waiting
		case syntax.InstAlt, syntax.InstAltMatch:
			waiting = a.follow(waiting, thread{inst.Out, t.groups}, here)
			next = inst.Arg
		case syntax.InstEmptyWidth:
			if !inst.MatchEmptyWidth(here.before, here.after) {
				return waiting
			}
		case syntax.InstCapture:
			if !here.is(a.roles[inst.Arg/2]) {
				return waiting
			}
			t.groups = slices.Clone(t.groups)
			t.groups[inst.Arg] = here.offset
		default:
			if again {
				return waiting
			}
			return append(waiting, t.at)
		}
		t.at = next
	}
	return waiting
}

// askedFor keeps the offsets of the groups that have no role.
func (a *automaton) askedFor(match []int) []int {
	kept := match[:0]
	for i, offset := range match {
		if a.roles[i/2] == 0 {
			kept = append(kept, offset)
		}
	}
	return kept
}

// preference returns greedy or lazy for the first choice in re, or 0 if it has none. In PostgreSQL that holds for all of re.
func preference(re *syntax.Regexp) byte {
	switch re.Op {
	case syntax.OpAlternate:
		return greedy
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Min == re.Max && re.Max != 1 {
			break
		}
		if re.Flags&syntax.NonGreedy != 0 {
			return lazy
		}
		return greedy
	}
	for _, sub := range re.Sub {
		if preferred := preference(sub); preferred != 0 {
			return preferred
		}
	}
	return 0
}
