package ast

// A Query yields rows: a whole query, or anything that can stand in FROM.
//
// Parentheses leave no node, except that a query in FROM is always inside an [Aliased].
type Query interface {
	Node
	query()
}

// A Select is one SELECT block. ORDER BY and LIMIT are a [Sort] and a [Limit] above it.
type Select struct {
	At
	Hints    []Hint
	Distinct bool
	Items    []Expr
	// From is nil for one row without columns. Commas are cross joins, nested to the left.
	From    Query
	Where   Expr
	GroupBy *GroupBy
	Having  Expr
	Windows []NamedWindow
	Qualify Expr
	// Generator, if not nil, yields rows as an item would. Items use its columns by name, and the result lacks them.
	Generator *MultiAlias
	// Unlisted are computed as Items are, for ORDER BY to use under [UnlistedQualifier]. The result lacks them.
	Unlisted []*Alias
	// Pipe marks |> SELECT, |> EXTEND and |> WHERE, where aggregates are allowed only over a window.
	// |> WHERE has no Items: it keeps its input's columns and their qualifiers.
	Pipe bool
}

// UnlistedQualifier qualifies the names of [Select.Unlisted].
const UnlistedQualifier = "<unlisted>"

// A Hint is one entry of a /*+ ... */ comment. Its Name is in upper case.
type Hint struct {
	At
	Name string
	Args []Expr
}

// A NamedWindow is one entry of a WINDOW clause.
type NamedWindow struct {
	Name   string
	Window *Window
}

// A GroupBy is a GROUP BY clause. Its grouping sets are the cross product of those of its items.
// An integer [Literal] is a position in the select list.
type GroupBy struct {
	At
	// All is GROUP BY ALL, which has no Items.
	All   bool
	Items []Grouping
	// AlwaysTotal gives an empty grouping set its row even if there is no input.
	AlwaysTotal bool
}

// A GroupingKind says how a [Grouping] makes grouping sets.
type GroupingKind uint8

// The kinds of grouping.
const (
	// GroupKeys is the one set Keys, which may be empty.
	GroupKeys GroupingKind = iota
	// GroupRollup is every prefix of Items, each of which is a GroupKeys.
	GroupRollup
	// GroupCube is every subset of Items, each of which is a GroupKeys.
	GroupCube
	// GroupSets is the sets of all of Items, which may be of any kind. Keys holds the
	// a, b of the form GROUP BY a, b GROUPING SETS (...), and is otherwise empty.
	GroupSets
)

// A Grouping is an item of GROUP BY. A plain key is a GroupKeys with that one key.
type Grouping struct {
	Kind  GroupingKind
	Keys  []Expr
	Items []Grouping
}

// A Sort is ORDER BY, or SORT BY if it orders only within partitions. An integer [Literal] is a position.
type Sort struct {
	At
	Input Query
	Items []SortItem
	// All is ORDER BY ALL. The one item gives the direction, and its Expr is the [Column] ALL.
	All              bool
	WithinPartitions bool
}

// A Limit skips Offset rows and keeps Count. Either may be nil.
type Limit struct {
	At
	Input         Query
	Count, Offset Expr
	// Lenient takes any value that can be cast to BIGINT, and NULL as if the clause were absent.
	Lenient bool
}

// A Repartition is DISTRIBUTE BY. CLUSTER BY is a [Sort] within partitions above one.
type Repartition struct {
	At
	Input Query
	Keys  []Expr
	// Partitions is 0 for the default number.
	Partitions int
	// Coalesce merges partitions without a shuffle.
	Coalesce bool
}

// A With makes common table expressions visible to Body.
type With struct {
	At
	Recursive bool
	Tables    []CommonTable
	Body      Query
}

// A CommonTable is name [(Columns)] [MAX RECURSION LEVEL n] AS (Query).
type CommonTable struct {
	At
	Name    string
	Columns []string
	// MaxRecursion is 0 for the session's limit.
	MaxRecursion int
	Query        Query
}

// A SetKind is UNION, INTERSECT or EXCEPT.
type SetKind uint8

// The set operations.
const (
	Union SetKind = iota
	Intersect
	Except
)

// A SetOp combines two or more queries, from the left. A chain of one operator is one node.
type SetOp struct {
	At
	Kind   SetKind
	All    bool
	Inputs []Query
	// ByName matches columns by name, and AllowMissing then fills absent ones with NULL.
	ByName, AllowMissing bool
	// Converter, if not empty, names the function that gives a column's values their common type when
	// the inputs disagree on it. It takes a value, and then a NULL of each of those types,
	// where a string without a type stands for itself.
	Converter string
	// WideRecursion, in a recursive definition, makes the integers of the first rows BIGINT, and rounds
	// the decimals of later rows to the type of the first.
	WideRecursion bool
}

// A Values is an inline table. VALUES (1, 2), (3, 4) has two rows of two; VALUES 1, 2 has two
// of one. An item may be an [Alias], whose name has no effect.
type Values struct {
	At
	Rows [][]Expr
	// Converter is like that of a [SetOp].
	Converter string
}

// A Table names a common table, a view, a table, or files as in parquet.`path`.
type Table struct {
	At
	Name Name
	// Options is WITH (key = value) after the name.
	Options []Property
	// Characters puts CHAR and VARCHAR columns in domains, by which expressions keep those types.
	Characters bool
	// Unpadded reads each CHAR column without the spaces at its end.
	Unpadded bool
}

// A File is FROM 'path', whose format the path's extension gives.
type File struct {
	At
	Path    string
	Options []Property
}

// A TableFunction is a call in FROM, such as range(10) or explode(a).
type TableFunction struct {
	At
	Call *Call
}

// An Aliased gives Input a name that hides the qualifiers inside it, and may rename its columns.
// Name is empty for a subquery in FROM that has no alias.
type Aliased struct {
	At
	Input   Query
	Name    string
	Columns []string
	// FirstColumns lets Columns be fewer than those of Input, the rest of which keep their names.
	FirstColumns bool
}

// A JoinKind says which rows a join keeps.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	CrossJoin
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// A Join has at most one of On, Using and Natural.
type Join struct {
	At
	Kind        JoinKind
	Left, Right Query
	On          Expr
	Using       []string
	Natural     bool
	// Lateral lets Right use the columns of Left.
	Lateral bool
	// Comparer is like the Converter of an [InQuery], and Converter like that of a [SetOp], for columns of the same name.
	Comparer, Converter string
}

// A LateralView is Input LATERAL VIEW [OUTER] Generator Name [AS Columns].
type LateralView struct {
	At
	// Input is nil for one row without columns.
	Input     Query
	Outer     bool
	Generator *Call
	Name      string
	Columns   []string
}

// A Pivot is Input PIVOT (Aggregates FOR For IN (Values)). Aggregates and values may be an
// [Alias], and a value is a [Row] when For has several columns.
type Pivot struct {
	At
	Input      Query
	Aggregates []Expr
	For        []Expr
	Values     []Expr
	// GroupBy is nil to group by all the columns that the pivot does not use, as SQL does.
	GroupBy *GroupBy
}

// An Unpivot is Input UNPIVOT ((ValueColumns) FOR NameColumn IN (Groups)).
type Unpivot struct {
	At
	Input        Query
	IncludeNulls bool
	ValueColumns []string
	NameColumn   string
	Groups       []UnpivotGroup
	// IDs is nil to keep all the columns that no group uses, as SQL does.
	IDs []Expr
}

// An UnpivotGroup is the columns that become one row, and that row's name if it was given one.
type UnpivotGroup struct {
	Columns []Expr
	Alias   string
}

// A Sample keeps each row with probability Fraction. TABLESAMPLE (n ROWS) is a [Limit].
type Sample struct {
	At
	Input           Query
	Fraction        float64
	WithReplacement bool
	// Seed is nil for a random seed.
	Seed *int64
}

// A PipeAggregate is |> AGGREGATE Items [GROUP BY ...]. It yields the keys, which may be an
// [Alias], and then the items. An integer key is a position among the columns of Input.
type PipeAggregate struct {
	At
	Input   Query
	Items   []Expr
	GroupBy *GroupBy
}

// A SetColumns is |> SET: it replaces columns where they stand, each seeing those before it.
type SetColumns struct {
	At
	Input   Query
	Columns []*Alias
}

// A DropColumns is |> DROP.
type DropColumns struct {
	At
	Input   Query
	Columns []*Column
}

// A ResolvedQuery carries a plan that the analyzer has bound already, for DataFrames.
type ResolvedQuery struct {
	At
	// Plan is opaque to this package.
	Plan any
}

func (*Select) query()        {}
func (*Sort) query()          {}
func (*Limit) query()         {}
func (*Repartition) query()   {}
func (*With) query()          {}
func (*SetOp) query()         {}
func (*Values) query()        {}
func (*Table) query()         {}
func (*File) query()          {}
func (*TableFunction) query() {}
func (*Aliased) query()       {}
func (*Join) query()          {}
func (*LateralView) query()   {}
func (*Pivot) query()         {}
func (*Unpivot) query()       {}
func (*Sample) query()        {}
func (*PipeAggregate) query() {}
func (*SetColumns) query()    {}
func (*DropColumns) query()   {}
func (*ResolvedQuery) query() {}
