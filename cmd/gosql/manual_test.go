//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gosql/gosql/sql"
)

// notRun says why some examples of the manual do not run here. A key is the start of a block, or of a shell line.
var notRun = map[string]string{
	"SQL text ──parse":     "it is a diagram",
	"Sales, first quarter": "it is a sample of a file",
	"go test ":             "it runs tests",
	"golangci-lint run ":   ".ci/run runs it",
	"go install ":          "it needs the network; .ci/install runs it against a local origin",
	"go run ./tools/":      "it builds for six systems, or is a benchmark",
	"sha256sum ":           "it needs a release",
	"tar -xzf ":            "it needs a release",
	"gosql_v1.0.0_":        "it needs a release",
	"go build ":            "it is a step of a benchmark",
	"bench/run ":           "it is a benchmark",
	"go run -C bench ":     "it is a benchmark",
	"SPARK_PYTHON=":        "it is a benchmark",
	"GOSQL_TEST_MYSQL=":    "it runs tests",
	"$ cd data":            "it serves on a fixed port until it is stopped; TestServePrintsALineThatConnects does on a free one",
	"$ psql ":              "it needs psql, which .ci/clients checks",
	"import pandas":        "it needs Python; .ci/clients checks pandas",
	"CREATE STREAMING TABLE IF NOT EXISTS takings": "it needs a broker; TestExampleOfTheDocs in sql/streaming/kafka runs it",
}

// A block is a fenced example of a page.
type block struct {
	line           int
	language, text string
}

func blocksOf(page string) (blocks []block) {
	for _, at := range regexp.MustCompile("(?ms)^ *```(\\w*)[^\n]*\n(.*?)^ *```").FindAllStringSubmatchIndex(page, -1) {
		blocks = append(blocks, block{1 + strings.Count(page[:at[0]], "\n"), page[at[2]:at[3]], page[at[4]:at[5]]})
	}
	return blocks
}

// TestManual checks every fenced block of the manual, but for the list of functions, which package sql makes.
// Each page has one session, and a copy of testdata/manual as its folder.
//
//   - SQL runs. A comment that starts with an arrow is a row of the statement before it.
//   - Each shell line runs, or if it needs another host has its options checked.
//   - Go is an excerpt of an example that runs.
//
// Anything else must be in [notRun].
func TestManual(t *testing.T) {
	root := must(filepath.Abs("../.."))
	pages, examples := manualFiles(t, os.DirFS(root))
	installCommand(t)
	for _, name := range slices.Sorted(maps.Keys(pages)) {
		t.Run(name, func(t *testing.T) {
			var session *sql.Session
			if page := pages[name]; strings.Contains(page, "```sql") || strings.Contains(page, "```sh") {
				session = enterFixtures(t, root)
			}
			for _, b := range blocksOf(pages[name]) {
				t.Run(fmt.Sprint("line", b.line), func(t *testing.T) { checkBlock(t, b, session, examples) })
			}
		})
	}
	all := strings.Join(slices.Collect(maps.Values(pages)), "")
	for start := range notRun {
		if !strings.Contains(all, "\n"+start) {
			t.Errorf("notRun has %q, which no page has", start)
		}
	}
}

func checkBlock(t *testing.T, b block, session *sql.Session, examples []string) {
	if b.language == "sh" {
		for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
			if whyNotRun(line) == "" {
				runShell(t, line)
			}
		}
		return
	}
	switch reason := whyNotRun(b.text); {
	case reason != "":
		t.Skip(reason)
	case b.language == "sql":
		runSQL(t, session, withServices(t, session, b.text))
	case b.language == "go":
		if !slices.ContainsFunc(examples, func(example string) bool { return isExcerpt(b.text, example) }) {
			t.Errorf("no Example with an output, and no program of examples with a test, has\n%s", b.text)
		}
	default:
		t.Errorf("nothing runs this block, and notRun does not say why:\n%s", b.text)
	}
}

func whyNotRun(text string) string {
	for start, reason := range notRun {
		if strings.HasPrefix(text, start) {
			return reason
		}
	}
	return ""
}

// manualFiles returns the pages by name, and the Go files of the examples that go test runs.
func manualFiles(t *testing.T, root fs.FS) (pages map[string]string, examples []string) {
	pages = map[string]string{}
	matching := func(patterns ...string) (names []string) {
		for _, pattern := range patterns {
			names = append(names, must(fs.Glob(root, pattern))...)
		}
		return names
	}
	check(t, fs.WalkDir(root, "docs", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".md") && name != "docs/functions.md" {
			pages[name] = string(must(fs.ReadFile(root, name)))
		}
		return err
	}))
	for _, name := range matching("*.md") {
		pages[name] = string(must(fs.ReadFile(root, name)))
	}
	examples = append(examples, string(must(fs.ReadFile(root, "cmd/gosql/sources.go")))) // the imports that register drivers
	for _, test := range matching("examples/*/main_test.go") {
		examples = append(examples, string(must(fs.ReadFile(root, strings.Replace(test, "_test", "", 1)))))
	}
	for _, name := range matching("*/*example_test.go", "*/*/*example_test.go") {
		if text := string(must(fs.ReadFile(root, name))); strings.Count(text, "// Output:") == strings.Count(text, "\nfunc Example") {
			examples = append(examples, text)
		}
	}
	return pages, examples
}

// isExcerpt reports whether example has each paragraph of code, but for spaces and comments. Imports may be apart.
func isExcerpt(code, example string) bool {
	comments := regexp.MustCompile(`(?m)(^|\s)//.*`)
	plain := func(text string) string {
		return " " + strings.Join(strings.Fields(comments.ReplaceAllString(text, "")), " ") + " "
	}
	example = plain(example)
	for paragraph := range strings.SplitSeq(code, "\n\n") {
		parts := []string{paragraph}
		if imports, ok := strings.CutPrefix(paragraph, "import "); ok {
			parts = strings.Split(strings.Trim(imports, "()\n"), "\n")
		}
		if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(example, plain(part)) }) {
			return false
		}
	}
	return true
}

// enterFixtures moves to a new folder with the files that the examples name, and returns a session there.
func enterFixtures(t *testing.T, root string) *sql.Session {
	t.Chdir(t.TempDir())
	check(t, os.CopyFS(".", os.DirFS(filepath.Join(root, "cmd/gosql/testdata/manual"))))
	check(t, os.Symlink(filepath.Join(root, "testdata"), "testdata"))
	session := must(sql.NewSession(sql.WithConfig("spark.sql.session.timeZone", "UTC")))
	t.Cleanup(func() { check(t, session.Close()) })
	runSQL(t, session, string(must(os.ReadFile("setup.sql"))))
	return session
}

func runSQL(t *testing.T, session *sql.Session, text string) {
	const arrow = "-- → "
	ctx := sql.WithWarnings(t.Context(), func(warning *sql.Error) { t.Error(warning) })
	for _, step := range regexp.MustCompile(`(?s)(.+?)((?:`+arrow+`[^\n]*\n)+|$)`).FindAllStringSubmatch(text, -1) {
		var got strings.Builder
		for frame, err := range session.Script(ctx, "", step[1]) {
			check(t, err)
			rows, err := frame.Collect(ctx)
			check(t, err)
			got.Reset()
			for _, row := range rows {
				got.WriteString(arrow + fmt.Sprintln(row...))
			}
		}
		if step[2] != "" && got.String() != step[2] {
			t.Errorf("%sgives\n%s", step[0], &got)
		}
	}
}

// installCommand puts the test binary on the path as gosql.
func installCommand(t *testing.T) {
	folder := t.TempDir()
	check(t, os.Symlink(must(os.Executable()), filepath.Join(folder, "gosql")))
	t.Setenv("PATH", folder+":"+os.Getenv("PATH"))
	t.Setenv("TEST_AS_COMMAND", "1")
}

func runShell(t *testing.T, line string) {
	command := exec.CommandContext(t.Context(), "sh", "-ec", strings.Replace(line, "go run ./cmd/gosql ", "gosql ", 1))
	switch {
	case !strings.Contains(line, "gosql "):
		t.Fatalf("notRun does not say why this is not run: %s", line)
	case strings.Contains(line, "://") || strings.Contains(line, "--master yarn"):
		command.Env = append(os.Environ(), "TEST_AS_COMMAND=options", "id=application_1_1")
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%s%v\n%s", line, err, output)
	}
}

// withServices points SQL at the servers of the tests, or skips the test if it needs one that is not there.
func withServices(t *testing.T, session *sql.Session, text string) string {
	const shop = "jdbc:postgresql://localhost:5432/shop"
	if strings.Count(text, "://") > strings.Count(text, "s3://")+strings.Count(text, shop) {
		t.Fatalf("the tests have no server for a URL of\n%s", text)
	}
	if strings.Contains(text, "s3://") {
		s, bucket := newBucket(t)
		for _, flag := range s.flags {
			if key, value, ok := strings.Cut(flag, "="); ok {
				check(t, session.SetConfig(key, value))
			}
		}
		runSQL(t, session, "COPY (FROM 'sales.csv') TO '"+bucket+"/logs/2026/a.parquet'")
		text = strings.ReplaceAll(text, "s3://", bucket+"/")
	}
	if strings.Contains(text, shop) {
		server := newShop(t)
		password, _ := server.User.Password()
		t.Setenv("SHOP_PASSWORD", password)
		text = strings.ReplaceAll(text, shop, "jdbc:postgresql://"+server.Host+server.Path+"?"+server.RawQuery)
		text = regexp.MustCompile(`user '\w+'`).ReplaceAllLiteralString(text, "user '"+server.User.Username()+"'")
	}
	return text
}

// newShop makes a PostgreSQL database with the tables of shop.sql, and returns its URL.
func newShop(t *testing.T) *url.URL {
	server := must(url.Parse(os.Getenv("GOSQL_TEST_POSTGRES")))
	if server.Host == "" {
		t.Skip("GOSQL_TEST_POSTGRES names no server")
	}
	ctx := context.WithoutCancel(t.Context())
	name := "gosql_" + strings.ToLower(rand.Text())
	execute := func(server url.URL, statements string) {
		conn := must(pgx.Connect(ctx, server.String()))
		_, err := conn.Exec(ctx, statements)
		check(t, errors.Join(err, conn.Close(ctx)))
	}
	shop := *server
	shop.Path = "/" + name
	execute(*server, "CREATE DATABASE "+name)
	t.Cleanup(func() { execute(*server, "DROP DATABASE "+name+" WITH (FORCE)") })
	execute(shop, string(must(os.ReadFile("shop.sql"))))
	return &shop
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
