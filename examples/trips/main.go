// Command trips is the program of the README: it sums the miles of some trips by city.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
)

type Trip struct {
	City  string
	Miles float64
}

func main() {
	session, err := sql.NewSession()
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close() //nolint:errcheck // as the README has it

	// Or session.Read().Parquet("trips/"), or session.SQL(ctx, "SELECT ...").
	trips := sql.FromSlice(session, []Trip{{"Oslo", 3.5}, {"Lima", 12}, {"Oslo", 8}})
	totals := trips.GroupBy("city").Agg(F.Sum(F.Col("miles")).As("miles")).OrderBy("city")

	rows, err := sql.Collect[Trip](context.Background(), totals)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rows) // [{Lima 12} {Oslo 11.5}]
}
