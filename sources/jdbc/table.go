package jdbc

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// A Table is a table or a query in a database, with the options for reading and writing it.
type Table struct {
	driver  Driver
	address Address
	source  Source
	zone    *time.Location
	// init runs first on each connection.
	init    string
	timeout time.Duration

	custom     types.Schema
	preferNTZ  bool
	partitions partitioning
	pushes     struct{ predicates, limits, aggregates bool }

	truncate     bool
	batchRows    int
	columnTypes  types.Schema
	tableOptions string
	// keys has only names.
	keys types.Schema
}

// New checks options, without connecting. parseSchema reads a list of columns, as in "a INT, b DATE".
func New(options *sources.Options, parseSchema func(string) (types.Schema, error)) (t *Table, err error) {
	t = &Table{zone: options.Zone}
	if t.driver, t.address, err = readAddress(options); err != nil {
		return nil, err
	}
	if t.source, err = readSource(options, t.driver); err != nil {
		return nil, err
	}
	if t.partitions, err = readPartitioning(options); err != nil {
		return nil, err
	}
	for name, schema := range map[string]*types.Schema{"customSchema": &t.custom, "createTableColumnTypes": &t.columnTypes} {
		if text, given := options.Lookup(name); given {
			if *schema, err = parseSchema(text); err != nil {
				return nil, sqlerr.New("INVALID_OPTIONS", "option %s is not a list of columns: %w", name, err)
			}
		}
	}
	t.init = options.String("sessionInitStatement", "")
	t.timeout = time.Duration(count(options, "queryTimeout", 0)) * time.Second
	t.preferNTZ = options.Bool("preferTimestampNTZ", false)
	t.pushes.predicates = options.Bool("pushDownPredicate", true)
	t.pushes.limits = options.Bool("pushDownLimit", true)
	t.pushes.aggregates = options.Bool("pushDownAggregate", true)
	t.truncate = options.Bool("truncate", false)
	t.batchRows = max(1, int(count(options, "batchsize", 1000)))
	t.tableOptions = options.String("createTableOptions", "")
	t.keys = readKeys(options)
	count(options, "fetchsize", 0) // bounds the rows that a client buffers, and these clients stream
	return t, options.Check()
}

// count reads an option that is a whole number of moderate size.
func count(options *sources.Options, name string, fallback int64) int64 {
	n := options.Int(name, fallback)
	if n < 0 || n > 1e9 {
		options.Reject(name, "from 0 to 1000000000")
	}
	return n
}

func readSource(options *sources.Options, driver Driver) (Source, error) {
	table := strings.TrimSpace(options.String("dbtable", ""))
	query := strings.TrimRight(options.String("query", ""), "; \t\r\n")
	switch {
	case (table == "") == (query == ""):
		return Source{}, sqlerr.New("INVALID_OPTIONS", "give one of the options dbtable and query")
	case query != "":
		return Source{SQL: "(" + query + "\n) gosql_query"}, nil
	case table[0] == '(' && strings.HasSuffix(table, ")"):
		return Source{SQL: table + " gosql_query"}, nil
	case table[0] == '(':
		return Source{SQL: table}, nil
	}
	name, ok := splitName(table, driver)
	if !ok {
		return Source{}, sqlerr.New("INVALID_OPTIONS", "option dbtable is %q; it must be a name, or a query in parentheses", table)
	}
	return Source{SQL: quoteName(name, driver), Name: name}, nil
}

// splitName returns the parts of a dotted name, each of which may be in double quotes or backquotes.
func splitName(text string, driver Driver) (parts []string, ok bool) {
	for more := true; more; {
		var part string
		if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "`") {
			if part, text, ok = cutQuoted(text); !ok {
				return nil, false
			}
			if text, more = strings.CutPrefix(text, "."); !more && text != "" {
				return nil, false
			}
		} else {
			part, text, more = strings.Cut(text, ".")
			part = driver.Fold(part)
		}
		if part == "" || strings.Contains(part, "\x00") {
			return nil, false
		}
		parts = append(parts, part)
	}
	return parts, true
}

func cutQuoted(text string) (name, rest string, ok bool) {
	quote := text[:1]
	for rest = text; strings.HasPrefix(rest, quote); {
		if _, rest, ok = strings.Cut(rest[1:], quote); !ok {
			return "", "", false
		}
	}
	return strings.ReplaceAll(text[1:len(text)-len(rest)-1], quote+quote, quote), rest, true
}

func quoteName(name []string, driver Driver) string {
	quoted := make([]string, len(name))
	for i, part := range name {
		quoted[i] = driver.Quote(part)
	}
	return strings.Join(quoted, ".")
}

// Address returns where the table's database is.
func (t *Table) Address() Address {
	return t.address
}

func (t *Table) connect(ctx context.Context, writing bool) (Conn, error) {
	permitted := fs.CheckRemote(ctx)
	if file, local := t.address.Location(); local {
		permitted = fs.CheckRead(ctx, file)
	}
	if permitted != nil {
		return nil, permitted
	}
	address := t.address
	address.Writing = writing
	conn, err := t.driver.Connect(ctx, address)
	if err != nil {
		return nil, t.failure(ctx, "CONNECTION", "connect to", err)
	}
	if t.init != "" {
		if err := conn.Exec(ctx, t.init); err != nil {
			return nil, t.failure(ctx, "CONNECTION", "run sessionInitStatement for", errors.Join(err, conn.Close()))
		}
	}
	return conn, nil
}

// limited returns a context that ends after the option queryTimeout.
func (t *Table) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if t.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, t.timeout, sqlerr.New("FAILED_JDBC.TIMEOUT", "%s took longer than queryTimeout, %v", t.address, t.timeout))
}

// failure says what could not be done with the table, unless err is nil or says so itself.
func (t *Table) failure(ctx context.Context, subclass sqlerr.Class, doing string, err error) error {
	switch {
	case err == nil || sqlerr.ClassOf(err) != "":
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return sqlerr.New("FAILED_JDBC."+subclass, "cannot %s %s in %s: %w", doing, t.name(), t.address, err)
}

func (t *Table) name() string {
	if t.source.Name == nil {
		return "the query"
	}
	return strings.Join(t.source.Name, ".")
}

// describe returns the columns with the types that they have if the user chooses none.
func (t *Table) describe(ctx context.Context, conn Conn) ([]Column, float64, error) {
	columns, rows, err := conn.Describe(ctx, t.source)
	for i := range columns {
		c := &columns[i]
		if c.Zone == nil {
			c.Zone = t.zone
		}
		if c.Wall && !t.preferNTZ {
			c.Type = types.Timestamp
		}
	}
	return columns, rows, t.failure(ctx, "LOAD_TABLE", "describe", err)
}

// match returns the position among columns of each field.
func (t *Table) match(fields types.Schema, columns []Column) ([]int, error) {
	positions := sources.MatchFields(fields, schemaOf(columns))
	for i, at := range positions {
		if at >= 0 {
			continue
		}
		var names []string
		for _, c := range columns {
			names = append(names, c.Name)
		}
		return nil, sqlerr.New("COLUMN_NOT_DEFINED_IN_TABLE", "%s in %s has no column %s", t.name(), t.address, fields[i].Name).
			WithHint(sqlerr.DidYouMean(fields[i].Name, names))
	}
	return positions, nil
}

func schemaOf(columns []Column) types.Schema {
	schema := make(types.Schema, len(columns))
	for i, c := range columns {
		schema[i] = types.Field{Name: c.Name, Type: c.Type}
	}
	return schema
}
