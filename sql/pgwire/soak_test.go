package pgwire_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/gosql/gosql/sql/pgwire"
)

// TestSoak has many clients query, cancel and vanish. GOSQL_SOAK=5m makes it run that long.
func TestSoak(t *testing.T) {
	const clients, rounds = 64, 2
	length, err := time.ParseDuration(cmp.Or(os.Getenv("GOSQL_SOAK"), "1s"))
	must(t, err)
	f := start(t, func(c *pgwire.Config) { c.MaxConnections = 4 * clients })
	f.connect().run("CREATE TABLE t AS SELECT id, id % 7 AS k FROM range(7000) => SELECT 7000")
	goroutines := runtime.NumGoroutine()
	heaps := []uint64{}
	var steps atomic.Int64
	for round := range rounds {
		deadline := time.Now().Add(length / rounds)
		var all sync.WaitGroup
		for seed := range clients {
			all.Go(func() {
				random := rand.New(rand.NewPCG(uint64(round), uint64(seed)))
				for first := true; first || time.Now().Before(deadline); first = false {
					if err := visit(f, random, &steps); err != nil {
						t.Error(err)
						return
					}
				}
			})
		}
		all.Wait()
		eventually(t, "the server is at rest", func() bool { return f.reserved() == 0 && runtime.NumGoroutine() <= goroutines })
		heaps = append(heaps, liveHeap())
	}
	t.Logf("%d steps; live heap after each round: %v", steps.Load(), heaps)
	if heaps[1] > heaps[0]+4<<20 || len(f.folders()) != 1 {
		t.Errorf("the heap went %v, and these are left: %v", heaps, f.folders())
	}
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // which empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// visit connects, takes a few steps, and leaves without a word, maybe in the middle of a query.
func visit(f *fixture, random *rand.Rand, steps *atomic.Int64) error {
	conn, err := f.dial("ann", "sslmode=disable")
	if err != nil {
		return err
	}
	defer func() { _ = conn.PgConn().Conn().Close() }()
	for range 1 + random.IntN(4) {
		if err := step(conn, random); err != nil {
			return err
		}
		steps.Add(1)
	}
	last := []string{";", endless, "SELECT id FROM range(1000000000000)", "BEGIN; INSERT INTO t SELECT * FROM t"}
	conn.PgConn().Exec(context.Background(), last[random.IntN(len(last))])
	return nil
}

func step(conn *pgx.Conn, random *rand.Rand) error {
	expect := func(text string, want any) error {
		if got, err := answer(conn, text); got != fmt.Sprint(want) {
			return fmt.Errorf("%s: got %s (%v), want %v", text, got, err, want)
		}
		return nil
	}
	n := 1 + random.IntN(6999)
	switch random.IntN(8) {
	case 0:
		return cancelled(conn)
	case 1:
		return expect(fmt.Sprintf("BEGIN; DECLARE k CURSOR FOR SELECT id FROM t ORDER BY id DESC; MOVE %d k; COMMIT; SELECT %d", n, n), n)
	case 2:
		return cmp.Or(expect("BEGIN; INSERT INTO t VALUES (-1, 0); SELECT count(*) FROM t", 7001), expect("ROLLBACK", "ROLLBACK"))
	case 3:
		return expect(fmt.Sprintf("SELECT count(*) FROM t a JOIN t b ON a.id = b.id + %d", n), 7000-n)
	case 4:
		return expect("SELECT max(n) FROM (SELECT count(*) AS n FROM t GROUP BY k) g", 1000)
	}
	rows, _ := conn.Query(context.Background(), "SELECT id FROM t WHERE id < $1", n) // CollectRows reports the error
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int])
	if err == nil && (len(ids) != n || ids[n-1] != n-1) {
		err = fmt.Errorf("got %d rows, want %d", len(ids), n)
	}
	return err
}

// cancelled asks until the request arrives while the query runs.
func cancelled(conn *pgx.Conn) error {
	running := conn.PgConn().Exec(context.Background(), endless)
	ended := make(chan error, 1)
	go func() { ended <- running.Close() }()
	for {
		if err := conn.PgConn().CancelRequest(context.Background()); err != nil {
			return err
		}
		select {
		case err := <-ended:
			if state(err) != "57014" {
				return fmt.Errorf("a cancelled query got %v", err)
			}
			return nil
		case <-time.After(20 * time.Millisecond):
		}
	}
}
