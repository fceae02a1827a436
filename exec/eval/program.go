// Package eval computes expressions over batches. It is the only interpreter: constant folding runs it too.
//
// No row raises an error in an expression that SQL would not evaluate for it. So the branches of
// CASE, and the later operands of AND, OR and coalesce, see only their own rows unless they cannot
// fail, and an error on a dictionary entry sends the batch down the row-by-row path.
package eval

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

// An Env is what compiling an expression for one task needs.
type Env struct {
	Functions *function.Registry
	Partition int
	// Constants has the values of the subqueries that have run.
	Constants map[expr.ID]expr.Expr
}

// A Program computes a list of expressions, and each common part of them once. It is for one task.
type Program struct {
	roots   []node
	results []*columnar.Vector
	// run counts the batches, so that a shared node can tell whether its result is current.
	run int
}

// A node computes one expression. Its result is good until its next call.
type node interface {
	eval(b *columnar.Batch) (*columnar.Vector, error)
}

// Compile returns the program for list over batches of the input columns.
// Its results may be dictionary-encoded, and may be the input's own vectors.
func (env Env) Compile(list []expr.Expr, input []*expr.Column) (*Program, error) {
	return env.compile(list, input, (*compiler).node)
}

// CompileFlat is like [Env.Compile] for a program whose results are flat.
func (env Env) CompileFlat(list []expr.Expr, input []*expr.Column) (*Program, error) {
	return env.compile(list, input, (*compiler).flat)
}

func (env Env) compile(list []expr.Expr, input []*expr.Column, root func(*compiler, expr.Expr) node) (p *Program, err error) {
	defer sqlerr.Recover(&err)
	c := newCompiler(env, input)
	for _, e := range list {
		c.program.roots = append(c.program.roots, root(c, env.resolve(e)))
	}
	return c.program, nil
}

func (env Env) resolve(e expr.Expr) expr.Expr {
	if len(env.Constants) == 0 {
		return e
	}
	return expr.Substitute(e, env.Constants)
}

// Run returns the value of each expression for the rows of b. The results are good until the next run.
func (p *Program) Run(b *columnar.Batch) ([]*columnar.Vector, error) {
	p.run++
	p.results = p.results[:0]
	for _, root := range p.roots {
		result, err := root.eval(b)
		if err != nil {
			return nil, err
		}
		p.results = append(p.results, result)
	}
	return p.results, nil
}

// Constant returns the value of e, which uses no column.
func (env Env) Constant(e expr.Expr) (value columnar.Value, err error) {
	if literal, ok := env.resolve(e).(*expr.Literal); ok {
		return literal.Value, nil
	}
	defer sqlerr.Recover(&err)
	program, err := env.Compile([]expr.Expr{e}, nil)
	if err != nil {
		return value, err
	}
	results, err := program.Run(&columnar.Batch{Rows: 1})
	if err != nil {
		return value, err
	}
	return results[0].Value(0), nil
}

type evaluator struct {
	env Env
}

// NewEvaluator returns the evaluator of constant expressions over the given functions.
func NewEvaluator(functions *function.Registry) catalyst.Evaluator {
	return evaluator{Env{Functions: functions}}
}

func (e evaluator) Evaluate(x expr.Expr) (columnar.Value, error) {
	return e.env.Constant(x)
}
