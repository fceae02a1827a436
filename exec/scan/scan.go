// Package scan reads relations. It runs the filters first, the cheapest and most selective ahead, and
// asks the source for each column only when it is needed, and only for the rows that are left by then.
package scan

import (
	"errors"
	"slices"

	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources"
)

// Compute carries out n, in at most the given number of partitions.
func Compute(q *operator.Query, n *physical.Scan, relation sources.Relation, partitions int) (*operator.Rows, error) {
	request := n.Request(q.Constants, q.BatchSize)
	fixed := request.Predicates
	var runtime []runtimeFilter
	for _, offered := range n.RuntimeFilters {
		if filter := q.Filters[offered.ID]; filter != nil {
			runtime = append(runtime, runtimeFilter{filter, offered.Key})
		}
	}
	predicates := func() []sources.Predicate {
		all := slices.Clip(fixed)
		for _, filter := range runtime {
			if column := n.IndexOf(filter.key); column >= 0 {
				all = append(all, filter.Predicates(column)...)
			}
		}
		return all
	}
	request.Predicates = predicates()
	if relation, ok := relation.(Computed); ok {
		return computed(q, n, relation, request, runtime)
	}
	splits, err := relation.Splits(q.Context, request)
	if err != nil {
		return nil, err
	}
	shares := share(splits, partitions)
	rows := rdd.New(q.Cluster, "Scan "+n.Name, len(shares), func(t *rdd.Task, partition int, emit operator.Emit) (err error) {
		reader, err := relation.NewReader(request, q.Memory)
		if err != nil {
			return err
		}
		defer func() {
			if closeErr := reader.Close(); closeErr != nil {
				err = errors.Join(err, closeErr)
			}
		}()
		s, err := newScanner(q.Env(partition), n, runtime, reader)
		if err != nil {
			return err
		}
		for _, split := range shares[partition] {
			if err := reader.Open(t.Context(), split, predicates()); err != nil {
				return err
			}
			if err := s.drain(t, emit); err != nil {
				return err
			}
		}
		return nil
	})
	if _, remote := relation.(sources.Remote); remote {
		return rows.Nondeterministic(), nil
	}
	return rows, nil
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
		target, cost, n := left/int64(partitions-i), splits[0].Cost(), 1
		for ; len(splits)-n > partitions-i-1 && cost+splits[n].Cost()/2 < target; n++ {
			cost += splits[n].Cost()
		}
		shares[i], splits, left = splits[:n], splits[n:], left-cost
	}
	shares[partitions-1] = splits
	return shares
}
