package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gosql/gosql/cmd/gosql/internal/repl"
	"github.com/gosql/gosql/columnar/grid"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// errReported is the failure of a statement that the user has been told of.
var errReported = errors.New("a statement failed")

// A shell runs statements in one session, and prints their results.
type shell struct {
	session        *sql.Session
	print          repl.Printer
	keepGoing      bool
	stdout, stderr io.Writer
}

func (s *shell) runInputs(ctx context.Context, inputs []input, stdin io.Reader) error {
	if len(inputs) == 0 {
		inputs = []input{{file: "-"}}
	}
	var failure error
	for _, in := range inputs {
		name, text, err := in.read(stdin)
		if err != nil {
			return err
		}
		if err := s.runScript(ctx, name, text); err != nil {
			if failure = err; !s.keepGoing {
				return failure
			}
		}
	}
	return cmp.Or(s.awaitStreams(ctx), failure)
}

func (in input) read(stdin io.Reader) (name, text string, err error) {
	var data []byte
	switch in.file {
	case "":
		return "", in.text, nil
	case "-":
		data, err = io.ReadAll(stdin)
	default:
		name = in.file
		data, err = os.ReadFile(name)
	}
	if errors.Is(err, os.ErrNotExist) {
		return "", "", sqlerr.New("PATH_NOT_FOUND", "the file %s does not exist", name)
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	}
	return name, string(data), err
}

func readScript(path string) (string, error) {
	_, text, err := input{file: path}.read(os.Stdin)
	return text, err
}

// runScript runs the statements of text, and reports those that fail.
func (s *shell) runScript(ctx context.Context, name, text string) (failure error) {
	ctx = sql.WithWarnings(ctx, func(warning *sql.Error) { _, _ = fmt.Fprintln(s.stderr, "Warning:", grid.Escape(warning.Error())) })
	for frame, err := range s.session.Script(ctx, name, text) {
		var schema types.Schema
		if err == nil {
			schema, err = frame.Schema(ctx)
		}
		if err == nil {
			err = s.print(ctx, s.stdout, frame, schema)
		}
		if err != nil {
			report(s.stderr, err)
			if failure = errReported; !s.keepGoing {
				break
			}
		}
	}
	return failure
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
