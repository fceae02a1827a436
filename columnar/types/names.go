package types

import (
	"fmt"
	"strings"
)

var kindNames = [...]string{
	KindNull:              "void",
	KindBoolean:           "boolean",
	KindTinyInt:           "tinyint",
	KindSmallInt:          "smallint",
	KindInt:               "int",
	KindBigInt:            "bigint",
	KindDecimal:           "decimal",
	KindFloat:             "float",
	KindDouble:            "double",
	KindString:            "string",
	KindBinary:            "binary",
	KindDate:              "date",
	KindTimestamp:         "timestamp",
	KindTimestampNTZ:      "timestamp_ntz",
	KindYearMonthInterval: "interval year to month",
	KindDayTimeInterval:   "interval day to second",
	KindCalendarInterval:  "interval",
	KindArray:             "array",
	KindMap:               "map",
	KindStruct:            "struct",
	KindVariant:           "variant",
}

// String returns the kind's name in lower case.
func (k Kind) String() string {
	return kindNames[k]
}

// String returns the field's name in lower case.
func (f IntervalField) String() string {
	return [...]string{"year", "month", "day", "hour", "minute", "second"}[f]
}

// String returns the name that DESCRIBE and typeof print, such as "array<decimal(9,2)>".
func (t *Type) String() string {
	return t.Nullable().name(func(word string) string { return word }, ",", func(name string) string { return name + ":" })
}

// SQL returns t as it is written in DDL and in error messages, such as "STRUCT<a: INT>".
func (t *Type) SQL() string {
	return t.name(strings.ToUpper, ", ", func(name string) string { return QuoteIfNeeded(name) + ": " })
}

func (t *Type) name(keyword func(string) string, comma string, label func(string) string) string {
	switch {
	case t.Kind == KindDecimal:
		return keyword(fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale))
	case t.Bound == Fixed:
		return keyword(fmt.Sprintf("char(%d)", t.Length))
	case t.Bound == Varying:
		return keyword(fmt.Sprintf("varchar(%d)", t.Length))
	case t.IsInterval() && t.From == t.To:
		return keyword("interval " + t.From.String())
	case t.IsInterval():
		return keyword("interval " + t.From.String() + " to " + t.To.String())
	case !t.IsNested():
		return keyword(t.Kind.String())
	}
	var members []string
	for i, child := range t.Children() {
		member := child.name(keyword, comma, label)
		if t.Kind == KindStruct {
			member = label(t.Fields[i].Name) + member
		}
		if t.Kind == KindStruct && t.Fields[i].NotNull {
			member += " NOT NULL"
		}
		members = append(members, member)
	}
	return keyword(t.Kind.String()) + "<" + strings.Join(members, comma) + ">"
}

// QuoteIfNeeded returns name as an SQL identifier, in backquotes unless it is a plain word.
func QuoteIfNeeded(name string) string {
	plain := name != "" && (name[0] < '0' || name[0] > '9')
	for _, c := range name {
		plain = plain && (c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z')
	}
	if plain {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}
