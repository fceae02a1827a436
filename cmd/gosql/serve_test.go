package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestServePrintsALineThatConnects(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GOSQL_PASSWORD", "")
	if err := os.WriteFile("sales.csv", []byte("amount\n3\n4\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"serve", "--listen", "127.0.0.1:0"}, nil, stdout, stdout)
		_ = stdout.Close()
	}()
	lines := bufio.NewReader(printed)
	_, _ = lines.ReadString('\'')
	link, _ := lines.ReadString('\'')
	config, err := pgx.ParseConfig(strings.TrimSuffix(link, "'"))
	if err != nil || link == "" {
		t.Fatalf("printed %q: %v", link, err)
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		t.Fatal(err)
	}
	var total int
	if err := conn.QueryRow(ctx, "SELECT sum(amount) FROM sales").Scan(&total); err != nil || total != 7 {
		t.Errorf("got %d, %v", total, err)
	}
	config.Password = ""
	if _, err := pgx.ConnectConfig(ctx, config); err == nil {
		t.Error("a client without the password got in")
	}
	stop()
	if <-status != statusOK {
		t.Error("the server failed")
	}
}

func TestServeRefusesWhatIsUnsafe(t *testing.T) {
	home := t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	for args, want := range map[string]string{
		"serve":                      "too wide",
		"serve --root . --listen :0": "needs TLS",
		"serve --root . --listen :0 --auth trust": "must give a password",
		"serve --root absent":                     "not a folder",
	} {
		var stderr strings.Builder
		if status := run(t.Context(), strings.Fields(args), nil, io.Discard, &stderr); status == statusOK || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: status %d, %s", args, status, &stderr)
		}
	}
}
