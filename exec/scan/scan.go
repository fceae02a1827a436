// Package scan reads relations. It runs the filters first, the cheapest and most selective ahead, and
// asks the source for each column only when it is needed, and only for the rows that are left by then.
package scan

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources"
)

// Compute carries out n, in at most the given number of partitions. scouted has the row numbers that
// its scout found, in ascending order, or is empty if it has none.
func Compute(q *operator.Query, n *physical.Scan, relation sources.Relation, scouted []int64, partitions int) (*operator.Rows, error) {
	s := scan{q: q, node: n, request: n.Request(q.Constants, q.BatchSize)}
	s.fixed = s.request.Predicates
	if sources.Seeks(relation) {
		s.fixed = append(s.fixed, n.Periods(q.Constants)...)
	}
	for _, offered := range n.RuntimeFilters {
		if filter := q.Filters[offered.ID]; filter != nil {
			s.runtime = append(s.runtime, runtimeFilter{filter, offered.Key})
		}
	}
	s.request.Predicates = s.predicates()
	if relation, ok := relation.(Computed); ok {
		input, err := relation.Rows(q, partitions)
		if err != nil {
			return nil, err
		}
		return rdd.Build(computedScan{s, input}), nil
	}
	// What a source holds for its splits, such as a database's snapshot, ends with the query.
	ctx, release := context.WithCancel(q.Context)
	q.OnClose(release)
	splits, err := relation.Splits(ctx, s.request)
	if err != nil {
		return nil, err
	}
	chosen := choice{n.Offset, scouted}
	if !chosen.all() {
		splits = slices.DeleteFunc(slices.Clone(splits), chosen.misses)
	}
	recipe := splitScan{s, relation, share(splits, partitions), chosen}
	rows := rdd.Build(recipe)
	if q.Cluster.Distributed() && rows.CheckPortable() != nil {
		// Only the driver can read such a relation as its own memory or its standard input.
		rows = rdd.Local(q.Cluster, rows.Name()+" in the driver", len(recipe.shares), recipe.read)
	}
	if _, remote := relation.(sources.Remote); remote {
		return rows.Nondeterministic(), nil
	}
	return rows, nil
}

// A scan is what the tasks of one scan share.
type scan struct {
	q       *operator.Query
	node    *physical.Scan
	request *sources.Request
	fixed   []sources.Predicate
	runtime []runtimeFilter
}

// predicates returns those that hold as of now.
func (s scan) predicates() []sources.Predicate {
	all := slices.Clip(s.fixed)
	for _, filter := range s.runtime {
		if column := s.node.IndexOf(filter.key); column >= 0 {
			all = append(all, filter.Value().Predicates(column)...)
		}
	}
	return all
}

// A splitScan reads a share of a relation's splits in each task.
type splitScan struct {
	scan
	relation sources.Relation
	shares   [][]sources.Split
	chosen   choice
}

func (s splitScan) Build() *operator.Rows {
	return rdd.New(s.q.Cluster, "Scan "+s.node.Name, len(s.shares), s.read)
}

func (s splitScan) read(t *rdd.Task, partition int, emit operator.Emit) (err error) {
	reader, err := s.relation.NewReader(s.request, s.q.Memory)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := reader.Close(); closeErr != nil {
			err = errors.Join(err, closeErr)
		}
	}()
	scanner, err := newScanner(s.q.Env(partition), s.node, s.runtime, reader)
	if err != nil {
		return err
	}
	scanner.chosen = s.chosen
	for _, split := range s.shares[partition] {
		if err := reader.Open(t.Context(), split, s.predicates()); err != nil {
			return err
		}
		if err := scanner.drain(t, emit); err != nil {
			return err
		}
	}
	return nil
}

// share cuts splits into runs of about equal cost: at least one, and at most partitions.
func share(splits []sources.Split, partitions int) [][]sources.Split {
	partitions = max(1, min(partitions, len(splits)))
	var left int64
	for _, split := range splits {
		left += split.Cost()
	}
	shares := make([][]sources.Split, partitions)
	for i := range partitions - 1 {
		target := left / int64(partitions-i)
		cost := splits[0].Cost()
		n := 1
		for ; len(splits)-n > partitions-i-1 && cost+splits[n].Cost()/2 < target; n++ {
			cost += splits[n].Cost()
		}
		shares[i], splits, left = splits[:n], splits[n:], left-cost
	}
	shares[partitions-1] = splits
	return shares
}
