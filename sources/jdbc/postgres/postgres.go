// Package postgres lets the jdbc source use PostgreSQL. Import it for that effect.
package postgres

import (
	"context"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/jdbc"
)

func init() {
	jdbc.Register("postgres", driver{})
}

type driver struct{}

const connectTimeout = 30 * time.Second

// parameterNames has libpq's name for the parameters that the Java driver spells otherwise.
var parameterNames = map[string]string{"currentSchema": "search_path", "ApplicationName": "application_name", "connectTimeout": "connect_timeout"}

func (driver) Connect(ctx context.Context, address jdbc.Address) (jdbc.Conn, error) {
	config, err := pgconn.ParseConfig(libpqURL(address))
	if malformed, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		malformed.ConnString = address.String()
	}
	if err != nil {
		return nil, err
	}
	if address.Password != "" {
		config.Password = address.Password
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	config.RuntimeParams["client_encoding"], config.RuntimeParams["DateStyle"] = "UTF8", "ISO"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "gosql"
	}
	c, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return conn{c}, nil
}

func libpqURL(address jdbc.Address) string {
	query := url.Values{}
	for name, values := range address.URL.Query() {
		if renamed := parameterNames[name]; renamed != "" {
			name = renamed
		}
		query[name] = values
	}
	if ssl := query.Get("ssl"); query.Has("ssl") && !query.Has("sslmode") && !strings.EqualFold(ssl, "false") {
		query.Set("sslmode", "verify-full")
	}
	query.Del("ssl")
	if address.User != "" {
		query.Set("user", address.User)
	}
	location := *address.URL
	location.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	return location.String()
}

func (driver) Quote(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func (driver) Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, name)
}

func (d driver) Parameter(n int, x columnar.Value, compared *jdbc.Column) (string, any, bool) {
	name := d.TypeName(x.Type)
	switch {
	case x.Type.Kind == types.KindString && (!utf8.ValidString(x.Text) || strings.Contains(x.Text, "\x00")):
		return "", nil, false
	case compared.Wall:
		name = "timestamp"
	case x.Type.Kind == types.KindString:
		name = "text"
	}
	v := x.Vector()
	_, ok := jdbc.Plain(v, 0, nil)
	return "$" + strconv.Itoa(n) + "::" + name, newEncoder(time.UTC).value(nil, v, 0), ok
}

var typeNames = map[types.Kind]string{
	types.KindBoolean: "boolean", types.KindTinyInt: "smallint", types.KindSmallInt: "smallint", types.KindInt: "integer",
	types.KindBigInt: "bigint", types.KindFloat: "real", types.KindDouble: "double precision", types.KindString: "text",
	types.KindBinary: "bytea", types.KindDate: "date", types.KindTimestamp: "timestamptz", types.KindTimestampNTZ: "timestamp",
}

func (d driver) TypeName(t *types.Type) string {
	switch {
	case t.Kind == types.KindDecimal || t.Bound != types.Unbounded:
		return t.String()
	case t.Kind == types.KindArray && !t.Elem.IsNested() && d.TypeName(t.Elem) != "":
		return d.TypeName(t.Elem) + "[]"
	}
	return typeNames[t.Kind]
}

type conn struct {
	pg *pgconn.PgConn
}

func (c conn) Exec(ctx context.Context, statement string) error {
	return c.pg.Exec(ctx, statement).Close()
}

func (c conn) Exists(ctx context.Context, table string) (bool, error) {
	result := c.pg.ExecParams(ctx, "SELECT 1 WHERE to_regclass($1) IS NOT NULL", [][]byte{[]byte(table)}, nil, nil, nil).Read()
	return len(result.Rows) > 0, result.Err
}

func (c conn) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	return c.pg.Close(ctx)
}
