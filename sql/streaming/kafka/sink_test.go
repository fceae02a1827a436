package kafka_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/gosql/gosql/sources/jdbc/sqlite"
	"github.com/gosql/gosql/sql"
)

// relay runs a stream of the topic in, with a list of columns, into Kafka.
func (f *fixture) relay(columns, options string) error {
	_, err := f.session.SQL(f.Context(), fmt.Sprintf(`
		CREATE STREAMING TABLE relay USING kafka OPTIONS (kafka.bootstrap.servers '%s', trigger 'available-now', checkpoint '%s'%s)
		AS SELECT %s FROM STREAM kafka.in WITH (kafka.bootstrap.servers '%[1]s', startingOffsets 'earliest')`, f.servers, f.TempDir(), options, columns))
	return err
}

func TestRowsBecomeRecords(t *testing.T) {
	f := newFixture(t)
	f.send("in", 0, "a b")
	f.must(f.relay("'out' AS Topic, int(1 - offset) AS partition, if(offset = 0, '', NULL) AS key, upper(string(value)) AS value,"+
		" array(named_struct('key', 'from', 'value', value)) AS headers", ""))
	// Kafka's own client puts the key "21" in partition 0 of two, and "abc" in partition 1.
	f.must(f.relay("if(offset = 0, '21', 'abc') AS key, NULL AS value", ", topic 'out', kafka.compression.type 'zstd'"))
	got := f.drain(f.read("subscribe", "out", "startingOffsets", "earliest", "includeHeaders", "true"), "struct(partition, string(key), string(value), string(headers[0].value))")
	if want := "{0, 21, null, null} {0, null, B, b} {1, , A, a} {1, abc, null, null}"; got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

func TestRowsThatCannotBeSent(t *testing.T) {
	f := newFixture(t)
	f.send("in", 0, "a")
	for _, c := range []struct{ columns, options, want string }{
		{"key", ", topic 'out'", "need a column named value"},
		{"value, offset", ", topic 'out'", "no place for the column offset"},
		{"offset AS value", ", topic 'out'", "value is BIGINT"},
		{"value", "", "give the option topic"},
		{"value, string(NULL) AS topic", "", "a row has no topic"},
		{"value, 7 AS partition", ", topic 'out'", "cannot write to out"},
		{"repeat('x', 2000) AS value", ", topic 'out', kafka.max.request.size 1024", "MESSAGE_TOO_LARGE"},
		{"value", ", topic 'out', kafka.acks '0'", "kafka.acks"},
	} {
		if err := f.relay(c.columns, c.options); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestOnACluster(t *testing.T) {
	f := newFixture(t)
	f.runOn("local-cluster[2,1]")
	f.send("in", 0, "a b")
	f.send("in", 1, "c")
	f.must(f.relay("upper(string(value)) AS value", ", topic 'out'"))
	f.gives("A B C", "subscribe", "out", "startingOffsets", "earliest")
}

func TestExampleOfTheDocs(t *testing.T) {
	page, err := os.ReadFile(filepath.FromSlash("../../../docs/streaming-connectors.md"))
	f := newFixture(t)
	f.must(err)
	_, example, _ := strings.Cut(string(page), "```sql\n")
	example, _, _ = strings.Cut(example, ";")
	example = strings.NewReplacer("localhost:9092", f.servers, "kafka.orders", "kafka.out", "checkpoint ", "trigger 'available-now', checkpoint ").Replace(example)
	t.Chdir(t.TempDir())
	f.send("in", 0, "5 7")
	for _, want := range []string{"[north 12]", "[north 24]"} {
		f.must(f.relay("'north' AS key, value", ", topic 'out'"))
		_, err := f.session.SQL(t.Context(), example)
		f.must(err)
		rows, err := sql.Collect[string](t.Context(), f.session.Read().JDBC("jdbc:sqlite:shop.db", "takings").SelectExpr("concat(shop, ' ', cents)"))
		f.must(err)
		if fmt.Sprint(rows) != want {
			t.Errorf("the table has %v, not %s", rows, want)
		}
	}
}
