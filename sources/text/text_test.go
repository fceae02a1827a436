package text

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

type memoryFile struct {
	*bytes.Reader
}

func (memoryFile) Close() error {
	return nil
}

func lines(t *testing.T, content string, options map[string]string) (rows []string) {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	file := sources.File{Path: "a.txt", Size: int64(len(content)), Open: func(context.Context) (sources.FileReader, error) {
		return memoryFile{bytes.NewReader([]byte(content))}, nil
	}}
	relation, err := Format.Open(t.Context(), []sources.File{file}, nil, sources.NewOptions(options))
	check(err)
	request := &sources.Request{BatchSize: 100}
	splits, err := relation.Splits(t.Context(), request)
	check(err)
	reader, err := relation.NewReader(request, memory.NewBudget(1<<30))
	check(err)
	for _, split := range splits {
		check(reader.Open(t.Context(), split, nil))
		for {
			n, err := reader.Next()
			if check(err); n == 0 {
				break
			}
			v, err := reader.Column(0, nil)
			check(err)
			for i := range n {
				rows = append(rows, string(v.Bytes(i)))
			}
		}
	}
	check(reader.Close())
	return rows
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
		if got := lines(t, c.content, c.options); !slices.Equal(got, c.want) {
			t.Errorf("case %d: got %d rows, %.20q", i, len(got), got[:min(len(got), 5)])
		}
	}
}
