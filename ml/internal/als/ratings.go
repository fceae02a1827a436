package als

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/rdd"
)

// The two sides of a rating.
const (
	users = iota
	items
)

// A chunk is some ratings, each with the ids of its user and its item.
type chunk struct {
	ids     [2][]int64
	ratings []float64
}

// toChunks checks batches of a BIGINT user, a BIGINT item and a DOUBLE rating, with the given names.
func toChunks(_ *rdd.Task, names [3]string, batches iter.Seq[*columnar.Batch], emit func(*chunk) error) error {
	const size = 1 << 16
	c := new(chunk)
	for batch := range batches {
		ratings, err := data.Numbers(batch.Columns[2], names[2], data.InvalidLabel)
		if err != nil {
			return err
		}
		c.ratings = append(slices.Grow(c.ratings, max(size-len(c.ratings), 0)), ratings...)
		for side, ids := range c.ids {
			if batch.Columns[side].NullCount() > 0 {
				return data.Missing(data.InvalidFeature, names[side], "NULL")
			}
			c.ids[side] = append(slices.Grow(ids, max(size-len(ids), 0)), columnar.Values[int64](batch.Columns[side])...)
		}
		if len(c.ratings)+batch.Rows > size {
			if err := emit(c); err != nil {
				return err
			}
			c = new(chunk)
		}
	}
	if len(c.ratings) == 0 {
		return nil
	}
	return emit(c)
}

func idsOf(_ *rdd.Task, side int, chunks iter.Seq[*chunk], emit func(int64) error) error {
	for c := range chunks {
		for _, id := range c.ids[side] {
			if err := emit(id); err != nil {
				return err
			}
		}
	}
	return nil
}

// A roster is the users or the items, in the order of their ids, cut into ranges with about equal work.
type roster struct {
	index *Index
	// starts has the first position of each range, and last the number of ids.
	starts []int32
}

func newRoster(ctx context.Context, chunks *rdd.RDD[*chunk], side, rank int) (roster, error) {
	// Solving for one id takes as long as adding up about this many of its ratings.
	const solveCost, mostInRange = 32, 4 << 20
	counts, err := rdd.CountByValue(ctx, rdd.MapPartitionsWith(chunks, side, idsOf))
	switch {
	case err != nil:
		return roster{}, err
	case len(counts) == 0:
		return roster{}, data.ErrEmpty
	case len(counts) > maxFactors/rank:
		return roster{}, sqlerr.New(sqlerr.LimitExceeded, "%d ids times the rank %d is past the limit of %d", len(counts), rank, maxFactors)
	}
	ids := slices.Sorted(maps.Keys(counts))
	var total, work int64
	for _, count := range counts {
		total += count + solveCost
	}
	cores := int64(chunks.Context().Parallelism())
	ranges := (total/mostInRange/cores + 1) * cores
	r := roster{index: NewIndex(ids)}
	for position, id := range ids {
		if work >= total/ranges*int64(len(r.starts)) && int64(len(r.starts)) < ranges {
			r.starts = append(r.starts, int32(position))
		}
		work += counts[id] + solveCost
	}
	r.starts = append(r.starts, int32(len(ids)))
	return r, nil
}

// A link is a rating, between positions in the rosters of one side and the other.
type link struct {
	own, other int32
	rating     float64
}

// A sheet is the ratings of one range of users or items. Each one's are in the order of the input.
type sheet struct {
	first int
	// The ratings of position first+i are from starts[i] to starts[i+1].
	starts  []int
	others  []int32
	ratings []float64
}

type grouping struct {
	rosters *rdd.Broadcast[[2]roster]
	side    int
}

// groupBy returns the ratings by user or by item, with one sheet in each partition.
func groupBy(chunks *rdd.RDD[*chunk], rosters *rdd.Broadcast[[2]roster], side int) *rdd.RDD[*sheet] {
	starts := rosters.Value()[side].starts
	env := grouping{rosters, side}
	ranges := rdd.RangePartitioner(starts[:len(starts)-2]...)
	return rdd.MapPartitionsWith(rdd.PartitionBy(rdd.MapPartitionsWith(chunks, env, toLinks), ranges), env, toSheet)
}

// toLinks emits the ratings of each chunk by range, under the range's first position.
func toLinks(_ *rdd.Task, env grouping, chunks iter.Seq[*chunk], emit func(rdd.Pair[int32, []link]) error) error {
	own, other := env.rosters.Value()[env.side], env.rosters.Value()[1-env.side]
	rangeOf := make([]int32, 0, len(own.index.IDs))
	for r, end := range own.starts[1:] {
		rangeOf = append(rangeOf, slices.Repeat([]int32{int32(r)}, int(end)-len(rangeOf))...)
	}
	var links []link
	for c := range chunks {
		links = links[:0]
		sizes := make([]int, len(own.starts)-1)
		for i, rating := range c.ratings {
			l := link{own.index.Find(c.ids[env.side][i]), other.index.Find(c.ids[1-env.side][i]), rating}
			if l.own < 0 || l.other < 0 {
				return data.ErrChanged
			}
			links = append(links, l)
			sizes[rangeOf[l.own]]++
		}
		byRange := make([][]link, len(sizes))
		for r, size := range sizes {
			byRange[r] = make([]link, 0, size)
		}
		for _, l := range links {
			byRange[rangeOf[l.own]] = append(byRange[rangeOf[l.own]], l)
		}
		for r, links := range byRange {
			if err := emit(rdd.NewPair(own.starts[r], links)); err != nil {
				return err
			}
		}
	}
	return nil
}

func toSheet(t *rdd.Task, env grouping, pieces iter.Seq[rdd.Pair[int32, []link]], emit func(*sheet) error) error {
	bounds := env.rosters.Value()[env.side].starts[t.Partition():]
	s := &sheet{first: int(bounds[0]), starts: make([]int, bounds[1]-bounds[0]+1)}
	all := slices.Collect(pieces)
	for _, piece := range all {
		for _, l := range piece.Value {
			s.starts[l.own-bounds[0]+1]++
		}
	}
	for i, count := range s.starts[1:] {
		s.starts[i+1] = s.starts[i] + count
	}
	total, next := s.starts[len(s.starts)-1], slices.Clone(s.starts)
	s.others, s.ratings = make([]int32, total), make([]float64, total)
	for _, piece := range all {
		for _, l := range piece.Value {
			at := &next[l.own-bounds[0]]
			s.others[*at], s.ratings[*at] = l.other, l.rating
			*at++
		}
	}
	return emit(s)
}
