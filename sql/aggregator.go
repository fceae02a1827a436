package sql

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/native"
)

// An Aggregator folds values of In into a State, and makes an Out of that. All three are Go types from
// the package's table, because states travel between tasks as SQL values. For several arguments, make
// In a struct and pass the function struct(a, b).
type Aggregator[In, State, Out any] struct {
	// Zero returns the state of a group that has no rows. If it is nil, that is the zero State.
	Zero func() State
	// Add adds a value, and may change and return its state. It sees NULL only if an In can be nil.
	Add func(State, In) State
	// Merge combines the states of two parts of a group, and may change and return the first.
	Merge func(a, b State) State
	// Finish returns the result. It must leave the state as it is, since a window goes on with it.
	Finish func(State) Out
}

// NewAggregate returns an aggregate function, for Agg, for windows and for SQL.
func NewAggregate[In, State, Out any](name string, a Aggregator[In, State, Out]) *UDF {
	return BuildUDF(aggregateUDF[In, State, Out]{name, a})
}

type aggregateUDF[In, State, Out any] struct {
	name       string
	aggregator Aggregator[In, State, Out]
}

func (u aggregateUDF[In, State, Out]) Build() *UDF {
	name, a := u.name, u.aggregator
	if a.Add == nil || a.Merge == nil || a.Finish == nil {
		return newUDF(function.Def{}, sqlerr.New(invalidArgument, "%s: an Aggregator needs Add, Merge and Finish", name))
	}
	if a.Zero == nil {
		a.Zero = func() (zero State) { return zero }
	}
	params := parameters{function: name, goTypes: []reflect.Type{reflect.TypeFor[In]()}}
	states, stateErr := native.NewEncoder(reflect.TypeFor[State](), "the state of "+name)
	results, resultErr := native.NewEncoder(reflect.TypeFor[Out](), "the result of "+name)
	bind := func(b *function.Binder) (expr.Expr, error) {
		params.bind(b)
		return b.Aggregate(results.Type), nil
	}
	accumulate := func(call *expr.Aggregate) (function.Accumulator, error) {
		zone, err := datetime.Zone(cmp.Or(call.Zone, "UTC"))
		if err != nil {
			return nil, err
		}
		accumulator := &userAccumulator[In, State, Out]{Aggregator: a, stateEncoder: states, resultEncoder: results}
		if accumulator.reader, err = params.newReader(call.Args, zone); err != nil {
			return nil, err
		}
		accumulator.decodeStates, err = native.NewColumnDecoder(states.Type, reflect.TypeFor[State](), "the state of "+name, native.Options{Zone: zone})
		return accumulator, err
	}
	def := function.Def{Name: name, Kind: catalyst.AggregateFunction, Usage: params.usage(), HandlesNulls: true, Bind: bind, Accumulate: accumulate}
	return newUDF(def, cmp.Or(stateErr, resultErr))
}

// A userAccumulator runs an [Aggregator] for many groups.
type userAccumulator[In, State, Out any] struct {
	Aggregator                  Aggregator[In, State, Out]
	reader                      *argumentReader
	stateEncoder, resultEncoder *native.Encoder
	decodeStates                func(*columnar.Vector) (reflect.Value, error)
	// states may lag behind groups, since Resize could not report a panic of Zero.
	states []State
	groups int
}

func (u *userAccumulator[In, State, Out]) guard(f func()) error {
	return guard(failedUDF, "the aggregate "+u.reader.function, func() error {
		for u.states = slices.Grow(u.states, u.groups-len(u.states)); len(u.states) < u.groups; {
			u.states = append(u.states, u.Aggregator.Zero())
		}
		f()
		return nil
	})
}

func (u *userAccumulator[In, State, Out]) Resize(groups int) {
	u.groups = groups
	if groups < len(u.states) {
		u.states = slices.Delete(u.states, groups, len(u.states))
	}
}

func groupOf(groups function.Groups, row int) int32 {
	if groups.Count == 1 {
		return 0
	}
	return groups.IDs[row]
}

func (u *userAccumulator[In, State, Out]) Update(groups function.Groups, args []*columnar.Vector) error {
	if err := u.reader.read(args[0].Len(), args); err != nil {
		return err
	}
	return u.guard(func() {
		for k, value := range u.reader.values[0].Interface().([]In) {
			state := &u.states[groupOf(groups, int(u.reader.rows[k]))]
			*state = u.Aggregator.Add(*state, value)
		}
	})
}

func (u *userAccumulator[In, State, Out]) StateTypes() []*types.Type {
	return []*types.Type{u.stateEncoder.Type}
}

func (u *userAccumulator[In, State, Out]) State(from int, out []*columnar.Vector) error {
	if err := u.guard(func() {}); err != nil {
		return err
	}
	return u.stateEncoder.Encode(out[0], reflect.ValueOf(u.states[from:from+out[0].Len()]), nil)
}

func (u *userAccumulator[In, State, Out]) Merge(groups function.Groups, state []*columnar.Vector) error {
	parts, err := u.decodeStates(state[0])
	if err != nil {
		return err
	}
	return u.guard(func() {
		for row, part := range parts.Interface().([]State) {
			state := &u.states[groupOf(groups, row)]
			*state = u.Aggregator.Merge(*state, part)
		}
	})
}

func (u *userAccumulator[In, State, Out]) Result(from int, out *columnar.Vector) error {
	results := make([]Out, out.Len())
	err := u.guard(func() {
		for i := range results {
			results[i] = u.Aggregator.Finish(u.states[from+i])
		}
	})
	if err != nil {
		return err
	}
	return u.resultEncoder.Encode(out, reflect.ValueOf(results), nil)
}

// Size leaves out what the states point to, which only the user's code knows.
func (u *userAccumulator[In, State, Out]) Size() int64 {
	return int64(u.groups) * int64(unsafe.Sizeof(*new(State)))
}
