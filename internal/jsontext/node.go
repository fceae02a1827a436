package jsontext

import "strings"

// A Node is one path into the texts that a [Shredder] reads, such as the key b of the elements of the key a.
//
// Tokens come in the order of the text, so a token belongs to the last token before it in the parent node.
type Node struct {
	// Tokens are the values at this path, once [Shredder.Keep] has asked for them.
	Tokens []Token
	// Name is the key that leads here from the parent.
	Name string
	// Fields are the paths into the objects here, and Elem is that into the arrays. Elem may be nil.
	Fields []*Node
	Elem   *Node
	// Keys and Values take the place of Fields after [Shredder.AsMap].
	Keys, Values *Node

	parent *Node
	depth  int
	kept   bool
	// opaque is set where arrays and objects are only checked and skipped.
	opaque         bool
	byName, byFold map[string]*Node
	// others stands for all the fields that there was no room for.
	others *Node
	// The states of having read a whole value here, and only an opening bracket.
	after, inObject, inArray state
}

// MaxPaths is the most paths that a [Shredder] discovers.
const MaxPaths = 50_000

// maxIdlePaths is how many paths are tracked only so that they can be passed over quickly.
const maxIdlePaths = 4096

func (s *Shredder) newNode(parent *Node, name string) *Node {
	n := &Node{parent: parent, Name: name, depth: 1}
	if parent != nil {
		n.depth += parent.depth
	}
	n.forget()
	s.nodes = append(s.nodes, n)
	if s.Discover {
		s.Keep(n)
	}
	return n
}

func (n *Node) forget() {
	n.after.init(n, None)
	n.inObject.init(n, Object)
	n.inArray.init(n, Array)
}

// Root returns the node of whole texts.
func (s *Shredder) Root() *Node {
	if s.root == nil {
		s.root = s.newNode(nil, "")
		s.start.init(nil, None)
	}
	return s.root
}

// Keep makes s collect the tokens of n. Like the other ways to declare a path, it comes before any reading.
func (s *Shredder) Keep(n *Node) {
	if !n.kept {
		n.kept, s.kept = true, append(s.kept, n)
	}
}

// Field declares, and returns, the path from n through a key.
func (s *Shredder) Field(n *Node, name string) *Node {
	if field := n.byName[name]; field != nil {
		return field
	}
	if n.byName == nil {
		n.byName = map[string]*Node{}
	}
	field := s.newNode(n, name)
	n.Fields = append(n.Fields, field)
	n.byName[name] = field
	return field
}

// FoldCase lets a key that is no declared field of n stand for one in another letter case.
func (s *Shredder) FoldCase(n *Node) {
	n.byFold = make(map[string]*Node, len(n.Fields))
	for _, field := range n.Fields {
		if folded := strings.ToLower(field.Name); n.byFold[folded] == nil {
			n.byFold[folded] = field
		}
	}
}

// Elem declares, and returns, the path from n to the elements of arrays.
func (s *Shredder) Elem(n *Node) *Node {
	if n.Elem == nil {
		n.Elem = s.newNode(n, "")
	}
	return n.Elem
}

// AsMap declares that the members of the objects at n all go to n.Keys and n.Values.
func (s *Shredder) AsMap(n *Node) {
	n.Keys, n.Values = s.newNode(n, ""), s.newNode(n, "")
}

// member returns the node for a key that was just read in an object at n.
func (s *Shredder) member(n *Node, key Token) *Node {
	if n.Values != nil {
		n.Keys.add(key)
		return n.Values
	}
	name := s.Bytes(key)
	if field := n.byName[string(name)]; field != nil {
		return field
	}
	if n.byFold != nil {
		if field := n.byFold[strings.ToLower(string(name))]; field != nil {
			return field
		}
	}
	if s.hasRoom() {
		return s.Field(n, string(name))
	}
	if n.others == nil {
		n.others = s.newNode(n, "")
		n.others.opaque = true
	}
	return n.others
}

// element returns the node for the elements of an array at n.
func (s *Shredder) element(n *Node) *Node {
	if n.Elem == nil {
		s.Elem(n).opaque = !s.hasRoom()
	}
	return n.Elem
}

// hasRoom counts a path that was not declared, and reports whether it may be tracked.
func (s *Shredder) hasRoom() bool {
	s.found++
	return s.found <= maxIdlePaths || s.Discover && s.found <= MaxPaths
}

// Overflowed reports whether there were more than [MaxPaths] paths to discover.
func (s *Shredder) Overflowed() bool {
	return s.found > MaxPaths
}

func (n *Node) add(t Token) {
	if n.kept {
		n.Tokens = append(n.Tokens, t)
	}
}
