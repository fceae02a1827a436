package ml

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/ml/internal/als"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// RecommendForAllUsers returns a row for each user, with its id and the column recommendations: an array
// of the n items that it is predicted to rate highest, best first. Each is a struct of the item's id,
// under the name of its column, and rating. As in Spark, items that the user has rated are among them.
func (m ALSModel) RecommendForAllUsers(s *sql.Session, n int) *sql.DataFrame {
	return ranking{&m, n, false}.forAll(s)
}

// RecommendForAllItems is like [ALSModel.RecommendForAllUsers], with users and items swapped.
func (m ALSModel) RecommendForAllItems(s *sql.Session, n int) *sql.DataFrame {
	return ranking{&m, n, true}.forAll(s)
}

// RecommendForUserSubset is like [ALSModel.RecommendForAllUsers] for the distinct users of df that the model knows.
func (m ALSModel) RecommendForUserSubset(df *sql.DataFrame, n int) *sql.DataFrame {
	return ranking{&m, n, false}.forSubset(df)
}

// RecommendForItemSubset is like [ALSModel.RecommendForUserSubset], with users and items swapped.
func (m ALSModel) RecommendForItemSubset(df *sql.DataFrame, n int) *sql.DataFrame {
	return ranking{&m, n, true}.forSubset(df)
}

// A ranking is the computation of the best n items of a user, or the reverse.
type ranking struct {
	model   *ALSModel
	n       int
	reverse bool
}

// A side is the users or the items.
type side struct {
	column string
	Factors
}

// name returns that of the column without any backquotes around it.
func (s side) name() string {
	if quoted, ok := strings.CutPrefix(s.column, "`"); ok {
		return strings.ReplaceAll(strings.TrimSuffix(quoted, "`"), "``", "`")
	}
	return s.column
}

func (r ranking) sides() (asking, offered side) {
	users := side{r.model.UserCol, r.model.Users}
	items := side{r.model.ItemCol, r.model.Items}
	if r.reverse {
		return items, users
	}
	return users, items
}

func (r ranking) forAll(s *sql.Session) *sql.DataFrame {
	asking, _ := r.sides()
	c := s.RDDContext()
	return r.addTo(sql.FromRDD(s, rdd.Parallelize(c, asking.IDs, c.Parallelism())).ToDF(asking.name()))
}

func (r ranking) forSubset(df *sql.DataFrame) *sql.DataFrame {
	asking, _ := r.sides()
	known := sql.Col(asking.column).In(sql.FromSlice(df.Session(), asking.IDs))
	return r.addTo(df.Filter(known).Select(asking.column).Distinct().ToDF(asking.name()))
}

// addTo adds the recommendations to a DataFrame of known ids.
func (r ranking) addTo(ids *sql.DataFrame) *sql.DataFrame {
	asking, _ := r.sides()
	return ids.WithColumn("recommendations", call("recommend", r, types.QuoteIfNeeded(asking.name())))
}

func (r ranking) bind(b *function.Binder) *types.Type {
	requireValid(b, r.model)
	if r.n < 1 {
		b.Fail(invalidOption, "the number of recommendations must be at least 1, but is %d", r.n)
	}
	asking, offered := r.sides()
	bindID(b, 0, asking.column)
	return types.Array(types.Struct(types.Field{Name: offered.name(), Type: types.BigInt}, types.Field{Name: "rating", Type: types.Double}))
}

// A pick is an offered id and its predicted rating.
type pick struct {
	id     int64
	rating float64
}

func best(picks []pick, n int) []pick {
	slices.SortFunc(picks, func(a, b pick) int { return cmp.Or(cmp.Compare(b.rating, a.rating), cmp.Compare(a.id, b.id)) })
	return picks[:min(n, len(picks))]
}

// A shortlist keeps the best picks of those that come in the order of their ids.
type shortlist struct {
	picks []pick
	bar   float64
}

func (s *shortlist) offer(ids []int64, ratings []float64, n int) {
	for i, rating := range ratings {
		if rating <= s.bar {
			continue
		}
		s.picks = append(s.picks, pick{ids[i], rating})
		if len(s.picks) >= 2*n {
			s.picks = best(s.picks, n)
			s.bar = s.picks[n-1].rating
		}
	}
}

func (r ranking) newKernel() function.Kernel {
	asking, offered := r.sides()
	index := als.NewIndex(asking.IDs)
	rank := r.model.Rank
	n := min(r.n, len(offered.IDs))
	var block data.Block
	var ratings []float64
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		if err := columnar.CheckLength(int64(out.Len()) * int64(n)); err != nil {
			return err
		}
		lists := slices.Repeat([]shortlist{{bar: math.Inf(-1)}}, out.Len())
		// A block of the offered factors stays in the cache while the whole batch is rated against it.
		for from := 0; from < len(offered.IDs); from += block.Rows {
			block.Reset(rank, data.BlockRows(rank))
			for block.Rows < min(block.Stride, len(offered.IDs)-from) {
				block.Append(offered.Values[(from+block.Rows)*rank:][:rank])
			}
			for row := range lists {
				if factors := asking.find(index, args[0], row, rank); factors != nil {
					ratings = block.Combine(ratings, factors, 0)
					lists[row].offer(offered.IDs[from:], ratings, n)
				}
			}
		}
		for row, list := range lists {
			picks := best(list.picks, n)
			entries := out.Children[0]
			start := entries.Grow(len(picks))
			for i, p := range picks {
				columnar.Values[int64](entries.Children[0])[start+i] = p.id
				columnar.Values[float64](entries.Children[1])[start+i] = p.rating
			}
			out.SetList(row, start)
		}
		return nil
	}
}
