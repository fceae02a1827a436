package aggregate

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/radix"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/sorting"
)

func lists() []function.Def {
	return []function.Def{
		{
			Name:     "collect_list",
			Aliases:  []string{"array_agg"},
			Usage:    "collect_list(x)",
			Doc:      "Returns an array of the values that are not NULL.",
			Examples: example("collect_list(x)", "9, NULL, 4, 9", "[9,4,9]"),
			Bind: func(b *function.Binder) (expr.Expr, error) {
				b.Arity(1, 1)
				return b.Aggregate(types.Array(b.Type(0))), nil
			},
			Accumulate: func(call *expr.Aggregate) (function.Accumulator, error) {
				return skipNulls(1, new(newCollector(call.T.Elem)))
			},
		},
		{
			Name:       "listagg",
			Aliases:    []string{"string_agg"},
			Usage:      "listagg(x[, delimiter]) [WITHIN GROUP (ORDER BY key, ...)]",
			Doc:        "Joins the strings or binaries that are not NULL, with a constant delimiter between them.",
			Examples:   example("listagg(x, '/') WITHIN GROUP (ORDER BY y)", "('fig', 3), ('pear', 1)", "pear/fig"),
			Clauses:    function.TakesWithinGroup,
			Bind:       bindJoin,
			Accumulate: accumulateJoin,
		},
	}
}

func bindJoin(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	if b.Distinct && slices.ContainsFunc(b.WithinGroup, func(key expr.SortKey) bool { return !expr.Equal(key.Expr, b.Args[0]) }) {
		b.Fail("INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT", "with DISTINCT, WITHIN GROUP can only order by the first argument")
	}
	for _, key := range b.WithinGroup {
		b.ExpectOrderable(key.Expr.Type())
	}
	t := b.Expect(0, types.String, types.Binary)
	if len(b.Args) == 1 {
		b.Args = append(b.Args, expr.Null(t))
	}
	b.Expect(1, types.String, types.Binary)
	if !b.Constant(1).Null && b.Type(1).Kind != t.Kind {
		b.Fail("DATATYPE_MISMATCH.DATA_DIFF_TYPES", "the delimiter must be %s, as the values are", t.SQL())
	}
	return b.Aggregate(t), nil
}

// A joiner collects values, and after them their sort keys.
type joiner struct {
	collector
	delimiter string
	sorter    radix.Sorter
	args      []*columnar.Vector
	keys      columnar.Batch
}

func accumulateJoin(call *expr.Aggregate) (function.Accumulator, error) {
	delimiter := constantOf(call, 1).Text
	if len(call.Order) == 0 {
		return skipNulls(1, &appender{t: call.T, delimiter: delimiter})
	}
	columns := append([]*types.Type{call.T}, expr.Types(expr.SortExprs(call.Order))...)
	sorter := radix.Sorter{Directions: sorting.Directions(call.Order)}
	return skipNulls(1, &joiner{collector: newCollector(columns...), delimiter: delimiter, sorter: sorter})
}

func (j *joiner) Update(groups function.Groups, args []*columnar.Vector) error {
	j.args = append(append(j.args[:0], args[0]), args[2:]...)
	return j.collector.Update(groups, j.args)
}

func (j *joiner) Result(from int, out *columnar.Vector) error {
	j.group()
	for i := range out.Len() {
		start, end := j.rows(from + i)
		if start == end {
			out.SetNull(i)
			continue
		}
		if err := j.join(out, i, columnar.Values[columnar.Span](j.Columns[0])[start:end], j.sorted(start, end)); err != nil {
			return err
		}
	}
	return nil
}

// sorted returns the order of some rows, counted from the first of them.
func (j *joiner) sorted(start, end int) []int32 {
	j.keys.Slice(&columnar.Batch{Rows: j.Rows, Columns: j.Columns[1:]}, start, end)
	return j.sorter.Order(j.keys.Columns, end-start)
}

func (j *joiner) join(out *columnar.Vector, i int, values []columnar.Span, order []int32) error {
	length := (len(values) - 1) * len(j.delimiter)
	for _, span := range values {
		length += span.Len()
	}
	if err := columnar.CheckLength(int64(length)); err != nil {
		return err
	}
	columnar.Values[columnar.Span](out)[i] = columnar.MakeSpan(out.GrowHeap(length), length)
	text := out.Bytes(i)[:0]
	heap := j.Columns[0].Heap()
	for k, row := range order {
		if k > 0 {
			text = append(text, j.delimiter...)
		}
		text = append(text, values[row].Of(heap)...)
	}
	return nil
}

// An appender joins values as they come, which takes far less memory than collecting them.
type appender struct {
	t         *types.Type
	delimiter string
	// texts is nil for a group that has seen no row.
	texts [][]byte
	held  int
}

func (a *appender) Resize(groups int) {
	if groups == 0 {
		a.texts, a.held = a.texts[:0], 0
	}
	a.texts = append(a.texts, make([][]byte, groups-len(a.texts))...)
}

func (a *appender) Update(groups function.Groups, args []*columnar.Vector) error {
	heap := args[0].Heap()
	for i, span := range columnar.Values[columnar.Span](args[0]) {
		text := &a.texts[groups.IDs[i]]
		delimiter := a.delimiter
		if *text == nil {
			*text, delimiter = []byte{}, ""
		}
		if length := len(*text) + len(delimiter) + span.Len(); length > cap(*text) {
			if err := columnar.CheckLength(int64(length)); err != nil {
				return err
			}
			a.held -= cap(*text)
			*text = append(make([]byte, 0, min(max(length, 2*cap(*text)), columnar.MaxLength)), *text...)
			a.held += cap(*text)
		}
		*text = append(append(*text, delimiter...), span.Of(heap)...)
	}
	return nil
}

func (a *appender) StateTypes() []*types.Type {
	return []*types.Type{a.t}
}

func (a *appender) State(from int, out []*columnar.Vector) error {
	return a.Result(from, out[0])
}

func (a *appender) Merge(groups function.Groups, state []*columnar.Vector) error {
	return a.Update(groups, state)
}

func (a *appender) Result(from int, out *columnar.Vector) error {
	texts := a.texts[from : from+out.Len()]
	total := 0
	for _, text := range texts {
		total += len(text)
	}
	at := out.GrowHeap(total)
	for i, text := range texts {
		columnar.Values[columnar.Span](out)[i] = columnar.MakeSpan(at, len(text))
		at += copy(out.Heap()[at:], text)
		if text == nil {
			out.SetNull(i)
		}
	}
	return nil
}

func (a *appender) Size() int64 {
	return sizeOf(a.texts) + int64(a.held)
}
