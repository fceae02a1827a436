package streaming_test

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

// setting returns a number from the environment.
func setting(t *testing.T, name string, usual int) int {
	n, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(usual)))
	check(t, err)
	return n
}

// clicks returns the lines of one file: times that mostly rise, with repeats and some that are late.
func clicks(random *rand.Rand, file int) string {
	var lines strings.Builder
	for range 40 {
		fmt.Fprintf(&lines, "%d,u%d\n", 100+10*file+random.IntN(20)-random.IntN(8)/7*60, random.IntN(12))
	}
	return lines.String()
}

const clickStream = "(SELECT timestamp_seconds(t) AS ts, k FROM STREAM csv.`$TMP/in` WITH (schema 't INT, k STRING', header false, maxFilesPerTrigger 1)) " +
	"WATERMARK ts DELAY OF INTERVAL 15 SECONDS"

// stateful has what follows the options of a table for each kind of state.
var stateful = map[string]string{
	"windows": ") PARTITIONED BY (p) AS SELECT window.start, count(*) AS n, length(k) AS p FROM (SELECT * FROM " + clickStream +
		" QUALIFY row_number() OVER (PARTITION BY ts, k ORDER BY k) = 1) GROUP BY window(ts, '20 seconds', '10 seconds'), p",
	"sessions": ") AS SELECT k, session_window.end, count(*) AS n FROM " + clickStream + " GROUP BY k, session_window(ts, '3 seconds')",
	"pairs": ") AS SELECT l.k, l.ts AS a, r.ts AS b FROM " + clickStream + " AS l FULL JOIN " + clickStream +
		" AS r ON l.k = r.k AND r.ts > l.ts AND r.ts < l.ts + INTERVAL 3 SECONDS",
	"totals": ", outputMode 'complete') AS SELECT k, count(*) AS n FROM " + clickStream + " GROUP BY k",
}

// drain runs all the stateful streams at once, on what is available.
func (s *site) drain() {
	var running sync.WaitGroup
	for name, rest := range stateful {
		running.Go(func() {
			if _, err := s.attempt("CREATE STREAMING TABLE IF NOT EXISTS " + name + " OPTIONS (trigger 'available-now'" + rest); err != nil {
				s.t.Error(err)
			}
		})
	}
	running.Wait()
}

func (s *site) outputs() (all []string) {
	for name := range stateful {
		all = append(all, name+": "+s.run("SELECT * FROM "+name))
	}
	slices.Sort(all)
	return all
}

func clickSite(t *testing.T, files int, options ...sql.Option) *site {
	s := newSite(t, options...)
	random := rand.New(rand.NewPCG(1, 2))
	for file := range files {
		s.put(fmt.Sprintf("in/%05d.csv", file), clicks(random, file))
	}
	return s
}

func TestOnACluster(t *testing.T) {
	t.Parallel()
	local := clickSite(t, 5, sql.WithMaster("local[2]"))
	spread := clickSite(t, 5, sql.WithMaster("local-cluster[2,1]"))
	local.drain()
	spread.drain()
	local.expect("SELECT count(*) > 0 FROM windows", "true")
	if got, want := spread.outputs(), local.outputs(); !slices.Equal(got, want) {
		t.Errorf("the cluster gives\n%s\nand one process\n%s", got, want)
	}
}

const victimFolder = "GOSQL_TEST_VICTIM_FOLDER"

// TestKilledStreams kills a process that runs streams, at random moments, and compares their output with that of
// an unbroken run. GOSQL_KILL_ROUNDS says how often.
func TestKilledStreams(t *testing.T) {
	if folder := os.Getenv(victimFolder); folder != "" {
		s := siteAt(t, folder)
		fmt.Println("starting")
		s.drain()
		return
	}
	kills := setting(t, "GOSQL_KILL_ROUNDS", 3)
	files := min(2+2*kills, 80) // past the first snapshots, given the kills
	unbroken := clickSite(t, files)
	start := time.Now()
	unbroken.drain()
	longest := time.Since(start) / 4
	want := unbroken.outputs()
	for kills > 0 && !t.Failed() {
		s := clickSite(t, files)
		for kills > 0 && kill(t, s.folder, rand.N(longest)) {
			kills--
		}
		s.drain()
		if got := s.outputs(); !slices.Equal(got, want) {
			t.Errorf("after kills the output is\n%s\nand without\n%s", got, want)
		}
	}
}

// kill starts the streams in a process, and kills it after a delay. It reports false if they finished first.
func kill(t *testing.T, folder string, delay time.Duration) bool {
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledStreams$")
	victim.Env = append(os.Environ(), victimFolder+"="+folder, "TMPDIR="+t.TempDir(), "TMP="+t.TempDir()) // it cannot clean up
	pipe, err := victim.StdoutPipe()
	check(t, err)
	check(t, victim.Start())
	lines := bufio.NewScanner(pipe)
	if !lines.Scan() || lines.Text() != "starting" {
		t.Fatalf("the process did not start: %s", lines.Text())
	}
	time.Sleep(delay)
	if err := victim.Process.Kill(); !errors.Is(err, os.ErrProcessDone) {
		check(t, err)
	}
	for lines.Scan() {
		if lines.Text() != "PASS" {
			t.Error(lines.Text())
		}
	}
	return victim.Wait() != nil
}

func liveHeap() int64 {
	// The second collection frees what the first one's cleanups let go.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// TestMemoryIsFlat feeds GOSQL_STREAM_BATCHES files, one at a time, to a stream of each kind of state, and removes old ones.
func TestMemoryIsFlat(t *testing.T) {
	batches := setting(t, "GOSQL_STREAM_BATCHES", 0)
	if batches == 0 {
		t.Skip("GOSQL_STREAM_BATCHES is not set")
	}
	s := clickSite(t, 1)
	random := rand.New(rand.NewPCG(3, 4))
	for name, rest := range stateful {
		s.run("CREATE STREAMING TABLE " + name + " OPTIONS (trigger '0 seconds'" + rest)
	}
	var heaps []int64
	for file, since := 1, time.Now(); file <= batches; file++ {
		s.put(fmt.Sprintf("in/%05d.csv", file), clicks(random, file))
		for _, q := range streaming.Streams(s.Session) {
			check(t, q.CatchUp(t.Context()))
		}
		check(t, os.Remove(s.path(fmt.Sprintf("in/%05d.csv", file-1))))
		if file%(batches/10) == 0 {
			heaps = append(heaps, liveHeap())
			t.Logf("%5d files: heap %d kB, %d goroutines, %s a file", file, heaps[len(heaps)-1]>>10, runtime.NumGoroutine(), time.Since(since)/time.Duration(batches/10))
			since = time.Now()
		}
	}
	// Tables swing between compactions, so the halves are compared by their peaks.
	if early, late := slices.Max(heaps[:5]), slices.Max(heaps[5:]); late > early+early/4 {
		t.Errorf("the heap grew from %d to %d bytes", early, late)
	}
	kept, err := filepath.Glob(s.path("warehouse/*/*/_checkpoint/*"))
	if len(kept) == 0 || len(kept) > 40*len(stateful) || err != nil {
		t.Errorf("the checkpoints have %d files, %v", len(kept), err)
	}
}
