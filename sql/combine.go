package sql

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
)

// A JoinType says which rows a join keeps.
type JoinType uint8

// The types of join. Semi and Anti yield the left rows that have a match, and those that have none.
const (
	Inner JoinType = iota
	Left
	Right
	Full
	Semi
	Anti
)

var joinKinds = [...]ast.JoinKind{ast.InnerJoin, ast.LeftJoin, ast.RightJoin, ast.FullJoin, ast.SemiJoin, ast.AntiJoin}

// Join pairs the rows of df and right. on is a condition as a [Column], or else the name, or a
// []string of names, of columns that both have, which then come first and only once.
// The join is [Inner] unless one type is given.
func (df *DataFrame) Join(right *DataFrame, on any, how ...JoinType) *DataFrame {
	how = slices.Clone(how)
	switch names := on.(type) {
	case string:
		on = []string{names}
	case []string:
		on = slices.Clone(names)
	}
	return df.then(func(b *builder, left ast.Query, at ast.At) ast.Query {
		join := &ast.Join{At: at, Left: left, Right: b.input(right, at)}
		if len(how) > 1 || len(how) == 1 && int(how[0]) >= len(joinKinds) {
			fail(at, "UNSUPPORTED_JOIN_TYPE", "a join has one of the types Inner, Left, Right, Full, Semi and Anti")
		}
		if len(how) == 1 {
			join.Kind = joinKinds[how[0]]
		}
		if cond, ok := on.(Column); ok {
			join.On = b.expr(cond)
		} else if join.Using, _ = on.([]string); len(join.Using) == 0 {
			fail(at, invalidArgument, "a join needs a Column, or the names of one or more columns; CrossJoin pairs all rows")
		}
		return join
	})
}

// CrossJoin pairs each row of df with each row of right.
func (df *DataFrame) CrossJoin(right *DataFrame) *DataFrame {
	return df.then(func(b *builder, left ast.Query, at ast.At) ast.Query {
		return &ast.Join{At: at, Kind: ast.CrossJoin, Left: left, Right: b.input(right, at)}
	})
}

// A union is a step that appends rows by position.
type union struct {
	left, right *DataFrame
}

// Union appends the rows of other, whose columns match by position. It keeps duplicates, as UNION ALL does.
func (df *DataFrame) Union(other *DataFrame) *DataFrame {
	step := &union{df, other}
	combined := df.Session().newFrame(func(b *builder, at ast.At) ast.Query { return b.union(step, at) })
	combined.union = step
	return combined
}

// union makes one operator of a chain of unions, for as long as they have the types of its first input.
// After a change of type, widening each input on its own could give other values.
func (b *builder) union(last *union, at ast.At) ast.Query {
	chain := []*DataFrame{last.right}
	sites := []ast.At{at}
	first := last.left
	for ; first != nil && first.union != nil && first.cache.Load() == nil; first = first.union.left {
		chain, sites = append(chain, first.union.right), append(sites, first.site.at())
	}
	schema := b.result(first, at).Schema()
	merged := &ast.SetOp{At: at, All: true, Inputs: []ast.Query{b.input(first, at)}}
	for i, df := range slices.Backward(chain) {
		merged.Inputs = append(merged.Inputs, b.input(df, sites[i]))
		if i > 0 && !slices.EqualFunc(schema.Types(), b.result(df, at).Schema().Types(), (*types.Type).Equal) {
			result := b.step(merged, at)
			schema = result.Schema()
			merged = &ast.SetOp{At: at, All: true, Inputs: []ast.Query{&ast.ResolvedQuery{At: at, Plan: result}}}
		}
	}
	return merged
}

// UnionByName is like [DataFrame.Union], and matches columns by name.
func (df *DataFrame) UnionByName(other *DataFrame) *DataFrame {
	return df.combine(other, ast.SetOp{All: true, ByName: true})
}

// UnionByNameAllowMissing is like [DataFrame.UnionByName], and fills a column that one side lacks with NULL.
func (df *DataFrame) UnionByNameAllowMissing(other *DataFrame) *DataFrame {
	return df.combine(other, ast.SetOp{All: true, ByName: true, AllowMissing: true})
}

// Intersect returns the distinct rows that are also in other.
func (df *DataFrame) Intersect(other *DataFrame) *DataFrame {
	return df.combine(other, ast.SetOp{Kind: ast.Intersect})
}

// IntersectAll returns each row as often as it is in both.
func (df *DataFrame) IntersectAll(other *DataFrame) *DataFrame {
	return df.combine(other, ast.SetOp{Kind: ast.Intersect, All: true})
}

// Except returns the distinct rows that are not in other.
func (df *DataFrame) Except(other *DataFrame) *DataFrame {
	return df.combine(other, ast.SetOp{Kind: ast.Except})
}

// ExceptAll removes one copy of a row for each that other has.
func (df *DataFrame) ExceptAll(other *DataFrame) *DataFrame {
	return df.combine(other, ast.SetOp{Kind: ast.Except, All: true})
}

func (df *DataFrame) combine(other *DataFrame, op ast.SetOp) *DataFrame {
	return df.then(func(b *builder, input ast.Query, at ast.At) ast.Query {
		combined := op
		combined.At = at
		combined.Inputs = []ast.Query{input, b.input(other, at)}
		return &combined
	})
}
