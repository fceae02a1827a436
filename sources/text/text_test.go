package text

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/internal/sourcetest"
)

func lines(ctx context.Context, content string, options map[string]string, batchSize int) (rows []string, err error) {
	file := sourcetest.File("a.txt", []byte(content))
	relation, err := Format.Open(ctx, []sources.File{file}, nil, sources.NewOptions(options))
	if err != nil {
		return nil, err
	}
	request := &sources.Request{BatchSize: batchSize}
	splits, err := relation.Splits(ctx, request)
	if err != nil {
		return nil, err
	}
	reader, err := relation.NewReader(request, memory.NewBudget(1<<30))
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(splits) && err == nil; i++ {
		if err = reader.Open(ctx, splits[i], nil); err == nil {
			rows, err = appendRows(rows, reader)
		}
	}
	return rows, cmp.Or(err, reader.Close())
}

func appendRows(rows []string, reader sources.Reader) ([]string, error) {
	for {
		n, err := reader.Next()
		if n == 0 || err != nil {
			return rows, err
		}
		v, err := reader.Column(0, nil)
		if err != nil {
			return nil, err
		}
		for i := range n {
			rows = append(rows, string(v.Bytes(i)))
		}
	}
}

// FuzzRead compares the reader with splitting by hand. What is not UTF-8 must be decoded or refused by class.
func FuzzRead(f *testing.F) {
	f.Add("\uFEFFa\r\n\nb\rc", "", uint8(1))
	f.Add("a||b|||", "||", uint8(0))
	f.Add("a\r\nb\n\n", "\n", uint8(7))
	f.Add("\xFF\xFEa\x00\n", "", uint8(2))
	f.Add("a\xE9\n", "", uint8(2))
	f.Fuzz(func(t *testing.T, content, ending string, batchSize uint8) {
		options := map[string]string{"lineSep": ending}
		text := strings.TrimPrefix(content, "\uFEFF")
		if ending == "" {
			options = nil
			ending = "\n"
			text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		}
		got, err := lines(t.Context(), content, options, 1+int(batchSize))
		if !utf8.ValidString(content) {
			if err != nil && sqlerr.ClassOf(err) != "MALFORMED_CHARACTER_CODING" {
				t.Fatal(err)
			}
			return
		}
		want := strings.Split(text, ending)
		if want[len(want)-1] == "" {
			want = want[:len(want)-1]
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q and %v, not %q", got, err, want)
		}
	})
}

func TestRead(t *testing.T) {
	long := strings.Repeat("x", 5<<20)
	even := slices.Repeat([]string{strings.Repeat("y", 63)}, 1<<17)
	for i, c := range []struct {
		content string
		options map[string]string
		want    []string
	}{
		{"", nil, nil},
		{"\uFEFFa\r\n\nb\rc", nil, []string{"a", "", "b", "c"}},
		{"\xFF\xFEa\x00\n\x00\xE9\x00", nil, []string{"a", "é"}},
		{"\xE9\n", map[string]string{"encoding": "latin1"}, []string{"é"}},
		{"a\r\nb\n", map[string]string{"wholetext": "true"}, []string{"a\r\nb\n"}},
		{"a\n||b|||" + long, map[string]string{"lineSep": "||"}, []string{"a\n", "b", "|" + long}},
		{"a\n" + long + long + "\nb\n" + long, nil, []string{"a", long + long, "b", long}},
		{strings.Join(even, "\n"), nil, even}, // splits end just at lines
	} {
		if got, err := lines(t.Context(), c.content, c.options, 100); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("case %d: got %d rows, %.20q, %v", i, len(got), got[:min(len(got), 5)], err)
		}
	}
}
