package analyzer

import (
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
)

// allItems binds what a SELECT computes. The last unlisted of the items are not in its result.
func (s *scope) allItems(q *ast.Select) (items []*item, unlisted int) {
	var generated []*item
	if q.Generator != nil {
		generated = s.generatedItems(q.Generator)
	}
	list := slices.Clip(q.Items)
	for _, alias := range q.Unlisted {
		list = append(list, alias)
	}
	return append(s.selectList(list), generated...), len(q.Unlisted) + len(generated)
}

// unlist hides the last count attributes of a relation that is still being made.
func (r *relation) unlist(count int) {
	listed := len(r.attrs) - count
	for _, attr := range r.attrs[listed:] {
		attr.qualifier = ast.Name{ast.UnlistedQualifier}
		r.hidden = append(r.hidden, attr)
	}
	r.attrs = r.attrs[:listed]
}
