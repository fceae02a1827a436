// Package als factors a matrix of ratings by alternating least squares.
//
// The ratings are cached twice, by user and by item. Each half of an iteration is a job that is sent
// the factors of one side and returns those of the other. One task solves for each id, in the order
// of the input, so the result does not depend on the partitions at all.
package als

import (
	"context"
	"iter"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/ml/internal/kernel"
	"github.com/gosql/gosql/rdd"
)

// maxFactors is the most numbers in the factors of one side.
const maxFactors = 1 << 30

// Params are the settings of one fit.
type Params struct {
	Rank, MaxIter   int
	RegParam, Alpha float64
	Implicit        bool
	Seed            uint64
}

// Factors has, for each of the sorted ids of the users or of the items, a run of as many values as the rank.
type Factors struct {
	IDs    []int64
	Values []float64
}

// Fit factors batches of a BIGINT user, a BIGINT item and a DOUBLE rating, whose columns have the given names.
func Fit(ctx context.Context, batches *rdd.RDD[*columnar.Batch], names [3]string, p Params) (ofUsers, ofItems Factors, err error) {
	rosters, sheets, err := load(ctx, batches, names, p.Rank)
	for _, side := range sheets {
		if side != nil {
			defer side.Unpersist()
		}
	}
	if err != nil {
		return ofUsers, ofItems, err
	}
	factors := [2]Factors{{IDs: rosters[users].index.IDs}, {IDs: rosters[items].index.IDs}}
	factors[users].Values = randomFactors(factors[users].IDs, p)
	for range p.MaxIter {
		for _, side := range [...]int{items, users} {
			values := memory.Make[float64](len(factors[side].IDs) * p.Rank)
			if err := solveSide(ctx, values, sheets[side], factors[1-side].Values, p); err != nil {
				return ofUsers, ofItems, err
			}
			factors[side].Values = values
		}
	}
	return factors[users], factors[items], nil
}

// load caches the ratings by user and by item. The caller frees the sheets that are not nil, even after an error.
func load(ctx context.Context, batches *rdd.RDD[*columnar.Batch], names [3]string, rank int) (rosters [2]roster, sheets [2]*rdd.RDD[*sheet], err error) {
	chunks := rdd.MapPartitionsWith(batches, names, toChunks).Persist(rdd.MemoryAndDisk)
	defer chunks.Unpersist()
	for side := range rosters {
		if rosters[side], err = newRoster(ctx, chunks, side, rank); err != nil {
			return rosters, sheets, err
		}
	}
	shared := rdd.NewBroadcast(rosters)
	for side := range sheets {
		sheets[side] = groupBy(chunks, shared, side).Persist(rdd.MemoryAndDisk)
		_, err = sheets[side].Count(ctx)
		sheets[side].FreeShuffles()
		if err != nil {
			break
		}
	}
	return rosters, sheets, err
}

// randomFactors returns a vector of length one for each id. Explicit ratings mostly share a sign, and
// factors that do too need no iterations to find their mean.
func randomFactors(ids []int64, p Params) []float64 {
	values := make([]float64, len(ids)*p.Rank)
	source := new(rand.PCG)
	random := rand.New(source)
	for i, id := range ids {
		source.Seed(p.Seed, data.Hash(p.Seed, id))
		vector := values[i*p.Rank:][:p.Rank]
		for k := range vector {
			vector[k] = random.NormFloat64()
			if !p.Implicit {
				vector[k] = math.Abs(vector[k])
			}
		}
		floats.Scale(1/floats.Norm(vector, 2), vector)
	}
	return values
}

type solving struct {
	Params
	fixed *rdd.Broadcast[[]float64]
	// base is the system of an id with no ratings.
	base []float64
}

// A solved is the factors of the ids from a position on.
type solved struct {
	first  int
	values []float64
}

// solveSide fills values with the best factors for one side, given those of the other.
func solveSide(ctx context.Context, values []float64, sheets *rdd.RDD[*sheet], fixed []float64, p Params) error {
	s := newSystem(p, fixed)
	if p.Implicit { // every pair counts, rated or not
		for from := 0; from < len(fixed); from += gatherRows * p.Rank {
			rows := min(gatherRows, (len(fixed)-from)/p.Rank)
			for row := range rows {
				copy(s.right[row*s.width:], fixed[from+row*p.Rank:][:p.Rank])
			}
			kernel.AddOuter(s.sum, s.right[:rows*s.width], s.right, s.width)
		}
	}
	parts, err := rdd.MapPartitionsWith(sheets, solving{p, rdd.NewBroadcast(fixed), s.sum}, solveSheets).Collect(ctx)
	for _, part := range parts {
		copy(values[part.first*p.Rank:], part.values)
	}
	return err
}

func solveSheets(t *rdd.Task, env solving, sheets iter.Seq[*sheet], emit func(solved) error) error {
	s := newSystem(env.Params, env.fixed.Value())
	for sh := range sheets {
		out := solved{sh.first, memory.Make[float64]((len(sh.starts) - 1) * env.Rank)}
		for i, to := range sh.starts[1:] {
			if err := t.Err(); err != nil {
				return err
			}
			copy(s.sum, env.base)
			from := sh.starts[i]
			if err := s.solve(out.values[i*env.Rank:][:env.Rank], sh.others[from:to], sh.ratings[from:to]); err != nil {
				return err
			}
		}
		if err := emit(out); err != nil {
			return err
		}
	}
	return nil
}

// gatherRows is how many ratings are added to a system at a time.
const gatherRows = 64

// A system is the normal equations of one id. A row has a place after its factors for the rating,
// so that the right side is summed as one more row of the matrix.
type system struct {
	Params
	fixed            []float64
	width            int
	sum, left, right []float64
}

func newSystem(p Params, fixed []float64) *system {
	width := (p.Rank/kernel.Tile + 1) * kernel.Tile
	s := &system{Params: p, fixed: fixed, width: width, sum: make([]float64, width*width), right: make([]float64, gatherRows*width)}
	s.left = s.right
	if p.Implicit {
		s.left = make([]float64, len(s.right))
	}
	return s
}

// solve adds ratings to the system, and solves it. As in Spark the penalty is multiplied by the
// number of ratings, of which only the positive count if they are implicit.
func (s *system) solve(x []float64, others []int32, ratings []float64) error {
	rank, width, counted := s.Rank, s.width, len(others)
	for len(others) > 0 {
		rows := min(gatherRows, len(others))
		for row, other := range others[:rows] {
			factors, left := s.fixed[int(other)*rank:][:rank], s.left[row*width:][:rank+1]
			copy(s.right[row*width:], factors)
			left[rank] = ratings[row]
			if !s.Implicit {
				continue
			}
			confidence := s.Alpha * math.Abs(ratings[row])
			for k, factor := range factors {
				left[k] = confidence * factor
			}
			left[rank] = 1 + confidence
			if ratings[row] <= 0 {
				left[rank] = 0
				counted--
			}
		}
		kernel.AddOuter(s.sum, s.left[:rows*width], s.right, width)
		others, ratings = others[rows:], ratings[rows:]
	}
	if counted == 0 {
		return nil // zeros are best
	}
	for k := range rank {
		s.sum[k*width+k] += s.RegParam * float64(counted)
	}
	if !kernel.Solve(x, s.sum, width) || !data.AllFinite(x) {
		return sqlerr.New(data.CannotFit, "the ratings of a user or an item do not determine its %d factors, or are too large", rank).
			WithHint("Raise regParam, lower the rank, or scale the ratings down.")
	}
	return nil
}
