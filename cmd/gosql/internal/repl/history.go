package repl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gosql/gosql/internal/redact"
)

// maxHistory is how many entries are recalled. The file is cut to them when it has twice as many.
const maxHistory = 5000

// A history is the entries that were typed. Its file has one a line, as a quoted Go string.
type history struct {
	// path is empty if there is no file.
	path    string
	entries []string
}

func historyPath() string {
	if path, given := os.LookupEnv("GOSQL_HISTORY"); given {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".gosql_history")
}

// openHistory returns a history that works, if only in memory, even with an error.
func openHistory(path string) (*history, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return &history{}, fmt.Errorf("the history is not kept: %w", err)
	}
	h := &history{path: path}
	var lines []string
	for line := range strings.Lines(string(data)) {
		if entry, err := strconv.Unquote(strings.TrimSpace(line)); err == nil {
			h.entries, lines = append(h.entries, entry), append(lines, line)
		}
	}
	old := max(0, len(lines)-maxHistory)
	h.entries = h.entries[old:]
	if old < maxHistory {
		return h, nil
	}
	if err := os.WriteFile(path+".new", []byte(strings.Join(lines[old:], "")), 0o600); err != nil {
		return h, err
	}
	return h, os.Rename(path+".new", path)
}

// Write adds an entry. One that holds a secret is recalled in this session only.
func (h *history) Write(entry string) (int, error) {
	h.entries = append(h.entries, entry)
	if h.path == "" || redact.Text(entry) != entry {
		return len(h.entries), nil
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return len(h.entries), err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0 {
		if err := file.Chmod(0o600); err != nil {
			return len(h.entries), errors.Join(err, file.Close())
		}
	}
	_, err = file.WriteString(strconv.Quote(entry) + "\n")
	return len(h.entries), errors.Join(err, file.Close())
}

// GetLine returns an entry, the oldest being 0.
func (h *history) GetLine(at int) (string, error) {
	if at < 0 || at >= len(h.entries) {
		return "", errors.New("the history has no such entry")
	}
	return h.entries[at], nil
}

// Len returns the number of entries.
func (h *history) Len() int {
	return len(h.entries)
}

// Dump returns the entries.
func (h *history) Dump() any {
	return h.entries
}
