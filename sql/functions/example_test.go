package functions_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
)

func Example() {
	session, err := sql.NewSession()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = session.Close() }()

	words := F.Split(F.Col("value"), F.Lit(" "))
	long := F.Filter(words, sql.Lambda(func(word sql.Column) sql.Column { return F.Length(word).Gt(2) }))
	df := sql.FromSlice(session, []string{"to be or not", "not yet"}).
		Select(F.Explode(long).As("word")).
		GroupBy(F.Upper(F.Col("word")).As("word")).Agg(F.CountAll()).
		OrderBy("word")
	fmt.Println(df.Collect(context.Background()))
	// Output: [[NOT 2] [YET 1]] <nil>
}
