// Package repl is the interactive prompt of the gosql command.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/gosql/gosql/cmd/gosql/internal/display"
	"github.com/gosql/gosql/columnar/grid"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
)

const (
	tableFormat = "table"
	defaultRows = 40
)

// A Printer prints all rows of a result. It only runs one that has no columns.
type Printer func(ctx context.Context, out io.Writer, frame *sql.DataFrame, schema types.Schema) error

// A Config is what the prompt shares with the rest of the command.
type Config struct {
	Session *sql.Session
	Version string
	// Tables are those that the command's arguments gave.
	Tables []string
	// Format is the name of the first output format, and Printer finds one by its name.
	Format  string
	Printer func(format string) (Printer, error)
	// ReadScript returns the text of a file of statements.
	ReadScript func(path string) (string, error)
	// Report prints an error.
	Report func(io.Writer, error)
}

type repl struct {
	Config
	// rich is set if the output is a terminal that can be drawn on.
	rich bool
	// messages is where all but results and errors goes, so that a pipe gets only results.
	messages io.Writer

	timing, expanded bool
	rows             int
	// file, unless it is nil, takes the results.
	file *os.File
	// last is the last result, if that was drawn as a table.
	last *display.Result
}

// errQuit ends the prompt.
var errQuit = errors.New("the user has left")

// Run reads and runs statements from the process's terminal until the user leaves.
func Run(ctx context.Context, config Config) (err error) {
	r := &repl{Config: config, messages: os.Stderr, timing: true, rows: defaultRows}
	r.rich = term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes()
	if r.rich {
		r.messages = os.Stdout
	}
	defer func() { err = errors.Join(err, r.closeFile()) }()
	// An interrupt between a statement and the next prompt must not end the session.
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, os.Interrupt)
	defer signal.Stop(ignored)

	r.greet()
	read := r.plainReader()
	if r.rich {
		read = r.editor(ctx)
	}
	for {
		text, err := read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err = r.handle(ctx, text); errors.Is(err, errQuit) {
			return nil
		}
		if err != nil {
			r.report(err)
		}
	}
}

func (r *repl) greet() {
	s := r.screen()
	r.say(s.Paint(display.Bold, "gosql "+r.Version))
	r.say(s.Paint(display.Dim, `End a statement with a semicolon. \? shows help, and \q leaves.`))
	if url := r.Session.UIURL(); url != "" {
		r.say("Web UI: " + s.Paint(display.Cyan, url))
	}
	if len(r.Tables) > 0 {
		r.say("Tables: " + strings.Join(r.Tables, ", "))
	}
}

func terminalSize() (width, height int) {
	width, height, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width <= 0 || height <= 0 {
		return 80, 24
	}
	return width, height
}

func (r *repl) screen() display.Screen {
	width, _ := terminalSize()
	return display.Screen{Width: width, Color: r.rich && os.Getenv("NO_COLOR") == ""}
}

func (r *repl) say(line string) {
	_, _ = fmt.Fprintln(r.messages, line) // if the terminal is gone, the next read ends the prompt
}

// report escapes the error, which may quote data.
func (r *repl) report(err error) {
	var text strings.Builder
	r.Report(&text, err)
	parts := strings.Split(text.String(), "\t")
	for i := range parts {
		parts[i] = grid.Escape(parts[i])
	}
	first, rest, _ := strings.Cut(strings.Join(parts, "\t"), "\n")
	s := r.screen()
	s.Color = s.Color && term.IsTerminal(int(os.Stderr.Fd()))
	_, _ = fmt.Fprint(os.Stderr, s.Paint(display.Red, first), "\n", rest)
}

// handle runs what the user typed. An interrupt cancels that, and nothing else.
func (r *repl) handle(ctx context.Context, text string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	if isCommand(text) {
		return r.runCommand(ctx, text)
	}
	return r.runScript(ctx, "", text, r.rows)
}

// runScript runs statements until one fails. A table shows at most the given number of rows.
func (r *repl) runScript(ctx context.Context, name, text string, rows int) error {
	start := time.Now()
	stopProgress := r.startProgress()
	defer func() {
		stopProgress()
		if ctx.Err() != nil {
			r.say("") // the terminal has echoed ^C
		}
	}()
	ctx = sql.WithWarnings(ctx, func(warning *sql.Error) {
		stopProgress()
		r.say("Warning: " + grid.Escape(warning.Error()))
		stopProgress = r.startProgress()
	})
	for frame, err := range r.Session.Script(ctx, name, text) {
		if err != nil {
			return err
		}
		summary, err := r.print(ctx, frame, rows, stopProgress)
		if err != nil {
			return err
		}
		stopProgress()
		if r.timing {
			summary += " · " + elapsed(time.Since(start))
		}
		r.say(r.screen().Paint(display.Dim, summary))
		start = time.Now()
		stopProgress = r.startProgress()
	}
	return nil
}

func (r *repl) startProgress() (stop func()) {
	if !r.rich {
		return func() {}
	}
	return display.ShowProgress(os.Stdout, r.screen(), r.Session.RDDContext()).Stop
}

// print prints a result, and returns a few words about it. It calls erase before it writes to the terminal.
func (r *repl) print(ctx context.Context, frame *sql.DataFrame, rows int, erase func()) (summary string, err error) {
	schema, err := frame.Schema(ctx)
	if err != nil {
		return "", err
	}
	if len(schema) > 0 {
		r.last = nil
	}
	if len(schema) == 0 || r.Format != tableFormat || r.file != nil || !r.rich {
		printer, err := r.Printer(r.Format)
		if err != nil {
			return "", err
		}
		if r.file != nil && len(schema) > 0 {
			return "Written to " + grid.Escape(r.file.Name()), printer(ctx, r.file, frame, schema)
		}
		return "OK", printer(ctx, erasingWriter(erase), frame, schema)
	}
	result, err := display.Collect(ctx, frame, schema, rows/2)
	if err != nil {
		return "", err
	}
	r.last = result
	draw := result.Table
	if r.expanded {
		draw = result.Records
	}
	drawn, summary := draw(r.screen(), rows)
	_, err = io.WriteString(erasingWriter(erase), drawn)
	return summary, err
}

// An erasingWriter takes the progress bar off standard output before it writes there.
type erasingWriter func()

func (erase erasingWriter) Write(data []byte) (int, error) {
	erase()
	return os.Stdout.Write(data)
}

func elapsed(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}
