package streaming_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

// finish runs a stream on what is available, and returns the rows of each batch.
func finish(t *testing.T, w streaming.Writer) (batches []string) {
	t.Helper()
	q, err := w.Trigger(streaming.AvailableNow()).ForEachBatch(t.Context(), func(ctx context.Context, batch *sql.DataFrame, _ int64) error {
		rows, err := sortedRows(ctx, batch)
		batches = append(batches, rows)
		return err
	})
	check(t, err)
	check(t, q.Wait(t.Context()))
	return batches
}

// seconds returns the stream of the folder in, whose lines are a time in seconds and a key.
func (s *site) seconds() *sql.DataFrame {
	return streaming.Read(s.Session).Format("csv").Schema("t INT, k STRING").Option("header", false).Option("maxFilesPerTrigger", 1).
		Load(s.path("in")).SelectExpr("timestamp_seconds(t) AS ts", "k")
}

func TestDropDuplicates(t *testing.T) {
	s := newSite(t)
	for i, lines := range []string{"11,x 11,x 12,x", "40,y", "45,y", "13,x 50,x"} {
		s.put(fmt.Sprintf("in/%d.csv", i), strings.ReplaceAll(lines, " ", "\n"))
	}
	timed := streaming.WithWatermark(s.seconds(), "ts", 10*time.Second)
	for frame, want := range map[*sql.DataFrame]string{
		s.seconds().Distinct():    "00:11 x; 00:12 x|00:40 y|00:45 y|00:13 x; 00:50 x",
		timed.Distinct():          "00:11 x; 00:12 x|00:40 y|00:45 y|00:50 x|",
		timed.DropDuplicates("k"): "00:11 x|00:40 y|||",
		streaming.DropDuplicatesWithinWatermark(timed, "k").Select("k"): "x|y||x|",
	} {
		if got := strings.Join(finish(t, streaming.Write(frame)), "|"); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestFailedBatchComesAgain(t *testing.T) {
	s := newSite(t)
	s.put("in/1.csv", "1,x")
	failure := errors.New("not now")
	var seen []string
	w := streaming.Write(s.seconds().SelectExpr("k", "current_timestamp()")).Checkpoint(s.path("ckpt")).Trigger(streaming.AvailableNow())
	for round, outcome := range []func() error{func() error { return failure }, func() error { panic("not yet") }, func() error { return nil }} {
		q, err := w.ForEachBatch(t.Context(), func(ctx context.Context, batch *sql.DataFrame, id int64) error {
			rows, err := sortedRows(ctx, batch)
			seen = append(seen, fmt.Sprint(id, " ", rows, " ", err))
			return outcome()
		})
		check(t, err)
		err = q.Wait(t.Context())
		if errors.Is(err, failure) != (round == 0) || (q.Status().State == streaming.Finished) != (round == 2) {
			t.Errorf("run %d ended with %v", round, err)
		}
		s.put(fmt.Sprintf("in/later-%d.csv", round), "2,y")
	}
	seen = slices.Compact(seen)
	if len(seen) != 3 || !strings.HasPrefix(seen[0], "0 x ") || seen[1][1:] == seen[2][1:] {
		t.Errorf("a batch must keep its rows and its time, and the next have its own: %q", seen)
	}
}

func TestWritersAppend(t *testing.T) {
	s := newSite(t)
	s.put("in/1.csv", "1,x\n2,y")
	s.run("CREATE TABLE log (k STRING, note STRING DEFAULT 'new', ts TIMESTAMP)")
	s.run("INSERT INTO log VALUES ('w', 'old', NULL)")
	w := streaming.Write(s.seconds()).Trigger(streaming.AvailableNow())
	for range 2 {
		toTable, err := w.ToTable(t.Context(), "log")
		check(t, err)
		toFolder, err := w.Format("json").PartitionBy("k").Start(t.Context(), s.path("out"))
		check(t, err)
		check(t, errors.Join(toTable.Wait(t.Context()), toFolder.Wait(t.Context())))
	}
	s.expect("SELECT * FROM log", "w old NULL; x new 00:01; y new 00:02")
	s.expect("SELECT timestamp(ts), k FROM json.`$TMP/out`", "00:01 x; 00:02 y")
	copied := streaming.Read(s.Session).Format("json").Schema("ts TIMESTAMP").Load(s.path("out"))
	if got := finish(t, streaming.Write(copied)); !slices.Equal(got, []string{"00:01 x; 00:02 y"}) {
		t.Errorf("the output streams as %q", got)
	}
	logged := streaming.Read(s.Session).Options(map[string]string{"maxFilesPerTrigger": "9"}).Table("log").Select("k")
	if got := finish(t, streaming.Write(logged)); !slices.Equal(got, []string{"w; x; y"}) {
		t.Errorf("the table streams as %q", got)
	}
	if _, err := w.Option("colour", "red").Start(t.Context(), s.path("other")); sql.ErrorClass(err) != "INVALID_OPTIONS" {
		t.Errorf("an unknown option gives %v", err)
	}
	if _, err := streaming.Write(nil).Start(t.Context(), s.path("other")); err == nil {
		t.Error("no DataFrame is no error")
	}
}

// TestAggregatesAsInBatch also runs on a cluster, so it checks that states travel.
func TestAggregatesAsInBatch(t *testing.T) {
	t.Parallel()
	const calls = `count(*), count(x), count_if(x > 9), sum(x), sum(d), sum(d * 1e20BD), avg(x), avg(d), try_sum(x), try_avg(x), min(s), max(array(x, id)),
		min_by(s, id), max_by(s, id), first(x), last(x, true), any_value(s), bool_and(x > 0), bool_or(x > 20), bit_and(x), bit_or(x), bit_xor(x),
		sum(x) FILTER (WHERE id % 2 = 0), collect_list(s), sort_array(collect_set(x)), listagg(s, ',') WITHIN GROUP (ORDER BY id DESC),
		round(stddev(x), 9), round(var_pop(x), 9), round(skewness(x), 9), round(kurtosis(x), 9), round(corr(x, id), 9), round(covar_samp(x, id), 9),
		round(regr_slope(x, id), 9), regr_count(x, id), median(x), percentile(x, array(0.1, 0.9)), percentile_disc(0.3) WITHIN GROUP (ORDER BY x),
		approx_percentile(x, 0.5), approx_count_distinct(s), mode(x, true), array_max(transform(histogram_numeric(k, 99), bin -> bin.x)),
		 bitmap_count(bitmap_construct_agg(id)),
		sum(make_dt_interval(x)), greatest_text(s)`
	for _, master := range []string{"local[2]", "local-cluster[2,1]"} {
		s := newSite(t, sql.WithMaster(master))
		greater := func(a, b string) string { return max(a, b) }
		check(t, s.RegisterUDF(sql.NewAggregate("greatest_text", sql.Aggregator[string, string, string]{
			Add: greater, Merge: greater, Finish: func(s string) string { return s },
		})))
		s.run("CREATE TABLE numbers (id INT, k INT, x INT, d DECIMAL(12, 3), s STRING)")
		for from := 0; from < 90; from += 30 {
			s.run(fmt.Sprintf("INSERT INTO numbers SELECT id, id %% 4 + id div 80, nullif(id * 7 %% 23, 0), id / 8.0, concat('s', id %% 11) "+
				"FROM range(%d, %[1]d + 30)", from))
			frame, err := s.frame("SELECT k, " + calls + " FROM STREAM numbers GROUP BY k")
			check(t, err)
			got := finish(t, streaming.Write(frame).OutputMode(streaming.Complete).Checkpoint(s.path("ckpt")))
			if want := s.run("SELECT k, " + calls + " FROM numbers GROUP BY k"); len(got) != 1 || got[0] != want {
				t.Errorf("on %s the stream gives\n%s\nand the table\n%s", master, got, want)
			}
		}
	}
}
