package analyzer

import (
	"strconv"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
)

func (s *statement) literal(l *ast.Literal) columnar.Value {
	value := columnar.Value{Type: l.Type}
	var err error
	switch t := l.Type; {
	case t.Kind == types.KindNull:
		value.Null = true
	case t.Kind == types.KindBoolean:
		value = columnar.BoolValue(l.Text == "true")
	case t.IsIntegral():
		value.Int, err = strconv.ParseInt(l.Text, 10, 64)
	case t.Kind == types.KindFloat:
		value.Float, err = strconv.ParseFloat(l.Text, 32)
	case t.Kind == types.KindDouble:
		value.Float, err = strconv.ParseFloat(l.Text, 64)
	case t.Kind == types.KindDecimal:
		value.Decimal, err = decimal.Parse(l.Text, t.Scale)
	case t.IsDatetime():
		value = s.datetimeLiteral(l)
	default:
		value.Text = l.Text
	}
	check(err, l.Pos)
	return value
}

func (s *statement) datetimeLiteral(l *ast.Literal) columnar.Value {
	t := l.Type
	stamp, _ := datetime.ParseStamp(l.Text)
	if t.Kind == types.KindTimestamp && !l.LocalZone && s.Session.Timestamp != nil && stamp.Zone == "" {
		t = s.Session.Timestamp
	}
	value, err := s.Evaluator.Evaluate(s.strictRules().Cast(expr.Text(l.Text), t, l.Pos))
	if err != nil {
		fail(l.Pos, "INVALID_TYPED_LITERAL", "%.100q is not a valid %s", l.Text, t.SQL())
	}
	return value
}

func interval(i *ast.Interval) columnar.Value {
	var parsed datetime.Interval
	var err error
	switch {
	case i.Ranged:
		parsed, err = datetime.RangeLiteral(i.Text, i.Negative, datetime.Field(i.From), datetime.Field(i.To))
	case i.Units == nil:
		parsed, err = datetime.TextLiteral(i.Text)
	default:
		terms := make([]datetime.Term, len(i.Units))
		for k, unit := range i.Units {
			terms[k] = datetime.Term(unit)
		}
		parsed, err = datetime.TermsLiteral(terms)
	}
	check(err, i.Pos)
	return columnar.IntValue(types.Interval(types.IntervalField(parsed.From), types.IntervalField(parsed.To)), parsed.Value)
}

// placeholder returns the value of a parameter of the statement.
func (e *env) placeholder(p *ast.Parameter) columnar.Value {
	if e.depth > 0 {
		fail(p.Pos, "UNSUPPORTED_FEATURE.PARAMETER_MARKER_IN_UNEXPECTED_STATEMENT", "a view or a function cannot have a parameter marker")
	}
	if value, ok := e.Named[p.Name]; ok && p.Name != "" {
		return value
	}
	if p.Name != "" {
		fail(p.Pos, "UNBOUND_SQL_PARAMETER", "no value was given for the parameter :%s", p.Name)
	}
	if p.Index < 1 || p.Index > len(e.Positional) {
		fail(p.Pos, "UNBOUND_SQL_PARAMETER", "this is parameter %d, but %d values were given", p.Index, len(e.Positional))
	}
	return e.Positional[p.Index-1]
}
