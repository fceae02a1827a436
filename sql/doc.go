// Package sql runs Spark SQL and DataFrames in the calling process.
//
// A [Session] holds settings, temporary views and functions. [Session.SQL] runs a statement, and
// [Session.Read], [Session.Table], [Session.Range] and [FromSlice] start a chain of [DataFrame] steps.
// Steps are lazy and cannot fail. An action takes a context, runs the chain, and reports any mistake
// in it as an [Error] with the file and line of the step.
//
//	session, err := sql.NewSession()
//	if err != nil {
//		return err
//	}
//	defer session.Close()
//	return session.Read().Parquet("trips").
//		Filter(sql.Col("miles").Gt(10)).
//		GroupBy("city").Count().
//		Show(ctx)
//
// Package functions has the built-in functions, and package driver serves database/sql.
// Sessions, DataFrames and Columns are safe for concurrent use.
//
// # Go types
//
// [Collect], [All], [FromSlice], [Dataset], [Lit], parameters and user functions all convert by this table.
// A [Row] or an any is given the first Go type of each line. Decimal, Date, Months and Interval are in
// package [github.com/gosql/gosql/columnar/scalar].
//
//	BOOLEAN               bool
//	TINYINT               int8
//	SMALLINT              int16, uint8
//	INT                   int32, uint16
//	BIGINT                int64, int, uint32, uint, uint64
//	FLOAT, DOUBLE         float32, float64
//	DECIMAL               Decimal, which is stored as DECIMAL(38,18) unless a tag says otherwise
//	STRING, BINARY        string, []byte
//	DATE                  Date
//	TIMESTAMP             time.Time, read in the session's zone
//	TIMESTAMP_NTZ         time.Time, read in UTC
//	day-time interval     time.Duration
//	year-month interval   Months
//	calendar interval     Interval
//	ARRAY                 []any, any slice
//	MAP                   map[any]any, any map
//	STRUCT                []any, any struct
//	VARIANT               read as a string of JSON
//
// A column can also be read into another Go type that holds its values: an integer into any integer or
// float type, a DECIMAL into a string, an integer or a float64, a DATE into a time.Time at midnight UTC.
// A value that does not fit exactly is an error, never rounded or wrapped; a float64 holds a DECIMAL that
// it prints as. The one loss is in storing a time or a duration, whose nanoseconds SQL has no room for.
//
// NULL needs a pointer, a slice, a map, an any, or a Null type of database/sql, and is an error anywhere
// else. A nil slice or map is NULL, and an empty one is empty.
//
// A field of a struct takes the column of its name, in any letter case and ignoring underscores, so UserID
// takes user_id. It is an error if there is none; columns that no field takes are not read. The fields of an
// embedded struct count as the outer one's. A tag names the column, and for a Decimal or a time.Time may give
// the type that it is stored as. An unexported field is an error unless its tag leaves it out.
//
//	type Order struct {
//		ID    int64
//		Note  *string
//		Total scalar.Decimal `sql:"total_price,decimal(12,2)"`
//		mu    sync.Mutex     `sql:"-"`
//	}
//
// The strings, slices and pointers of one batch of rows share their memory, so copy the few that you keep
// of a large result.
package sql
