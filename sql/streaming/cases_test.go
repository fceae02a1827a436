package streaming_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

// TestCases runs the files under testdata/cases, each with a stream that stays up and with one that resumes from its
// checkpoint for every file. go test -rewrite records the answers. The directives are:
//
//	stream [mode=MODE]   Starts a query on the views a and b, which are streams of (ts, k, v), with no files yet.
//	add [to=b]           Adds a file of lines such as 61,x,5, whose time is in seconds, and shows the batches that follow.
//	sql                  Runs a statement.
func TestCases(t *testing.T) {
	datadriven.Walk(t, "testdata/cases", func(t *testing.T, path string) {
		t.Parallel()
		steady := &scenario{site: newSite(t, sql.WithConfig("gosql.optimizer.validate", "true"))}
		resumed := &scenario{site: newSite(t, sql.WithConfig("gosql.batchSize", "2")), resumes: true}
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			want := steady.do(d)
			if got := resumed.do(d); got != want {
				t.Errorf("%s: a stream that resumes gives\n%s\nand one that stays up\n%s", d.Pos, got, want)
			}
			return want
		})
	})
}

type scenario struct {
	*site
	resumes bool
	// streams and files count those so far.
	streams, files int
	writer         streaming.Writer
	query          *streaming.Query
	rows           map[int64]string
	shown          int64
}

func (s *scenario) do(d *datadriven.TestData) string {
	var err error
	switch d.Cmd {
	case "stream":
		mode := "append"
		d.MaybeScanArgs(s.t, "mode", &mode)
		err = s.begin(d.Input, mode)
	case "add":
		to := "a"
		d.MaybeScanArgs(s.t, "to", &to)
		s.files++
		s.put(fmt.Sprintf("%d/%s/%d.csv", s.streams, to, s.files), d.Input+"\n")
		if err = s.catchUp(); err == nil {
			return s.batches()
		}
	default:
		_, err = s.attempt(d.Input)
	}
	if known, ok := errors.AsType[*sql.Error](err); ok {
		return fmt.Sprintf("%s: %s", known.Class, known.Msg)
	}
	check(s.t, err)
	return ""
}

func (s *scenario) begin(query, mode string) error {
	if s.query != nil {
		_ = s.query.Stop() // its error has been shown
	}
	s.streams, s.rows, s.shown = s.streams+1, map[int64]string{}, -1
	for _, name := range []string{"a", "b"} {
		s.put(fmt.Sprintf("%d/%s/.keep", s.streams, name), "")
		s.run(fmt.Sprintf("CREATE OR REPLACE TEMP VIEW %s AS SELECT timestamp_seconds(t) AS ts, k, v "+
			"FROM STREAM csv.`$TMP/%d/%[1]s` WITH (schema 't DECIMAL(9,3), k STRING, v INT', header false)", name, s.streams))
	}
	frame, err := s.frame(query)
	if err != nil {
		return err
	}
	s.writer = streaming.Write(frame).Option("outputMode", mode)
	if s.resumes {
		s.writer = s.writer.Checkpoint(s.path(strconv.Itoa(s.streams) + "/checkpoint")).Trigger(streaming.AvailableNow())
	}
	if err := s.start(); err != nil {
		return err
	}
	return s.query.CatchUp(s.t.Context())
}

func (s *scenario) start() (err error) {
	s.query, err = s.writer.ForEachBatch(s.t.Context(), func(ctx context.Context, batch *sql.DataFrame, id int64) (err error) {
		s.rows[id], err = sortedRows(ctx, batch)
		return err
	})
	return err
}

func (s *scenario) catchUp() error {
	if s.resumes {
		if err := s.start(); err != nil {
			return err
		}
	}
	return s.query.CatchUp(s.t.Context())
}

func (s *scenario) batches() string {
	var lines []string
	for _, p := range s.query.Status().Recent {
		if p.Batch > s.shown {
			watermark := float64(max(p.Watermark.UnixMilli(), 0)) / 1000
			line := fmt.Sprintf("in=%d late=%d state=%d watermark=%g: %s", p.InputRows, p.LateRows, p.StateRows, watermark, s.rows[p.Batch])
			lines = append(lines, strings.TrimSpace(line))
			s.shown = p.Batch
		}
	}
	return strings.Join(lines, "\n")
}
