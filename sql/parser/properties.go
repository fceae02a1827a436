package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
)

// properties reads (key [=] value, ...).
func (p *parser) properties() []ast.Property {
	return p.propertyList(func() string {
		p.accept("=")
		return p.propertyValue(false)
	})
}

// propertyList reads keys in parentheses, each followed by what value reads.
func (p *parser) propertyList(value func() string) []ast.Property {
	seen := map[string]bool{}
	return parenList(p, func() ast.Property {
		start := p.here()
		var property ast.Property
		if p.peek(0).kind == tokenString {
			property.Key = p.stringToken()
		} else {
			property.Key = p.name().String()
		}
		p.once(seen, start, "DUPLICATE_KEY", property.Key)
		property.Value = value()
		property.At = p.since(start)
		return property
	})
}

// propertyValue reads a string, a number or a truth value, or if bareWords is set any word.
func (p *parser) propertyValue(bareWords bool) string {
	switch t := p.peek(0); {
	case p.atString():
		return p.stringValue()
	case t.kind == tokenNumber || t.word == "-":
		return p.number().Text
	case t.word == "TRUE" || t.word == "FALSE":
		return strings.ToLower(p.next().word)
	case bareWords && t.isName():
		return p.identifier()
	}
	panic(p.unexpected("a string in quotes, a number, TRUE or FALSE"))
}
