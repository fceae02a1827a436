// Command pagerank shows the ten highest-ranked vertices of a graph. It takes a CSV file of edges
// with the columns src and dst.
package main

import (
	"context"
	"io"
	"log"
	"os"

	"github.com/gosql/gosql/graph"
	"github.com/gosql/gosql/sql"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: pagerank edges.csv")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, path string) error {
	session, err := sql.NewSession(sql.WithAppName("pagerank"))
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()

	links, err := graph.FromEdges(ctx, session.Read().Option("header", "true").CSV(path))
	if err != nil {
		return err
	}
	defer links.Close()
	ranks, err := links.PageRank(ctx, graph.PageRankOptions{})
	if err != nil {
		return err
	}
	top := ranks.OrderBy(sql.Col("rank").Desc(), "id").Limit(10)
	return top.SelectExpr("id", "round(rank, 3) AS rank").ShowTo(ctx, out, 10)
}
