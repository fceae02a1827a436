package eval

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/exec/cast"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A compiler builds one program. It reports errors by panicking with them; see [sqlerr.Recover].
type compiler struct {
	env       Env
	program   *Program
	positions map[expr.ID]int
	shared    expr.Map[node]
	flattened map[node]node
	// withinDictionary is set below a node that has already taken its column's dictionary into account.
	withinDictionary bool
}

func newCompiler(env Env, input []*expr.Column) *compiler {
	c := &compiler{env: env, program: &Program{}, positions: make(map[expr.ID]int, len(input)), flattened: map[node]node{}}
	for i, column := range input {
		c.positions[column.ID] = i
	}
	return c
}

func must[T any](value T, err error) T {
	if known, ok := err.(*sqlerr.Error); ok {
		panic(known)
	}
	if err != nil {
		panic(sqlerr.New(sqlerr.Internal, "%w", err))
	}
	return value
}

func (c *compiler) position(column *expr.Column) int {
	position, ok := c.positions[column.ID]
	if !ok {
		panic(sqlerr.New(sqlerr.Internal, "column %s is not in the operator's input", column))
	}
	return position
}

// node returns the node for e, which every equal expression of the program shares.
func (c *compiler) node(e expr.Expr) node {
	switch e := e.(type) {
	case *expr.Column:
		return columnNode(c.position(e))
	case *expr.Literal:
		return &literalNode{value: e.Value}
	}
	if n, ok := c.shared.Get(e); ok {
		return n
	}
	n := &sharedNode{program: c.program, node: c.overDictionary(e)}
	if expr.Deterministic(e) {
		c.shared.Put(e, n)
	}
	return n
}

// flat is like node, for a result that is not dictionary-encoded.
func (c *compiler) flat(e expr.Expr) node {
	n := c.node(e)
	if _, literal := n.(*literalNode); literal {
		return n
	}
	if c.flattened[n] == nil {
		c.flattened[n] = &sharedNode{program: c.program, node: &flatNode{input: n}}
	}
	return c.flattened[n]
}

func (c *compiler) build(e expr.Expr) node {
	switch e := e.(type) {
	case *expr.Cast:
		kernel := must(cast.Compile(e.Arg.Type(), e.To, e.Mode, must(datetime.Zone(e.Zone))))
		if e.Target != "" {
			kernel = cast.Storing(kernel, e.Target)
		}
		return newCallNode(kernel, e.To, true, e.Pos, []node{c.flat(e.Arg)})
	case *expr.Field:
		return &fieldNode{input: c.flat(e.Arg), index: e.Index}
	case *expr.Case:
		return c.caseNode(e)
	case *expr.Call:
		switch e.Name {
		case expr.OpAnd, expr.OpOr:
			return c.connective(e)
		case expr.OpCoalesce:
			return c.coalesce(e)
		default:
			return c.call(e)
		}
	}
	panic(sqlerr.New(sqlerr.Internal, "%s cannot be evaluated here", e))
}

func (c *compiler) call(e *expr.Call) node {
	site := &function.Site{Call: e, Location: must(datetime.Zone(e.Zone)), Partition: c.env.Partition}
	operands := e.Args
	if e.Name == expr.OpIn && !slices.ContainsFunc(operands[1:], isVariable) {
		operands = operands[:1] // the kernel makes a set of the list, which may be very long
	}
	n := newCallNode(nil, e.T, e.Strict, e.Pos, make([]node, len(operands)))
	for i, arg := range operands {
		lambda, ok := arg.(*expr.Lambda)
		if !ok {
			n.operands[i] = c.flat(arg)
			continue
		}
		if site.Lambdas == nil {
			site.Lambdas = make([]function.Lambda, len(operands))
		}
		site.Lambdas[i] = c.lambda(lambda, n)
	}
	kernel, err := c.env.Functions.Kernel(site)
	if err != nil {
		return failingNode{sqlerr.Locate(err, e.Pos)} // such as a malformed pattern, in a branch that no row may reach
	}
	n.kernel = kernel
	return n
}

func isVariable(e expr.Expr) bool {
	_, literal := e.(*expr.Literal)
	return !literal
}
