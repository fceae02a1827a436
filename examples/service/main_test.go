package main

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/gosql/gosql/columnar/scalar"
	"github.com/gosql/gosql/sql"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestService(t *testing.T) {
	writer := must(sql.NewSession())
	folder := t.TempDir()
	defer func() { _ = writer.Close() }()
	add := func(rows string) {
		sales := must(writer.SQL(t.Context(), "SELECT date(d) AS day, region, amount::decimal(9,2) FROM VALUES "+rows+" t(d, region, amount)"))
		if err := sales.Write().Mode(sql.Append).Parquet(t.Context(), folder); err != nil {
			t.Fatal(err)
		}
	}
	add("('2023-12-31', 'north', 1), ('2024-01-01', 'north', 2.5), ('2024-01-01', 'north', 4), ('2024-01-01', 'south', 8)")

	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- run(ctx, listener, folder) }()
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	expect := func(query, want string) {
		response := must(client.Get("http://" + listener.Addr().String() + "/totals?" + query))
		defer func() { _ = response.Body.Close() }()
		if got := strings.TrimSpace(string(must(io.ReadAll(response.Body)))); got != want {
			t.Errorf("%s gives %s, not %s", query, got, want)
		}
	}

	var requests sync.WaitGroup
	for range 8 {
		requests.Go(func() { expect("region=north&from=2024-01-01", `[{"day":"2024-01-01","amount":"6.50"}]`) })
		requests.Go(func() { expect("region=o'clock&from=2024-01-01", "[]") })
	}
	requests.Wait()
	expect("region=north&from=soon", "from must be a date such as 2024-01-31")
	add("('2024-01-02', 'south', 16)")
	expect("region=south&from=2024-01-01", `[{"day":"2024-01-01","amount":"8.00"},{"day":"2024-01-02","amount":"16.00"}]`)

	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
	if _, err := totals(ctx, writer, "north", scalar.Date{Year: 2024, Month: 1, Day: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("a request that was cancelled gives %v", err)
	}
}
