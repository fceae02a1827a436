package jdbc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/sources"
)

// maxArguments keeps a query well below the parameters that any of the databases takes.
const maxArguments = 10_000

// A selection is the conditions of a query, and the values of their parameters.
type selection struct {
	driver     Driver
	conditions []string
	arguments  []any
}

func (s selection) clone() selection {
	return selection{s.driver, slices.Clone(s.conditions), slices.Clone(s.arguments)}
}

var operators = map[sources.Op]string{
	sources.NotEqual:       " <> ",
	sources.Less:           " < ",
	sources.LessOrEqual:    " <= ",
	sources.Greater:        " > ",
	sources.GreaterOrEqual: " >= ",
}

// add adds a condition that keeps at least the rows that p keeps, or if exact is set no others,
// and reports whether there is one.
func (s *selection) add(c *Column, p sources.Predicate, exact bool) bool {
	switch {
	case c.Loose && (exact || p.Op == sources.IsNull):
		return false
	case p.Op == sources.IsNull:
		s.conditions = append(s.conditions, c.Select+" IS NULL")
		return true
	case p.Op == sources.IsNotNull:
		s.conditions = append(s.conditions, c.Select+" IS NOT NULL")
		return true
	case c.shifted() || c.Ordered == "" && (exact || p.Op != sources.In):
		return false
	case p.Op == sources.In:
		return s.addIn(c, p.Values, exact)
	case p.Op == sources.StartsWith:
		return !exact && s.addPrefix(c, p.Values[0].Text)
	}
	return s.compare(c, c.Ordered+operators[p.Op], "", p.Values...)
}

func (s *selection) addIn(c *Column, values []columnar.Value, exact bool) bool {
	// The plain test can use an index, and the ordered one is exact.
	if c.Equal == "" || !s.compare(c, c.Equal+" IN (", ")", values...) {
		return false
	}
	return !exact || c.Ordered == c.Equal || s.compare(c, c.Ordered+" IN (", ")", values...)
}

func (s *selection) addPrefix(c *Column, prefix string) bool {
	if last := len(prefix) - 1; last >= 0 && prefix[last] < '~' {
		s.compare(c, c.Ordered+" < ", "", columnar.StringValue(prefix[:last]+string(rune(prefix[last]+1))))
	}
	return s.compare(c, c.Ordered+" >= ", "", columnar.StringValue(prefix))
}

// compare adds the condition that has a list of parameters between before and after, if the database takes their values.
func (s *selection) compare(c *Column, before, after string, values ...columnar.Value) bool {
	if len(values) == 0 || len(s.arguments)+len(values) > maxArguments {
		return false
	}
	markers, arguments := make([]string, len(values)), make([]any, len(values))
	for i, x := range values {
		var ok bool
		if markers[i], arguments[i], ok = s.driver.Parameter(len(s.arguments)+i+1, x, c); !ok {
			return false
		}
	}
	s.conditions = append(s.conditions, before+strings.Join(markers, ", ")+after)
	s.arguments = append(s.arguments, arguments...)
	return true
}

// within keeps the rows of one partition. The first and the last are open-ended, so that no row is left out.
func (s *selection) within(key *Column, cuts []columnar.Value, partition int) bool {
	name := s.driver.Quote(key.Name)
	switch {
	case len(cuts) == 0:
		return true
	case partition == 0:
		return s.compare(key, "("+name+" < ", " OR "+name+" IS NULL)", cuts[0])
	case partition < len(cuts) && !s.compare(key, name+" < ", "", cuts[partition]):
		return false
	}
	return s.compare(key, name+" >= ", "", cuts[partition-1])
}

func (s *selection) query(list []string, from string, groupBy []string, limit int64) string {
	if len(list) == 0 {
		list = []string{"1"}
	}
	query := "SELECT " + strings.Join(list, ", ") + " FROM " + from
	if len(s.conditions) > 0 {
		query += "\nWHERE " + strings.Join(s.conditions, " AND ")
	}
	if len(groupBy) > 0 {
		query += "\nGROUP BY " + strings.Join(groupBy, ", ")
	}
	if limit > 0 {
		query += "\nLIMIT " + strconv.FormatInt(limit, 10)
	}
	return query
}
