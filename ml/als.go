package ml

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/ml/internal/als"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/sql"
)

// ALS learns factors for users and items whose products are close to their ratings, by alternating
// least squares. Ids are of an integer type. It always runs MaxIter iterations.
type ALS struct {
	UserCol, ItemCol, RatingCol, PredictionCol string

	// Rank is the number of factors of each user and item.
	Rank     int     `min:"1" max:"1000"`
	MaxIter  int     `min:"1"`
	RegParam float64 `min:"0"`
	// ImplicitPrefs takes ratings as evidence, such as counts of plays. A pair's target is then 1 if its
	// rating is positive, and otherwise 0, and its weight is 1 + Alpha·|rating|. Pairs with no rating count too.
	ImplicitPrefs bool
	Alpha         float64 `min:"0"`
	// ColdStartStrategy says what Transform does with a user or an item that it was not trained on:
	// predict NaN, or drop the row.
	ColdStartStrategy string `oneof:"nan drop"`
}

// NewALS returns the estimator with Spark's defaults.
func NewALS() *ALS {
	return &ALS{
		UserCol: "user", ItemCol: "item", RatingCol: "rating", PredictionCol: "prediction",
		Rank: 10, MaxIter: 10, RegParam: 0.1, Alpha: 1, ColdStartStrategy: "nan",
	}
}

// Fit learns the factors.
func (e *ALS) Fit(ctx context.Context, df *sql.DataFrame, seed int64) (*ALSModel, error) {
	return fit(ctx, e, func(ctx context.Context) (*ALSModel, error) {
		for _, column := range []string{e.UserCol, e.ItemCol} {
			t, err := data.TypeOf(ctx, df, column)
			if err == nil {
				err = checkID(column, t)
			}
			if err != nil {
				return nil, err
			}
		}
		rating, err := data.Number(ctx, df, e.RatingCol)
		if err != nil {
			return nil, err
		}
		batches, err := data.Batches(ctx, df.Select(sql.Col(e.UserCol).Cast(types.BigInt), sql.Col(e.ItemCol).Cast(types.BigInt), rating))
		if err != nil {
			return nil, err
		}
		users, items, err := als.Fit(ctx, batches, [...]string{e.UserCol, e.ItemCol, e.RatingCol}, als.Params{
			Rank: e.Rank, MaxIter: e.MaxIter, RegParam: e.RegParam, Alpha: e.Alpha, Implicit: e.ImplicitPrefs, Seed: uint64(seed),
		})
		if err != nil {
			return nil, err
		}
		return &ALSModel{
			UserCol: e.UserCol, ItemCol: e.ItemCol, PredictionCol: e.PredictionCol, ColdStartStrategy: e.ColdStartStrategy,
			Rank: e.Rank, Users: Factors(users), Items: Factors(items),
		}, nil
	})
}

// FitStage implements [Estimator].
func (e *ALS) FitStage(ctx context.Context, df *sql.DataFrame, seed int64) (Transformer, error) {
	return stage(e.Fit(ctx, df, seed))
}

func checkID(column string, t *types.Type) error {
	if t.IsIntegral() || t.Kind == types.KindNull {
		return nil
	}
	return data.WrongType(column, t, "of an integer type").WithHint("Cast it to BIGINT, or number its values, as a StringIndexer does.")
}

func bindID(b *function.Binder, i int, column string) {
	b.Check(checkID(column, b.Type(i)))
	b.Cast(i, types.BigInt)
}

// Factors are those of all users, or of all items.
type Factors struct {
	// IDs are in ascending order. Values has the factors of each in turn.
	IDs    []int64
	Values []float64
}

func (f Factors) have(rank int) bool {
	return len(f.IDs) > 0 && rank > 0 && len(f.Values)/rank == len(f.IDs) && slices.IsSorted(f.IDs)
}

// find returns the factors of the id in a row of a BIGINT column, or nil if it is not known.
func (f Factors) find(index *als.Index, ids *columnar.Vector, row, rank int) []float64 {
	if position := index.Find(columnar.Values[int64](ids)[row]); position >= 0 {
		return f.Values[int(position)*rank:][:rank]
	}
	return nil
}

// An ALSModel predicts a rating as the dot product of a user's and an item's factors.
type ALSModel struct {
	UserCol, ItemCol, PredictionCol, ColdStartStrategy string

	Rank         int
	Users, Items Factors
}

// Transform adds the predicted rating, as a DOUBLE.
func (m ALSModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	df = df.WithColumn(m.PredictionCol, call("predict", rating{&m}, m.UserCol, m.ItemCol))
	if m.ColdStartStrategy == "drop" {
		return df.Filter(exactly(m.PredictionCol).IsNaN().Not())
	}
	return df
}

// exactly returns the column with a name, in which a dot is no separator.
func exactly(name string) sql.Column {
	return sql.Col(types.QuoteIfNeeded(name))
}

func (m *ALSModel) valid() bool {
	return m.Users.have(m.Rank) && m.Items.have(m.Rank)
}

// A rating is the computation of an [ALSModel]'s prediction.
type rating struct {
	*ALSModel
}

func (r rating) bind(b *function.Binder) *types.Type {
	requireValid(b, r.ALSModel)
	bindID(b, 0, r.UserCol)
	bindID(b, 1, r.ItemCol)
	return types.Double
}

func (r rating) newKernel() function.Kernel {
	users, items := als.NewIndex(r.Users.IDs), als.NewIndex(r.Items.IDs)
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		for i, column := range [...]string{r.UserCol, r.ItemCol} {
			if args[i].NullCount() > 0 {
				return data.Missing(data.InvalidFeature, column, "NULL")
			}
		}
		ratings := columnar.Values[float64](out)
		for row := range ratings {
			user := r.Users.find(users, args[0], row, r.Rank)
			item := r.Items.find(items, args[1], row, r.Rank)
			ratings[row] = math.NaN()
			if user != nil && item != nil {
				ratings[row] = floats.Dot(user, item)
			}
		}
		return nil
	}
}
