// Package mysql lets the jdbc source use MySQL and MariaDB. Import it for that effect.
package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	client "github.com/go-sql-driver/mysql"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/jdbc"
	"github.com/gosql/gosql/sources/jdbc/internal/stdsql"
)

func init() {
	jdbc.Register("mysql", driver{})
}

type driver struct{}

type conn struct {
	*stdsql.Conn
}

// session makes TIMESTAMP values UTC, a value that does not fit an error, and the server wait for a slow reader.
const session = "SET time_zone = '+00:00', sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES'), net_write_timeout = 3600"

func (driver) Connect(ctx context.Context, address jdbc.Address) (jdbc.Conn, error) {
	config := client.NewConfig()
	config.User, config.Passwd, config.DBName = address.User, address.Password, strings.TrimPrefix(address.URL.Path, "/")
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(cmp.Or(address.URL.Hostname(), "localhost"), cmp.Or(address.URL.Port(), "3306"))
	config.Timeout = 30 * time.Second
	config.TLSConfig = "preferred"
	config.Logger = &client.NopLogger{}
	zeroIsNull, err := applyParameters(config, address.URL.Query())
	if err != nil {
		return nil, err
	}
	connector, err := client.NewConnector(config)
	if err != nil {
		return nil, err
	}
	c, err := stdsql.Open(ctx, sql.OpenDB(connector))
	if err != nil {
		return nil, err
	}
	if err := c.Exec(ctx, session); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	c.Adjust = func(column *jdbc.Column, value any) any { return adjust(column, value, zeroIsNull) }
	return conn{c}, nil
}

// tlsModes has the client's name for each sslMode.
var tlsModes = map[string]string{"disabled": "false", "preferred": "preferred", "required": "skip-verify", "verify_identity": "true"}

// applyParameters takes the parameters of a URL, which have the Java driver's names.
func applyParameters(config *client.Config, parameters url.Values) (zeroIsNull bool, err error) {
	for name := range parameters {
		value := strings.ToLower(parameters.Get(name))
		millis, notNumber := strconv.ParseUint(value, 10, 31)
		switch setting := name + "=" + strings.ReplaceAll(value, "_", ""); {
		case name == "sslMode" && tlsModes[value] != "":
			config.TLSConfig = tlsModes[value]
		case setting == "useSSL=false" && !parameters.Has("sslMode"):
			config.TLSConfig = tlsModes["disabled"]
		case setting == "useSSL=true" && !parameters.Has("sslMode"):
			config.TLSConfig = tlsModes["required"]
		case name == "connectTimeout" && notNumber == nil:
			config.Timeout = time.Duration(millis) * time.Millisecond
		case setting == "zeroDateTimeBehavior=converttonull":
			zeroIsNull = true
		case setting == "zeroDateTimeBehavior=exception", setting == "rewriteBatchedStatements=true", setting == "useUnicode=true",
			setting == "characterEncoding=utf8", setting == "characterEncoding=utf-8", setting == "allowPublicKeyRetrieval=true":
			// This is how the connection always is.
		default:
			return false, sqlerr.New("INVALID_OPTIONS", "the parameter %s of option url is not supported, or not with that value", name).
				WithHint("The parameters are sslMode, useSSL, connectTimeout and zeroDateTimeBehavior.")
		}
	}
	return zeroIsNull, nil
}

func (driver) Quote(name string) string {
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

func (driver) Fold(name string) string {
	return name
}

func (driver) Parameter(_ int, x columnar.Value, _ *jdbc.Column) (string, any, bool) {
	argument, ok := jdbc.Plain(x.Vector(), 0, nil)
	switch x.Type.Kind {
	case types.KindDecimal: // which as a string would be compared as a double
		return fmt.Sprintf("CAST(? AS DECIMAL(65, %d))", x.Type.Scale), argument, x.Type.Scale <= maxScale
	case types.KindString: // a character that the column's character set lacks would be an error
		ok = !strings.ContainsFunc(x.Text, func(r rune) bool { return r > unicode.MaxASCII })
	}
	return "?", argument, ok
}

const maxScale = 30

var typeNames = map[types.Kind]string{
	types.KindBoolean: "BOOLEAN", types.KindTinyInt: "TINYINT", types.KindSmallInt: "SMALLINT", types.KindInt: "INT",
	types.KindBigInt: "BIGINT", types.KindFloat: "FLOAT", types.KindDouble: "DOUBLE", types.KindString: "LONGTEXT CHARACTER SET utf8mb4",
	types.KindBinary: "LONGBLOB", types.KindDate: "DATE", types.KindTimestamp: "TIMESTAMP(6) NULL", types.KindTimestampNTZ: "DATETIME(6)",
}

func (driver) TypeName(t *types.Type) string {
	switch {
	case t.Kind == types.KindDecimal:
		return t.SQL()
	case t.Bound != types.Unbounded:
		return t.SQL() + " CHARACTER SET utf8mb4"
	}
	return typeNames[t.Kind]
}

func (c conn) Exists(ctx context.Context, table string) (bool, error) {
	const noSuchTable = 1146
	_, err := c.ColumnTypes(ctx, table)
	if refusal, ok := errors.AsType[*client.MySQLError](err); ok && refusal.Number == noSuchTable {
		return false, nil
	}
	return err == nil, err
}
