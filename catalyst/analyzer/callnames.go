package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
)

// infix has the spelling of the operators that Spark writes between their operands, in parentheses.
var infix = []string{"+", "-", "*", "/", "%", "div", "&", "|", "^", "<<", ">>", ">>>", "=", "<=>", "<", "<=", ">", ">=", "and", "or"}

// The functions that Spark writes as a cast, in capitals, and with fewer arguments than they were given.
var (
	conversions = []string{"bigint", "binary", "boolean", "date", "decimal", "double", "float", "int", "smallint", "string", "timestamp", "tinyint"}
	capitalized = []string{
		"acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "cot", "csc", "degrees", "dense_rank",
		"e", "exp", "expm1", "hypot", "log", "log10", "log1p", "log2", "percent_rank", "pi", "power", "radians", "rank",
		"regexp", "regexp_like", "rlike", "sec", "signum", "sin", "sinh", "sqrt", "tan", "tanh",
	}
	firstArgumentOnly = []string{
		"any_value", "first", "first_value", "last", "last_value",
		"from_csv", "from_json", "from_xml", "schema_of_csv", "schema_of_json", "schema_of_xml", "to_csv", "to_json", "to_xml",
	}
)

// shownName returns the name under which Spark writes a function.
func shownName(name string, arguments int) string {
	name, _, _ = strings.Cut(name, "@U") // the id of a user's function
	switch {
	case slices.Contains(capitalized, name), (name == "ceil" || name == "floor") && arguments == 1:
		return strings.ToUpper(name)
	case name == "array_agg":
		return "collect_list"
	case name == "dateadd":
		return "date_add"
	case name == "current_database":
		return "current_schema"
	default:
		return name
	}
}

// isShift reports whether + or - moves a date or a timestamp, and does not take the distance between two.
func isShift(operator string, left, right *types.Type) bool {
	return left.IsDatetime() != right.IsDatetime() && (operator == "+" || right.IsInterval() || right.IsIntegral())
}

// shifted writes a date or a timestamp plus or minus a number or an interval, whose types are given.
func (n *namer) shifted(c *ast.Call, operands []*types.Type) {
	base, amount := c.Args[0], c.Args[1]
	if !operands[0].IsDatetime() {
		base, amount, operands = amount, base, []*types.Type{operands[1], operands[0]}
	}
	minus := c.Name == "-"
	switch {
	case operands[1].IsIntegral():
		n.print(expr.TextIf(!minus, "date_add("), expr.TextIf(minus, "date_sub("), base, ", ", amount, ")")
	case operands[0].Kind == types.KindDate && operands[1].Equal(types.Interval(types.Day, types.Day)):
		n.print("date_add(", base, ", ", expr.TextIf(minus, "(- "), "extractansiintervaldays(", amount, ")", expr.TextIf(minus, ")"), ")")
	default:
		n.print(base, " ", c.Name, " ", amount)
	}
}

func (n *namer) call(c *ast.Call) {
	args, name := c.Args, c.Name
	operator := c.Syntax == ast.Operator
	switch {
	case n.shifts[c] != nil:
		n.shifted(c, n.shifts[c])
	case converted(c) != nil:
		n.print(args)
	case slices.Contains(infix, name) && len(args) > 1:
		if name == "and" || name == "or" {
			name = strings.ToUpper(name)
		}
		n.print(strings.Repeat("(", len(args)-1), args[0])
		for _, arg := range args[1:] {
			n.print(" ", name, " ", arg, ")")
		}
	case operator && name == "negative":
		n.print("(- ", args, ")")
	case name == "positive":
		n.print("(+ ", args, ")")
	case name == "~":
		n.print("~", args)
	case name == "not":
		n.print("(NOT ", args, ")")
	case name == "isnull":
		n.print("(", args, " IS NULL)")
	case name == "isnotnull":
		n.print("(", args, " IS NOT NULL)")
	case name == "like":
		n.print(args[0], " LIKE ", args[1])
		if len(args) > 2 {
			n.print(" ESCAPE '", args[2], "'")
		}
	case (name == "trim" || name == "ltrim" || name == "rtrim") && len(args) == 2:
		n.print("TRIM(", expr.TextIf(name == "trim", "BOTH "), expr.TextIf(name == "ltrim", "LEADING "), expr.TextIf(name == "rtrim", "TRAILING "), args[0], " FROM ", args[1], ")")
	case (name == "first_value" || name == "last_value") && c.Nulls == ast.IgnoreNulls:
		n.print(strings.TrimSuffix(name, "_value"), "(", args[0], ")")
	case name == "log" && len(args) == 1:
		n.print("LOG(E(), ", args, ")")
	case name == "nth_value":
		n.print(name, "(", args, ")", expr.TextIf(c.Nulls == ast.IgnoreNulls, " ignore nulls"))
	case name == "rank", name == "dense_rank", name == "percent_rank":
		n.print(shownName(name, 0), "()")
	case name == "convert_timezone" && len(args) == 2:
		n.print(name, "(current_timezone(), ", args, ")")
	case name == "if":
		n.print("(IF(", args, "))")
	case slices.Contains(firstArgumentOnly, name):
		n.print(name, "(", expr.TextIf(c.Distinct, "DISTINCT "), args[0], ")")
	case (name == "extract" || name == "datepart") && len(args) == 2:
		n.print(name, "(", args[0], " FROM ", args[1], ")")
	case countsRows(c):
		n.print("count(1)")
	default:
		n.print(shownName(name, len(args)), "(", expr.TextIf(c.Distinct, "DISTINCT "), args, omittedArguments(name, len(args)), ")")
	}
	if c.WithinGroup != nil && (name == "listagg" || name == "string_agg") {
		n.print(" WITHIN GROUP (ORDER BY ", c.WithinGroup, ")")
	} else if c.WithinGroup != nil {
		n.print(" WITHIN GROUP (ORDER BY ")
		for i, item := range c.WithinGroup {
			n.print(expr.TextIf(i > 0, ", "), item.Expr, expr.TextIf(item.Descending, " DESC"))
		}
		n.print(")")
	}
	if c.Filter != nil {
		n.print(" FILTER (WHERE ", c.Filter, ")")
	}
	if c.Over != nil {
		n.window(c, n.namedWindow(c.Over))
	}
}

// omittedArguments returns the defaults that Spark shows in the name of a call with the given number of arguments.
func omittedArguments(name string, given int) string {
	var required int
	var defaults []string
	switch name {
	case "round", "bround":
		required = 1
		defaults = []string{"0"}
	case "substr", "substring":
		required = 2
		defaults = []string{"2147483647"}
	case "split":
		required = 2
		defaults = []string{"-1"}
	case "lag", "lead":
		required = 1
		defaults = []string{"1", "NULL"}
	case "lpad", "rpad":
		required = 2
		defaults = []string{" "}
	case "locate", "position", "regexp_extract", "regexp_extract_all", "percentile":
		required = 2
		defaults = []string{"1"}
	case "overlay":
		required = 3
		defaults = []string{"-1"}
	case "mask":
		required = 1
		defaults = []string{"X", "x", "n", "NULL"}
	case "listagg", "string_agg":
		required = 1
		defaults = []string{"NULL"}
	case "str_to_map":
		required = 1
		defaults = []string{",", ":"}
	case "regexp_replace":
		required = 3
		defaults = []string{"1"}
	case "replace":
		required = 2
		defaults = []string{""}
	case "sort_array":
		required = 1
		defaults = []string{"true"}
	case "from_unixtime", "unix_timestamp", "to_unix_timestamp":
		required = 1
		defaults = []string{"yyyy-MM-dd HH:mm:ss"}
	case "months_between":
		required = 2
		defaults = []string{"true"}
	case "percentile_approx", "approx_percentile":
		required = 2
		defaults = []string{"10000"}
	case "make_ym_interval":
		required = 1
		defaults = []string{"0"}
	case "make_dt_interval":
		required = 1
		defaults = []string{"0", "0", "0.000000"}
	case "make_interval", "try_make_interval":
		required = 1
		defaults = []string{"0", "0", "0", "0", "0", "0.000000"}
	case "aggregate", "reduce":
		required = 3
		defaults = []string{"lambdafunction(" + lambdaVariable + ", " + lambdaVariable + ")"}
	case "aes_decrypt", "try_aes_decrypt":
		required = 2
		defaults = []string{"GCM", "DEFAULT", ""}
	case "aes_encrypt":
		required = 2
		defaults = []string{"GCM", "DEFAULT", "", ""}
	case "regexp_instr":
		required = 2
		defaults = []string{"0"}
	case "sentences":
		required = 1
		defaults = []string{"", ""}
	}
	if given < required || given >= required+len(defaults) {
		return ""
	}
	return ", " + strings.Join(defaults[given-required:], ", ")
}

func (n *namer) window(c *ast.Call, w *ast.Window) {
	n.print(" OVER (")
	if w.PartitionBy != nil {
		n.print("PARTITION BY ", w.PartitionBy, " ")
	}
	if w.OrderBy != nil {
		n.print("ORDER BY ", w.OrderBy, " ")
	}
	kind, _ := n.Functions.Kind(c.Name)
	switch {
	case w.Frame != nil:
		n.print(expr.TextIf(w.Frame.Range, "RANGE"), expr.TextIf(!w.Frame.Range, "ROWS"), " BETWEEN ")
		n.bound(w.Frame.Start)
		n.print(" AND ")
		n.bound(w.Frame.End)
	case c.Name == "lag" || c.Name == "lead":
		offset := int64(1)
		if len(c.Args) > 1 {
			offset = n.evaluate(n.rules.Cast(n.perRow().bind(c.Args[1]), types.Int, c.Pos), c.Pos).Int
		}
		if c.Name == "lag" {
			offset = -offset
		}
		n.print(fmt.Sprintf("ROWS BETWEEN %d FOLLOWING AND %[1]d FOLLOWING", offset))
	case w.OrderBy == nil:
		n.print("ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING")
	case kind == catalyst.WindowFunction && c.Name != "cume_dist" && c.Name != "nth_value":
		n.print("ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW")
	default:
		n.print("RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW")
	}
	n.print(")")
}

func (n *namer) bound(b ast.Bound) {
	n.print(b.Offset, [...]string{"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING", "UNBOUNDED FOLLOWING"}[b.Kind])
}
