package main

import (
	"context"
	"io"

	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/sources/json"
	"github.com/gosql/gosql/sql"
)

// printJSON prints an object a line. It keeps NULL fields, and times have the form that the other formats show.
func printJSON(ctx context.Context, out io.Writer, frame *sql.DataFrame) error {
	keys := separators(len(frame.Schema()), "{", ",")
	for i, field := range frame.Schema() {
		keys[i] += string(jsontext.AppendQuoted(nil, []byte(field.Name))) + ":"
	}
	l := layout{before: keys, end: "}\n", cell: json.NewAppender}
	return l.print(ctx, out, frame)
}
