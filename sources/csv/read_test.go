package csv

import (
	"bytes"
	standard "encoding/csv"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/klauspost/compress/gzip"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/cpu"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/sourcetest"
)

// TestRead takes the options as arguments, in which _ is a space, and schema=(name:type, ...).
// In the input, a line of == starts another file, and \r, \t, \n and \xE9 stand for those bytes.
func TestRead(t *testing.T) {
	named := map[string]*types.Type{
		"int": types.Int, "string": types.String, "date": types.Date, "double": types.Double, "money": types.Decimal(9, 2),
	}
	unescape := strings.NewReplacer(`\r`, "\r", `\t`, "\t", `\n`, "\n", `\xE9`, "\xE9")
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(_ *testing.T, d *datadriven.TestData) string {
			var schema types.Schema
			values := map[string]string{}
			for _, arg := range d.CmdArgs {
				if arg.Key != "schema" {
					values[arg.Key] = strings.NewReplacer("_", " ", "comma", ",").Replace(strings.Join(arg.Vals, ""))
					continue
				}
				for _, column := range arg.Vals {
					name, kind, _ := strings.Cut(column, ":")
					schema = append(schema, types.Field{Name: name, Type: named[kind]})
				}
			}
			var files []sources.File
			for i, content := range strings.Split(d.Input, "\n==\n") {
				files = append(files, sourcetest.File(fmt.Sprintf("%c.csv", 'a'+i), []byte(unescape.Replace(content))))
			}
			options := sources.NewOptions(values)
			options.Stored = d.Cmd == "stored"
			return show(read(files, schema, options))
		})
	})
}

// TestAgreesWithEncodingCSV reads quoted line breaks and quotes at every offset of a block, a window and a split.
func TestAgreesWithEncodingCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "bc", ",", "\n", `"`, "é", "1,2,3\n", "some longer text"}
	for round := range 6 {
		records := [][]string{{"x", "y", "z"}}
		for range 1 + random.IntN(9000) {
			record := []string{"r", "s", "t"}
			for range random.IntN(12) {
				record[random.IntN(3)] += pieces[random.IntN(len(pieces))]
			}
			records = append(records, record)
		}
		var file bytes.Buffer
		writer := standard.NewWriter(&file)
		writer.UseCRLF = round%2 == 1
		if err := writer.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		withSplitSize(t, int64(2000+random.IntN(200000)))
		var schema types.Schema
		if round%3 == 0 {
			schema = types.Schema{{Name: "x", Type: types.String}, {Name: "y", Type: types.String}, {Name: "z", Type: types.String}}
		}
		cpu.Each(func(level cpu.Level) {
			_, rows, err := read([]sources.File{sourcetest.File("a.csv", file.Bytes())}, schema, sources.NewOptions(nil))
			if err != nil || rows.Rows != len(records)-1 {
				t.Fatalf("round %d, level %d: wrong number of rows, or %v", round, level, err)
			}
			for row, record := range records[1:] {
				for i, want := range record {
					if got := strings.ReplaceAll(rows.Columns[i].Text(row), "\r", ""); got != want {
						t.Fatalf("round %d, level %d, row %d: got %q, want %q", round, level, row, got, want)
					}
				}
			}
		})
	}
}

func TestLateValuesAndErrors(t *testing.T) {
	withSplitSize(t, 10000)
	rows := "a,b\n" + strings.Repeat("1,2024-01-02\n", 30000)
	for last, want := range map[string]string{
		"2.5,2024-01-02 03:04\n": "STRUCT<a: DOUBLE, b: TIMESTAMP>",
		"3000000000,soon\n":      "STRUCT<a: BIGINT, b: STRING>",
		"007,2024-02-30\n":       "STRUCT<a: STRING, b: STRING>",
		"1,2,3\n":                "a.csv, line 30002: the record has 3 field(s)",
		"1,\"2\n":                "a.csv, line 30002: the quote that opens column 2",
		"1,\xE9\n":               "a.csv, line 30002: the byte 0xE9",
	} {
		schema, _, err := read([]sources.File{sourcetest.File("a.csv", []byte(rows+last))}, nil, sources.NewOptions(nil))
		if got := show(schema, &columnar.Batch{}, err); !strings.Contains(got, want) {
			t.Errorf("after %q: got %s, want %s", last, got, want)
		}
	}
}

func TestCompressed(t *testing.T) {
	withSplitSize(t, 100000)
	plain := []byte("\uFEFFn,x\n")
	for i := range 10000 {
		plain = fmt.Appendf(plain, "%d,\"x\n%0120d\"\n", i, i)
	}
	var file bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&file, gzip.NoCompression) // large enough to be spooled
	if _, err := writer.Write(plain); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	want := show(read([]sources.File{sourcetest.File("a.csv", plain)}, nil, sources.NewOptions(nil)))
	if got := show(read([]sources.File{sourcetest.File("a.csv.gz", file.Bytes())}, nil, sources.NewOptions(nil))); got != want || len(want) < len(plain) {
		t.Errorf("got %.200s, want %.200s", got, want)
	}
	cut := sourcetest.File("a.csv.gz", file.Bytes()[:file.Len()-3])
	if got := show(read([]sources.File{cut}, nil, sources.NewOptions(nil))); !strings.Contains(got, "a.csv.gz: it is cut short") {
		t.Errorf("a cut file gave %.200s", got)
	}
}

// FuzzRead checks that nothing panics, and that the result depends neither on the vector index,
// nor on the instructions, nor on where the file is split.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,\"x\ny\"\n2,\"\"\"\"\r\n", "T\n\na;b\n1,5;31/01/2024\n;\n;\n", "a\n\n\"\"\n5\" x\n", "a,b\n\"x\"y,2\n3\n\"open",
		"1,-2.5\n3,1e9\n4,5\n6,7\n8,9\n0,.1\n-0,1.\n12345678,1234.567\n9,9\n", "a\tb\r1\t2024-01-01 00:00:00\r",
	} {
		f.Add([]byte(seed), uint8(0))
		f.Add([]byte(seed), uint8(13))
	}
	f.Fuzz(func(t *testing.T, content []byte, knobs uint8) {
		values := map[string]string{"mode": []string{failFast, permissive, dropMalformed, permissive}[knobs%4], "keepTotalRow": "true"}
		result := func() string {
			schema, rows, err := read([]sources.File{sourcetest.File("part-0.csv", content)}, nil, sources.NewOptions(values))
			if err != nil && !strings.Contains(err.Error(), "INTERNAL_ERROR") {
				return "an error"
			} else if err != nil {
				t.Fatal(err)
			}
			return show(schema, rows, nil)
		}
		want := result()
		withSplitSize(t, 3+int64(knobs/4))
		cpu.Each(func(level cpu.Level) {
			if got := result(); got != want {
				t.Fatalf("at level %d, in splits:\n%s\nwhole:\n%s", level, got, want)
			}
		})
		withoutIndex = true
		defer func() { withoutIndex = false }()
		if got := result(); got != want {
			t.Fatalf("the tokenizer gives:\n%s\nthe index:\n%s", got, want)
		}
	})
}
