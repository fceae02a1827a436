// Command recommend learns tastes from ratings of films, measures itself on ratings that it has not seen, and
// suggests to a few users the films that they have not rated.
//
// Usage:
//
//	recommend [RATINGS]
//
// RATINGS is a CSV file with the columns user, film and rating, of which the first two are whole
// numbers. With none, it makes ratings up: user u loves the films whose last digit is that of u.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
)

const seed = 1

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func madeUp(session *sql.Session) *sql.DataFrame {
	return session.Range(0, 300*200, 1).
		Filter("pmod(xxhash64(id), 3) = 0").
		SelectExpr("id DIV 200 AS `user`", "id % 200 AS film", "pmod(xxhash64(id, 1), 11) / 10 AS mood").
		SelectExpr("`user`", "film", "if(film % 10 = `user` % 10, 4, 1) + mood AS rating")
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	if len(args) > 1 {
		return errors.New("usage: recommend [RATINGS]")
	}
	session, err := sql.NewSession()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	ratings := madeUp(session)
	if len(args) == 1 {
		ratings = session.Read().CSV(args[0])
	}

	als := ml.NewALS()
	als.ItemCol, als.RegParam, als.Rank = "film", 0.05, 12
	als.ColdStartStrategy = "drop" // a held-out rating may be its user's only one
	split := ratings.Cache().RandomSplit([]float64{0.9, 0.1}, seed)
	model, err := als.Fit(ctx, split[0], seed)
	if err != nil {
		return err
	}
	evaluator := ml.NewRegressionEvaluator()
	evaluator.LabelCol = "rating"
	rmse, err := evaluator.Evaluate(ctx, model.Transform(split[1]))
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, "error on held-out ratings: %.2f\n", rmse); err != nil {
		return err
	}
	return suggest(model, ratings).ShowTo(ctx, out, 20)
}

// suggest returns, for the first three users, the best three of their top hundred films that they have not rated.
func suggest(model *ml.ALSModel, ratings *sql.DataFrame) *sql.DataFrame {
	users := ratings.Select("user").Distinct().OrderBy("user").Limit(3)
	return model.RecommendForUserSubset(users, 100).
		SelectExpr("`user`", "inline(recommendations)").
		Join(ratings, []string{"user", "film"}, sql.Anti).
		WithColumn("place", F.RowNumber().Over(sql.PartitionBy("user").OrderBy(F.Col("rating").Desc()))).
		Filter("place <= 3").
		OrderBy("user", "place").
		SelectExpr("`user`", "film", "round(rating, 1) AS expected")
}
