package ast

import "github.com/gosql/gosql/columnar/types"

// An Expr yields a value for each row.
type Expr interface {
	Node
	expr()
}

// An Interval is an interval literal in one of three forms.
type Interval struct {
	At
	// Units is INTERVAL 1 DAY -2 HOURS, or INTERVAL '1' DAY.
	Units []IntervalUnit
	// Text is the string of INTERVAL '1 day 2 hours', or of INTERVAL '1-2' YEAR TO MONTH.
	Text string
	// Ranged marks the latter form. Only it uses From, To and Negative.
	Ranged   bool
	From, To types.IntervalField
	// Negative is a minus before the string.
	Negative bool
}

// An IntervalUnit is one term of an [Interval].
type IntervalUnit struct {
	// Value is the number as written. A sign outside a quoted number is folded into it.
	Value string
	// Unit is singular and in lower case: year, month, week, day, hour, minute, second,
	// millisecond, microsecond or nanosecond.
	Unit string
}

// A Column names a column, a field of one, a lambda's parameter or a session variable.
// If it names none of them, a lone current_date, current_timestamp, current_user,
// session_user, user or grouping__id is a call.
type Column struct {
	At
	Name Name
	// AnyLevel looks in all the queries around a subquery. Spark looks only in the nearest.
	AnyLevel bool
	// OrRow lets the name be that of a table, which stands for the struct of its columns.
	OrRow bool
}

// A Star is * or t.*, in a select list or among a call's arguments. count(*) has one as its argument.
type Star struct {
	At
	// Qualifier is the table or struct before the dot, or nil.
	Qualifier Name
	Except    []*Column
}

// A Parameter is a placeholder: :name, or a ? or $n with its Index, counted from 1 in its statement.
type Parameter struct {
	At
	Name  string
	Index int
}

// A Syntax says how a [Call] was written, which decides the name of its column.
type Syntax uint8

// The ways to write a call.
const (
	// Function is name(args), and the keyword forms that lower to it: extract(field, x) with the
	// field as a string, substring(s, pos, len), position(sub, s), overlay(s, new, pos, len),
	// trim, ltrim or rtrim(chars, s), timestampadd(unit, n, t) and timestampdiff(unit, a, b) with
	// the unit as an upper-case string, and collate(x, name).
	Function Syntax = iota
	// Operator always means the built-in, whatever functions the user has made.
	//
	//	two arguments:  + - * / % div & | ^ << >> >>> = <=> < <= > >= concat rlike
	//	one argument:   negative positive ~ not isnull isnotnull
	//	two or more:    and or (a chain is one call, to be read from the left)
	//	like, ilike:    value, pattern, and an escape character if one was given
	//	between:        value, low, high
	//	variant_get:    value and a path such as "$.a[0]", written v:a[0]
	//
	// a <> b is not(a = b), a IS DISTINCT FROM b is not(a <=> b), a IS TRUE is a <=> true,
	// a || b is concat, and NOT IN, NOT LIKE and NOT BETWEEN are wrapped in not.
	Operator
)

// A NullTreatment is IGNORE NULLS or RESPECT NULLS after a call.
type NullTreatment uint8

// The treatments.
const (
	NullsUnspecified NullTreatment = iota
	IgnoreNulls
	RespectNulls
)

// A Call applies a function or operator of any kind: scalar, aggregate, window or generator.
type Call struct {
	At
	// Name is in lower case.
	Name string
	// Qualifier is the database of a qualified name, or nil.
	Qualifier Name
	Syntax    Syntax
	// Args may hold a [Star], a [Lambda] or a [NamedArg], and for a table function a [TableArg].
	Args        []Expr
	Distinct    bool
	Filter      Expr
	WithinGroup []SortItem
	Nulls       NullTreatment
	Over        *Window
	// Unpadded passes each argument in a domain of CHAR without the spaces at its end.
	Unpadded bool
}

// A NamedArg is name => value among a call's arguments.
type NamedArg struct {
	At
	Name  string
	Value Expr
}

// A TableArg is TABLE(query) among a table function's arguments.
type TableArg struct {
	At
	Query Query
}

// A Lambda is (params) -> body.
type Lambda struct {
	At
	Params []string
	Body   Expr
}

// A SortItem is one key of an ordering. The front end has applied its dialect's default NULL order.
type SortItem struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
	// ArrayKey, if not empty, names the function that gives an array the key that it is sorted by.
	ArrayKey string
}

// A Window is what follows OVER.
type Window struct {
	At
	// Ref names an entry of [Select.Windows]. The other fields are then empty.
	Ref         string
	PartitionBy []Expr
	OrderBy     []SortItem
	// Frame is nil for the default frame.
	Frame *Frame
}

// A Frame is ROWS or RANGE BETWEEN Start AND End.
type Frame struct {
	Range      bool
	Start, End Bound
}

// A BoundKind says where a frame starts or ends.
type BoundKind uint8

// The kinds of bound, in row order.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// A Bound is one end of a [Frame]. Only Preceding and Following have an Offset.
type Bound struct {
	Kind   BoundKind
	Offset Expr
}

// A Cast is CAST, TRY_CAST, x::type or a dialect's spelling of them.
type Cast struct {
	At
	Expr Expr
	Type *types.Type
	Try  bool
}

// A Case is CASE [Operand] WHEN ... [ELSE Else] END.
type Case struct {
	At
	Operand Expr
	Whens   []When
	Else    Expr
	// Comparer, if not empty, names the function that stands for =. A volatile Operand is then computed
	// once, where Spark computes it for each branch.
	Comparer string
	// Converter is like that of a [SetOp], for the results. Else counts as the first.
	Converter string
}

// A When is one branch of a [Case].
type When struct {
	Cond, Then Expr
}

// An In is Expr IN (List).
type In struct {
	At
	Expr Expr
	List []Expr
}

// An InQuery is Expr IN (Query). Expr is a [Row] when several columns are compared.
type InQuery struct {
	At
	Expr  Expr
	Query Query
	// Converter, if not empty, names the function that converts each of two values of different types
	// before they are compared. It takes one, and then a NULL of the other's type.
	Converter string
	// ThreeValued makes the result NULL where the standard does. Spark mostly makes it false.
	ThreeValued bool
}

// A LikeAny is Expr [NOT] LIKE or ILIKE, ANY or ALL (Patterns). Not applies to each pattern.
type LikeAny struct {
	At
	Expr                 Expr
	Patterns             []Expr
	All, Not, IgnoreCase bool
}

// An Exists is EXISTS (Query).
type Exists struct {
	At
	Query Query
}

// A Subquery is a query used as a single value.
type Subquery struct {
	At
	Query Query
}

// A Row is (a, b AS name, ...): a struct, unless its place gives it another meaning.
type Row struct {
	At
	Items []Expr
	// Numbered names the fields f1, f2 and so on.
	Numbered bool
}

// A Field is Expr.Name, where Expr is not a plain name.
type Field struct {
	At
	Expr Expr
	Name string
}

// A Subscript is Expr[Index]. Arrays count from 0.
type Subscript struct {
	At
	Expr, Index Expr
}

// An Alias names an item of a select list, a [Row] or struct().
type Alias struct {
	At
	Expr Expr
	Name string
}

// A MultiAlias names the columns of a generator: explode(m) AS (k, v).
type MultiAlias struct {
	At
	Expr  Expr
	Names []string
}

// A ResolvedExpr carries a column that the analyzer has bound already, for DataFrames.
type ResolvedExpr struct {
	At
	// Value is opaque to this package.
	Value any
}

func (*Literal) expr()      {}
func (*Interval) expr()     {}
func (*Column) expr()       {}
func (*Star) expr()         {}
func (*Parameter) expr()    {}
func (*Call) expr()         {}
func (*NamedArg) expr()     {}
func (*TableArg) expr()     {}
func (*Lambda) expr()       {}
func (*Cast) expr()         {}
func (*Case) expr()         {}
func (*In) expr()           {}
func (*InQuery) expr()      {}
func (*LikeAny) expr()      {}
func (*Exists) expr()       {}
func (*Subquery) expr()     {}
func (*Row) expr()          {}
func (*Field) expr()        {}
func (*Subscript) expr()    {}
func (*Alias) expr()        {}
func (*MultiAlias) expr()   {}
func (*ResolvedExpr) expr() {}
