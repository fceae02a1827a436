//go:build browser

package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
)

// The executors of a test's cluster are this binary.
func init() {
	cluster.Init()
}

var tpchFolder = flag.String("tpch", "", "a folder with the TPC-H tables as Parquet files")

// A page is what headless Chromium made of an address, once its scripts had run.
type page struct {
	*testing.T
	markup string
}

func visit(t *testing.T, url, route string) page {
	t.Helper()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--virtual-time-budget=2000", "--dump-dom", url + "#/" + route,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	markup, err := exec.CommandContext(ctx, "chromium", args...).Output()
	_, content, found := strings.Cut(string(markup), "<main>")
	if err != nil || !found {
		t.Fatalf("chromium: %v\n%s", err, markup)
	}
	return page{t, content}
}

// shows checks the text of the page, in which a bar parts the texts of elements.
func (p page) shows(patterns ...string) page {
	p.Helper()
	text := html.UnescapeString(regexp.MustCompile(`(<[^>]*>)+`).ReplaceAllString(p.markup, "|"))
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			p.Errorf("the page does not show %s:\n%s", pattern, text)
		}
	}
	return p
}

func (p page) has(want int, markup string) page {
	p.Helper()
	if got := strings.Count(p.markup, markup); got != want {
		p.Errorf("the page has %s %d times, not %d", markup, got, want)
	}
	return p
}

func TestBrowserRanges(t *testing.T) {
	example := exec.Command("go", "run", "../../examples/ranges", "-ui")
	example.Env = append(os.Environ(), "GOMAXPROCS=2")
	stdin, inErr := example.StdinPipe()
	stderr, outErr := example.StderrPipe()
	if err := errors.Join(inErr, outErr, example.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := errors.Join(stdin.Close(), example.Wait()); err != nil {
			t.Error(err)
		}
	}()
	url := ""
	for lines := bufio.NewScanner(stderr); url == "" && lines.Scan(); {
		url = regexp.MustCompile(`http://\S+`).FindString(lines.Text())
	}
	// Show limits the union and each of its sides, and the limit of a side runs a job with that side's shuffle.
	visit(t, url, "jobs").shows(`\|Succeeded\|4\|Failed\|0\|`, `DataFrame at [^|]*main.go`)
	visit(t, url, "stages").has(2, ">Range</a>").shows(
		`\|Succeeded\|6\|`, `\|Exchange\|succeeded\|[^|]*\|5/5\|`, `\|Exchange\|succeeded\|[^|]*\|6/6\|`, `\|Range\|succeeded\|[^|]*\|1/1\|–\|\d+ B\|`)
	visit(t, url, "jobs/4").shows(`\|Stage 5\|`, `\|6/6 tasks`).has(1, `class="edge"`)
	visit(t, url, "stages/6").has(6, "<title>Stage 6, partition ")
	visit(t, url, "queries/1").shows(`\|Rows\|19\|`, `\|Union\|19\|`, `\|Exchange\|10\|[^|]*\|round-robin into 5`, `\|Exchange\|9\|[^|]*\|round-robin into 6`)
}

func TestBrowserJoin(t *testing.T) {
	session, err := sql.NewSession(sql.WithUI(":0"), sql.WithWarehouse(t.TempDir()), sql.WithMaster("local[2]"), sql.WithConfig("my.password", "hunter2"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	for _, table := range []string{"lineitem", "orders", "nation"} {
		if _, err := session.AddFile(t.Context(), filepath.Join(*tpchFolder, table+".parquet")); err != nil {
			t.Fatal(err)
		}
	}
	// total runs a query, and returns the sum of its first column.
	total := func(query string) (sum int64) {
		frame, err := session.SQL(t.Context(), query)
		if err != nil {
			t.Fatal(err)
		}
		for batch, err := range frame.Batches(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			for i := range batch.Rows {
				sum += batch.Columns[0].Value(i).Int
			}
		}
		return sum
	}
	const markup = `<script>document.body.remove()</script><img src=x>`
	events := make(chan rdd.EventKind, 1<<16)
	stop := session.RDDContext().AddListener(func(e rdd.Event) { events <- e.Kind })
	joined := total("SELECT count(*), o_orderpriority, max(l_tax * o_totalprice), '" + markup + "' FROM lineitem JOIN orders ON l_orderkey = o_orderkey GROUP BY 2")
	stop()
	close(events)
	counts := map[rdd.EventKind]int{}
	for kind := range events {
		counts[kind]++
	}
	url := session.UIURL()
	visit(t, url, "jobs").shows(fmt.Sprintf(`\|Succeeded\|%d\|`, counts[rdd.JobEnd]), regexp.QuoteMeta(markup)).has(0, "<script").has(0, "<img")
	visit(t, url, "stages").shows(fmt.Sprintf(`\|Succeeded\|%d\|`, counts[rdd.StageEnd]), `Scan lineitem.parquet → Join`)
	visit(t, url, "executors").shows(fmt.Sprintf(`\|Tasks done\|%d\|`, counts[rdd.TaskEnd]))

	orders := total("SELECT count(*) FROM orders")
	visit(t, url, "queries/1").has(0, "<script").has(0, "<img").has(1, "node costliest").shows(
		regexp.QuoteMeta(markup),
		fmt.Sprintf(`\|Rows\|5\|Tasks\|%d\|`, counts[rdd.TaskEnd]),
		`\|HashJoin\|`+humanize.Comma(joined)+`\|`,
		`\|Scan\|`+humanize.Comma(joined)+`\|[^|]*\|[^|]*lineitem.parquet `,
		`\|Scan\|`+humanize.Comma(orders)+`\|[^|]*\|[^|]*orders.parquet `,
		`changed the plan\|.*Prune`,
	)
	total("CACHE TABLE nation")
	visit(t, url, "storage").shows(`nation\|memory and disk\|1/1\|0\|25\|`)
	visit(t, url, "environment").shows(`my.password\|\*\*\*\|`, `local\[2\]`).has(0, "hunter2")
}

func TestBrowserStreamOnACluster(t *testing.T) {
	t.Chdir(t.TempDir())
	session, err := sql.NewSession(sql.WithUI(":0"), sql.WithMaster("local-cluster[2,1]"), sql.WithConfig("spark.sql.session.timeZone", "UTC"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	for _, statement := range []string{
		"INSERT OVERWRITE DIRECTORY 'in' USING parquet SELECT timestamp_seconds(id) AS at FROM range(100)",
		"CREATE STREAMING TABLE minutes USING parquet OPTIONS (trigger 'available-now') AS SELECT window.start, count(*) AS n" +
			" FROM STREAM parquet.`in` WATERMARK at DELAY OF INTERVAL 9 SECONDS GROUP BY window(at, '1 minute')",
	} {
		if _, err := session.SQL(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	visit(t, session.UIURL(), "streams").has(4, "<polyline").
		shows(`\|minutes\|finished\|`, `\|Batches\|2\|Rows in\|100\|Rows out\|1\|`, `\|1970-01-01 00:01:30\|`)
	visit(t, session.UIURL(), "executors").has(2, ">alive<")
	visit(t, session.UIURL(), "stages/1").shows(`\|executor \d, core 0\|`)
}
