package mysql

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	tidbparser "github.com/pingcap/tidb/pkg/parser"
	tidb "github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/format"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// parseQuery reads a query with TiDB's parser, and lowers it.
func parseQuery(list tokens) ast.Query {
	text := list.withoutComments()
	l := &lowering{tokens: list, base: list[0].Start, files: quotePaths(list, text), block: &block{}}
	separateIntervals(list, text)
	prefix := ""
	if list[0].is("VALUES") && list.at(1).is("(") {
		prefix = "INSERT INTO t " // only there does a row go without ROW
		l.base -= len(prefix)
	}
	switch node := l.parse(prefix + string(text)).(type) {
	case *tidb.InsertStmt:
		return l.insertedRows(node.Lists)
	case *tidb.SelectStmt, *tidb.SetOprStmt:
		return l.query(node)
	}
	panic(unsupported(list.span(), "changing or deleting rows"))
}

// quotePaths turns FROM 'path' in text into a name that TiDB's parser takes, and returns those names.
func quotePaths(list tokens, text []byte) map[string]bool {
	paths := map[string]bool{}
	inCall := []bool{false}
	for i, t := range list {
		switch {
		case t.is("("):
			inCall = append(inCall, list.at(i-1).is("TRIM", "SUBSTRING", "SUBSTR", "MID", "EXTRACT") && !startsQuery(list[i:]))
		case t.is(")") && len(inCall) > 1:
			inCall = inCall[:len(inCall)-1]
		case t.Text()[0] == '\'' && list.at(i-1).is("FROM", "JOIN") && !inCall[len(inCall)-1]:
			if path := t.Text()[1 : len(t.Text())-1]; !strings.ContainsAny(path, "'`\\") {
				text[t.Start-list[0].Start], text[t.End-1-list[0].Start] = '`', '`'
				paths[path] = true
			}
		}
	}
	return paths
}

// separateIntervals respells INTERVAL (n) DAY in text, which TiDB's parser takes for a call of the
// function INTERVAL and an alias. A call has a comma.
func separateIntervals(list tokens, text []byte) {
	for i, t := range list {
		if !t.is("INTERVAL") || !list.at(i+1).is("(") {
			continue
		}
		group := list[i+1:]
		end := closer(group)
		isCall := false
		for k := 1; k < end && !isCall; k++ {
			isCall = group[k].is(",")
			if group[k].is("(") {
				k += closer(group[k:])
			}
		}
		switch open := group[0].Start - list[0].Start; {
		case isCall && !startsQuery(group), end == len(group):
		case group[0].Start > t.End:
			text[open-1] = '+'
		case group.at(end+1).kind == tokenWord && !group.at(end+1).is("DIV", "MOD") && !startsQuery(group):
			text[open], text[group[end].Start-list[0].Start] = ' ', ' '
		}
	}
}

func (l *lowering) parse(text string) tidb.StmtNode {
	installDriver()
	node, err := func() (node tidb.StmtNode, err error) {
		defer sqlerr.Recover(&err)
		return tidbparser.New().ParseOneStmt(text, "", "")
	}()
	if err != nil {
		panic(l.syntaxError(text, err))
	}
	return node
}

// nearText matches an error of TiDB's, which tells its place by quoting the text from there on.
var nearText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^line \d+ column \d+ near "(.*)"([^"]*?) (?:\(total length (\d+)\))?$`)
})

func (l *lowering) syntaxError(text string, err error) *sqlerr.Error {
	match := nearText().FindStringSubmatch(err.Error())
	if match == nil {
		return sqlerr.New(classSyntax, "this is not a MySQL query: %s", err.Error()).At(l.tokens.span())
	}
	left, notLong := strconv.Atoi(match[3])
	if notLong != nil {
		left = len(match[1])
	}
	if left == 0 {
		return sqlerr.New(classSyntax, "the query ends too soon").At(l.tokens[len(l.tokens)-1].Pos)
	}
	pos := l.tokenAt(len(text) - left)
	return sqlerr.New(classSyntax, "MySQL's grammar does not allow %.40s here", pos.Text()).At(pos).WithHint(strings.TrimSpace(match[2]))
}

// installDriver tells TiDB's parser how to hold literals, unless the program has a driver already.
// This one keeps numbers as text, so that no literal is rounded or makes the parser panic.
var installDriver = sync.OnceFunc(func() {
	if tidb.NewValueExpr != nil {
		return
	}
	tidb.NewValueExpr = func(value any, _, _ string) tidb.ValueExpr {
		if known, ok := value.(*valueNode); ok {
			return known
		}
		return &valueNode{value: value}
	}
	tidb.NewParamMarkerExpr = func(offset int) tidb.ParamMarkerExpr { return &valueNode{value: markerOffset(offset)} }
	tidb.NewDecimal = func(text string) (any, error) { return decimalText(text), nil }
	tidb.NewHexLiteral = func(text string) (any, error) { return digitsOf(text, 4), nil }
	tidb.NewBitLiteral = func(text string) (any, error) { return digitsOf(text, 1), nil }
})

type (
	decimalText  string
	markerOffset int
	// byteString is the value of a hexadecimal or bit literal.
	byteString string
)

// ToString implements [tidb.BinaryLiteral].
func (s byteString) ToString() string { return string(s) }

// digitsOf decodes a literal such as 0x1F or b'101', whose digits have the given number of bits.
func digitsOf(literal string, bits int) byteString {
	digits := strings.TrimSuffix(literal[2:], "'")
	decoded := make([]byte, (len(digits)*bits+7)/8)
	for i := range len(digits) {
		digit := strings.IndexByte("0123456789abcdef", digits[len(digits)-1-i]|0x20)
		decoded[len(decoded)-1-i*bits/8] |= byte(digit << (i * bits % 8))
	}
	return byteString(decoded)
}

// A valueNode is a literal or a parameter. It implements [tidb.ParamMarkerExpr].
type valueNode struct {
	tidb.TexprNode
	value any
}

func (n *valueNode) SetValue(value any)       { n.value = value }
func (n *valueNode) GetValue() any            { return n.value }
func (n *valueNode) GetDatumString() string   { return n.GetString() }
func (n *valueNode) GetProjectionOffset() int { return -1 }
func (n *valueNode) SetProjectionOffset(int)  {}
func (n *valueNode) SetOrder(int)             {}
func (n *valueNode) Format(io.Writer)         {}

func (n *valueNode) GetString() string {
	text, _ := n.value.(string)
	return text
}

func (n *valueNode) Restore(*format.RestoreCtx) error {
	return sqlerr.New(sqlerr.Internal, "a MySQL literal cannot be written back as text")
}

func (n *valueNode) Accept(visitor tidb.Visitor) (tidb.Node, bool) {
	node, _ := visitor.Enter(n)
	return visitor.Leave(node)
}
