package physical

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/sources"
)

// remote returns the scan that n is, and its relation
// with all the scan's filters enforced, if it is of a database that can do that.
func (p *planner) remote(n Node) (*Scan, sources.Remote, bool) {
	scan, ok := n.(*Scan)
	if !ok || len(scan.RuntimeFilters) > 0 {
		return nil, nil, false
	}
	relation, ok := p.relations[scan.Relation].(sources.Remote)
	if !ok {
		return nil, nil, false
	}
	predicates := scan.Request(nil, 0).Predicates
	if len(predicates) < len(scan.Filters) {
		return nil, nil, false
	}
	relation, ok = relation.Enforce(predicates)
	return scan, relation, ok
}

// enforceFilters leaves the filters of n to its database if it can, so that a limit can go there too.
func (p *planner) enforceFilters(n Node) {
	if project, ok := n.(*Project); ok {
		p.enforceFilters(project.Input)
	} else if scan, relation, ok := p.remote(n); ok {
		p.relations[scan.Relation], scan.Filters = relation, nil
	}
}

// offerFilters takes from a scan the filters that its relation enforces.
func (p *planner) offerFilters(scan *Scan) *Scan {
	if _, ok := p.relations[scan.Relation].(sources.Enforcer); !ok {
		return scan
	}
	scan.Filters = slices.DeleteFunc(slices.Clone(scan.Filters), func(filter expr.Expr) bool {
		operand, predicate, simple := asPredicate(filter)
		enforcer, able := p.relations[scan.Relation].(sources.Enforcer)
		predicate.Column = scan.IndexOf(operand)
		if !simple || !able || predicate.Column < 0 {
			return false
		}
		narrowed, enforced := enforcer.Enforcing(predicate)
		if enforced {
			p.relations[scan.Relation] = narrowed
		}
		return enforced
	})
	return scan
}

// remoteAggregate returns a scan of the result of n over input, if a database can compute that, or else nil.
func (p *planner) remoteAggregate(n *plan.Aggregate, input Node) Node {
	for project, ok := input.(*Project); ok; project, ok = input.(*Project) {
		input = project.Input // a column that it computes is not the scan's, and is declined below
	}
	scan, relation, ok := p.remote(input)
	if !ok {
		return nil
	}
	keys := make([]int, len(n.Keys))
	for i, key := range n.Keys {
		keys[i] = scan.IndexOf(key.Expr)
		if keys[i] < 0 {
			return nil
		}
	}
	aggregates := make([]sources.Aggregate, len(n.Aggregates))
	for i, item := range n.Aggregates {
		if aggregates[i], ok = asAggregate(item.Expr.(*expr.Aggregate), scan); !ok {
			return nil
		}
	}
	if relation, ok = relation.Aggregate(keys, aggregates); !ok {
		return nil
	}
	p.relations[scan.Relation] = relation
	result := &Scan{Name: scan.Name, Relation: scan.Relation, Read: n.Output(), Columns: n.Output()}
	for i := range result.Read {
		result.Indexes = append(result.Indexes, i)
	}
	return result
}

func asAggregate(call *expr.Aggregate, scan *Scan) (sources.Aggregate, bool) {
	aggregate := sources.Aggregate{Function: call.Name, Column: -1, Type: call.T}
	// A sum that overflows is an error there, so it must be one here.
	if call.Distinct || call.Filter != nil || len(call.Args) > 1 || call.Name == "sum" && call.Mode != expr.ANSI {
		return aggregate, false
	}
	if len(call.Args) == 0 {
		return aggregate, true
	}
	aggregate.Column = scan.IndexOf(call.Args[0])
	return aggregate, aggregate.Column >= 0
}

// noteStatements gives each scan of a database at or below n the text that it will send.
func (p *planner) noteStatements(n Node) {
	if scan, ok := n.(*Scan); ok {
		if relation, ok := p.relations[scan.Relation].(sources.Remote); ok {
			scan.Statement = relation.Statement(scan.Request(nil, 0))
		}
	}
	for _, input := range Inputs(n) {
		p.noteStatements(input)
	}
}
