package physical

import (
	"bytes"
	"encoding/gob"
	"testing"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar/types"
)

// A plan that went through a generic encoder is the same plan, so it is plain data.
func TestPlansSurviveEncoding(t *testing.T) {
	numbers := func(end int64) *plan.Range {
		return &plan.Range{Column: expr.NewColumn("id", types.BigInt), End: end, Step: 1}
	}
	small, large := numbers(10), numbers(1000)
	count := expr.Name("n", &expr.Aggregate{Name: "count", T: types.BigInt})
	joined := &plan.Join{Left: small, Right: large, Cond: expr.Compare(expr.OpEqual, small.Column, large.Column)}
	grouped := &plan.Aggregate{Input: joined, Keys: expr.PassThrough(small.Output()), Aggregates: []expr.Named{count}}
	filtered := &plan.Filter{Input: grouped, Cond: expr.Compare(expr.OpGreater, count.Column, expr.Int(types.BigInt, 1))}
	chosen, err := Choose(&plan.Limit{Input: &plan.Sort{Input: filtered, Keys: []expr.SortKey{{Expr: count.Column}}}, Count: 3})
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range []any{
		&TopN{}, &Filter{}, &FinalAggregate{}, &PartialAggregate{}, &Join{}, &plan.Range{},
		&expr.Column{}, &expr.Literal{}, &expr.Call{}, &expr.Aggregate{},
	} {
		gob.Register(node)
	}
	var encoded bytes.Buffer
	var decoded Node
	if err := gob.NewEncoder(&encoded).Encode(&chosen.Root); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&encoded).Decode(&decoded); err != nil {
		t.Fatal(err)
	}
	if got, want := Format(decoded, nil), Format(chosen.Root, nil); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
