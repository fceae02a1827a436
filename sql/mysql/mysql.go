// Package mysql adds the MySQL dialect to a program that imports it:
//
//	import _ "github.com/gosql/gosql/sql/mysql"
//
// A session uses it once gosql.dialect is mysql. TiDB's parser reads each query, and this package
// lowers that tree to the one that all dialects share, with MySQL's meaning spelled out. What it
// cannot lower it refuses by name. Statements other than queries keep gosql's own syntax.
package mysql

import (
	"io"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/dialect"
	"github.com/gosql/gosql/sql/mysql/internal/functions"
	"github.com/gosql/gosql/sql/parser"
)

func init() {
	dialect.Register(&dialect.Dialect{Name: "mysql", Next: next, Incomplete: incomplete, RecursionLevels: 1000, Functions: functions.All})
}

func next(source *sqlerr.Source, offset int, options parser.Options) (statement ast.Statement, end int, err error) {
	scan := scanner{source: source, offset: offset}
	tokens, _ := scan.statement()
	if tokens == nil {
		return nil, scan.offset, io.EOF
	}
	end = scan.offset
	defer sqlerr.Recover(&err)
	return parseStatement(tokens, options), end, nil
}

func incomplete(text string, _ parser.Options) bool {
	scan := scanner{source: &sqlerr.Source{Text: text}}
	for {
		if tokens, ended := scan.statement(); tokens == nil || !ended {
			return tokens != nil
		}
	}
}
