package pgwire

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/internal/pgconfig"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres"
)

func initialSettings(settings *config.Settings, readOnly bool) (*config.Settings, error) {
	const dialect = "gosql.dialect"
	values := map[string]string{}
	if !slices.Contains(settings.Given(), dialect) {
		values[dialect] = postgres.Name
	}
	if readOnly {
		values[pgconfig.DefaultReadOnly] = "on"
	}
	return settings.WithAll(values)
}

// derived is what a connection has worked out from one state of its settings.
type derived struct {
	from                 *config.Settings
	readOnly             bool
	timeout, idleTimeout time.Duration
	// reported are the settings that the client was last told of.
	reported *config.Settings
}

func (c *conn) settings() *derived {
	if now := c.session.State.Load().Settings; now != c.derived.from {
		c.derived.from = now
		c.derived.readOnly = c.server.config.ReadOnly || pgconfig.Find(pgconfig.ReadOnly).Value(now) == "on"
		c.derived.timeout = pgconfig.Duration(now, pgconfig.StatementTimeout)
		c.derived.idleTimeout = pgconfig.Duration(now, pgconfig.IdleTimeout)
	}
	return &c.derived
}

func (c *conn) zone() *time.Location {
	return c.settings().from.Zone
}

func (c *conn) reportSettings() {
	d := c.settings()
	if d.reported == d.from {
		return
	}
	for _, setting := range pgconfig.All() {
		if setting.Reported && (d.reported == nil || setting.Value(d.reported) != setting.Value(d.from)) {
			c.out.send(&pgproto3.ParameterStatus{Name: setting.Name, Value: setting.Value(d.from)})
		}
	}
	d.reported = d.from
}

// set changes a setting, or with nil resets it. A local change ends with the transaction.
func (c *conn) set(name string, value *string, local bool) error {
	key, err := pgconfig.Key(name)
	if err == nil && value != nil {
		var shown string
		if _, shown, err = pgconfig.Check(name, *value); strings.EqualFold(name, pgconfig.TimeZone) {
			shown = zoneName(shown)
		}
		value = &shown
	}
	if err != nil {
		return err
	}
	local = local || key == pgconfig.ReadOnly || key == pgconfig.Isolation
	if !local {
		delete(c.block.locals, key)
		return c.store(key, value)
	}
	if !c.block.open {
		c.warn("25P01", "this setting lasts only for a transaction, and none is in progress")
	}
	c.beginImplicit()
	before := c.settings().from
	if err := c.store(key, value); err != nil {
		return err
	}
	if c.block.locals == nil {
		c.block.locals = map[string]*string{}
	}
	if _, saved := c.block.locals[key]; !saved {
		c.block.locals[key] = nil
		if old, _ := before.Get(key); slices.ContainsFunc(before.Given(), func(given string) bool { return strings.EqualFold(given, key) }) {
			c.block.locals[key] = &old
		}
	}
	return nil
}

// store gives the engine a setting that has been checked. An empty key with no value resets all.
func (c *conn) store(key string, value *string) error {
	var node ast.Statement = &ast.Reset{Key: key}
	if value != nil {
		node = &ast.Set{Key: key, Value: *value, HasValue: true}
	}
	s := c.session.Begin(c.work, engine.Parameters{})
	if _, err := command.Run(s, node); err != nil || key != pgconfig.SearchPath && key != "" {
		return err
	}
	return c.followSearchPath(s)
}

// followSearchPath makes the first schema of search_path that exists the current one.
func (c *conn) followSearchPath(s *engine.Statement) error {
	current, err := s.Catalog()
	if err != nil {
		return err
	}
	path := pgconfig.Find(pgconfig.SearchPath).Value(c.settings().from)
	var schemas []string
	for name := range strings.SplitSeq(strings.ToLower(path), ",") {
		name = strings.Trim(name, `" `)
		if name == "public" && current.Databases[name] == nil {
			name = catalog.DefaultDatabase
		}
		if current.Databases[name] != nil {
			schemas = append(schemas, name)
		}
	}
	if schemas == nil {
		return sqlerr.New("SCHEMA_NOT_FOUND", "the search path %s names no schema that exists", path)
	}
	return c.session.State.Update(func(state *engine.State) error {
		state.Database, state.SearchPath = schemas[0], schemas[1:]
		return nil
	})
}

var zoneOffset = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i)(utc|gmt)?([+-]?)(\d\d?)(:\d\d)?$`) })

// zoneName returns the engine's name for a zone as PostgreSQL reads it: a bare number is hours east
// of Greenwich, and any other offset is west of it, as in POSIX.
func zoneName(name string) string {
	match := zoneOffset().FindStringSubmatch(name)
	if match == nil {
		if strings.EqualFold(name, "utc") || strings.EqualFold(name, "gmt") {
			return strings.ToUpper(name)
		}
		return name
	}
	hours, _ := strconv.Atoi(match[3]) // two digits
	bare, minutes := match[1] == "" && match[4] == "", cmp.Or(match[4], ":00")
	iso, posix := "-", "+"
	if bare != (match[2] == "-") {
		iso, posix = "+", "-"
	}
	if minutes == ":00" && hours <= 12 {
		return fmt.Sprintf("Etc/GMT%s%d", posix, hours)
	}
	return fmt.Sprintf("%s%02d%s", iso, hours, minutes)
}

// settingName reads the name of a setting, and reports whether that is one for the connection to
// handle. In other dialects it leaves gosql's own settings to them.
func (r *reader) settingName() (name string, ours bool) {
	if r.token.Kind != parser.NameToken {
		return "", false
	}
	name = r.dottedName().String()
	switch {
	case name == "time" && r.accept("ZONE"):
		name = pgconfig.TimeZone
	case name == "transaction" && r.accept("ISOLATION"):
		r.expect("LEVEL")
		name = pgconfig.Isolation
	case name == "session" && r.accept("AUTHORIZATION"):
		name = pgconfig.User
	}
	return name, r.inPostgres() || pgconfig.Find(name) != nil
}

// set reads the rest of SET.
func (r *reader) set() *statement {
	local := r.at("LOCAL")
	r.accept("LOCAL", "SESSION")
	if r.at("CHARACTERISTICS", "TRANSACTION") {
		prefix := ""
		if r.accept("CHARACTERISTICS") {
			r.expect("AS")
			prefix = "default_"
		}
		r.expect("TRANSACTION")
		modes := r.modes()
		return acting("SET", func(c *conn) error { return c.setModes(prefix, modes) })
	}
	if r.at("ROLE", "AUTHORIZATION") {
		r.unsupported("a change of user")
	}
	spelledZone := r.at("TIME")
	name, ours := r.settingName()
	switch {
	case spelledZone && (r.at("INTERVAL") || !r.inPostgres()):
		return nil
	case spelledZone && ours:
	case ours && r.accept("=", "TO"):
	case name == "names" && r.token.Kind == parser.StringToken:
		name = "client_encoding"
	case name == "schema" && r.token.Kind == parser.StringToken:
		name = pgconfig.SearchPath
	default:
		return nil
	}
	var value *string
	if !r.accept("DEFAULT") && (!spelledZone || !r.accept("LOCAL")) {
		value = new(r.settingValue())
	}
	return acting("SET", func(c *conn) error { return c.set(name, value, local) })
}

// settingValue reads the rest of the statement, without the quotes of its strings.
func (r *reader) settingValue() string {
	if r.atEnd() {
		r.fail("a value")
	}
	var value strings.Builder
	for end := r.token.Pos.Start; !r.atEnd(); {
		token := r.advance()
		if token.Kind == parser.UnclosedToken {
			r.fail("a closing quote")
		}
		if token.Pos.Start > end && token.Word != "," {
			value.WriteByte(' ')
		}
		end = token.Pos.End
		if token.Kind == parser.StringToken {
			value.WriteString(token.Value)
		} else {
			value.WriteString(token.Pos.Text())
		}
	}
	return value.String()
}

// reset reads the rest of RESET.
func (r *reader) reset() *statement {
	if r.accept("ALL") {
		return acting("RESET", (*conn).resetAll)
	}
	name, ours := r.settingName()
	if !ours {
		return nil
	}
	return acting("RESET", func(c *conn) error { return c.set(name, nil, false) })
}

// resetAll leaves the modes of the transaction as they are.
func (c *conn) resetAll() error {
	modes := map[string]string{}
	for _, name := range []string{pgconfig.ReadOnly, pgconfig.Isolation} {
		if value, given := c.settings().from.Get(name); given {
			modes[name] = value
		}
	}
	clear(c.block.locals)
	return cmp.Or(c.store("", nil), c.setModes("", modes))
}

// show reads the rest of SHOW.
func (r *reader) show() *statement {
	if r.accept("ALL") {
		if !r.atEnd() {
			return nil
		}
		return showing([]string{"name", "setting", "description"}, func(settings *config.Settings) (rows [][]string, _ error) {
			for _, setting := range pgconfig.All() {
				rows = append(rows, []string{setting.Name, setting.Value(settings), setting.Doc})
			}
			return rows, nil
		})
	}
	if r.at("TABLES", "VIEWS", "DATABASES", "SCHEMAS", "NAMESPACES", "CATALOGS", "FUNCTIONS", "STREAMS", "MODELS") {
		return nil
	}
	name, ours := r.settingName()
	if !ours || !r.atEnd() {
		return nil
	}
	if setting := pgconfig.Find(name); setting != nil {
		name = setting.Name
	}
	return showing([]string{name}, func(settings *config.Settings) ([][]string, error) {
		value, err := pgconfig.Get(settings, name)
		return [][]string{{value}}, err
	})
}

func showing(names []string, rowsOf func(*config.Settings) ([][]string, error)) *statement {
	schema := make(types.Schema, len(names))
	for i, name := range names {
		schema[i] = types.Field{Name: name, Type: types.String}
	}
	return &statement{columns: func(*conn) types.Schema { return schema }, run: func(c *conn, _ []columnar.Value) (*result, error) {
		s := c.session.Begin(c.work, engine.Parameters{})
		rows, err := rowsOf(s.Settings)
		values := make([][]columnar.Value, len(rows))
		for i, row := range rows {
			for _, cell := range row {
				values[i] = append(values[i], columnar.StringValue(cell))
			}
		}
		return &result{tag: "SHOW", query: s.Rows(schema, values)}, err
	}}
}
