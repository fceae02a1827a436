// Package streaming runs queries on data as it arrives, in micro-batches.
//
// [Read] gives the DataFrame of a stream, which takes the usual transformations, and [Write] starts it:
//
//	events := streaming.Read(session).Format("json").Schema("at TIMESTAMP, page STRING").Load("in")
//	counts := streaming.WithWatermark(events, "at", 10*time.Minute).GroupBy(sql.Expr("window(at, '1 minute')"), "page").Count()
//	query, err := streaming.Write(counts).Checkpoint("ckpt").Trigger(streaming.Every(5*time.Second)).Start(ctx, "out")
//
// Importing the package also adds STREAM, CREATE STREAMING TABLE, SHOW STREAMS and STOP STREAM to SQL.
// docs/streaming.md has the options, what can stream, and what each sink promises.
package streaming
