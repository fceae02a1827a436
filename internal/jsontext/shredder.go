package jsontext

import "github.com/gosql/gosql/internal/memory"

// A Shredder checks whole JSON values, and sorts what they hold into a tree of [Node] by path.
//
// Records that follow one another look alike, so it remembers the text that led from each value to
// the next (commas, brackets, the key) and first tries whether the same text comes again. That costs
// two comparisons a value. Only where it does not is the [Scanner] used, and its finding remembered.
type Shredder struct {
	Scanner
	// Discover keeps the tokens of every path, declared or not.
	Discover bool

	index index
	root  *Node
	start state
	// nodes are all the nodes, and kept those that collect tokens.
	nodes, kept []*Node
	// found counts the paths that were not declared.
	found int
}

// SetSyntax changes the syntax, and forgets the text that was allowed by the old one.
func (s *Shredder) SetSyntax(syntax Syntax) {
	if syntax == s.Syntax {
		return
	}
	s.Syntax = syntax
	s.start.init(nil, None)
	for _, n := range s.nodes {
		n.forget()
	}
}

// Load drops all tokens, and moves to the start of text. It copies a text that lacks [Padding].
func (s *Shredder) Load(text []byte) {
	if cap(text)-len(text) < Padding {
		text = append(make([]byte, 0, len(text)+Padding), text...)
	}
	s.Root()
	s.Reset(text)
	s.index.build(text)
	s.Clear()
}

// ASCII reports whether the text is known to be all ASCII.
func (s *Shredder) ASCII() bool {
	return s.index.ascii
}

// Clear drops all tokens.
func (s *Shredder) Clear() {
	for _, n := range s.kept {
		n.Tokens = n.Tokens[:0]
	}
}

// Undo drops the tokens from a position onwards.
func (s *Shredder) Undo(from int) {
	for _, n := range s.kept {
		for len(n.Tokens) > 0 && n.Tokens[len(n.Tokens)-1].Start() >= from {
			n.Tokens = n.Tokens[:len(n.Tokens)-1]
		}
	}
}

// AddAbsent adds a token of no kind to the root, in the place of a value that could not be read.
func (s *Shredder) AddAbsent(at int) {
	s.root.add(makeToken(None, at, 0))
}

// Limit makes the text end at a position, which is within the text that was loaded.
func (s *Shredder) Limit(end int) {
	s.Text = s.Text[:end]
}

// Shred reads one whole value, and reports whether it is well formed. If not, some of its tokens
// may have been added.
func (s *Shredder) Shred() bool {
	for at := &s.start; at != nil; {
		at = s.predictUsual(at)
		if at != nil {
			at = s.predict(at)
		}
		if at != nil {
			at = s.advance(at)
		}
	}
	return s.Problem == ""
}

// advance reads up to the next token with the scanner. It returns the state after it, or nil at the
// end of the value or at a problem.
func (s *Shredder) advance(from *state) *state {
	begin := s.At
	target, predictable := s.nextNode(from)
	if target == nil {
		if s.Problem == "" {
			from.learn(s.Text[begin:s.At], step{op: opEnd})
		}
		return nil
	}
	t := s.Value()
	next := &target.after
	switch kind := t.Kind(); {
	case kind < Object || !s.Nest(target.depth):
	case target.opaque:
		s.skip(t, target.depth)
		predictable = false
	case kind == Object:
		next = &target.inObject
	default:
		next = &target.inArray
	}
	if s.Problem != "" {
		return nil
	}
	target.add(t)
	if predictable {
		s.remember(from, begin, t, next)
	}
	return next
}

// nextNode reads up to the next value and returns its node, or nil if the root has closed. predictable
// is false if more depends on the text that it read than which node comes next.
func (s *Shredder) nextNode(from *state) (target *Node, predictable bool) {
	if from.node == nil {
		return s.root, true
	}
	for n, opened := from.node, from.opened; s.Problem == ""; opened = None {
		inArray := opened == Array
		if opened == None {
			if n.parent == nil {
				break
			}
			n, inArray = n.parent, n == n.parent.Elem
		}
		if inArray {
			if s.Element(opened != None) {
				return s.element(n), true
			}
		} else if key, more := s.Member(opened != None); more {
			return s.member(n, key), n.Keys == nil || !n.Keys.kept
		}
	}
	return nil, false
}

// remember teaches a state that the text from begin leads to a token like t.
func (s *Shredder) remember(from *state, begin int, t Token, next *state) {
	learnt := step{next: next}
	end := t.Start()
	if next.node.kept {
		learnt.tokens = &next.node.Tokens
	}
	switch kind := t.Kind(); {
	case kind.IsString() && s.Text[end-1] == '"':
		learnt.op = opString
	case kind == Integer || kind == Fraction:
		learnt.op = opNumber
	case kind == True || kind == False:
		learnt.op = opBoolean
	case kind >= Object || kind == Null:
		learnt.op = opLiteral
		learnt.token = makeToken(kind, end-begin, t.Len())
		end += t.Len()
	default:
		return
	}
	if next.node != s.root || t.Kind() >= Object { // no later step would check where a bare scalar ends
		from.learn(s.Text[begin:end], learnt)
	}
}

// A state is a place between two tokens. The path alone tells which brackets are open there.
type state struct {
	// step is the first of the ways on that have been seen. The assembly needs it to come first.
	step
	// node is that of the last token, or nil before the first. opened is its kind if it is still open.
	node   *Node
	opened Kind
	// steps counts the ways on, and misses the times that there was no room for another.
	steps, misses int
}

func (st *state) init(n *Node, opened Kind) {
	*st = state{node: n, opened: opened}
	st.head[0] = 1 // under an empty mask, this matches nothing
}

// learn adds a way on, after the given text.
func (st *state) learn(literal []byte, learnt step) {
	const maxSteps, missesPerChange = 8, 64
	if len(literal) > maxLiteral {
		return
	}
	slot := &st.step
	for i := range st.steps {
		if slot.op == learnt.op && slot.literal == memory.String(literal) {
			return
		}
		if i+1 < st.steps {
			slot = slot.other
		}
	}
	switch {
	case st.steps == 0:
	case st.steps < maxSteps:
		slot.other = new(step)
		slot = slot.other
	default: // now and then the oldest makes way, in case the records have changed their shape
		st.misses++
		if st.misses%missesPerChange != 0 {
			return
		}
		slot.other = new(step)
		slot, st.step = slot.other, *st.other
		st.steps--
	}
	st.steps++
	*slot = learnt
	slot.setLiteral(literal)
}
