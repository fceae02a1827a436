package arrowconv_test

import (
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/arrowconv"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// shown imports an array, and returns its values or the class of the error.
func shown(a arrow.Array) string {
	schema, err := arrowconv.FromSchema(arrow.NewSchema([]arrow.Field{{Type: a.DataType()}}, nil))
	if err != nil {
		return string(sqlerr.ClassOf(err))
	}
	v, err := arrowconv.Vector(a, schema[0].Type)
	if err != nil {
		return string(sqlerr.ClassOf(err))
	}
	var values []string
	for i := range v.Len() {
		values = append(values, text.Format(v.Value(i), text.Show, time.UTC))
	}
	return strings.Join(values, "|")
}

// Each array is sliced, so that its first value is left out.
func TestImport(t *testing.T) {
	numbers, bytes := arrow.PrimitiveTypes, arrow.BinaryTypes
	for _, c := range []struct {
		t          arrow.DataType
		json, want string
	}{
		{numbers.Uint8, `[0, 255, null]`, "255|NULL"},
		{numbers.Uint32, `[0, 4294967295]`, "4294967295"},
		{numbers.Uint64, `[0, 9223372036854775808]`, "9223372036854775808"},
		{arrow.FixedWidthTypes.Float16, `[0, 1.5]`, "1.5"},
		{bytes.LargeString, `["x", "ab", null, ""]`, "ab|NULL|"},
		{bytes.StringView, `["x", "longer than twelve bytes", null]`, "longer than twelve bytes|NULL"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 1}, `["AA==", "AQ==", null]`, "[01]|NULL"},
		{&arrow.DictionaryType{IndexType: numbers.Int8, ValueType: bytes.String}, `["x", "b", null, "x"]`, "b|NULL|x"},
		{numbers.Date64, `["1970-01-01", "1969-12-31"]`, "1969-12-31"},
		{arrow.FixedWidthTypes.Timestamp_s, `[0, 61]`, "1970-01-01 00:01:01"},
		{arrow.FixedWidthTypes.Timestamp_ns, `[1, 1000, null]`, "1970-01-01 00:00:00.000001|NULL"},
		{arrow.FixedWidthTypes.Timestamp_ns, `[0, 1001]`, "CAST_OVERFLOW"},
		{arrow.LargeListOf(numbers.Int8), `[[9], [1, null], null, []]`, "[1, NULL]|NULL|[]"},
		{arrow.FixedSizeListOf(2, numbers.Int32), `[[9, 9], [1, 2], null]`, "[1, 2]|NULL"},
		{arrow.FixedWidthTypes.Time32s, `[0, 1]`, "UNSUPPORTED_ARROWTYPE"},
	} {
		a, _, err := array.FromJSON(memory.DefaultAllocator, c.t, strings.NewReader(c.json))
		if err != nil {
			t.Fatal(c.t, err)
		}
		if got := shown(array.NewSlice(a, 1, int64(a.Len()))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.t, got, c.want)
		}
	}
}

func TestExportOfScatteredRows(t *testing.T) {
	list := types.Array(types.String)
	whole := columnar.NewVector(list, 0)
	for _, word := range []string{"a", "bc", "def"} {
		whole.AppendValue(columnar.Value{Type: list, Elems: []columnar.Value{columnar.StringValue(word)}})
	}
	var picked columnar.Vector
	picked.Encode(whole, []int32{2, 1, 0, 2})
	picked.SetNull(1)
	schema, err := arrowconv.Schema(types.Schema{{Name: "words", Type: list}})
	if err != nil {
		t.Fatal(err)
	}
	record, err := arrowconv.Record(schema, &columnar.Batch{Rows: 4, Columns: []*columnar.Vector{&picked}})
	if err != nil {
		t.Fatal(err)
	}
	if got := record.Column(0).String(); got != `[["def"] (null) ["a"] ["def"]]` {
		t.Errorf("got %s", got)
	}
}
