package analyzer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
)

// query binds anything that yields rows.
func (e *env) query(q ast.Query) *relation {
	e.grow(q.Position())
	switch q := q.(type) {
	case *ast.Select:
		return e.selectBlock(q)
	case *ast.Sort:
		return e.sort(q)
	case *ast.Limit:
		return e.limit(q)
	case *ast.Repartition:
		return e.repartitioned(e.query(q.Input), q)
	case *ast.With:
		return e.with(q)
	case *ast.SetOp:
		return e.setOp(q)
	case *ast.Values:
		return e.values(q)
	case *ast.Table:
		rel := e.withCharacters(e.namedTable(q), q.Characters)
		if q.Unpadded {
			return e.withoutPadding(rel, q.Pos)
		}
		return rel
	case *ast.File:
		table, err := e.Catalog.File(q.Path, q.Options)
		check(err, q.Pos)
		return e.table(table, q.Path, q.Pos)
	case *ast.TableFunction:
		return e.tableFunction(q.Call)
	case *ast.Aliased:
		return e.aliased(q)
	case *ast.Join:
		return e.join(q)
	case *ast.LateralView:
		return e.lateralView(q)
	case *ast.Pivot:
		return e.pivot(q)
	case *ast.Unpivot:
		return e.unpivot(q)
	case *ast.Sample:
		return e.sample(q)
	case *ast.PipeAggregate:
		return e.pipeAggregate(q)
	case *ast.SetColumns:
		return e.setColumns(q)
	case *ast.DropColumns:
		return e.dropColumns(q)
	case *ast.Stream:
		return e.stream(q)
	case *ast.Watermark:
		return e.watermark(q)
	case *ast.Deduplicate:
		return e.deduplicate(q)
	case *ast.ResolvedQuery:
		return e.resolved(q)
	}
	panic(fmt.Sprintf("unknown query %T", q))
}

// as returns r under a new qualifier, and new column names unless names is nil.
func (r *relation) as(qualifier ast.Name, names []string) *relation {
	attrs := slices.Clone(r.attrs)
	for i := range attrs {
		attrs[i].qualifier = qualifier
		if names != nil {
			attrs[i].name, attrs[i].repeat = names[i], false
		}
	}
	return &relation{node: r.node, attrs: attrs}
}

// qualifierOf returns the qualifier for an alias, which may be empty.
func qualifierOf(alias string) ast.Name {
	if alias == "" {
		return nil
	}
	return ast.Name{alias}
}

const aliasArity sqlerr.Class = "ASSIGNMENT_ARITY_MISMATCH"

// requireNames fails unless names is nil or has one name for each column of r.
func requireNames(r *relation, names []string, class sqlerr.Class, pos sqlerr.Pos) {
	if names != nil && len(names) != len(r.attrs) {
		fail(pos, class, "there are %d column names for %d columns", len(names), len(r.attrs))
	}
}

func (e *env) aliased(q *ast.Aliased) *relation {
	input := e.query(q.Input)
	class := aliasArity
	switch q.Input.(type) {
	case *ast.Values:
		if !strings.HasPrefix(q.Pos.Text(), "(") {
			class = raggedValues
		}
	case *ast.TableFunction:
		class = "NUM_TABLE_VALUE_ALIASES_MISMATCH"
	}
	if q.FirstColumns && q.Columns != nil && len(q.Columns) < len(input.attrs) {
		q = edited(q, func(q *ast.Aliased) { q.Columns = slices.Concat(q.Columns, input.names()[len(q.Columns):]) })
	}
	requireNames(input, q.Columns, class, q.Pos)
	rel := input.as(qualifierOf(q.Name), q.Columns)
	if q.Columns != nil && slices.ContainsFunc(input.attrs, func(attr attribute) bool { return attr.repeat }) {
		return rel.separated()
	}
	return rel
}

func (e *env) sample(q *ast.Sample) *relation {
	input := e.query(q.Input)
	if q.Fraction < 0 || q.Fraction > 1 && !q.WithReplacement {
		fail(q.Pos, "INVALID_SAMPLE_FRACTION", "the fraction to sample must be between 0 and 1, but is %g", q.Fraction)
	}
	seed := rand.Int64()
	if q.Seed != nil {
		seed = *q.Seed
	}
	return input.over(&plan.Sample{Input: input.node, Fraction: q.Fraction, Seed: seed, WithReplacement: q.WithReplacement})
}
