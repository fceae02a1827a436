package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// errReported is the failure of a statement that the user has been told of.
var errReported = errors.New("a statement failed")

// A shell runs statements in one session, and prints their results.
type shell struct {
	session        *sql.Session
	format         format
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
				break
			}
		}
	}
	return failure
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

// runScript runs the statements of text, and reports those that fail.
func (s *shell) runScript(ctx context.Context, name, text string) (failure error) {
	for frame, err := range s.session.Script(ctx, name, text) {
		rows := result{DataFrame: frame}
		if err == nil {
			rows.schema, err = frame.Schema(ctx)
		}
		if err == nil && len(rows.schema) > 0 {
			err = s.format(ctx, s.stdout, rows)
		} else if err == nil {
			err = printNothing(ctx, rows)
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

// prompt reads and runs statements until the input ends. An interrupt cancels the one that is running.
func (s *shell) prompt(ctx context.Context, stdin io.Reader) error {
	lines := bufio.NewReader(stdin)
	invitation, pending := "Statements end with a semicolon. Leave with exit or Ctrl-D.\ngosql> ", ""
	for {
		if _, err := io.WriteString(s.stdout, invitation); err != nil {
			return err
		}
		line, err := lines.ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		word := strings.ToLower(strings.Trim(line, " \t\r\n;"))
		if line == "" || pending == "" && (word == "exit" || word == "quit" || word == `\q`) {
			return nil
		}
		if pending += line; s.session.Incomplete(pending) {
			invitation = "     > "
			continue
		}
		running, stop := signal.NotifyContext(ctx, os.Interrupt)
		_ = s.runScript(running, "", pending) // it reports its own failures, and the prompt goes on
		stop()
		invitation, pending = "gosql> ", ""
	}
}
