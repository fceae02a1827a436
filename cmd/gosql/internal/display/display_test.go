package display

import (
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/gosql/gosql/sql"
)

// TestDisplay draws the result of each case's query. The command is table, records, or chart.
func TestDisplay(t *testing.T) {
	session, err := sql.NewSession(sql.WithWarehouse(t.TempDir()), sql.WithConfig("spark.sql.session.timeZone", "UTC"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	datadriven.RunTest(t, "testdata/display", func(t *testing.T, d *datadriven.TestData) string {
		screen := Screen{Width: 60}
		rows := 6
		kind := ""
		d.MaybeScanArgs(t, "width", &screen.Width)
		d.MaybeScanArgs(t, "color", &screen.Color)
		d.MaybeScanArgs(t, "kind", &kind)
		frame, err := session.SQL(t.Context(), d.Input)
		if err != nil {
			t.Fatal(err)
		}
		schema, err := frame.Schema(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		result, err := Collect(t.Context(), frame, schema, rows/2)
		if err != nil {
			t.Fatal(err)
		}
		var drawn, summary string
		switch d.Cmd {
		case "table":
			drawn, summary = result.Table(screen, rows)
		case "records":
			drawn, summary = result.Records(screen, rows)
		default:
			if drawn, err = result.Chart(screen, kind, ""); err != nil {
				return err.Error()
			}
		}
		return strings.ReplaceAll(drawn+summary, "\x1b", "␛")
	})
}
