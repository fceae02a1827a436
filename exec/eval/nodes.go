package eval

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A columnNode is the position of an input column.
type columnNode int

func (n columnNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	return b.Columns[n], nil
}

// A literalNode repeats its value once, so that no kernel needs a special case for constants.
type literalNode struct {
	value    columnar.Value
	repeated *columnar.Vector
	view     columnar.Vector
}

func (n *literalNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	switch {
	case n.repeated == nil:
		n.repeated = n.value.Repeat(b.Rows)
	case n.repeated.Len() < b.Rows:
		n.repeated = n.value.Repeat(max(b.Rows, 2*n.repeated.Len()))
	case n.view.Len() == b.Rows:
		return &n.view, nil
	}
	n.view.Slice(n.repeated, 0, b.Rows)
	return &n.view, nil
}

// A sharedNode computes its node once a batch, however many parents it has.
type sharedNode struct {
	program *Program
	node    node
	run     int
	result  *columnar.Vector
}

func (n *sharedNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	if n.run != n.program.run {
		result, err := n.node.eval(b)
		if err != nil {
			return nil, err
		}
		n.result, n.run = result, n.program.run
	}
	return n.result, nil
}

type flatNode struct {
	input node
	out   columnar.Vector
}

func (n *flatNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	v, err := n.input.eval(b)
	if err != nil {
		return nil, err
	}
	return v.Flat(&n.out), nil
}

type fieldNode struct {
	input node
	index int
	out   columnar.Vector
}

func (n *fieldNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	v, err := n.input.eval(b)
	if err != nil {
		return nil, err
	}
	n.out.Alias(v.Children[n.index])
	n.out.KeepValid(v.Valid)
	return &n.out, nil
}

type failingNode struct {
	err error
}

func (n failingNode) eval(*columnar.Batch) (*columnar.Vector, error) {
	return nil, n.err
}

type callNode struct {
	kernel function.Kernel
	result *types.Type
	strict bool
	pos    sqlerr.Pos
	// operands has nil for a lambda.
	operands []node
	args     []*columnar.Vector
	// batch is the one being computed, from which a lambda takes its outer columns.
	batch *columnar.Batch
	out   columnar.Vector
}

func newCallNode(kernel function.Kernel, result *types.Type, strict bool, pos sqlerr.Pos, operands []node) *callNode {
	return &callNode{kernel: kernel, result: result, strict: strict, pos: pos, operands: operands, args: make([]*columnar.Vector, len(operands))}
}

func (n *callNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	for i, operand := range n.operands {
		if operand == nil {
			continue
		}
		var err error
		if n.args[i], err = operand.eval(b); err != nil {
			return nil, err
		}
	}
	n.batch = b
	n.out.Reset(n.result, b.Rows)
	n.passNulls()
	if err := n.kernel(&n.out, n.args); err != nil {
		return nil, sqlerr.Locate(err, n.pos)
	}
	n.out.Type = n.result
	n.passNulls()
	return &n.out, nil
}

func (n *callNode) passNulls() {
	if !n.strict {
		return
	}
	for _, arg := range n.args {
		if arg != nil {
			n.out.KeepValid(arg.Valid)
		}
	}
}
