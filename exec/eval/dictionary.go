package eval

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
)

// dictionaryPatience is how many entries are worth computing for each row that has used a dictionary
// so far. It bounds the waste when a filter lets few rows of a large dictionary through.
const dictionaryPatience = 16

// A dictionaryNode computes an expression of one column once for each entry of that column's dictionary.
type dictionaryNode struct {
	env      Env
	e        expr.Expr
	column   *expr.Column
	position int
	// byRow computes the same for a column that is flat, or whose dictionary does not pay.
	byRow node

	dict *columnar.Vector
	seen int
	// computed has the result for each entry of dict, and last for NULL. It is nil until that pays.
	computed, withoutNull *columnar.Vector
	// failed is set if some entry raises an error: one that no row may stand for.
	failed bool

	program *Program
	entries columnar.Vector
	codes   []int32
	nulls   []int32
	out     columnar.Vector
}

// overDictionary builds the node for e, which goes by the dictionary if e uses just one column that may have one.
func (c *compiler) overDictionary(e expr.Expr) node {
	if c.withinDictionary {
		return c.build(e)
	}
	column := soleColumn(e)
	if column == nil || columnar.LayoutOf(column.T) != columnar.LayoutBytes {
		return c.build(e)
	}
	c.withinDictionary = true
	defer func() { c.withinDictionary = false }()
	return &dictionaryNode{env: c.env, e: e, column: column, position: c.position(column), byRow: c.build(e)}
}

// soleColumn returns the column on whose value alone e depends, or nil.
func soleColumn(e expr.Expr) *expr.Column {
	var sole *expr.Column
	others := expr.Any(e, func(node expr.Expr) bool {
		switch node := node.(type) {
		case *expr.Column:
			if sole == nil {
				sole = node
			}
			return node.ID != sole.ID
		case *expr.Call:
			return node.Volatile
		default:
			_, lambda := node.(*expr.Lambda)
			return lambda
		}
	})
	if others {
		return nil
	}
	return sole
}

func (n *dictionaryNode) eval(b *columnar.Batch) (*columnar.Vector, error) {
	v := b.Columns[n.position]
	if v.Dict == nil {
		return n.byRow.eval(b)
	}
	if v.Dict != n.dict {
		n.dict = v.Dict
		n.seen = 0
		n.computed = nil
		n.failed = false
	}
	n.seen += b.Rows
	if n.computed == nil && !n.failed && n.dict.Len() <= n.seen*dictionaryPatience {
		n.failed = n.computeEntries() != nil
	}
	if n.computed == nil {
		return n.byRow.eval(b)
	}
	codes := v.Codes()
	if v.Valid != nil {
		n.codes = append(n.codes[:0], codes...)
		codes = n.codes
		n.nulls = v.Valid.Rows(n.nulls[:0], b.Rows, false)
		for _, row := range n.nulls {
			codes[row] = int32(n.dict.Len())
		}
	}
	// The extra entry is usually the only NULL: leave it out where no row stands for it.
	computed := n.computed
	if v.Valid == nil {
		computed = n.withoutNull
	}
	if columnar.LayoutOf(computed.Type) == columnar.LayoutBytes {
		n.out.Encode(computed, codes)
	} else {
		n.out.Take(computed, codes)
	}
	return &n.out, nil
}

func (n *dictionaryNode) computeEntries() (err error) {
	defer sqlerr.Recover(&err)
	if n.program == nil {
		c := newCompiler(n.env, []*expr.Column{n.column})
		c.withinDictionary = true
		c.program.roots = []node{c.flat(n.e)}
		n.program = c.program
	}
	n.entries.Reset(n.column.T, 0)
	n.entries.AppendVector(n.dict)
	n.entries.AppendNull()
	results, err := n.program.Run(&columnar.Batch{Rows: n.entries.Len(), Columns: []*columnar.Vector{&n.entries}})
	if err != nil {
		return err
	}
	// New vectors, because consumers know a dictionary by its address.
	n.computed, n.withoutNull = new(columnar.Vector), new(columnar.Vector)
	n.computed.Alias(results[0])
	n.withoutNull.Slice(results[0], 0, n.dict.Len())
	if n.withoutNull.NullCount() == 0 {
		n.withoutNull.Valid = nil
	}
	return nil
}
