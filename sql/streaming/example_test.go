package streaming_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

const pageViews = `{"at": "2031-05-09 10:00:05", "page": "home"}
{"at": "2031-05-09 10:00:50", "page": "home"}
{"at": "2031-05-09 10:01:10", "page": "cart"}`

func Example() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	in, err := os.MkdirTemp("", "views")
	must(err)
	defer func() { must(os.RemoveAll(in)) }()
	must(os.WriteFile(in+"/1.json", []byte(pageViews), 0o666))
	session, err := sql.NewSession()
	must(err)
	defer func() { must(session.Close()) }()

	events := streaming.Read(session).Format("json").Schema("at TIMESTAMP, page STRING").Load(in)
	counts := streaming.WithWatermark(events, "at", 10*time.Second).GroupBy(sql.Expr("window(at, '1 minute')"), "page").Count()
	query, err := streaming.Write(counts.Select("page", "count")).Trigger(streaming.AvailableNow()).
		ForEachBatch(ctx, func(ctx context.Context, batch *sql.DataFrame, id int64) error {
			rows, err := batch.Collect(ctx)
			fmt.Println(id, rows)
			return err
		})
	must(err)
	must(query.Wait(ctx))
	// Output:
	// 0 []
	// 1 [[home 2]]
}
