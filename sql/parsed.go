package sql

import (
	"sync/atomic"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/internal/engine"
)

// lastParsed has the tree of a session's last statement with parameters. A program that loads rows
// runs one such text again and again, and parsing would be half of its time.
type lastParsed struct {
	atomic.Pointer[parsed]
}

type parsed struct {
	text     string
	settings *config.Settings
	tree     ast.Statement
}

func (l *lastParsed) parse(statement *engine.Statement, text string) (ast.Statement, error) {
	if last := l.Load(); last != nil && last.settings == statement.Settings && last.text == text {
		return last.tree, nil
	}
	options := statement.ParserOptions()
	evaluate := options.Constant
	ofTextAlone := true
	options.Constant = func(e ast.Expr) (string, error) {
		ofTextAlone = false
		return evaluate(e)
	}
	tree, err := statement.Settings.Dialect.Statement(text, options)
	if err == nil && ofTextAlone {
		l.Store(&parsed{text, statement.Settings, tree})
	}
	return tree, err
}
