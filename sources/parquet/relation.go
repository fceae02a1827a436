package parquet

import (
	"cmp"
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

// A Split is one row group.
type Split struct {
	FileIndex, RowGroup int
	Rows                int64
}

// Cost returns the number of rows.
func (s Split) Cost() int64 {
	return s.Rows
}

// File returns the position of the file.
func (s Split) File() int {
	return s.FileIndex
}

// A relation is the rows of some files.
type relation struct {
	files  []*file
	schema types.Schema
	// nodes has, for each file schema, the node of each column, or nil where it lacks one.
	nodes map[*node][]*node
	// summaries has, by column, what the footers say of each row group of each file.
	summaries []lazy[[][]summary]
	estimates []lazy[columnar.ColumnStatistics]
}

func newRelation(files, distinct []*file, schema types.Schema) *relation {
	r := &relation{
		files: files, schema: schema, nodes: map[*node][]*node{},
		summaries: make([]lazy[[][]summary], len(schema)),
		estimates: make([]lazy[columnar.ColumnStatistics], len(schema)),
	}
	for _, f := range distinct {
		r.nodes[f.root] = matchChildren(f.root, schema)
	}
	return r
}

// matchChildren returns the child of a group for each field, or nil where it has none.
func matchChildren(group *node, fields types.Schema) []*node {
	children := make([]*node, len(fields))
	for i, at := range sources.MatchFields(fields, group.typ.Fields) {
		if at >= 0 {
			children[i] = group.children[at]
		}
	}
	return children
}

// Schema returns the columns.
func (r *relation) Schema() types.Schema {
	return r.schema
}

// Splits returns the row groups that their statistics do not rule out.
func (r *relation) Splits(ctx context.Context, req *sources.Request) ([]sources.Split, error) {
	var splits []sources.Split
	var rows int64
	for i, f := range r.files {
		for g, group := range f.groups {
			split := Split{FileIndex: i, RowGroup: g, Rows: group.rows}
			possible, err := r.mayMatch(split, req.Predicates)
			if err != nil {
				return nil, err
			}
			if !possible || group.rows == 0 {
				continue
			}
			splits = append(splits, split)
			if rows += group.rows; req.Limit > 0 && rows >= req.Limit {
				return splits, nil
			}
		}
	}
	return splits, ctx.Err()
}

// mayMatch reports whether the footer allows a row of the split to satisfy the predicates.
func (r *relation) mayMatch(split Split, predicates []sources.Predicate) (bool, error) {
	for _, p := range predicates {
		summaries, err := r.summarize(p.Column)
		if err != nil || !summaries[split.FileIndex][split.RowGroup].mayMatch(p) {
			return false, err
		}
	}
	return true, nil
}

// NewReader returns a reader, which allocates as it goes.
func (r *relation) NewReader(req *sources.Request, budget *memory.Budget) (sources.Reader, error) {
	return &reader{
		scan:      scan{arena: newArena(budget)},
		relation:  r,
		request:   req.Columns,
		batchSize: int64(cmp.Or(req.BatchSize, columnar.BatchSize)),
		empty:     make([]columnar.Vector, len(req.Columns)),
	}, nil
}
