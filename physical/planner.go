package physical

import (
	"maps"
	"slices"

	"github.com/gosql/gosql/catalyst/cost"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// Choose returns the physical plan for an optimized plan, with the same output.
// The relation of each scan must be a [sources.Relation].
func Choose(root plan.Node) (chosen *Plan, err error) {
	defer sqlerr.Recover(&err)
	p := &planner{estimator: cost.NewEstimator()}
	p.estimator.Declare(root)
	node := p.exact(root)
	p.noteStatements(node)
	return &Plan{Root: node, Relations: p.relations}, nil
}

type planner struct {
	estimator *cost.Estimator
	relations []sources.Relation
}

// exact plans n with exactly its logical output.
func (p *planner) exact(n plan.Node) Node {
	return p.only(n, n.Output())
}

// only plans n with exactly the given columns of its output.
func (p *planner) only(n plan.Node, columns []*expr.Column) Node {
	node := p.plan(n, expr.SetOf(columns))
	if slices.EqualFunc(node.Output(), columns, func(a, b *expr.Column) bool { return a.ID == b.ID }) {
		return node
	}
	return &Project{Input: node, Items: expr.PassThrough(columns)}
}

// plan plans n so that its output has at least the needed columns, in any order.
func (p *planner) plan(n plan.Node, needed expr.Set) Node {
	var subqueries []*Subquery
	n = plan.MapExpressions(n, func(e expr.Expr) expr.Expr {
		return expr.Transform(e, func(e expr.Expr) expr.Expr {
			subquery, ok := e.(*plan.Subquery)
			if !ok {
				return e
			}
			value := expr.NewColumn("subquery", subquery.Type())
			subqueries = append(subqueries, &Subquery{Value: value, Def: p.exact(subquery.Plan)})
			return value
		})
	})
	node := p.operator(n, needed)
	for _, subquery := range subqueries {
		subquery.Body = node
		node = subquery
	}
	return node
}

func (p *planner) operator(n plan.Node, needed expr.Set) Node {
	switch n := n.(type) {
	case *plan.Values, *plan.Range, *plan.Ref:
		return n
	case *plan.Scan:
		return p.scan(n, nil, needed)
	case *plan.Filter:
		if scan, ok := n.Input.(*plan.Scan); ok {
			return p.scan(scan, expr.Conjuncts(n.Cond), needed)
		}
		input := p.plan(n.Input, with(needed, n.Cond))
		if window, ok := input.(*Window); ok {
			limitRanks(window, n.Cond)
		}
		return &Filter{Input: input, Cond: n.Cond, Columns: among(input.Output(), needed)}
	case *plan.Project:
		return &Project{Input: p.plan(n.Input, expr.References(plan.Expressions(n)...)), Items: n.Items}
	case *plan.Join:
		return p.join(n, needed)
	case *plan.Aggregate:
		return p.aggregate(n)
	case *plan.Window:
		return p.window(n, needed)
	case *plan.Sort:
		return p.sort(n, needed)
	case *plan.Limit:
		return p.limit(n, needed)
	case *plan.Expand:
		input := p.plan(n.Input, expr.References(plan.Expressions(n)...))
		return &Expand{Input: input, Columns: n.Columns, Projections: n.Projections}
	case *plan.Generate:
		input := p.plan(n.Input, with(needed, n.Generator))
		return &Generate{Input: input, Generator: n.Generator, Outer: n.Outer, Kept: among(input.Output(), needed), Generated: n.Columns}
	case *plan.Sample:
		return &Sample{Input: p.plan(n.Input, needed), Fraction: n.Fraction, Seed: n.Seed, WithReplacement: n.WithReplacement}
	case *plan.Repartition:
		return p.repartition(n, needed)
	case *plan.Union:
		union := &Union{Columns: n.Columns}
		for _, input := range n.Inputs {
			union.Inputs = append(union.Inputs, p.exact(input))
		}
		return union
	case *plan.With:
		return &With{ID: n.ID, Name: n.Name, Def: p.exact(n.Def), Body: p.plan(n.Body, needed)}
	case *plan.Recursive:
		return &Recursive{ID: n.ID, Name: n.Name, Anchor: p.exact(n.Anchor), Step: p.exact(n.Step), Columns: n.Columns, MaxLevels: int64(n.MaxLevel)}
	}
	panic(sqlerr.New(sqlerr.Internal, "no operator for %s", n))
}

func (p *planner) scan(n *plan.Scan, filters []expr.Expr, needed expr.Set) Node {
	p.relations = append(p.relations, n.Relation.(sources.Relation))
	return p.offerFilters(&Scan{
		Name:     n.Name,
		Relation: len(p.relations) - 1,
		Read:     n.Columns,
		Indexes:  n.Indexes,
		Filters:  filters,
		Columns:  among(n.Columns, needed),
	})
}

func (p *planner) aggregate(n *plan.Aggregate) Node {
	input := p.plan(n.Input, expr.References(plan.Expressions(n)...))
	if remote := p.remoteAggregate(n, input); remote != nil {
		return remote
	}
	if scan, ok := input.(*Scan); ok {
		scan.noteNullsOnly(plan.Expressions(n))
	}
	partial := &PartialAggregate{
		Input:      input,
		Keys:       n.Keys,
		Aggregates: n.Aggregates,
		InputRows:  p.estimator.Rows(n.Input),
		Groups:     p.estimator.Rows(n),
	}
	exchange := &Exchange{Input: partial}
	if len(n.Keys) > 0 {
		exchange.Distribution = Hash
		exchange.Keys = expr.List(partial.Output())
	}
	return &FinalAggregate{Input: exchange, Columns: n.Output()}
}

func (p *planner) window(n *plan.Window, needed expr.Set) Node {
	spec := n.Items[0].Expr.(*expr.Window)
	exchange := &Exchange{Input: p.compact(n.Input, with(needed, plan.Expressions(n)...))}
	switch {
	case len(spec.Partition) > 0:
		exchange.Distribution, exchange.Keys = Hash, spec.Partition
	case len(spec.Order) > 0:
		exchange.Distribution, exchange.Order = Ranged, spec.Order
	}
	return &Window{Input: exchange, Items: n.Items, Columns: append(among(exchange.Output(), needed), expr.Defined(n.Items)...)}
}

// compact plans the input of an operator that stores whole rows, with no column that is not needed.
func (p *planner) compact(n plan.Node, needed expr.Set) Node {
	return p.only(n, among(n.Output(), needed))
}

func (p *planner) sort(n *plan.Sort, needed expr.Set) Node {
	input := p.compact(n.Input, with(needed, expr.SortExprs(n.Keys)...))
	if !n.WithinPartitions {
		input = &Exchange{Input: input, Distribution: Ranged, Order: n.Keys}
	}
	return &Sort{Input: input, Keys: n.Keys}
}

func (p *planner) repartition(n *plan.Repartition, needed expr.Set) Node {
	exchange := &Exchange{Input: p.compact(n.Input, with(needed, n.Keys...)), Keys: n.Keys, Partitions: n.Partitions}
	switch {
	case n.Coalesce:
		exchange.Distribution = Coalesced
	case len(n.Keys) > 0:
		exchange.Distribution = Hash
	default:
		exchange.Distribution = RoundRobin
	}
	return exchange
}

// with returns the columns that are needed, or that the expressions use.
func with(needed expr.Set, list ...expr.Expr) expr.Set {
	all := maps.Clone(needed)
	all.AddReferences(list...)
	return all
}

// among returns those of columns that are in set, in order.
func among(columns []*expr.Column, set expr.Set) []*expr.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *expr.Column) bool { return !set.Has(c) })
}
