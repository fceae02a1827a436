package parquet

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

var layouts = []string{"fallback", "indexed", "second_version", "uncompressed"}

const fixtureRows = 600

// fixtureRow returns a row of the table in testdata/generate.py.
func fixtureRow(i int) []columnar.Value {
	row := []columnar.Value{
		bigint(2 * i), integer(i%11 - 5), columnar.StringValue(fmt.Sprint("word-", i/3)), columnar.DoubleValue(float64(i) / 4),
		columnar.BoolValue(i%3 == 0), columnar.IntValue(types.Decimal(12, 2), int64(i-300)), {Type: types.Array(types.Int)},
	}
	for k := range i % 4 {
		row[6].Elems = append(row[6].Elems, integer(i+k))
	}
	if i == 77 {
		row[3].Float = math.Float64frombits(0x7ff8 << 48)
	}
	for c, null := range []bool{1: i%7 == 0 || i >= 200 && i < 330, 2: i%13 == 0, 4: i%10 == 0, 6: i%9 == 0} {
		if null {
			row[c] = columnar.NullValue(row[c].Type)
		}
	}
	return row
}

func integer(x int) columnar.Value {
	return columnar.IntValue(types.Int, int64(x))
}

func bigint(x int) columnar.Value {
	return columnar.IntValue(types.BigInt, int64(x))
}

func where(column int, op sources.Op, values ...columnar.Value) sources.Predicate {
	return sources.Predicate{Column: column, Op: op, Values: values}
}

func TestLayoutsOfAnotherWriter(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for _, name := range layouts {
		t.Run(name, func(t *testing.T) {
			r := mustOpen(t, fixture(t, name))
			for range 30 {
				checkScan(t, random, r, fixtureRows, func(row, c int) columnar.Value { return fixtureRow(row)[c] })
			}
		})
	}
}

func TestForeignTypes(t *testing.T) {
	r, err := openFiles(nil, map[string]string{"nanoseconds": "truncate"}, fixture(t, "types"))
	check(t, err)
	got, err := scanAll(r, everything(r))
	check(t, err)
	checkValues(t, slices.Concat(got...),
		columnar.IntValue(types.SmallInt, 255), bigint(math.MaxUint32),
		columnar.Value{Type: types.Decimal(20, 0), Decimal: decimal.Int128{Lo: math.MaxUint64}},
		columnar.IntValue(types.Timestamp, -1000), columnar.IntValue(types.Interval(types.Hour, types.Second), 1_500_000),
		columnar.Value{Type: types.Float, Float: -1.5}, columnar.StringValue("00010203-0405-0607-0809-0a0b0c0d0e0f"),
		columnar.IntValue(types.TimestampNTZ, -2))

	r = mustOpen(t, fixture(t, "int96"))
	got, err = scanAll(r, everything(r))
	check(t, err)
	checkValues(t, got[0], columnar.IntValue(types.Timestamp, 253402300799000001))
}

func TestNanosecondsAreNotLost(t *testing.T) {
	r := mustOpen(t, fixture(t, "types"))
	if _, err := scanAll(r, everything(r)); err == nil || !strings.Contains(err.Error(), "column nanos") {
		t.Errorf("got %v, want an error about the column", err)
	}
	r, err := openFiles(nil, map[string]string{"nanoseconds": "bigint"}, fixture(t, "types"))
	check(t, err)
	got, err := scanAll(r, everything(r))
	check(t, err)
	checkValues(t, got[len(got)-1], bigint(-1001))
}

func TestPruning(t *testing.T) {
	for _, c := range []struct {
		name, file  string
		predicate   sources.Predicate
		first, rows int
	}{
		{"statistics", "fallback", where(0, sources.Greater, bigint(1198)), 0, 0},
		{"NaN is past the greatest", "fallback", where(3, sources.Greater, columnar.DoubleValue(1e9)), 0, fixtureRows},
		{"negative decimals", "fallback", where(5, sources.Less, columnar.IntValue(types.Decimal(12, 2), -300)), 0, 0},
		{"a value after the dictionary is full", "fallback", where(2, sources.In, columnar.StringValue("word-199")), 0, fixtureRows},
		{"Bloom filter", "indexed", where(0, sources.In, bigint(301), bigint(7)), 0, 0},
		{"page index", "indexed", where(0, sources.In, bigint(300)), 140, 70},
		{"page index of strings", "indexed", where(2, sources.StartsWith, columnar.StringValue("word-99")), 280, 70},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := mustOpen(t, fixture(t, c.file))
			got, err := scanAll(r, everything(r, c.predicate))
			check(t, err)
			for column := range got {
				var want []columnar.Value
				for i := range c.rows {
					want = append(want, fixtureRow(c.first + i)[column])
				}
				checkValues(t, got[column], want...)
			}
		})
	}
}

func TestPruningByDictionary(t *testing.T) {
	r := mustOpen(t, fileOf(t, "x", slices.Repeat([]columnar.Value{columnar.StringValue("ash"), columnar.StringValue("yew")}, 9)...))
	for text, want := range map[string]int{"elm": 0, "yew": 18} {
		got, err := scanAll(r, everything(r, where(0, sources.In, columnar.StringValue(text))))
		check(t, err)
		if len(got[0]) != want {
			t.Errorf("read %d rows for %s, want %d", len(got[0]), text, want)
		}
	}
}

func TestColumnsThatAreNotAskedForAreNotRead(t *testing.T) {
	f := fixture(t, "fallback")
	r := mustOpen(t, f)
	f.read.Store(0)
	rows := 0
	check(t, eachBatch(r, everything(r), func(_ sources.Reader, n int) error {
		rows += n
		return nil
	}))
	if f.read.Load() != 0 || rows != fixtureRows {
		t.Errorf("read %d bytes to count %d rows", f.read.Load(), rows)
	}
}

func TestBatchesAllocateNothing(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(4, 4)), 0.1, 1 << 20}
	few := generator{g.Rand, 0, 9}
	schema := types.Schema{{Name: "a", Type: types.String}, {Name: "b", Type: types.BigInt}, {Name: "c", Type: types.String}, {Name: "d", Type: types.Int}}
	r := mustOpen(t, write(t, nil, 5000, schema, g.vector(types.String, 5000), g.vector(types.BigInt, 5000), few.vector(types.String, 5000), few.vector(types.Int, 5000)))
	reader, err := r.NewReader(everything(r), memory.NewBudget(1<<30))
	check(t, err)
	check(t, reader.Open(context.Background(), Split{End: 5000}, nil))
	if allocations := testing.AllocsPerRun(40, func() {
		_, err := reader.Next()
		for c := 0; c < len(schema) && err == nil; c++ {
			_, err = reader.Column(c, nil)
		}
		check(t, err)
	}); allocations > 0 {
		t.Errorf("a batch makes %v allocations", allocations)
	}
	check(t, reader.Close())
}

func TestBuffersComeFromTheBudget(t *testing.T) {
	r := mustOpen(t, fixture(t, "fallback"))
	reader, err := r.NewReader(everything(r), memory.NewBudget(100))
	check(t, err)
	check(t, reader.Open(context.Background(), Split{End: fixtureRows}, nil))
	_, err = reader.Next()
	check(t, err)
	if _, err := reader.Column(0, nil); sqlerr.ClassOf(err) != "UNABLE_TO_ACQUIRE_MEMORY" {
		t.Errorf("got %v", err)
	}
	check(t, reader.Close())
}

func TestStatistics(t *testing.T) {
	stats := mustOpen(t, fixture(t, "fallback")).Statistics([]int{0, 1})
	id, small := stats.Columns[0], stats.Columns[1]
	checkValues(t, []columnar.Value{id.Min, id.Max, small.Min, small.Max}, bigint(0), bigint(1198), integer(-5), integer(5))
	if stats.Rows != fixtureRows || id.Distinct != fixtureRows || small.Distinct != 11 || small.Nulls != 197 {
		t.Errorf("got %+v", stats)
	}
}

func TestFilesMerge(t *testing.T) {
	rate := func(scale int, x int64) columnar.Value { return columnar.IntValue(types.Decimal(2+scale, scale), x) }
	r := mustOpen(t, fileOf(t, "rate", rate(1, 15)), fileOf(t, "RATE", rate(3, 2125)), fileOf(t, "tax", integer(7)))
	got, err := scanAll(r, everything(r))
	check(t, err)
	null := columnar.NullValue(types.Int)
	checkValues(t, slices.Concat(got...), rate(3, 1500), rate(3, 2125), columnar.NullValue(types.Decimal(5, 3)), null, null, integer(7))
	got, err = scanAll(r, everything(r, where(0, sources.In, rate(3, 1500))))
	check(t, err)
	checkValues(t, got[0], rate(3, 1500))

	_, err = openFiles(nil, nil, fileOf(t, "x", integer(1)), fileOf(t, "x", columnar.StringValue("1")))
	if sqlerr.ClassOf(err) != "CANNOT_MERGE_SCHEMAS" || !strings.Contains(err.Error(), "file1.parquet") {
		t.Errorf("got %v", err)
	}
	r = mustOpen(t, fileOf(t, "x", bigint(1<<53+1)), fileOf(t, "x", columnar.DoubleValue(0.5)))
	if _, err := scanAll(r, everything(r)); sqlerr.ClassOf(err) != "FAILED_READ_FILE" {
		t.Errorf("got %v for a BIGINT that no DOUBLE holds", err)
	}
}

func TestStructFieldsArePrunedAndFilledIn(t *testing.T) {
	a := types.Field{Name: "a", Type: types.Int}
	b := types.Field{Name: "b", Type: types.Int}
	c := types.Field{Name: "c", Type: types.Int}
	list := func(fields []types.Field, values ...columnar.Value) columnar.Value {
		item := types.Struct(fields...)
		return columnar.Value{Type: types.Array(item), Elems: []columnar.Value{columnar.NullValue(item), {Type: item, Elems: values}}}
	}
	f := fileOf(t, "x", list([]types.Field{a, b}, integer(1), integer(2)))
	null := columnar.NullValue(types.Int)
	for _, want := range []columnar.Value{list([]types.Field{c, b}, null, integer(2)), list([]types.Field{c}, null), list(nil)} {
		r, err := openFiles(types.Schema{{Name: "x", Type: want.Type}}, nil, f)
		check(t, err)
		got, err := scanAll(r, everything(r))
		check(t, err)
		checkValues(t, got[0], want)
	}
}

func TestLargeRowGroupsAreDivided(t *testing.T) {
	const rows = 3*minPartRows + 5
	random := rand.New(rand.NewPCG(7, 7))
	v := columnar.NewVector(types.BigInt, rows)
	for i := range rows {
		columnar.Values[int64](v)[i] = random.Int64()
	}
	for pageRows, want := range map[int]int{10_000: 3, rows: 1} {
		r := mustOpen(t, write(t, map[string]string{"rowGroupRows": "1000000"}, pageRows, types.Schema{{Name: "x", Type: types.BigInt}}, v))
		splits, err := r.Splits(context.Background(), everything(r))
		check(t, err)
		if len(splits) != want {
			t.Errorf("pages of %d rows give %d splits, want %d", pageRows, len(splits), want)
		}
		checkScan(t, random, r, rows, func(row, _ int) columnar.Value { return v.Value(row) })
	}
}

func TestSparksOldCalendar(t *testing.T) {
	r := mustOpen(t, fixture(t, "julian"))
	req := everything(r)
	if _, err := scanAll(r, req); sqlerr.ClassOf(err) != "INCONSISTENT_BEHAVIOR_CROSS_VERSION" {
		t.Errorf("got %v for an early timestamp", err)
	}
	req.Columns = req.Columns[:1]
	got, err := scanAll(r, req)
	check(t, err)
	// 1 January of the year 1, 4 and 15 October 1582.
	checkValues(t, got[0], columnar.IntValue(types.Date, -719_162), columnar.IntValue(types.Date, -141_438), columnar.IntValue(types.Date, -141_427))
}
