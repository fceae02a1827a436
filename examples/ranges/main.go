// Command ranges makes two ranges, repartitions them to 5 and 6 partitions, and shows their union.
package main

import (
	"context"
	"io"
	"log"
	"os"

	"github.com/gosql/gosql/sql"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	session, err := sql.NewSession(sql.WithAppName("ranges"))
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()

	evens := session.Range(0, 20, 2).Repartition(5)
	hundreds := session.Range(100, 1000, 100).Repartition(6)
	return evens.Union(hundreds).ShowTo(ctx, out, 20)
}
