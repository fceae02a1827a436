package custom_test

import (
	"context"
	"fmt"
	"iter"
	"log"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/gosql/gosql/sources/custom"
	"github.com/gosql/gosql/sql"
)

// squares has the squares of 0 to 19, in two splits.
type squares struct{}

func (squares) Schema() *arrow.Schema {
	return arrow.NewSchema([]arrow.Field{{Name: "square", Type: arrow.PrimitiveTypes.Int64}}, nil)
}

func (squares) Splits(context.Context, custom.Request) ([]custom.Split, error) {
	return []custom.Split{int64(0), int64(10)}, nil
}

func (s squares) Read(_ context.Context, _ custom.Request, split custom.Split) iter.Seq2[arrow.Record, error] {
	return func(yield func(arrow.Record, error) bool) {
		builder := array.NewRecordBuilder(memory.DefaultAllocator, s.Schema())
		defer builder.Release()
		for n := split.(int64); n < split.(int64)+10; n++ {
			builder.Field(0).(*array.Int64Builder).Append(n * n)
		}
		record := builder.NewRecord()
		defer record.Release()
		yield(record, nil)
	}
}

func Example() {
	session, err := sql.NewSession()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = session.Close() }()

	fmt.Println(sql.Collect[int](context.Background(), session.ReadTable(squares{}).Filter("square BETWEEN 60 AND 130")))
	// Output: [64 81 100 121] <nil>
}
