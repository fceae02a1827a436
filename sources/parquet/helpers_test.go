package parquet

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

// A memoryFile counts the bytes that are read from it.
type memoryFile struct {
	data []byte
	read atomic.Int64
}

func (f *memoryFile) ReadAt(p []byte, offset int64) (int, error) {
	f.read.Add(int64(len(p)))
	return bytes.NewReader(f.data).ReadAt(p, offset)
}

func (*memoryFile) Close() error {
	return nil
}

func (f *memoryFile) Open(context.Context) (sources.FileReader, error) {
	return f, nil
}

func openFiles(schema types.Schema, options map[string]string, contents ...*memoryFile) (sources.Relation, error) {
	var files []sources.File
	for i, f := range contents {
		files = append(files, sources.File{Path: fmt.Sprintf("file%d.parquet", i), Size: int64(len(f.data)), Opener: f})
	}
	o := sources.NewOptions(options)
	o.Threads = 2
	return Format.Open(context.Background(), files, schema, o)
}

func mustOpen(t testing.TB, contents ...*memoryFile) sources.Relation {
	t.Helper()
	r, err := openFiles(nil, nil, contents...)
	check(t, err)
	return r
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fixture(t testing.TB, name string) *memoryFile {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".parquet")
	check(t, err)
	return &memoryFile{data: data}
}

// write returns a file of the columns, with pages of at most so many entries.
func write(t testing.TB, options map[string]string, pageEntries int, schema types.Schema, columns ...*columnar.Vector) *memoryFile {
	t.Helper()
	writing, err := Format.Writing(schema, sources.NewOptions(options))
	check(t, err)
	var out bytes.Buffer
	w, err := writing.NewWriter(&out)
	check(t, err)
	w.(*writer).pageEntries = pageEntries
	check(t, w.Write(&columnar.Batch{Rows: columns[0].Len(), Columns: columns}))
	check(t, w.Close())
	return &memoryFile{data: out.Bytes()}
}

// fileOf returns a file of one column.
func fileOf(t testing.TB, name string, values ...columnar.Value) *memoryFile {
	t.Helper()
	return write(t, nil, defaultGroupRows, types.Schema{{Name: name, Type: values[0].Type}}, vectorOf(values...))
}

func vectorOf(values ...columnar.Value) *columnar.Vector {
	v := columnar.NewVector(values[0].Type, 0)
	for _, x := range values {
		v.AppendValue(x)
	}
	return v
}

func everything(r sources.Relation, predicates ...sources.Predicate) *sources.Request {
	req := &sources.Request{BatchSize: 100, Predicates: predicates}
	for i, field := range r.Schema() {
		req.Columns = append(req.Columns, sources.Column{Index: i, Type: field.Type})
	}
	return req
}

// eachBatch calls visit with the size of each batch, and checks that the budget gets everything back.
func eachBatch(r sources.Relation, req *sources.Request, visit func(reader sources.Reader, n int) error) (err error) {
	ctx := context.Background()
	budget := memory.NewBudget(64 << 20)
	splits, err := r.Splits(ctx, req)
	if err != nil {
		return err
	}
	reader, err := r.NewReader(req, budget)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := reader.Close(); closeErr != nil || budget.Used() != 0 {
			err = fmt.Errorf("%d bytes are reserved after closing: %w", budget.Used(), closeErr)
		}
	}()
	for _, split := range splits {
		err = reader.Open(ctx, split, req.Predicates)
		for n := 1; n > 0 && err == nil; {
			if n, err = reader.Next(); n > 0 {
				err = visit(reader, n)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scanAll returns the values that a request reads, by column.
func scanAll(r sources.Relation, req *sources.Request) ([][]columnar.Value, error) {
	columns := make([][]columnar.Value, len(req.Columns))
	return columns, eachBatch(r, req, func(reader sources.Reader, n int) error {
		for c := range columns {
			v, err := reader.Column(c, nil)
			if err != nil {
				return err
			}
			for i := range n {
				columns[c] = append(columns[c], v.Value(i))
			}
		}
		return nil
	})
}

// checkScan compares a relation with what it should hold, asking for columns and rows at random.
func checkScan(t *testing.T, random *rand.Rand, r sources.Relation, rows int, want func(row, column int) columnar.Value) {
	t.Helper()
	req := everything(r)
	first := 0
	skipping := random.IntN(4)
	req.BatchSize = 1 + random.IntN(300)
	for c := range req.Columns {
		req.Columns[c].NullsOnly = random.IntN(4) == 0
	}
	check(t, eachBatch(r, req, func(reader sources.Reader, n int) error {
		defer func() { first += n }()
		for c := range req.Columns {
			if random.IntN(4) < skipping {
				continue
			}
			picked := []int32{}
			sparseness := 1 << random.IntN(6)
			for i := range n {
				if random.IntN(sparseness) == 0 {
					picked = append(picked, int32(i))
				}
			}
			v, err := reader.Column(c, picked)
			if err != nil || v.Len() != len(picked) {
				return fmt.Errorf("column %d is not of %d rows: %w", c, len(picked), err)
			}
			checkBounds(t, v)
			for i, row := range picked {
				got, want := v.Value(i), want(first+int(row), c)
				if got.Null != want.Null || !req.Columns[c].NullsOnly && !got.Identical(want) {
					return fmt.Errorf("row %d of %s is %+v, want %+v", first+int(row), v.Type, got, want)
				}
			}
		}
		return nil
	}))
	if first != rows {
		t.Fatalf("got %d rows, want %d", first, rows)
	}
}

func checkBounds(t *testing.T, v *columnar.Vector) {
	t.Helper()
	if v.Layout() != columnar.LayoutInt64 {
		return
	}
	lo, hi := v.Bounds()
	for _, x := range columnar.Values[int64](v) {
		if x < lo || x > hi {
			t.Fatalf("the slot %d is outside the bounds %d and %d", x, lo, hi)
		}
	}
}

func checkValues(t *testing.T, got []columnar.Value, want ...columnar.Value) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d values, want %d", len(got), len(want))
	}
	for i := range got {
		if !got[i].Identical(want[i]) {
			t.Errorf("value %d is %+v, want %+v", i, got[i], want[i])
		}
	}
}
