package chaostest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
)

func TestMain(m *testing.M) {
	cluster.Init()
	m.Run()
}

// script has every way in which executors hold data: shuffles, broadcast and shuffled joins, a common
// table, a sort, a cache, and files that are written.
const script = `
CACHE TABLE facts AS SELECT id, id % 1000 AS k, string(id * 7919 % 50021) AS s FROM range(0, 150000, 1, 6);
CREATE TABLE copied USING parquet PARTITIONED BY (p) AS SELECT /*+ REPARTITION(5) */ *, id % 3 AS p FROM facts;
SELECT count(*), sum(id), count(DISTINCT s), bit_xor(hash(id, k, s, p)) FROM copied;
WITH totals AS (SELECT s, sum(id) AS total FROM copied GROUP BY s)
SELECT count(*), sum(a.total - b.total) FROM totals a FULL JOIN totals b ON a.s = concat(b.s, '1');
SELECT sum(n * id % 1013) FROM (SELECT id, row_number() OVER (ORDER BY s, id) AS n FROM facts);
SELECT s, count(*) FROM facts JOIN range(0, 1000, 7) d ON d.id = k GROUP BY s ORDER BY 2 DESC, s LIMIT 20;
SELECT id, s FROM facts WHERE k < 30 ORDER BY s, id;
`

var faults = []struct {
	name    string
	inflict func(process int) error
}{
	{"kill", func(process int) error { return unix.Kill(process, unix.SIGKILL) }},
	{"stop", func(process int) error { return unix.Kill(process, unix.SIGSTOP) }},
	{"cut off", cutOff},
}

// TestLostExecutors harms an executor at a random moment of each run. GOSQL_CHAOS_RUNS sets how many there are.
func TestLostExecutors(t *testing.T) {
	runs, err := strconv.Atoi(cmp.Or(os.Getenv("GOSQL_CHAOS_RUNS"), "1"))
	check(t, err)
	t.Setenv("GODEBUG", "multipathtcp=0") // such sockets take no filter
	want, _ := run(t, "local[2]", nil)
	got, tasks := run(t, "local-cluster[2,1]", nil)
	if got != want {
		t.Fatalf("with no fault the answer is\n%.500s\nand not\n%.500s", got, want)
	}
	for seed := range runs {
		fault, random := faults[seed%len(faults)], rand.New(rand.NewPCG(uint64(seed), 0))
		moment := random.Int64N(tasks * 9 / 10) // a straggler of the first run may have counted twice
		t.Run(fmt.Sprint(seed, " ", fault.name), func(t *testing.T) {
			var harmed atomic.Bool
			got, _ := run(t, "local-cluster[2,1]", func(task int64) {
				if task != moment {
					return
				}
				victims := executors(t)
				time.Sleep(time.Duration(random.Int64N(int64(3 * time.Millisecond))))
				err := fault.inflict(victims[random.IntN(len(victims))])
				harmed.Store(err == nil)
				if err != nil {
					t.Error(err)
				}
			})
			if got != want || !harmed.Load() {
				t.Errorf("harmed at task %d: %v; the answer is\n%.500s\nand should be\n%.500s", moment, harmed.Load(), got, want)
			}
		})
	}
}

// run returns the answers of the script and the number of its tasks in executors. It calls harm as each
// of those ends, and checks that nothing is left behind.
func run(t *testing.T, master string, harm func(task int64)) (string, int64) {
	temporary, warehouse := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	options := []sql.Option{sql.WithMaster(master), sql.WithWarehouse(warehouse)}
	if harm != nil {
		options = append(options, sql.WithConfig("spark.network.timeout", "2s"))
	}
	session, err := sql.NewSession(options...)
	check(t, err)
	var tasks atomic.Int64
	session.RDDContext().AddListener(func(e rdd.Event) {
		if e.Kind != rdd.TaskEnd || e.Executor == "" {
			return
		}
		if task := tasks.Add(1) - 1; harm != nil {
			harm(task)
		}
	})
	answers, err := answer(t.Context(), session)
	check(t, cmp.Or(session.Close(), err))

	if left := executors(t); len(left) > 0 {
		t.Errorf("processes are left: %v", left)
	}
	for _, pattern := range []string{filepath.Join(temporary, "*"), filepath.Join(warehouse, "*", "_gosql", "staging-*"), filepath.Join(warehouse, "*", "*", "_gosql", "staging-*")} {
		if left, _ := filepath.Glob(pattern); len(left) > 0 {
			t.Errorf("files are left: %v", left)
		}
	}
	return answers, tasks.Load()
}

func answer(ctx context.Context, session *sql.Session) (string, error) {
	var answers strings.Builder
	for frame, err := range session.Script(ctx, "", script) {
		var rows []sql.Row
		if err == nil {
			rows, err = sql.Collect[sql.Row](ctx, frame)
		}
		if err != nil {
			return "", err
		}
		fmt.Fprintln(&answers, rows)
	}
	return answers.String(), nil
}

// executors returns the child processes of this one.
func executors(t *testing.T) (children []int) {
	files, err := filepath.Glob("/proc/[0-9]*/stat")
	if err != nil {
		t.Error(err)
	}
	for _, file := range files {
		status, _ := os.ReadFile(file) // the process may have ended
		_, rest, _ := strings.Cut(string(status), ") ")
		if fields := strings.Fields(rest); len(fields) > 1 && fields[1] == strconv.Itoa(os.Getpid()) {
			child, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			children = append(children, child)
		}
	}
	slices.Sort(children)
	return children
}

// cutOff makes every socket of a child process drop all that arrives, as a failed network does.
func cutOff(process int) error {
	handle, err := unix.PidfdOpen(process, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(handle) }()
	descriptors, err := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", process))
	dropAll := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K}}
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); !strings.HasPrefix(target, "socket:") {
			continue
		}
		number, _ := strconv.Atoi(filepath.Base(descriptor))
		socket, err := unix.PidfdGetfd(handle, number, 0)
		if errors.Is(err, unix.EBADF) {
			continue // it has been closed
		}
		if err != nil {
			return err
		}
		if domain, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN); domain != unix.AF_UNIX {
			err = unix.SetsockoptSockFprog(socket, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &dropAll)
		}
		if err := cmp.Or(err, unix.Close(socket)); err != nil {
			return err
		}
	}
	return err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
