package pgwire_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gosql/gosql/sql/pgwire"
	_ "github.com/gosql/gosql/sql/streaming"
)

func TestStreamOutlivesItsClient(t *testing.T) {
	f := start(t)
	f.write("in/1.json", `{"n": 1}`)
	creator, reader := f.connect(), f.connect()
	creator.run(`CREATE STREAMING TABLE total OPTIONS (outputMode 'complete') AS SELECT sum(n) AS n FROM STREAM json."in" => CREATE STREAMING TABLE`)
	must(t, creator.Close(t.Context()))
	f.write("in/.partial", `{"n": 2}`)
	must(t, os.Rename(filepath.Join(f.root, "in/.partial"), filepath.Join(f.root, "in/2.json")))
	eventually(t, "the table has both files", func() bool {
		total, err := answer(reader.Conn, "SELECT n FROM total")
		must(t, err)
		return total == "3"
	})
	reader.run("STOP STREAM total => STOP STREAM")
	if shown, err := answer(reader.Conn, "SHOW streams"); !strings.HasPrefix(shown, "total|stopped|complete|") {
		t.Errorf("the streams are %s, %v", shown, err)
	}
	reader.run("DROP TABLE total => DROP TABLE")
}

func TestStreamsAreConfined(t *testing.T) {
	f := start(t, func(c *pgwire.Config) { c.Writable = []string{filepath.Join(c.Root, "free")} })
	f.write("in/1.json", `{"n": 1}`)
	f.write("../outside/1.json", `{"n": 2}`)
	const now = "trigger 'available-now'"
	f.connect().run(`CREATE STREAMING TABLE t AS SELECT * FROM STREAM json."../outside" => 42501
		CREATE STREAMING TABLE t AS SELECT * FROM STREAM json."warehouse/_catalog" WITH (schema 'version INT') => 42501
		CREATE STREAMING TABLE t LOCATION 'out' AS SELECT * FROM STREAM json."in" => 42501
		CREATE STREAMING TABLE t OPTIONS (checkpoint '../outside/c') AS SELECT * FROM STREAM json."in" => 42501
		CREATE STREAMING TABLE t OPTIONS (checkpoint 'warehouse/c') AS SELECT * FROM STREAM json."in" => 42501
		CREATE STREAMING TABLE t LOCATION 'free/t' OPTIONS (checkpoint 'free/c', ` + now + `) AS SELECT * FROM STREAM json."in" => CREATE STREAMING TABLE
		SELECT * FROM t => 1
		BEGIN READ ONLY => BEGIN
		STOP STREAM t => 25001`)
	for _, made := range []string{f.root + "/out", f.outside + "/c"} {
		if _, err := os.Stat(made); err == nil {
			t.Errorf("a client made %s", made)
		}
	}
}
