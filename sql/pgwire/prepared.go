package pgwire

import (
	"cmp"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// A prepared statement is parsed once. It is analyzed again for each run, with the values of its parameters.
type prepared struct {
	text       string
	statement  *statement
	parameters []parameter
	columns    types.Schema
	described  bool
}

// A parameter is sent as one type and decoded to another, or if that is nil, to the first's own.
type parameter struct {
	from *pgtypes.Type
	to   *types.Type
}

// inferredParameter returns the parameter that stands where a value of type t is wanted.
func inferredParameter(t *types.Type) parameter {
	if t.Domain == parser.UUID.Domain {
		return parameter{from: pgtypes.ByOID(pgtype.UUIDOID)}
	}
	if t.Kind == types.KindString {
		t = types.String
	}
	from, _ := pgtypes.Of(t)
	if from.Holder.Contains(types.KindString, types.KindDecimal, types.KindCalendarInterval) {
		return parameter{from: from}
	}
	return parameter{from, t}
}

// prepare gives a name to p, whose parameters are those that the client gave types.
func (c *conn) prepare(name string, p *prepared) error {
	if err := c.checkUsable(p.statement); err != nil {
		return err
	}
	if c.prepared[name] != nil {
		return sqlerr.New("PREPARED_STATEMENT_ALREADY_EXISTS", "prepared statement %q already exists", name)
	}
	if name != "" && (len(c.prepared) >= maxPrepared || c.preparedBytes+len(name)+len(p.text) > maxPreparedBytes) {
		return sqlerr.New(sqlerr.LimitExceeded, "a connection can have %d prepared statements, of %d MB in all", maxPrepared, maxPreparedBytes>>20).
			WithHint("DEALLOCATE some.")
	}
	// An unnamed statement without parameters is about to be analyzed anyway.
	if name != "" || p.parameters != nil || strings.ContainsAny(p.text, "$?") {
		if err := c.describe(p); err != nil {
			return err
		}
	}
	c.prepared[name] = p
	c.preparedBytes += len(name) + len(p.text)
	return nil
}

// describe finds the types of the parameters and columns of p, without running it.
func (c *conn) describe(p *prepared) error {
	given := make([]*types.Type, len(p.parameters))
	for i, parameter := range p.parameters {
		if parameter.from != nil {
			given[i] = cmp.Or(parameter.to, parameter.from.Holder)
		}
	}
	var signature command.Signature
	if node := cmp.Or(p.statement.node, p.statement.inner); node != nil {
		err := c.analyzing(nil, func(s *engine.Statement) (err error) {
			signature, err = command.Prepare(s, node, given)
			return err
		})
		if err != nil {
			return err
		}
	}
	if len(signature.Parameters) > maxFields {
		return sqlerr.New(sqlerr.LimitExceeded, "a statement can have %d parameters", maxFields)
	}
	p.parameters = append(p.parameters, make([]parameter, max(0, len(signature.Parameters)-len(given)))...)
	for i := range p.parameters {
		switch {
		case p.parameters[i].from != nil:
		case i < len(signature.Parameters):
			p.parameters[i] = inferredParameter(signature.Parameters[i])
		default:
			p.parameters[i] = inferredParameter(types.String)
		}
	}
	p.described = p.statement.columns == nil
	if p.statement.node != nil && len(signature.Columns) > 0 {
		p.columns = signature.Columns
	}
	return nil
}

func (c *conn) columnsOf(p *prepared) (types.Schema, error) {
	if p.statement.columns != nil {
		return p.statement.columns(c), nil
	}
	if !p.described {
		if err := c.describe(p); err != nil {
			return nil, err
		}
	}
	return p.columns, nil
}

func (c *conn) findPrepared(name string) (*prepared, error) {
	if p := c.prepared[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New("PREPARED_STATEMENT_NOT_FOUND", "prepared statement %q does not exist", name)
}

func (c *conn) forget(name string) {
	if p := c.prepared[name]; p != nil {
		c.preparedBytes -= len(name) + len(p.text)
		delete(c.prepared, name)
	}
}

func (c *conn) forgetNamed() {
	for name := range c.prepared {
		if name != "" {
			c.forget(name)
		}
	}
}

// prepareStatement reads the rest of PREPARE name [(types)] AS statement.
func (r *reader) prepareStatement() *statement {
	name := r.name()
	var casts []string
	if r.at("(") {
		for _, written := range r.list() {
			casts = append(casts, "CAST(NULL AS "+written+")")
		}
	}
	r.expect("AS")
	body := r.nested()
	return acting("PREPARE", func(c *conn) error {
		p := &prepared{text: body.Position().Text(), statement: &statement{node: body}}
		row, err := c.evaluate(casts)
		if err != nil {
			return err
		}
		for _, value := range row {
			p.parameters = append(p.parameters, inferredParameter(value.Type))
		}
		return c.prepare(name, p)
	})
}

// executeStatement reads the rest of EXECUTE name [(arguments)].
func (r *reader) executeStatement() *statement {
	name := r.name()
	var arguments []string
	if r.at("(") {
		arguments = r.list()
	}
	columns := func(c *conn) types.Schema {
		return cmp.Or(c.prepared[name], &prepared{}).columns
	}
	return &statement{columns: columns, run: func(c *conn, _ []columnar.Value) (*result, error) {
		p, err := c.findPrepared(name)
		if err != nil {
			return nil, err
		}
		if p.statement.node == nil {
			return nil, sqlerr.New(sqlerr.Unsupported, "EXECUTE takes a query, a write or a definition")
		}
		if len(arguments) != len(p.parameters) {
			return nil, sqlerr.New(syntaxError, "%s takes %d parameters, not %d", name, len(p.parameters), len(arguments))
		}
		row, err := c.evaluate(arguments)
		if err != nil {
			return nil, err
		}
		written := make([][]byte, len(row))
		for i, value := range row {
			if !value.Null {
				written[i] = pgtypes.NewEncoder(value.Type, pgtypes.Text, c.zone())([]byte{}, value.Vector(), 0)
			}
		}
		values, err := c.decodeParameters(p, written, nil)
		if err != nil {
			return nil, err
		}
		return c.runNode(p.statement.node, values)
	}}
}

// evaluate returns the values of some expressions.
func (c *conn) evaluate(expressions []string) (row []columnar.Value, err error) {
	if expressions == nil {
		return nil, nil
	}
	s := c.session.Begin(c.work, engine.Parameters{})
	node, err := s.Settings.Dialect.Statement("SELECT "+strings.Join(expressions, ", "), s.ParserOptions())
	if err != nil {
		return nil, err
	}
	query, err := command.Run(s, node)
	if err != nil {
		return nil, err
	}
	err = query.Batches(c.work, func(batch *columnar.Batch) error {
		for i := range batch.Rows {
			for _, column := range batch.Columns {
				row = append(row, column.Value(i))
			}
		}
		return nil
	})
	if err == nil && len(row) != len(expressions) {
		err = sqlerr.New(syntaxError, "each argument must be one value")
	}
	return row, err
}

// deallocate reads the rest of DEALLOCATE [PREPARE] name or ALL.
func (r *reader) deallocate() *statement {
	r.accept("PREPARE")
	if r.accept("ALL") {
		return acting("DEALLOCATE ALL", func(c *conn) error {
			c.forgetNamed()
			return nil
		})
	}
	name := r.name()
	return acting("DEALLOCATE", func(c *conn) error {
		_, err := c.findPrepared(name)
		c.forget(name)
		return err
	})
}
