package main

import (
	"context"
	"io"

	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/sources/json"
)

// printJSON prints an object a line. It keeps NULL fields, and times have the form that the other formats show.
func printJSON(ctx context.Context, out io.Writer, frame result) error {
	keys := separators(len(frame.schema), "{", ",")
	for i, field := range frame.schema {
		keys[i] += string(jsontext.AppendQuoted(nil, []byte(field.Name))) + ":"
	}
	l := layout{before: keys, end: "}\n", cell: json.NewAppender}
	return l.print(ctx, out, frame)
}
