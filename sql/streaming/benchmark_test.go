package streaming_test

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"github.com/gosql/gosql/sql/streaming"
)

func (s *site) writeReadings(rows int) {
	s.run(fmt.Sprintf("CREATE TABLE readings AS SELECT timestamp_millis(1900000000000 + id div 10 - hash(id) %% 3000) AS ts, "+
		"concat('sensor ', pmod(hash(id), 1000)) AS k, id %% 977 AS v FROM range(%d)", rows))
}

const perMinute = "SELECT window.start, k, count(*) AS n, sum(v) AS total FROM STREAM %s WATERMARK ts DELAY OF INTERVAL 10 SECONDS " +
	"GROUP BY window(ts, '1 minute'), k"

func BenchmarkWindowedAggregate(b *testing.B) {
	const rows = 8_000_000
	s := newSite(b)
	s.writeReadings(rows)
	for b.Loop() {
		s.run("CREATE STREAMING TABLE out OPTIONS (trigger 'available-now') AS " + fmt.Sprintf(perMinute, "readings"))
		s.run("DROP TABLE out")
	}
	b.ReportMetric(rows*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}

func BenchmarkSmallBatch(b *testing.B) {
	s := newSite(b)
	s.put("in/.keep", "")
	s.run("CREATE STREAMING TABLE out AS " + fmt.Sprintf(perMinute, "json.`$TMP/in` WITH (schema 'ts TIMESTAMP, k STRING, v INT')"))
	for file := 0; b.Loop(); file++ {
		name := "in/" + strconv.Itoa(file)
		s.put(name, fmt.Sprintf(`{"ts": %d, "k": "x", "v": 1}`, 60*file))
		check(b, streaming.Streams(s.Session)[0].CatchUp(b.Context()))
		check(b, os.Remove(s.path(name)))
	}
}
