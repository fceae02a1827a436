package parser

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
)

// modelStatement reads a statement about models, or returns nil if the next one is of another kind.
func (p *parser) modelStatement(at ast.At) ast.Statement {
	switch {
	case p.accept("CREATE", "MODEL"):
		return p.createModel(at, false)
	case p.accept("CREATE", "OR", "REPLACE", "MODEL"):
		return p.createModel(at, true)
	case p.accept("DROP", "MODEL"):
		return &ast.DropModel{At: at, IfExists: p.accept("IF", "EXISTS"), Name: p.name()}
	case p.accept("SHOW", "MODELS"):
		show := &ast.ShowModels{At: at}
		if p.accept("LIKE") || p.atString() {
			show.Pattern = new(p.stringValue())
		}
		return show
	case p.peek(2).isName() && (p.accept("DESCRIBE", "MODEL") || p.accept("DESC", "MODEL")):
		return &ast.DescribeModel{At: at, Name: p.name()}
	}
	return nil
}

func (p *parser) createModel(at ast.At, replace bool) *ast.CreateModel {
	create := &ast.CreateModel{At: at, Replace: replace, IfNotExists: p.accept("IF", "NOT", "EXISTS")}
	if replace && create.IfNotExists {
		panic(p.errorSince(at.Pos, classInvalid, "OR REPLACE and IF NOT EXISTS cannot both be given"))
	}
	create.Name = p.name()
	p.expect("USING")
	create.Algorithm = strings.ToLower(p.identifier())
	if p.accept("OPTIONS") {
		create.Options = p.propertyList(func() string {
			p.accept("=")
			return p.propertyValue(true)
		})
	}
	p.expect("AS")
	create.Query = p.query()
	return create
}
