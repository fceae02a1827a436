package parser

import (
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
)

// atStream reports whether STREAM comes next as a keyword, and not as the name of a table.
func (p *parser) atStream() bool {
	if p.peek(0).word != "STREAM" {
		return false
	}
	ahead := *p
	ahead.tried = nil
	ahead.skip(1)
	return ahead.at("(") || ahead.atString() ||
		ahead.atTableName() && !ahead.at("AS") && !ahead.at("WITH") && !ahead.startsClause(ahead.cursor) && !ahead.atWatermark()
}

// stream reads STREAM, what it names, and its options.
func (p *parser) stream() ast.Query {
	start := p.here()
	stream := &ast.Stream{}
	p.expect("STREAM")
	enclosed := p.accept("(")
	if p.atString() {
		stream.Location = p.location()
	} else {
		stream.Name = p.name()
	}
	if enclosed {
		p.expect(")")
	}
	stream.Options = p.withOptions()
	stream.At = p.since(start)
	return stream
}

// atWatermark reports whether WATERMARK comes next as a keyword, and not as an alias.
func (p *parser) atWatermark() bool {
	if p.peek(0).word != "WATERMARK" {
		return false
	}
	for at := p.cursor + 2; ; at++ {
		switch t := p.token(at); {
		case t.word == "DELAY" && p.token(at+1).word == "OF":
			return true
		case t.kind == tokenEnd, oneOf(t.word, ")", ",", "WATERMARK"), p.token(at-1).word == "JOIN":
			return false
		case t.word == "(":
			at = t.closer
		}
	}
}

// watermark wraps input in the WATERMARK clause that follows, if one does.
func (p *parser) watermark(input ast.Query) ast.Query {
	if !p.atWatermark() {
		return input
	}
	start := p.next().pos(p.source)
	watermark := &ast.Watermark{Input: input}
	timeStart := p.here()
	watermark.Time = p.expr()
	if !p.at("DELAY", "OF") {
		watermark.Time = p.alias(timeStart, watermark.Time)
	}
	if _, several := watermark.Time.(*ast.MultiAlias); several {
		panic(p.errorSince(timeStart, "CANNOT_USE_MULTI_ALIASES_IN_WATERMARK_CLAUSE", "an event time has one name"))
	}
	p.expect("DELAY", "OF")
	watermark.Delay = p.expr()
	watermark.At = p.since(start)
	return watermark
}

// createStream reads what follows CREATE STREAMING TABLE.
func (p *parser) createStream(h createHeader) *ast.CreateStream {
	if h.replace || h.temporary || h.global {
		panic(p.errorSince(h.at.Pos, sqlerr.Unsupported, "a streaming table can be neither replaced nor temporary"))
	}
	h.ifNotExists = p.accept("IF", "NOT", "EXISTS")
	h.name = p.name()
	table := p.createTable(h)
	if table.Query == nil {
		panic(p.unexpected("AS and a query"))
	}
	return &ast.CreateStream{At: h.at, Table: table}
}

// streamCommand reads SHOW STREAMS or STOP STREAM, or returns nil.
func (p *parser) streamCommand(at ast.At) ast.Statement {
	switch {
	case p.accept("SHOW", "STREAMS"):
		return &ast.ShowStreams{At: at}
	case p.accept("STOP"):
		p.expect("STREAM")
		return &ast.StopStream{At: at, IfExists: p.accept("IF", "EXISTS"), Name: p.name()}
	}
	return nil
}
