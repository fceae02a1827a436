package logic

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/cpu"
	"github.com/gosql/gosql/internal/decimal"
)

// domains returns, for each layout, values that include its edges and NULL.
func domains() [][]columnar.Value {
	ints := func(t *types.Type, slots ...int64) []columnar.Value {
		values := []columnar.Value{columnar.NullValue(t)}
		for _, x := range slots {
			values = append(values, columnar.IntValue(t, x))
		}
		return values
	}
	floats := func(t *types.Type) []columnar.Value {
		values := ints(t)
		for _, x := range []float64{math.Inf(-1), -2, math.Copysign(0, -1), 0, 1.5, math.Inf(1), math.NaN()} {
			values = append(values, columnar.Value{Type: t, Float: x})
		}
		return values
	}
	texts := ints(types.String)
	for _, s := range strings.Split(",a,a\x00,b,abcdefg,abcdefgh,abcdefghi,abcdefghj,é", ",") {
		texts = append(texts, columnar.StringValue(s))
	}
	wide := types.Decimal(38, 2)
	return [][]columnar.Value{
		ints(types.Boolean, 0, 1),
		ints(types.Int, -3, -2, -1, 0, 1, 2, 9, 40, 700),
		ints(types.Int, math.MinInt32, -1, 0, 1, 5, 1<<20, math.MaxInt32),
		ints(types.BigInt, math.MinInt64, -1<<40, -1, 0, 1, 1<<32, math.MaxInt64),
		append(ints(wide, -5, 0, 5, 77, math.MaxInt64), columnar.Value{Type: wide, Decimal: decimal.Pow10(30)}),
		floats(types.Float), floats(types.Double), texts,
	}
}

// references give each function's result from the values of its arguments.
func references() map[string]func(args []columnar.Value) columnar.Value {
	null := columnar.NullValue(types.Boolean)
	ordered := func(orders ...int) func([]columnar.Value) columnar.Value {
		return func(args []columnar.Value) columnar.Value {
			if args[0].Null || args[1].Null {
				return null
			}
			return columnar.BoolValue(slices.Contains(orders, args[0].Compare(args[1])))
		}
	}
	return map[string]func([]columnar.Value) columnar.Value{
		"=": ordered(0), "!=": ordered(-1, 1), "<": ordered(-1), "<=": ordered(-1, 0), ">": ordered(1), ">=": ordered(0, 1),
		"<=>":      func(args []columnar.Value) columnar.Value { return columnar.BoolValue(args[0].Compare(args[1]) == 0) },
		"isnull":   func(args []columnar.Value) columnar.Value { return columnar.BoolValue(args[0].Null) },
		"greatest": func(args []columnar.Value) columnar.Value { return slices.MaxFunc(args, columnar.Value.Compare) },
		"in": func(args []columnar.Value) columnar.Value {
			found := slices.ContainsFunc(args[1:], func(item columnar.Value) bool { return item.Compare(args[0]) == 0 })
			if args[0].Null || !found && slices.MinFunc(args, columnar.Value.Compare).Null {
				return null
			}
			return columnar.BoolValue(found)
		},
	}
}

func TestKernelsAgreeWithValues(t *testing.T) {
	env := eval.Env{Functions: function.NewRegistry(Functions(), eval.NewEvaluator)}
	cpu.Each(func(cpu.Level) {
		for name, reference := range references() {
			random := rand.New(rand.NewPCG(5, 6))
			for _, domain := range domains() {
				for round := range 60 {
					arity := 2
					switch name {
					case "isnull":
						arity = 1
					case "in", "greatest":
						arity += random.IntN(12)
					}
					checkCall(t, env, name, arity, domain[round%2:], random, reference)
				}
			}
		}
	})
}

// checkCall runs a function on a random mix of columns and literals drawn from domain.
func checkCall(t *testing.T, env eval.Env, name string, arity int, domain []columnar.Value, random *rand.Rand,
	reference func([]columnar.Value) columnar.Value) {
	t.Helper()
	pick := func() columnar.Value { return domain[random.IntN(len(domain))] }
	batch := &columnar.Batch{Rows: 1 + random.IntN(90)}
	var columns []*expr.Column
	var args []expr.Expr
	for k := range arity {
		column := expr.NewColumn("c", domain[0].Type)
		constant := pick()
		v := constant.Repeat(batch.Rows)
		arg := expr.Expr(expr.Constant(constant))
		if random.IntN(k+2) < 1 {
			v = columnar.NewVector(column.T, 0)
			arg = column
			for range batch.Rows {
				v.AppendValue(pick())
			}
		}
		batch.Columns = append(batch.Columns, v)
		columns = append(columns, column)
		args = append(args, arg)
	}
	call, err := env.Functions.Bind(&catalyst.Invocation{Name: name, Args: args, Session: &catalyst.Session{}})
	if err != nil {
		t.Fatal(err)
	}
	program, err := env.Compile([]expr.Expr{call}, columns)
	if err != nil {
		t.Fatal(err)
	}
	results, err := program.Run(batch)
	if err != nil {
		t.Fatal(err)
	}
	for i := range batch.Rows {
		row := make([]columnar.Value, arity)
		for k, v := range batch.Columns {
			row[k] = v.Value(i)
		}
		if got, want := results[0].Value(i), reference(row); got.Compare(want) != 0 {
			t.Fatalf("%s for %v: got %s, want %s", call, row, expr.Constant(got), expr.Constant(want))
		}
	}
}

func TestVolatileOperandIsComputedOnce(t *testing.T) {
	env := eval.Env{Functions: function.NewRegistry(Functions(), eval.NewEvaluator)}
	bind := func(name string, args ...expr.Expr) expr.Expr {
		bound, err := env.Functions.Bind(&catalyst.Invocation{Name: name, Args: args, Session: &catalyst.Session{}})
		if err != nil {
			t.Fatal(err)
		}
		return bound
	}
	program, err := env.Compile([]expr.Expr{bind("nullifzero", bind("monotonically_increasing_id"))}, nil)
	if err != nil {
		t.Fatal(err)
	}
	results, err := program.Run(&columnar.Batch{Rows: 3})
	if err != nil {
		t.Fatal(err)
	}
	if ids := results[0]; !ids.IsNull(0) || ids.Value(1).Int != 1 || ids.Value(2).Int != 2 {
		t.Errorf("got %v, %v, %v", ids.Value(0), ids.Value(1), ids.Value(2))
	}
}
