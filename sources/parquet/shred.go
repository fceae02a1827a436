package parquet

import (
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A shredder takes the values of one node apart into the levels and values of its leaves.
type shredder struct {
	typ *types.Type
	place
	required bool
	children []*shredder
	leaf     *leafWriter

	entries      []entry
	rows         []int32
	flat, fields columnar.Vector
}

// An entry is one position in the leaves below a node.
type entry struct {
	// row is the row of the node's vector, or -1 if something around the node is NULL or empty.
	row                    int32
	definition, repetition int32
}

// addColumn adds the rows of a column of the table.
func (s *shredder) addColumn(v *columnar.Vector) error {
	if s.leaf != nil {
		s.leaf.addFlat(v)
		return nil
	}
	entries := make([]entry, v.Len())
	for i := range entries {
		entries[i].row = int32(i)
	}
	return s.add(v, entries)
}

func (s *shredder) add(v *columnar.Vector, entries []entry) error {
	v = v.Flat(&s.flat)
	isList := columnar.LayoutOf(s.typ) == columnar.LayoutList
	s.entries = s.entries[:0]
	for _, e := range entries {
		switch {
		case e.row < 0:
		case v.IsNull(int(e.row)) && s.required:
			return sqlerr.New("NULL_MAP_KEY", "%s is NULL, which Parquet cannot store", strings.Join(s.path, "."))
		case v.IsNull(int(e.row)):
			e.row = -1
		case isList:
			s.addElements(v.Span(int(e.row)), e.repetition)
			continue
		default:
			e.definition = s.definition
		}
		s.entries = append(s.entries, e)
	}
	if s.leaf != nil {
		s.addToLeaf(v)
		return nil
	}
	if fields := storedStruct(s.typ); fields != nil {
		s.fields.Reset(fields, v.Len())
		if err := toFields(&s.fields, v); err != nil {
			return err
		}
		v = &s.fields
	}
	for i, child := range s.children {
		if err := child.add(v.Children[i], s.entries); err != nil {
			return err
		}
	}
	return nil
}

func (s *shredder) addElements(span columnar.Span, repetition int32) {
	if span.Len() == 0 {
		s.entries = append(s.entries, entry{-1, s.definition, repetition})
	}
	for row := span.Start(); row < span.End(); row++ {
		s.entries = append(s.entries, entry{int32(row), s.definition + 1, repetition})
		repetition = s.repetition + 1
	}
}

func (s *shredder) addToLeaf(v *columnar.Vector) {
	l := s.leaf
	s.rows = s.rows[:0]
	for _, e := range s.entries {
		l.definitions = append(l.definitions, e.definition)
		if s.repetition > 0 {
			l.repetitions = append(l.repetitions, e.repetition)
		}
		if e.row >= 0 {
			s.rows = append(s.rows, e.row)
		}
	}
	l.entries += len(s.entries)
	l.addRows(v, s.rows)
}
