package pgwire

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// A portal is a statement with its parameters, or a cursor.
type portal struct {
	// statement is nil for a cursor.
	statement *statement
	text      string
	values    []columnar.Value
	// columns is nil if there are no rows.
	columns types.Schema
	formats formats
	// result is nil until the statement is performed, and spent once it has been delivered.
	result *result
	spent  bool
	// serial orders portals by age.
	serial int
	// holds marks a cursor that outlives its transaction, and held one that has.
	holds, held bool
}

// formats are those of parameters or columns: none for text, one for all, or one each.
type formats []int16

func (f formats) of(i int) pgtypes.Format {
	if len(f) == 0 {
		return pgtypes.Text
	}
	return pgtypes.Format(f[min(i, len(f)-1)])
}

func (f formats) check(count int, what string) error {
	if len(f) > 1 && len(f) != count {
		return violation("there are %d formats for %d %s", len(f), count, what)
	}
	if slices.ContainsFunc(f, func(code int16) bool { return code != 0 && code != 1 }) {
		return violation("a format is 0 for text or 1 for binary")
	}
	return nil
}

// extended answers a message of an extended query. alone tells that Sync follows it.
func (c *conn) extended(message pgproto3.FrontendMessage, alone bool) error {
	return c.timed(func() error {
		switch m := message.(type) {
		case *pgproto3.Parse:
			return c.onParse(m)
		case *pgproto3.Bind:
			return c.onBind(m)
		case *pgproto3.Describe:
			return c.onDescribe(m)
		case *pgproto3.Execute:
			return c.onExecute(m, alone)
		case *pgproto3.Close:
			return c.onClose(m)
		}
		return violation("unexpected message %T", message)
	})
}

func (c *conn) onParse(m *pgproto3.Parse) error {
	c.text = m.Query
	if m.Name == "" {
		c.forget("")
	}
	if err := checkText(m.Query); err != nil {
		return err
	}
	p := &prepared{text: m.Query, statement: &statement{}}
	if source := (&sqlerr.Source{Text: m.Query}); !c.blankFrom(source, 0) {
		s, next, err := c.parse(source, 0)
		if err != nil {
			return err
		}
		p.statement = s
		if !c.blankFrom(source, next) {
			return sqlerr.New(syntaxError, "cannot insert multiple commands into a prepared statement")
		}
	}
	for i, oid := range m.ParameterOIDs {
		var given parameter
		if oid != 0 && oid != pgtype.UnknownOID {
			given.from = pgtypes.ByOID(oid)
			if given.from == nil {
				return sqlerr.New(sqlerr.Unsupported, "parameter $%d has the type with OID %d, which gosql lacks", i+1, oid)
			}
		}
		p.parameters = append(p.parameters, given)
	}
	if err := c.prepare(m.Name, p); err != nil {
		return err
	}
	c.out.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) onBind(m *pgproto3.Bind) error {
	source, err := c.findPrepared(m.PreparedStatement)
	if err != nil {
		return err
	}
	c.text = source.text
	p := &portal{statement: source.statement, text: source.text, formats: m.ResultFormatCodes}
	if len(m.Parameters) != len(source.parameters) {
		return violation("the statement takes %d parameters, and %d were bound", len(source.parameters), len(m.Parameters))
	}
	if err := cmp.Or(c.checkUsable(p.statement), formats(m.ParameterFormatCodes).check(len(m.Parameters), "parameters")); err != nil {
		return err
	}
	if p.values, err = c.decodeParameters(source, m.Parameters, m.ParameterFormatCodes); err != nil {
		return err
	}
	if p.statement.isQuery() { // whose analysis has no effect, and gives the exact types
		if p.result, err = c.perform(p.statement, p.values, true); err != nil {
			return err
		}
		p.columns = p.result.schema()
	} else if p.columns, err = c.columnsOf(source); err != nil {
		return err
	}
	if p.columns != nil {
		err = p.formats.check(len(p.columns), "columns")
	}
	if err == nil && source.described {
		err = checkSameColumns(source.columns, p.columns)
	}
	if err != nil {
		return err
	}
	if m.DestinationPortal == "" {
		c.closePortal("")
	}
	if err := c.addPortal(m.DestinationPortal, p); err != nil {
		return err
	}
	c.out.send(&pgproto3.BindComplete{})
	return nil
}

// checkSameColumns refuses rows that the client would decode as other types. Drivers know the
// message, and prepare again.
func checkSameColumns(promised, actual types.Schema) error {
	if slices.EqualFunc(promised, actual, func(a, b types.Field) bool {
		before, _ := pgtypes.Of(a.Type)
		now, _ := pgtypes.Of(b.Type)
		return before == now
	}) {
		return nil
	}
	return sqlerr.New(changedResult, "cached plan must not change result type")
}

func (c *conn) decodeParameters(p *prepared, data [][]byte, given formats) ([]columnar.Value, error) {
	values := make([]columnar.Value, len(data))
	for i, parameter := range p.parameters {
		var err error
		if values[i], err = pgtypes.NewDecoder(parameter.from, parameter.to, given.of(i), c.zone()).Decode(data[i]); err != nil {
			return nil, within(err, fmt.Sprintf("parameter $%d", i+1))
		}
	}
	return values, nil
}

func (c *conn) onDescribe(m *pgproto3.Describe) error {
	if m.ObjectType == 'P' {
		p, err := c.findPortal(m.Name)
		if err == nil {
			c.sendColumns(p.columns, p.formats)
		}
		return err
	}
	p, err := c.findPrepared(m.Name)
	if err != nil {
		return err
	}
	c.text = p.text
	columns, err := c.columnsOf(p)
	if err != nil {
		return err
	}
	oids := make([]uint32, len(p.parameters))
	for i, parameter := range p.parameters {
		oids[i] = parameter.from.OID
	}
	c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
	c.sendColumns(columns, nil)
	return nil
}

func (c *conn) onExecute(m *pgproto3.Execute, alone bool) (err error) {
	p, err := c.findPortal(m.Portal)
	if err != nil {
		return err
	}
	c.text = p.text
	if p.statement != nil && p.statement.isEmpty() {
		c.out.send(&pgproto3.EmptyQueryResponse{})
		return nil
	}
	if err := c.checkUsable(p.statement); err != nil {
		return err
	}
	if p.result == nil {
		if p.result, err = c.perform(p.statement, p.values, alone); err != nil {
			return err
		}
		if err := checkSameColumns(p.columns, p.result.schema()); err != nil {
			return err
		}
	}
	tag, err := c.deliver(p, int64(max(int32(m.MaxRows), 0)))
	switch {
	case err != nil:
		return err
	case tag == "":
		c.out.send(&pgproto3.PortalSuspended{})
	default:
		c.out.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)})
	}
	return nil
}

func (c *conn) onClose(m *pgproto3.Close) error {
	if m.ObjectType == 'P' {
		c.closePortal(m.Name)
	} else {
		c.forget(m.Name)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}

func (c *conn) addPortal(name string, p *portal) error {
	if c.portals[name] != nil {
		return sqlerr.New("CURSOR_ALREADY_EXISTS", "cursor %q already exists", name)
	}
	if len(c.portals) >= maxPortals && name != "" {
		return sqlerr.New(sqlerr.LimitExceeded, "a connection can have %d cursors and portals open", maxPortals)
	}
	c.portalsMade++
	c.portals[name], p.serial = p, c.portalsMade
	return nil
}

func (c *conn) findPortal(name string) (*portal, error) {
	if p := c.portals[name]; p != nil {
		return p, nil
	}
	return nil, sqlerr.New("CURSOR_NOT_FOUND", "cursor %q does not exist", name)
}

func (c *conn) closePortal(name string) {
	if p := c.portals[name]; p != nil && p.result != nil && p.result.cursor != nil && !p.result.borrowed {
		p.result.cursor.close()
	}
	delete(c.portals, name)
}

func (c *conn) closePortals(closes func(*portal) bool) {
	for name, p := range c.portals {
		if closes(p) {
			c.closePortal(name)
		}
	}
}
