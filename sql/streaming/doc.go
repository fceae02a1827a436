// Package streaming runs queries on data as it arrives, in micro-batches.
//
// [Read] gives a DataFrame of a stream, which takes the usual transformations, and [Write] starts it:
//
//	events := streaming.Read(session).Format("json").Schema("at TIMESTAMP, page STRING").Load("in")
//	counts := streaming.WithWatermark(events, "at", 10*time.Minute).GroupBy(sql.Expr("window(at, '1 minute')"), "page").Count()
//	query, err := streaming.Write(counts).Checkpoint("ckpt").Trigger(streaming.Every(5*time.Second)).Start(ctx, "out")
//
// Importing the package also adds CREATE STREAMING TABLE, SHOW STREAMS and STOP STREAM to SQL.
//
// The rest of the API, which is being built:
//
//	Reader: Format(name), Option(key, value), Options(map), Schema(schema), Load(location ...string), Table(name)
//	WithWatermark(df, column string, delay time.Duration) *sql.DataFrame
//	DropDuplicatesWithinWatermark(df, columns ...string) *sql.DataFrame
//	Writer: Format(name), Option(key, value), Options(map), OutputMode(Append|Update|Complete), Trigger(Every(d)|AvailableNow()),
//	        Checkpoint(folder), Name(name), PartitionBy(columns...), and then one of
//	        Start(ctx, location ...string), ToTable(ctx, name), ForEachBatch(ctx, func(ctx, *sql.DataFrame, id int64) error),
//	        which each return (*Query, error)
//	Query:  Wait(ctx) error, CatchUp(ctx) error, Stop() error, Status() Status
//	Streams(session) []*Query; within the package, streamsOf(*engine.Engine) []*Query
//
// In SQL, with the stream's own options trigger, checkpoint and outputMode:
//
//	CREATE STREAMING TABLE [IF NOT EXISTS] t USING format [LOCATION 'x'] OPTIONS (...) AS
//	SELECT ... FROM STREAM format.`location` [WITH (key 'value', schema 'a INT')] [WATERMARK ts DELAY OF INTERVAL 10 SECONDS] [AS alias]
package streaming
