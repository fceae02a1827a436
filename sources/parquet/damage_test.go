package parquet

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources"
)

var errEnough = errors.New("file0.parquet has enough rows")

// readDamaged reads all of a file, with and without predicates, and for just its NULLs. Any error must name the file.
func readDamaged(t *testing.T, data []byte) error {
	t.Helper()
	r, err := openFiles(nil, nil, &memoryFile{data: data})
	if err == nil {
		var predicates []sources.Predicate
		for i := range r.Schema() {
			if lo := r.Statistics([]int{i}).Columns[0].Min; lo.Type != nil {
				predicates = append(predicates, where(i, sources.In, lo))
			}
		}
		nulls := everything(r)
		for i := range nulls.Columns {
			nulls.Columns[i].NullsOnly = true
		}
		err = errors.Join(touchAll(r, everything(r)), touchAll(r, everything(r, predicates...)), touchAll(r, nulls))
	}
	if err != nil && !strings.Contains(err.Error(), "file0.parquet") {
		t.Fatalf("the error does not name the file: %v", err)
	}
	return err
}

// touchAll copies every vector, which panics if one is not sound.
func touchAll(r sources.Relation, req *sources.Request) error {
	batches := 0
	return eachBatch(r, req, func(reader sources.Reader, n int) error {
		for c := range req.Columns {
			v, err := reader.Column(c, nil)
			if err != nil {
				return err
			}
			v.Clone().Value(n - 1)
		}
		batches++
		if batches > 100 {
			return errEnough
		}
		return nil
	})
}

func seeds(t testing.TB) [][]byte {
	g := generator{rand.New(rand.NewPCG(5, 5)), 0.2, 9}
	nested := types.Map(types.String, types.Array(types.Struct(types.Field{Name: "v", Type: types.Variant}, types.Field{Name: "i", Type: types.CalendarInterval})))
	files := [][]byte{write(t, map[string]string{"compression": "none"}, 20, types.Schema{{Name: "x", Type: nested}}, g.vector(nested, 30)).data}
	for _, name := range append([]string{"types", "int96"}, layouts...) {
		files = append(files, fixture(t, name).data)
	}
	return files
}

func TestTruncatedFilesFail(t *testing.T) {
	data := fixture(t, "fallback").data
	for n := 0; n < len(data); n += 97 {
		if readDamaged(t, data[:n]) == nil || readDamaged(t, data[n+1:]) == nil {
			t.Fatalf("a file that was cut at byte %d reads", n)
		}
	}
}

func TestDamageNeverPanics(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for _, data := range seeds(t) {
		failures := 0
		for range 400 {
			damaged := slices.Clone(data)
			damaged[random.IntN(len(data))] ^= 1 << random.IntN(8)
			if readDamaged(t, damaged) != nil {
				failures++
			}
		}
		if failures == 0 {
			t.Error("no damage was noticed")
		}
	}
}

func TestChecksumsAreVerified(t *testing.T) {
	value := columnar.StringValue("a value to find")
	f := write(t, map[string]string{"compression": "none"}, 10, types.Schema{{Name: "x", Type: types.String}}, value.Vector())
	f.data[strings.Index(string(f.data), value.Text)]++
	if err := readDamaged(t, f.data); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range seeds(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = readDamaged(t, data) // an error is a right answer
	})
}
