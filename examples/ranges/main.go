// Command ranges makes two ranges, repartitions them to 5 and 6 partitions, and shows their union.
// With -ui it also serves the web UI, until Enter is pressed.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/gosql/gosql/sql"
)

func main() {
	withUI := flag.Bool("ui", false, "serve the web UI until Enter is pressed")
	flag.Parse()
	var options []sql.Option
	if *withUI {
		options = append(options, sql.WithUI(""))
	}
	if err := run(context.Background(), os.Stdout, options...); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, options ...sql.Option) error {
	session, err := sql.NewSession(append(options, sql.WithAppName("ranges"))...)
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()

	evens := session.Range(0, 20, 2).Repartition(5)
	hundreds := session.Range(100, 1000, 100).Repartition(6)
	if err := evens.Union(hundreds).ShowTo(ctx, out, 20); err != nil {
		return err
	}
	if url := session.UIURL(); url != "" {
		log.Println("Press Enter to stop the web UI at", url)
		_, _ = fmt.Scanln() // any input, or its end, will do
	}
	return nil
}
