package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

func (p *parser) sortItem() ast.SortItem {
	item := ast.SortItem{Expr: p.expr(), Descending: p.acceptAny("ASC", "DESC") == "DESC"}
	item.NullsFirst = p.opts.nullsFirst(item.Descending)
	if p.opts.Postgres {
		item.ArrayKey = PostgresPrefix + "array key"
	}
	if p.accept("NULLS") {
		item.NullsFirst = p.expectAny("FIRST", "LAST") == "FIRST"
	}
	return item
}

// window reads a window's name or its specification.
func (p *parser) window() *ast.Window {
	start := p.here()
	window := &ast.Window{}
	switch {
	case !p.accept("("):
		window.Ref = p.identifier()
	case p.peek(0).isName() && p.peek(1).word == ")":
		window.Ref = p.identifier()
		p.expect(")")
	default:
		if p.opts.Postgres && p.peek(0).isName() && oneOf(p.peek(1).word, "ORDER", "ROWS", "RANGE") {
			window.Ref = p.identifier()
		}
		p.windowSpecification(window)
		p.expect(")")
	}
	window.At = p.since(start)
	return window
}

func (p *parser) windowSpecification(window *ast.Window) {
	if p.accept("CLUSTER", "BY") {
		window.PartitionBy = commaList(p, p.expr)
	} else {
		if p.accept("PARTITION", "BY") || p.accept("DISTRIBUTE", "BY") {
			window.PartitionBy = commaList(p, p.expr)
		}
		if p.accept("ORDER", "BY") || p.accept("SORT", "BY") {
			window.OrderBy = commaList(p, p.sortItem)
		}
	}
	unit := p.acceptAny("ROWS", "RANGE")
	if unit == "" {
		return
	}
	between := p.accept("BETWEEN")
	window.Frame = &ast.Frame{Range: unit == "RANGE", Start: p.frameBound(), End: ast.Bound{Kind: ast.CurrentRow}}
	if between {
		p.expect("AND")
		window.Frame.End = p.frameBound()
	}
}

func (p *parser) frameBound() ast.Bound {
	switch {
	case p.accept("CURRENT", "ROW"):
		return ast.Bound{Kind: ast.CurrentRow}
	case p.accept("UNBOUNDED", "PRECEDING"):
		return ast.Bound{Kind: ast.UnboundedPreceding}
	case p.accept("UNBOUNDED", "FOLLOWING"):
		return ast.Bound{Kind: ast.UnboundedFollowing}
	}
	bound := ast.Bound{Kind: ast.Preceding, Offset: p.expr()}
	if p.expectAny("PRECEDING", "FOLLOWING") == "FOLLOWING" {
		bound.Kind = ast.Following
	}
	return bound
}

// windowClause reads WINDOW, if it comes next. An entry that names another gets that one's specification.
func (p *parser) windowClause() []ast.NamedWindow {
	if !p.accept("WINDOW") {
		return nil
	}
	byName := map[string]*ast.Window{}
	windows := commaList(p, func() ast.NamedWindow {
		start := p.here()
		name := p.newName()
		if byName[strings.ToLower(name)] != nil {
			panic(p.errorSince(start, classInvalid+".REPETITIVE_WINDOW_DEFINITION", "the window %s is defined twice", name))
		}
		p.expect("AS")
		window := p.window()
		if p.opts.Postgres {
			window = extendedWindow(window, byName[strings.ToLower(window.Ref)])
		}
		byName[strings.ToLower(name)] = window
		return ast.NamedWindow{Name: name, Window: window}
	})
	for i, named := range windows {
		ref := named.Window.Ref
		if ref == "" {
			continue
		}
		target := byName[strings.ToLower(ref)]
		if target == nil || target.Ref != "" || named.Window.OrderBy != nil || named.Window.Frame != nil {
			panic(sqlerr.New(classInvalid+".UNRESOLVED_WINDOW_REFERENCE", "%s is not a window that this clause specifies", ref).At(named.Window.Pos))
		}
		windows[i].Window = target
	}
	p.postgres.windows = windows
	for _, call := range p.postgres.windowed {
		p.resolveWindow(call)
	}
	return windows
}
