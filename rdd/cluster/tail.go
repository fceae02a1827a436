package cluster

import (
	"strings"
	"sync"
)

// A tail keeps the end of a process's output, for errors.
type tail struct {
	mu   sync.Mutex
	text []byte
}

const tailSize = 2000

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	t.text = t.text[max(0, len(t.text)-tailSize):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := string(t.text)
	if _, whole, cut := strings.Cut(text, "\n"); cut && len(text) == tailSize && whole != "" {
		text = whole
	}
	return strings.TrimSpace(text)
}
