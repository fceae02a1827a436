package repl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"

	"github.com/gosql/gosql/cmd/gosql/internal/display"
	"github.com/gosql/gosql/columnar/grid"
)

const (
	prompt       = "gosql> "
	continuation = "     · "
)

// A reader returns the next command or statements that the user enters, or [io.EOF].
type reader func() (string, error)

func (r *repl) complete(text string) bool {
	return isCommand(text) || !r.Session.Incomplete(text)
}

// plainReader leaves editing to the terminal.
func (r *repl) plainReader() reader {
	lines := bufio.NewReader(os.Stdin)
	return func() (text string, err error) {
		for invitation := prompt; ; invitation = continuation {
			if _, err := io.WriteString(r.messages, invitation); err != nil {
				return "", err
			}
			line, err := lines.ReadString('\n')
			text += line
			if err != nil || r.complete(text) {
				return text, err
			}
		}
	}
}

// editor has history, completion and highlighting. It follows the user's inputrc.
func (r *repl) editor(ctx context.Context) reader {
	shell := readline.NewShell(inputrc.WithApp("gosql"))
	screen := r.screen()
	shell.Prompt.Primary(func() string { return roomFor(shell) + screen.Paint(display.Cyan, prompt) })
	shell.Prompt.Secondary(func() string { return "│ " })
	shell.AcceptMultiline = func(line []rune) bool { return r.complete(string(line)) }
	shell.Completer = func(line []rune, cursor int) readline.Completions {
		return r.completions(ctx, string(line[:cursor]), string(line[cursor:]))
	}
	if screen.Color {
		shell.SyntaxHighlighter = func(line []rune) string { return highlight(screen, string(line)) }
	}
	err := errors.Join(
		shell.Config.Set("enable-bracketed-paste", true),
		// Asking the terminal where the cursor is loses the keys that arrive with its answer. See roomFor.
		shell.Config.Set("cursor-position-probe", false),
		shell.Config.Set("multiline-column", true),
		shell.Config.Set("completion-ignore-case", true),
		shell.Config.Set("menu-complete-display-prefix", true),
		shell.Config.Set("completion-selection-style", "\x1b[7m"),
		shell.Config.Set("convert-meta", false),
		shell.Config.Set("input-meta", true),
		shell.Config.Set("output-meta", true),
		shell.Config.Set("comment-begin", `\z.`), // a pattern that matches nothing: highlight knows SQL's comments
		bindArrows(shell),
	)
	history, historyErr := openHistory(historyPath())
	if err = errors.Join(err, historyErr); err != nil {
		r.report(err)
	}
	shell.History.Add("history", history)
	return func() (string, error) {
		line, err := shell.Readline()
		if errors.Is(err, readline.ErrInterrupt) {
			return "", nil
		}
		return strings.TrimRight(line, " \t\n"), err
	}
}

// roomFor returns what scrolls the screen, if need be, so that the input and one more row fit below
// the prompt. It moves down by that many rows, and up again.
func roomFor(shell *readline.Shell) string {
	width, height := terminalSize()
	rows := 0
	for line := range strings.SplitSeq(string(*shell.Line()), "\n") {
		rows += 1 + (len(prompt)+grid.Width(strings.ReplaceAll(line, "\t", "     ")))/width
	}
	if shell.Keymap.Local() == "isearch" { // the line is then the pattern, and not what is shown
		rows = height / 2
	}
	rows = max(1, min(rows, height-1))
	return strings.Repeat("\x1bD", rows) + fmt.Sprintf("\x1b[%dA", rows)
}

// bindArrows makes up and down move within a statement before they move through the history.
func bindArrows(shell *readline.Shell) (err error) {
	for _, keymap := range []string{"emacs", "vi-insert"} {
		for _, lead := range []string{`\M-[`, `\M-O`, `\e[`, `\eO`} {
			err = errors.Join(err,
				shell.Config.Bind(keymap, inputrc.Unescape(lead+"A"), "up-line-or-history", false),
				shell.Config.Bind(keymap, inputrc.Unescape(lead+"B"), "down-line-or-history", false))
		}
	}
	return err
}
