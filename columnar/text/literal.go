package text

import (
	"fmt"
	"math"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
)

// Quote returns s as a string literal.
func Quote(s string) string {
	return "'" + strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `'`, `\'`) + "'"
}

// Literal returns x as Spark writes it in SQL, such as 7L, 1.5BD or DATE '2024-01-31'. A timestamp is in UTC.
func Literal(x columnar.Value) string {
	switch t := x.Type; {
	case x.Null:
		return "NULL"
	case t.IsNested():
		return nestedLiteral(x)
	case t.Kind == types.KindString:
		return Quote(x.Text)
	case t.Kind == types.KindBinary:
		return fmt.Sprintf("X'%X'", x.Text)
	case t.Kind == types.KindVariant:
		return fmt.Sprintf("VARIANT X'%X'", x.Text)
	}
	plain := Format(x, Cast, nil)
	switch t := x.Type; {
	case t.Kind == types.KindFloat, t.IsFullInterval(), math.IsNaN(x.Float), math.IsInf(x.Float, 0):
		return "CAST('" + plain + "' AS " + t.SQL() + ")"
	case t.IsDatetime(), t.Kind == types.KindCalendarInterval:
		return t.SQL() + " '" + plain + "'"
	default:
		return plain + suffixes[t.Kind]
	}
}

var suffixes = [types.KindVariant]string{
	types.KindTinyInt: "Y", types.KindSmallInt: "S", types.KindBigInt: "L", types.KindDecimal: "BD", types.KindDouble: "D",
}

func nestedLiteral(x columnar.Value) string {
	name := strings.ToUpper(x.Type.Kind.String())
	var args []string
	if x.Type.Kind == types.KindStruct {
		name = "NAMED_STRUCT"
	}
	for i, member := range x.Elems {
		if x.Type.Kind == types.KindStruct {
			args = append(args, Quote(x.Type.Fields[i].Name))
		}
		args = append(args, Literal(member))
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}
