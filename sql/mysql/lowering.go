package mysql

import (
	"sort"

	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/mysql/internal/functions"
	"github.com/gosql/gosql/sql/parser"
)

// A lowering turns TiDB's tree of one query into an [ast.Query].
type lowering struct {
	tokens tokens
	// base is the offset in the source of the text that TiDB's parser read.
	base int
	// files has the table names that were written as strings.
	files map[string]bool
	// mentions has the first place of each name, once a table has been met.
	mentions map[string]sqlerr.Pos
	// markers has the offset of each ?, once one has been met.
	markers []int
	block   *block
	depth   int
}

// A block is what the expressions of one SELECT know of it.
type block struct {
	windows []tidb.WindowSpec
	// aliases, while it is set, has the items that a name stands for.
	aliases                            map[string]ast.Expr
	grouped, hasAggregates, hasWindows bool
}

// tokenIndex finds the token at an offset of TiDB's.
func (l *lowering) tokenIndex(offset int) int {
	return sort.Search(len(l.tokens)-1, func(i int) bool { return l.tokens[i].End > l.base+offset })
}

func (l *lowering) tokenAt(offset int) sqlerr.Pos {
	return l.tokens[l.tokenIndex(offset)].Pos
}

// at returns the place of a node's first token, which is all that TiDB's parser records.
func (l *lowering) at(node tidb.Node) ast.At {
	return ast.At{Pos: l.tokenAt(node.OriginTextPosition())}
}

// start returns an empty span where node starts. The analyzer takes two subqueries with the same
// text for one, so they must not be placed at just their first token.
func (l *lowering) start(node tidb.Node) ast.At {
	at := l.at(node)
	at.Pos.End = at.Pos.Start
	return at
}

func (l *lowering) refuse(node tidb.Node, what string) *sqlerr.Error {
	return unsupported(l.at(node).Pos, what)
}

// refuseClause refuses a construct that has no recorded place, at the first use of its keyword.
func (l *lowering) refuseClause(keyword, what string) *sqlerr.Error {
	for _, t := range l.tokens {
		if t.is(keyword) {
			return unsupported(t.Pos, what)
		}
	}
	return unsupported(l.tokens.span(), what)
}

// The costs of a level, which together may come to [parser.MaxChain].
const (
	chained = 1
	nested  = parser.MaxChain / parser.MaxDepth
)

// enter goes a level down, and returns its cost for leave.
func (l *lowering) enter(node tidb.Node, cost int) int {
	l.depth += cost
	if l.depth > parser.MaxChain {
		panic(tooDeep(l.at(node).Pos))
	}
	return cost
}

func (l *lowering) leave(cost int) {
	l.depth -= cost
}

// own calls a function of the dialect.
func own(at ast.At, name string, args ...ast.Expr) *ast.Call {
	return &ast.Call{At: at, Name: functions.Prefix + name, Args: args}
}

// operator calls a built-in operator, whose meaning MySQL shares.
func operator(at ast.At, name string, args ...ast.Expr) *ast.Call {
	return &ast.Call{At: at, Name: name, Syntax: ast.Operator, Args: args}
}

func negatedIf(not bool, e ast.Expr) ast.Expr {
	if !not {
		return e
	}
	return operator(ast.At{Pos: e.Position()}, "not", e)
}

func originals(names []tidb.CIStr) []string {
	var list []string
	for _, name := range names {
		list = append(list, name.O)
	}
	return list
}

// dotted returns the name made of the parts that were written.
func dotted(parts ...tidb.CIStr) ast.Name {
	for len(parts) > 0 && parts[0].O == "" {
		parts = parts[1:]
	}
	return originals(parts)
}
