package parquet

import (
	"cmp"
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

const (
	// splitsPerThread is how many splits keep a thread busy to the end of a scan.
	splitsPerThread = 4
	// minPartRows is the least part of a row group that repays reading its dictionaries again.
	minPartRows = 128 << 10
	// pagesPerPart is how many pages a part must span, since it shares its first and last with others.
	pagesPerPart = 4
)

// A Split is the rows of a row group from Start up to End: all of them, unless the groups are few and large.
type Split struct {
	FileIndex, RowGroup int
	Start, End          int64
	// Before is how many rows of the table come before the row group.
	Before int64
}

// FirstRow implements [sources.Numbered].
func (s Split) FirstRow() int64 {
	return s.Before + s.Start
}

// Cost returns the number of rows.
func (s Split) Cost() int64 {
	return s.End - s.Start
}

// File returns the position of the file.
func (s Split) File() int {
	return s.FileIndex
}

// A relation is the rows of some files.
type relation struct {
	files   []*file
	schema  types.Schema
	threads int
	// nodes has, for each file schema, the node of each column, or nil where it lacks one.
	nodes map[*node][]*node
	// summaries has, by column, what the footers say of each row group of each file.
	summaries []lazy[[][]summary]
	estimates []lazy[columnar.ColumnStatistics]
}

func newRelation(files, distinct []*file, schema types.Schema, threads int) *relation {
	r := &relation{
		files: files, schema: schema, threads: threads, nodes: map[*node][]*node{},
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

// Seeks implements [sources.Seeker].
func (r *relation) Seeks() bool {
	return true
}

// Splits returns the row groups that their statistics do not rule out.
func (r *relation) Splits(ctx context.Context, req *sources.Request) ([]sources.Split, error) {
	groups, rows, err := r.matchingGroups(req)
	if err != nil {
		return nil, err
	}
	splits := make([]sources.Split, 0, len(groups))
	partRows := max(minPartRows, rows/int64(splitsPerThread*max(1, r.threads)))
	for _, group := range groups {
		parts := int64(1)
		if r.threads > 1 && group.End >= 2*partRows {
			parts = r.mostParts(group, req.Columns, group.End/partRows)
		}
		for i := range parts {
			part := group
			part.Start, part.End = group.End*i/parts, group.End*(i+1)/parts
			splits = append(splits, part)
		}
	}
	return splits, ctx.Err()
}

func (r *relation) matchingGroups(req *sources.Request) (groups []Split, rows int64, err error) {
	var before int64
	for i, f := range r.files {
		for g, group := range f.groups {
			split := Split{FileIndex: i, RowGroup: g, End: group.rows, Before: before}
			before += group.rows
			possible, err := r.mayMatch(split, req.Predicates)
			if err != nil {
				return nil, 0, err
			}
			if !possible || group.rows == 0 {
				continue
			}
			groups = append(groups, split)
			rows += group.rows
			if req.Limit > 0 && rows >= req.Limit {
				return groups, rows, nil
			}
		}
	}
	return groups, rows, nil
}

// mostParts returns how many parts, up to limit, can read a row group without repeating much work.
func (r *relation) mostParts(group Split, columns []sources.Column, limit int64) int64 {
	f := r.files[group.FileIndex]
	for _, column := range columns {
		n := r.nodes[f.root][column.Index]
		if n == nil {
			continue
		}
		if !n.isLeaf() {
			return 1
		}
		chunks, err := f.chunks(n)
		if err != nil { // the reader reports it
			return 1
		}
		meta, pages := chunks[group.RowGroup].MetaData, int64(0)
		for _, stats := range meta.EncodingStats {
			pages += int64(stats.Count)
		}
		if meta.TotalUncompressedSize > group.End { // at under a byte a row, repeating is cheap
			limit = min(limit, max(1, pages/pagesPerPart))
		}
	}
	return limit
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
