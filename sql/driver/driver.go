// Package driver makes gosql a driver of database/sql, under the name "gosql".
//
//	import _ "github.com/gosql/gosql/sql/driver"
//
//	db, err := sql.Open("gosql", "")
//
// The data source name is a URL query, such as "master=local[2]&warehouse=/data/tables", and may be
// empty. Its keys are master, warehouse, app_name, memory_limit (in bytes), and any setting, such as
// spark.sql.session.timeZone.
//
// All connections of a DB share one session, so a temporary view or a SET holds for the whole pool.
// Parameters are ? or :name. RowsAffected is the number of rows that a statement wrote.
//
// A transaction is READ COMMITTED, and stages its writes until Commit publishes them all at once.
// After a statement of it has failed, it can only be rolled back.
//
// Values have these Go types:
//
//	TINYINT, SMALLINT, INT, BIGINT   int64
//	FLOAT, DOUBLE                    float64
//	BOOLEAN, STRING, BINARY          bool, string, []byte
//	DATE, TIMESTAMP_NTZ              time.Time in UTC
//	TIMESTAMP                        time.Time in the session's zone
//	DECIMAL                          string, with all its digits; a scalar.Decimal can scan it
//	all others                       string, as CAST gives it
package driver

import (
	"context"
	stdsql "database/sql"
	"database/sql/driver"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

func init() {
	stdsql.Register("gosql", Driver{})
}

// Driver is the driver that the package registers.
type Driver struct{}

// Open returns a connection with a session of its own. database/sql uses OpenConnector instead.
func (Driver) Open(name string) (driver.Conn, error) {
	session, err := newSession(name)
	if err != nil {
		return nil, err
	}
	return &conn{session: session, owns: true}, nil
}

// OpenConnector returns a connector with a new session, which closing the DB closes.
func (Driver) OpenConnector(name string) (driver.Connector, error) {
	session, err := newSession(name)
	if err != nil {
		return nil, err
	}
	return &connector{session: session, owns: true}, nil
}

// NewConnector returns a connector, for OpenDB, whose connections use an existing session with its
// views and functions. Closing the DB leaves the session open.
func NewConnector(session *sql.Session) driver.Connector {
	return &connector{session: session}
}

func newSession(name string) (*sql.Session, error) {
	const invalid = "INVALID_CONF_VALUE"
	values, err := url.ParseQuery(name)
	if err != nil {
		return nil, sqlerr.New(invalid, "the data source name is not of the form key=value&key=value: %w", err)
	}
	var options []sql.Option
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values.Get(key)
		if len(values[key]) > 1 || value == "" {
			return nil, sqlerr.New(invalid, "the data source name must give %s one value", key).WithHint("The form is warehouse=/data/tables&master=local[2].")
		}
		switch key {
		case "master":
			options = append(options, sql.WithMaster(value))
		case "warehouse":
			options = append(options, sql.WithWarehouse(value))
		case "app_name":
			options = append(options, sql.WithAppName(value))
		case "memory_limit":
			limit, err := strconv.ParseInt(value, 10, 64)
			if err != nil {
				return nil, sqlerr.New(invalid, "memory_limit is a number of bytes, not %q", value)
			}
			options = append(options, sql.WithMemoryLimit(limit))
		default:
			if !strings.Contains(key, ".") {
				return nil, sqlerr.New(invalid, "the data source name has the unknown key %s", key).WithHint("The keys are master, warehouse, app_name, memory_limit, and the settings.")
			}
			options = append(options, sql.WithConfig(key, value))
		}
	}
	return sql.NewSession(options...)
}

type connector struct {
	session *sql.Session
	owns    bool
}

func (c *connector) Connect(context.Context) (driver.Conn, error) {
	if c.session == nil {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE", "the session is nil")
	}
	return &conn{session: c.session}, nil
}

func (c *connector) Driver() driver.Driver {
	return Driver{}
}

func (c *connector) Close() error {
	return (&conn{session: c.session, owns: c.owns}).Close()
}
