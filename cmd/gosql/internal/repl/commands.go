package repl

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/cmd/gosql/internal/display"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A command is a line that starts with a backslash.
type command struct {
	// takes is empty for a command without an argument.
	name, takes, help string
	run               func(r *repl, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{`\d`, "[TABLE]", "list the tables, or the columns of one", (*repl).describe},
		{`\dt`, "[PATTERN]", "list the tables; * matches anything", (*repl).listTables},
		{`\df`, "[NAME|PATTERN]", "describe a function, or list functions", (*repl).listFunctions},
		{`\chart`, "[bar|line] [COLUMN]", "draw the last result", (*repl).chart},
		{`\x`, "[on|off]", "show each row as a list of its columns", (*repl).setExpanded},
		{`\rows`, "[N]", "show at most N rows of a table", (*repl).setRows},
		{`\format`, "[NAME]", "table, csv, json, markdown or hive", (*repl).setFormat},
		{`\timing`, "[on|off]", "show how long statements take", (*repl).setTiming},
		{`\o`, "[FILE]", "write results to a file, or show them again", (*repl).redirect},
		{`\i`, "FILE", "run the statements in a file", (*repl).include},
		{`\ui`, "", "show the address of the web UI", (*repl).showUI},
		{`\?`, "", "show this help", (*repl).help},
		{`\q`, "", "leave", func(*repl, context.Context, string) error { return errQuit }},
	}
}

// commandLine returns text as a command would be read, with the words that stand for one replaced.
func commandLine(text string) string {
	text = strings.TrimSpace(strings.TrimRight(text, "; \t\r\n"))
	return cmp.Or(map[string]string{"exit": `\q`, "quit": `\q`, "help": `\?`}[strings.ToLower(text)], text)
}

func isCommand(text string) bool {
	return strings.HasPrefix(commandLine(text), `\`)
}

func misuse(format string, args ...any) *sqlerr.Error {
	return sqlerr.New("INVALID_USAGE", format, args...).WithHint(`\? lists the commands.`)
}

func (r *repl) runCommand(ctx context.Context, text string) error {
	text = commandLine(text)
	name := strings.Fields(text)[0]
	argument := strings.TrimSpace(text[len(name):])
	all := commands()
	at := slices.IndexFunc(all, func(c command) bool { return c.name == name })
	switch {
	case at < 0:
		return misuse("there is no command %s", name)
	case strings.Contains(text, "\n"):
		return misuse("%s must be on a line by itself", name)
	case all[at].takes == "" && argument != "":
		return misuse("%s takes no argument", name)
	}
	return all[at].run(r, ctx, argument)
}

func (r *repl) help(context.Context, string) error {
	s := r.screen()
	for _, c := range commands() {
		r.say(fmt.Sprintf("  %s %-*s %s", s.Paint(display.Cyan, c.name), 27-len(c.name), c.takes, c.help))
	}
	r.say("\n  SUMMARIZE TABLE;             statistics of each column")
	r.say("  SELECT * FROM 'sales.csv';   any CSV, JSON or Parquet file is a table")
	r.say(s.Paint(display.Dim, "\n  Tab completes · Ctrl-R searches the history · Ctrl-C cancels"))
	return nil
}

// list runs a statement about the catalog, and shows all its rows.
func (r *repl) list(ctx context.Context, statement string) error {
	return r.runScript(ctx, "", statement, display.KeptRows)
}

func (r *repl) describe(ctx context.Context, table string) error {
	if table == "" {
		return r.listTables(ctx, "")
	}
	return r.list(ctx, "DESCRIBE "+table)
}

func (r *repl) listTables(ctx context.Context, pattern string) error {
	return r.list(ctx, "SHOW TABLES LIKE "+text.Quote(cmp.Or(unquote(pattern), "*")))
}

func (r *repl) listFunctions(ctx context.Context, name string) error {
	name = unquote(name)
	if name == "" || strings.Contains(name, "*") {
		return r.list(ctx, "SHOW FUNCTIONS LIKE "+text.Quote(cmp.Or(name, "*")))
	}
	return r.list(ctx, "DESCRIBE FUNCTION EXTENDED "+name)
}

func (r *repl) chart(_ context.Context, argument string) error {
	if r.last == nil {
		return misuse(`\chart needs a result that was shown as a table; run a query first`)
	}
	kind, column, _ := strings.Cut(argument, " ")
	kind = strings.ToLower(kind)
	if kind != "bar" && kind != "line" {
		kind, column = "", argument
	}
	drawn, err := r.last.Chart(r.screen(), kind, unquote(strings.TrimSpace(column)))
	if err == nil {
		r.say(strings.TrimSuffix(drawn, "\n"))
	}
	return err
}

func (r *repl) setExpanded(_ context.Context, value string) error {
	return r.toggle("Expanded display", &r.expanded, value)
}

func (r *repl) setTiming(_ context.Context, value string) error {
	return r.toggle("Timing", &r.timing, value)
}

func (r *repl) toggle(what string, setting *bool, value string) error {
	on, known := map[string]bool{"": !*setting, "on": true, "off": false}[strings.ToLower(value)]
	if !known {
		return misuse("%q is neither on nor off", value)
	}
	*setting = on
	r.say(what + map[bool]string{true: " is on.", false: " is off."}[on])
	return nil
}

func (r *repl) setRows(_ context.Context, value string) error {
	if value != "" {
		rows, err := strconv.Atoi(value)
		if err != nil || rows < 1 || rows > display.KeptRows {
			return misuse(`\rows takes a number from 1 to %d; \o and the other formats give all rows`, display.KeptRows)
		}
		r.rows = rows
	}
	r.say(fmt.Sprintf("A table shows at most %d rows.", r.rows))
	return nil
}

func (r *repl) setFormat(_ context.Context, name string) error {
	name = strings.ToLower(cmp.Or(name, r.Format))
	if _, err := r.Printer(name); err != nil {
		return misuse("there is no format %s: %w", name, err)
	}
	r.Format = name
	r.say("The format is " + name + ".")
	return nil
}

func (r *repl) redirect(_ context.Context, path string) (err error) {
	if err := r.closeFile(); err != nil {
		return err
	}
	if path == "" {
		r.say("Results are shown.")
		return nil
	}
	// A slip of the hand must not empty a file, least of all one that a table reads.
	r.file, err = os.OpenFile(filePath(path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if os.IsExist(err) {
		if info, statErr := os.Stat(filePath(path)); statErr == nil && info.Size() > 0 {
			return sqlerr.New("PATH_ALREADY_EXISTS", "%s already exists", path).WithHint("Remove it, or choose another name.")
		}
		r.file, err = os.OpenFile(filePath(path), os.O_WRONLY|os.O_APPEND, 0)
	}
	if err == nil {
		r.say(fmt.Sprintf(`Results go to %s as %s, until \o alone.`, path, r.Format))
	}
	return err
}

func (r *repl) closeFile() error {
	file := r.file
	r.file = nil
	if file == nil {
		return nil
	}
	return file.Close()
}

func (r *repl) include(ctx context.Context, path string) error {
	path = filePath(path)
	if path == "" || path == "-" {
		return misuse(`\i needs a file`)
	}
	text, err := r.ReadScript(path)
	if err != nil {
		return err
	}
	return r.runScript(ctx, path, text, r.rows)
}

func (r *repl) showUI(context.Context, string) error {
	r.say(cmp.Or(r.Session.UIURL(), "The web UI is off."))
	return nil
}

func unquote(text string) string {
	if len(text) >= 2 && text[0] == text[len(text)-1] && strings.Contains("'\"`", text[:1]) {
		return text[1 : len(text)-1]
	}
	return text
}

// filePath reads a command's argument as a shell would: without quotes, and with ~ for the home folder.
func filePath(argument string) string {
	path := unquote(argument)
	if rest, atHome := strings.CutPrefix(path, "~/"); atHome {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
