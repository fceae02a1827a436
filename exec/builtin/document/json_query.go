package document

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/sources/json"
)

func jsonQueryFunctions() []function.Def {
	return []function.Def{
		{
			Name:       "get_json_object",
			Usage:      "get_json_object(json, path)",
			Doc:        "Returns the part of a JSON text at a path such as $.a[0] or $.a[*].b. It is NULL if there is none, or if either is malformed.",
			Examples:   function.Shows(`get_json_object('{"tags":["x","y"]}', '$.tags[1]')`, "y"),
			Infallible: true,
			Overloads:  []function.Overload{{Params: function.Takes(types.String, types.String), Result: types.String, Compile: compileGetJSONObject}},
		},
		{
			Name:     "json_tuple",
			Kind:     catalyst.GeneratorFunction,
			Usage:    "json_tuple(json, key, ...)",
			Doc:      "Yields one row with the value of each key of a JSON object, as text.",
			Examples: function.Shows(`SELECT json_tuple('{"n":4,"s":"x"}', 's', 'n')`, "x\t4"),
			Bind:     bindJSONTuple,
			Generate: compileJSONTuple,
		},
		{
			Name:       "json_array_length",
			Usage:      "json_array_length(json)",
			Doc:        "Returns the number of elements of a JSON array, and NULL for any other text.",
			Examples:   function.Shows("json_array_length('[1, [2, 3]]')", "2"),
			Infallible: true,
			Bind:       bindJSONText(types.Int),
			Compile:    eachJSON(jsontext.Array, countElements),
		},
		{
			Name:       "json_object_keys",
			Usage:      "json_object_keys(json)",
			Doc:        "Returns the keys of a JSON object, and NULL for any other text.",
			Examples:   function.Shows(`json_object_keys('{"b":1,"a":{"c":2}}')`, `["b","a"]`),
			Infallible: true,
			Bind:       bindJSONText(types.Array(types.String)),
			Compile:    eachJSON(jsontext.Object, listKeys),
		},
	}
}

// newHiveScanner returns a scanner of the syntax that these functions have had since Hive.
func newHiveScanner() *jsontext.Scanner {
	return &jsontext.Scanner{Syntax: jsontext.Syntax{SingleQuotes: true, ControlChars: true}}
}

func bindJSONText(result *types.Type) func(*function.Binder) (expr.Expr, error) {
	return func(b *function.Binder) (expr.Expr, error) {
		b.Arity(1, 1)
		expectExactly(b, 0, types.String)
		return b.Call(result), nil
	}
}

// eachJSON compiles a function that calls read inside each text of the given kind, and is otherwise NULL.
func eachJSON(kind jsontext.Kind, read func(s *jsontext.Scanner, out *columnar.Vector, i int)) func(*function.Site) (function.Kernel, error) {
	return func(*function.Site) (function.Kernel, error) {
		s := newHiveScanner()
		return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
			s.Reset(args[0].Bytes(i))
			if s.Value().Kind() != kind {
				out.SetNull(i)
			} else if read(s, out, i); s.Problem != "" {
				out.SetNull(i)
			}
			return nil
		}), nil
	}
}

func countElements(s *jsontext.Scanner, out *columnar.Vector, i int) {
	var count int32
	for more := s.Element(true); more; more = s.Element(false) {
		s.Skip(s.Value())
		count++
	}
	columnar.Values[int32](out)[i] = count
}

func listKeys(s *jsontext.Scanner, out *columnar.Vector, i int) {
	start := out.Children[0].Len()
	for key, more := s.Member(true); more; key, more = s.Member(false) {
		out.Children[0].AppendBytes(s.Bytes(key))
		s.Skip(s.Value())
	}
	out.SetList(i, start)
}

// appendJSONText reads the rest of a value, and appends a string's own text, or else JSON.
func appendJSONText(dst []byte, s *jsontext.Scanner, t jsontext.Token) []byte {
	if t.Kind().IsString() {
		return append(dst, s.Bytes(t)...)
	}
	return s.AppendCompact(dst, t, json.RespellNumber)
}

func bindJSONTuple(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, function.Many)
	fields := make([]types.Field, len(b.Args)-1)
	for i := range b.Args {
		if b.Type(i).Kind != types.KindString {
			b.Fail("DATATYPE_MISMATCH.NON_STRING_TYPE", "argument %d must be a string, but is %s", i+1, b.Type(i).SQL())
		}
	}
	for i := range fields {
		fields[i] = types.Field{Name: fmt.Sprint("c", i), Type: types.String}
	}
	return b.Call(types.Struct(fields...)), nil
}

func compileJSONTuple(site *function.Site) (function.Generator, error) {
	s := newHiveScanner()
	out := columnar.NewBatch(site.T.Children())
	var parents []int32
	var value []byte
	readRow := func(keys []*columnar.Vector, i int) {
		for key, more := s.Member(true); more; key, more = s.Member(false) {
			t := s.Value()
			read := false
			for k, wanted := range keys {
				if t.Kind() <= jsontext.Null || wanted.IsNull(i) || !bytes.Equal(s.Bytes(key), wanted.Bytes(i)) {
					continue
				}
				if !read {
					value = appendJSONText(value[:0], s, t)
					read = true
				}
				out.Columns[k].SetBytes(i, value)
				out.Columns[k].Valid.Set(i)
			}
			if !read {
				s.Skip(t)
			}
		}
	}
	return func(rows int, args []*columnar.Vector, emit func([]int32, []*columnar.Vector) error) error {
		for len(parents) < rows {
			parents = append(parents, int32(len(parents)))
		}
		for _, column := range out.Columns {
			column.Reset(types.String, rows)
			clear(column.MutableValid())
		}
		for i := range rows {
			s.Reset(args[0].Bytes(i))
			if args[0].IsNull(i) || s.Value().Kind() != jsontext.Object {
				continue
			}
			readRow(args[1:], i)
			if s.Problem != "" {
				for _, column := range out.Columns {
					column.SetNull(i)
				}
			}
		}
		return emit(parents[:rows], out.Columns)
	}, nil
}

// parseJSONPath is [parsePath] for get_json_object, where a wildcard key finds nothing.
func parseJSONPath(path string) ([]pathStep, bool) {
	steps, ok := parsePath(path, " \t\r\n")
	return steps, ok && len(steps) <= jsontext.MaxDepth && !strings.Contains(path, `["`) &&
		!slices.Contains(steps, pathStep{key: "*", index: byKey})
}

func compileGetJSONObject(*function.Site) (function.Kernel, error) {
	var paths pathCache
	f := &pathFinder{Scanner: newHiveScanner()}
	return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		steps, ok := paths.parse(args[1].Text(i), parseJSONPath)
		f.Reset(args[0].Bytes(i))
		f.Begin()
		f.found = out.Heap()
		if ok && f.follow(f.Value(), steps, alone) && f.Problem == "" {
			out.SetAppended(i, f.found[:len(f.found)-1])
		} else {
			out.SetNull(i)
		}
		return nil
	}), nil
}

// A pathFinder writes what a path leads to, as Spark does. It puts a comma after each value.
type pathFinder struct {
	*jsontext.Scanner
	found []byte
}

// A setting is where the values that are found will stand.
type setting uint8

const (
	alone     setting = iota // a string has no quotes
	inList                   // among others
	flattened                // among others, and an array stands for its elements
)

// follow reads the rest of the value t, and reports whether the steps led to anything in it.
func (f *pathFinder) follow(t jsontext.Token, steps []pathStep, where setting) (found bool) {
	switch kind := t.Kind(); {
	case len(steps) == 0 && kind == jsontext.Array && where == flattened:
		return f.flatten(1)
	case len(steps) == 0 && where == alone:
		f.found = append(appendJSONText(f.found, f.Scanner, t), ',')
		return true
	case len(steps) == 0:
		f.found = append(f.AppendCompact(f.found, t, json.RespellNumber), ',')
		return true
	case kind == jsontext.Object && steps[0].index == byKey:
		for key, more := f.Member(true); more; key, more = f.Member(false) {
			if value := f.Value(); !found && string(f.Bytes(key)) == steps[0].key && value.Kind() != jsontext.Null {
				found = f.follow(value, steps[1:], where)
			} else {
				f.Skip(value)
			}
		}
	case kind == jsontext.Array && steps[0].index == everyElement:
		return f.followEach(steps[1:], where)
	case kind == jsontext.Array && steps[0].index >= 0:
		if len(steps) > 1 && steps[1].index == everyElement {
			where = inList
		}
		for i := 0; f.Element(i == 0); i++ {
			if value := f.Value(); i == steps[0].index {
				found = f.follow(value, steps[1:], where)
			} else {
				f.Skip(value)
			}
		}
	default:
		f.Skip(t)
	}
	return found
}

func (f *pathFinder) flatten(depth int) (found bool) {
	for more := f.Nest(depth) && f.Element(true); more; more = f.Element(false) {
		if t := f.Value(); t.Kind() == jsontext.Array {
			found = f.flatten(depth+1) || found
		} else {
			found = f.follow(t, nil, inList)
		}
	}
	return found
}

// followEach follows the steps in each element of an array. The results are an array, except that
// the outermost wildcard gives a single result as it is.
func (f *pathFinder) followEach(steps []pathStep, where setting) bool {
	keepsBrackets, inner := where == inList, max(where, inList)
	if len(steps) > 0 && steps[0].index == everyElement {
		steps, keepsBrackets, inner = steps[1:], true, flattened
	}
	start, count := len(f.found), 0
	f.found = append(f.found, '[')
	for more := f.Element(true); more; more = f.Element(false) {
		if f.follow(f.Value(), steps, inner) {
			count++
		}
	}
	switch {
	case keepsBrackets || count > 1:
		f.found = append(bytes.TrimSuffix(f.found, []byte(",")), ']', ',')
	case count == 1:
		f.found = slices.Delete(f.found, start, start+1)
	default:
		f.found = f.found[:start]
	}
	return count > 0
}
