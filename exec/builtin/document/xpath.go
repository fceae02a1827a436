package document

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

func xpathFunctions() []function.Def {
	const number = "Returns what an XPath expression finds in an XML text, as a number."
	const whole = number + " It is 0 for anything else."
	double := xpathFunction("xpath_double", number, "sum(r/n)", "9.0", types.Double)
	double.Aliases = []string{"xpath_number"}
	return []function.Def{
		xpathFunction("xpath", "Returns the text of each node that an XPath expression finds in an XML text. An element gives NULL: ask for its text().",
			"r/n/text()", `["4","5"]`, types.Array(types.String)),
		xpathFunction("xpath_string", "Returns the text of the first node that an XPath expression finds in an XML text.", "r/n[2]", "5", types.String),
		xpathFunction("xpath_boolean", "Reports whether an XPath expression is true, or finds a node, in an XML text.", "r/n > 4", "true", types.Boolean),
		xpathFunction("xpath_short", whole, "count(r/n)", "2", types.SmallInt),
		xpathFunction("xpath_int", whole, "r/n", "4", types.Int),
		xpathFunction("xpath_long", whole, "sum(r/n)", "9", types.BigInt),
		xpathFunction("xpath_float", number, "r/n div 8", "0.5", types.Float),
		double,
	}
}

func xpathFunction(name, doc, path, want string, result *types.Type) function.Def {
	return function.Def{
		Name:     name,
		Usage:    name + "(xml, xpath)",
		Doc:      doc,
		Examples: function.Shows(name+"('<r><n>4</n><n>5</n></r>', '"+path+"')", want),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			expectExactly(b, 0, types.String)
			expectExactly(b, 1, types.String)
			if b.Constant(1).Text == "" {
				return expr.Null(result), nil
			}
			_, err := compileXPath(b.Constant(1).Text)
			return b.Call(result), err
		},
		Compile: func(site *function.Site) (function.Kernel, error) {
			text, _ := site.Constant(1)
			path, err := compileXPath(text.Text)
			var parser xmlParser
			return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
				return evaluateXPath(out, i, path, &parser, args[0].Bytes(i))
			}), err
		},
	}
}

const classBadXPath = "INVALID_PARAMETER_VALUE.XPATH"

func compileXPath(text string) (*xpath.Expr, error) {
	path, err := xpath.Compile(text)
	if err != nil {
		return nil, sqlerr.New(classBadXPath, "%.200q is not an XPath expression: %w", text, err)
	}
	return path, nil
}

func malformedXML(source []byte, cause error) error {
	return sqlerr.New(classMalformed, "malformed XML %.200q: %w", source, cause)
}

func evaluateXPath(out *columnar.Vector, i int, path *xpath.Expr, parser *xmlParser, source []byte) error {
	if len(source) == 0 {
		out.SetNull(i)
		return nil
	}
	root, err := parser.parse(source)
	if err != nil {
		return malformedXML(source, err)
	}
	result, err := runXPath(path, root)
	if err != nil {
		return err
	}
	switch out.Type.Kind {
	case types.KindArray:
		return result.setNodes(out, i, path)
	case types.KindString:
		out.SetText(i, result.text)
	case types.KindBoolean:
		columnar.Values[bool](out)[i] = result.truth
	case types.KindDouble:
		columnar.Values[float64](out)[i] = result.number
	case types.KindFloat:
		columnar.Values[float32](out)[i] = float32(result.number)
	case types.KindBigInt:
		columnar.Values[int64](out)[i] = saturate(result.number, math.MaxInt64)
	case types.KindInt:
		columnar.Values[int32](out)[i] = int32(saturate(result.number, math.MaxInt32))
	default:
		columnar.Values[int32](out)[i] = int32(int16(saturate(result.number, math.MaxInt32)))
	}
	return nil
}

// saturate turns a double into an integer as Java does.
func saturate(x float64, limit int64) int64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x >= float64(limit):
		return limit
	case x < -float64(limit):
		return -limit - 1
	}
	return int64(x)
}

// An xpathResult is the value of an expression, in each form that XPath converts it to.
type xpathResult struct {
	isNodes bool
	nodes   []*xmlNode
	text    string
	number  float64
	truth   bool
}

func runXPath(path *xpath.Expr, root *xmlNode) (r xpathResult, err error) {
	defer func() {
		if cause := recover(); cause != nil { // how the library reports an argument of the wrong type
			err = sqlerr.New(classBadXPath, "cannot evaluate %.200q: %v", path, cause)
		}
	}()
	switch value := path.Evaluate(&navigator{root}).(type) {
	case bool:
		r.text = strconv.FormatBool(value)
		r.truth = value
		if value {
			r.number = 1
		}
	case float64:
		r.text = strconv.FormatFloat(value+0, 'f', -1, 64)
		if math.IsInf(value, 0) {
			r.text = strings.Replace(strings.TrimPrefix(r.text, "+"), "Inf", "Infinity", 1)
		}
		r.number = value
		r.truth = value != 0 && !math.IsNaN(value)
	case string:
		r.text = value
		r.number = xpathNumber(value)
		r.truth = value != ""
	case *xpath.NodeIterator:
		for value.MoveNext() {
			r.nodes = append(r.nodes, value.Current().(*navigator).at)
		}
		slices.SortFunc(r.nodes, func(a, b *xmlNode) int { return a.id - b.id })
		r.nodes = slices.Compact(r.nodes)
		if len(r.nodes) > 0 {
			r.text = r.nodes[0].content()
		}
		r.isNodes = true
		r.number = xpathNumber(r.text)
		r.truth = len(r.nodes) > 0
	default:
		err = sqlerr.New(classBadXPath, "%.200q has no value", path)
	}
	return r, err
}

// xpathNumber reads a number as XPath does, with no exponent and no plus sign.
func xpathNumber(text string) float64 {
	text = strings.TrimSpace(text)
	if text == "" || strings.Trim(text, "-.0123456789") != "" {
		return math.NaN()
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

func (r *xpathResult) setNodes(out *columnar.Vector, i int, path *xpath.Expr) error {
	if !r.isNodes {
		return sqlerr.New(classBadXPath, "%.200q gives one value, not nodes", path).WithHint("Use xpath_string, or another of its kin.")
	}
	start := out.Children[0].Len()
	for _, node := range r.nodes {
		if node.kind <= xpath.ElementNode {
			out.Children[0].AppendNull()
		} else {
			out.Children[0].AppendText(node.text)
		}
	}
	out.SetList(i, start)
	return nil
}
