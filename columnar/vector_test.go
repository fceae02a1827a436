package columnar_test

import (
	"math/rand/v2"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/columnartest"
	"github.com/gosql/gosql/internal/sqlerr"
)

func valuesAt(v *columnar.Vector, rows []int32) []columnar.Value {
	values := make([]columnar.Value, len(rows))
	for i, row := range rows {
		values[i] = v.Value(int(row))
	}
	return values
}

func between(from, to int) []int32 {
	var rows []int32
	for row := from; row < to; row++ {
		rows = append(rows, int32(row))
	}
	return rows
}

func expect(t *testing.T, operation string, v *columnar.Vector, want []columnar.Value) {
	t.Helper()
	if v.Len() != len(want) {
		t.Fatalf("%s of %s: %d rows, want %d", operation, v.Type, v.Len(), len(want))
	}
	for i, x := range want {
		if got := v.Value(i); !got.Identical(x) {
			t.Fatalf("%s of %s: row %d is %+v, want %+v", operation, v.Type, i, got, x)
		}
	}
}

// The same two vectors serve every round, so that state left by one use would show in the next.
func TestViewsAndCopiesKeepEveryValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var view, copied columnar.Vector
	for range 600 {
		kind := columnartest.Type(random, 2)
		n := 1 + random.IntN(300)
		src := columnartest.Vector(random, kind, n, 1000)
		rows := columnartest.Rows(random, random.IntN(400), n)
		from := random.IntN(n)
		to := from + random.IntN(n-from+1)
		all := valuesAt(src, between(0, n))

		view.Take(src, rows)
		expect(t, "Take", &view, valuesAt(src, rows))
		view.Slice(src, from, to)
		expect(t, "Slice", &view, all[from:to])
		expect(t, "Flat", src.Flat(&view), all)

		copied.Reset(kind, 0)
		copied.AppendRows(src, rows)
		copied.AppendNull()
		copied.AppendRange(src, from, to)
		copied.AppendRow(src, from)
		want := append(valuesAt(src, rows), columnar.NullValue(kind))
		want = append(append(want, all[from:to]...), all[from])
		copied.SetRow(0, src, n-1)
		want[0] = all[n-1]
		expect(t, "Append", &copied, want)
		expect(t, "the source", src, all)
	}
}

func TestLengthLimit(t *testing.T) {
	if err := columnar.CheckLength(columnar.MaxLength); err != nil {
		t.Errorf("the greatest length is refused: %v", err)
	}
	if class := sqlerr.ClassOf(columnar.CheckLength(columnar.MaxLength + 1)); class != sqlerr.LimitExceeded {
		t.Errorf("one more gives class %q", class)
	}
}

func TestEncodingKeepsEveryValue(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	var decoded columnar.Batch
	for range 400 {
		n := 1 + random.IntN(200)
		b := &columnar.Batch{Rows: n}
		for range random.IntN(4) {
			b.Columns = append(b.Columns, columnartest.Vector(random, columnartest.Type(random, 2), n, 1000).Clone())
		}
		cut := random.IntN(n + 1)
		data := b.AppendEncoded(b.AppendEncoded(nil, 0, cut), cut, n)
		for _, rows := range [][]int32{between(0, cut), between(cut, n)} {
			data = decoded.Decode(b.Types(), data)
			if decoded.Rows != len(rows) {
				t.Fatalf("%d rows, want %d", decoded.Rows, len(rows))
			}
			for c, column := range decoded.Columns {
				expect(t, "Decode", column, valuesAt(b.Columns[c], rows))
			}
		}
	}
}
