package parquet

import (
	"errors"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/simd"
)

var errShape = errors.New("its parts disagree on the shape of a value")

// A nestedColumn reads arrays, maps and structs. Each leaf that is wanted reads its levels and
// values for the batch, and each part above takes its NULLs and lengths from the levels of one leaf.
type nestedColumn struct {
	root   *part
	leaves []*nestedLeaf
	some   columnar.Vector
}

// A part makes the vector of one node. It has a row for each level entry that repeats no deeper
// than the node does, and whose innermost enclosing list has an element.
type part struct {
	node *node // nil if the file lacks it
	typ  *types.Type
	// enclosed is the definition level from which that list has an element, or 0 if there is no list.
	enclosed int32
	children []*part
	leaf     *nestedLeaf // the values of a leaf; otherwise a leaf below the node
	out      columnar.Vector
	// fields holds the group that a value of another kind is stored as.
	fields *part
}

func newNestedColumn(s *scan, n *node, t *types.Type) (*nestedColumn, error) {
	c := new(nestedColumn)
	var err error
	c.root, err = c.newPart(s, n, t, 0)
	return c, err
}

func (c *nestedColumn) newPart(s *scan, n *node, t *types.Type, enclosed int32) (*part, error) {
	p := &part{node: n, typ: t, enclosed: enclosed}
	if n == nil || n.typ.Kind == types.KindNull {
		p.node = nil
		return p, nil
	}
	if n.isLeaf() {
		p.leaf = c.addLeaf(s, n, t, enclosed)
		return p, checkConvertible(n.typ, t)
	}
	if n.typ.Kind != t.Kind {
		return nil, errMismatch(n.typ, t)
	}
	if n.storedAs != nil {
		group := *n
		group.typ, group.storedAs = n.storedAs, nil
		var err error
		if p.fields, err = c.newPart(s, &group, storedStruct(t), enclosed); err != nil {
			return nil, err
		}
		p.leaf = p.fields.leaf
		return p, nil
	}
	nodes := n.children
	if t.Kind == types.KindStruct {
		nodes = matchChildren(n, t.Fields)
	} else {
		enclosed = n.definition + 1
	}
	for i, childType := range t.Children() {
		child, err := c.newPart(s, nodes[i], childType, enclosed)
		if err != nil {
			return nil, err
		}
		p.children = append(p.children, child)
		if p.leaf == nil {
			p.leaf = child.leaf
		}
	}
	if p.leaf == nil { // nothing below it is read, but its own NULLs still have to be
		p.leaf = c.addLeaf(s, n.firstLeaf(), nil, enclosed)
	}
	return p, nil
}

func (c *nestedColumn) addLeaf(s *scan, n *node, t *types.Type, enclosed int32) *nestedLeaf {
	leaf := newNestedLeaf(s, n, t, enclosed)
	c.leaves = append(c.leaves, leaf)
	return leaf
}

func (c *nestedColumn) open(group int) {
	for _, leaf := range c.leaves {
		leaf.open(group)
	}
}

func (c *nestedColumn) column(start int64, n int, rows []int32) (*columnar.Vector, error) {
	if rows != nil {
		n = int(rows[len(rows)-1]) + 1
	}
	for _, leaf := range c.leaves {
		if err := leaf.readRows(start, n); err != nil {
			return nil, err
		}
	}
	all, err := c.root.assemble(n)
	if err != nil || rows == nil {
		return all, err
	}
	c.some.Take(all, rows)
	return &c.some, nil
}

// assemble returns the n rows of p.
func (p *part) assemble(n int) (*columnar.Vector, error) {
	switch {
	case p.node == nil:
		return setNulls(&p.out, p.typ, n), nil
	case p.node.isLeaf():
		if p.leaf.result.Len() != n {
			return nil, errShape
		}
		return p.leaf.result, nil
	case p.fields != nil:
		fields, err := p.fields.assemble(n)
		if err != nil {
			return nil, err
		}
		p.out.Reset(p.typ, n)
		return &p.out, fromFields(&p.out, fields)
	}
	p.out.Reset(p.typ, n)
	childRows, err := p.shape(n)
	if err != nil {
		return nil, err
	}
	for i, child := range p.children {
		v, err := child.assemble(childRows)
		if err != nil {
			return nil, err
		}
		p.out.Children[i].Alias(v)
	}
	return &p.out, nil
}

// shape sets the NULLs and spans of p, and returns the number of rows in its children.
func (p *part) shape(n int) (childRows int, err error) {
	definition, repetition := p.node.definition, p.node.repetition
	isStruct := p.typ.Kind == types.KindStruct
	if isStruct && (p.leaf.full || definition == p.enclosed) {
		return n, nil
	}
	var spans []columnar.Span
	if !isStruct {
		spans = columnar.Values[columnar.Span](&p.out)
	}
	row := -1
	for i, level := range p.leaf.definitions {
		var repeats int32
		if p.leaf.repetitions != nil {
			repeats = p.leaf.repetitions[i]
		}
		switch {
		case repeats <= repetition && level >= p.enclosed:
			row++
			if row == n {
				return 0, errShape
			}
			if level < definition {
				p.out.SetNull(row)
			}
			if !isStruct {
				spans[row] = columnar.MakeSpan(childRows, simd.Bit(level > definition))
				childRows += simd.Bit(level > definition)
			}
		case repeats == repetition+1 && !isStruct:
			if row < 0 || level <= definition {
				return 0, errShape
			}
			spans[row]++
			childRows++
		}
	}
	if row != n-1 {
		return 0, errShape
	}
	if isStruct {
		return n, nil
	}
	return childRows, columnar.CheckLength(int64(childRows))
}
