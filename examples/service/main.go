// Command service answers HTTP requests for the daily totals of a folder of Parquet files, as JSON.
//
// Usage:
//
//	service FOLDER
//	curl 'http://127.0.0.1:8080/totals?region=north&from=2024-01-01'
//
// The files have the columns day, region and amount. One that is added shows in the next answer.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gosql/gosql/columnar/scalar"
	"github.com/gosql/gosql/sql"
)

// timeLimit bounds each request, and so the wait for those that are running at shutdown.
const timeLimit = 10 * time.Second

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: service FOLDER")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:8080")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, listener, os.Args[1])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// run serves until ctx ends, and lets the running requests finish before it closes the session.
func run(ctx context.Context, listener net.Listener, folder string) (err error) {
	session, err := sql.NewSession(sql.WithMemoryLimit(1 << 30))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	if err := session.Read().Parquet(folder).CreateTempView(ctx, "sales"); err != nil {
		return err
	}

	routes := http.NewServeMux()
	routes.Handle("GET /totals", totalsHandler{session})
	server := &http.Server{Handler: http.TimeoutHandler(routes, timeLimit, "too slow"), ReadHeaderTimeout: timeLimit}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

type total struct {
	Day    scalar.Date     `json:"day"`
	Amount *scalar.Decimal `json:"amount"`
}

// totals stops its query when ctx ends. The parameters are values, whatever text they hold.
func totals(ctx context.Context, session *sql.Session, region string, from scalar.Date) ([]total, error) {
	days, err := session.SQL(ctx, `
		SELECT day, sum(amount) AS amount FROM sales
		WHERE region = ? AND day >= ? GROUP BY day ORDER BY day`, region, from)
	if err != nil {
		return nil, err
	}
	return sql.Collect[total](ctx, days)
}

// A totalsHandler runs all its requests in one session, so that they share the cores and the memory limit.
type totalsHandler struct {
	session *sql.Session
}

func (h totalsHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var from scalar.Date
	if err := from.UnmarshalText([]byte(r.FormValue("from"))); err != nil {
		http.Error(w, "from must be a date such as 2024-01-31", http.StatusBadRequest)
		return
	}
	rows, err := totals(r.Context(), h.session, r.FormValue("region"), from)
	if err != nil {
		log.Print(err) // it can name files, so the client does not get it
		http.Error(w, "the query failed", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if err := json.NewEncoder(w).Encode(rows); err != nil {
		log.Print(err)
	}
}
