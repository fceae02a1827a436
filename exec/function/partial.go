package function

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// statePrefix starts the name of the aggregate that yields the partial state of another.
const statePrefix = "state of "

// StateOf returns the aggregate whose value is the partial state of call, as a struct. The fields are
// what [Accumulator.Merge] takes, so the aggregation can go on with later rows.
func (r *Registry) StateOf(call *expr.Aggregate) (*expr.Aggregate, error) {
	accumulator, err := r.Lookup(call.Name).Accumulate(call)
	if err != nil {
		return nil, err
	}
	var fields []types.Field
	for i, t := range accumulator.StateTypes() {
		fields = append(fields, types.Field{Name: "s" + strconv.Itoa(i), Type: t})
	}
	state := *call
	// The first argument only carries the type of the result.
	state.Name, state.Args, state.T = statePrefix+call.Name, slices.Concat([]expr.Expr{expr.Null(call.T)}, call.Args), types.Struct(fields...)
	if p := findPublication(call.Name); p != nil {
		state.Name = p.stateName()
	}
	return &state, nil
}

// findStateOf returns the function of a call that [Registry.StateOf] made, or nil for any other name.
func (r *Registry) findStateOf(name string) *Def {
	inner, ok := strings.CutPrefix(name, statePrefix)
	if !ok || r.Lookup(inner) == nil {
		return nil
	}
	accumulate := func(state *expr.Aggregate) (Accumulator, error) {
		call := *state
		call.Name, call.Args, call.T = inner, state.Args[1:], state.Args[0].Type()
		accumulator, err := r.Lookup(inner).Accumulate(&call)
		return unfinished{accumulator}, err
	}
	return &Def{Name: name, Kind: catalyst.AggregateFunction, Hidden: true, Accumulate: accumulate}
}

// unfinished is an accumulator whose result is its state.
type unfinished struct {
	Accumulator
}

func (u unfinished) Update(groups Groups, args []*columnar.Vector) error {
	return u.Accumulator.Update(groups, args[1:])
}

func (u unfinished) Result(from int, out *columnar.Vector) error {
	return u.State(from, out.Children)
}
