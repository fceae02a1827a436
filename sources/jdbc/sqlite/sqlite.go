// Package sqlite lets the jdbc source use SQLite files. Import it for that effect.
package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	_ "modernc.org/sqlite" // registers with database/sql

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sources/jdbc"
	"github.com/gosql/gosql/sources/jdbc/internal/stdsql"
)

func init() {
	jdbc.Register("sqlite", driver{})
}

type driver struct{}

type conn struct {
	*stdsql.Conn
}

func (driver) Connect(ctx context.Context, address jdbc.Address) (jdbc.Conn, error) {
	mode := "rwc"
	if !address.Writing {
		// SQLite's own message does not say what is wrong with the file.
		if _, err := os.Stat(address.URL.Path); err != nil {
			return nil, err
		}
		// Unlike ro, this can undo what a writer that crashed left half done.
		mode = "rw&_pragma=query_only(1)"
	}
	path := "/" + strings.TrimPrefix(filepath.ToSlash(address.URL.Path), "/")
	location := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(30000)&mode=" + mode}
	db, err := sql.Open("sqlite", location.String())
	if err != nil {
		return nil, err
	}
	c, err := stdsql.Open(ctx, db)
	if err != nil {
		return nil, err
	}
	c.Adjust = refuseBlobs
	return conn{c}, nil
}

// A blob is bytes in a column that is not for them, which no decoder takes.
type blob []byte

func (b blob) String() string {
	return fmt.Sprintf("X'%X'", []byte(b))
}

func refuseBlobs(c *jdbc.Column, value any) any {
	if bytes, ok := value.([]byte); ok && c.Type.Kind != types.KindBinary && !c.Converted {
		return blob(bytes)
	}
	return value
}

// Quote uses backquotes, since SQLite takes an unknown name in double quotes for a string.
func (driver) Quote(name string) string {
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

func (driver) Fold(name string) string {
	return name
}

func (driver) Parameter(_ int, x columnar.Value, _ *jdbc.Column) (string, any, bool) {
	argument, ok := jdbc.Plain(x.Vector(), 0, nil)
	return "?", argument, ok && !math.IsNaN(x.Float) && utf8.ValidString(x.Text)
}

// floatDigits is how many digits of a decimal SQLite keeps in a numeric column.
const floatDigits = 15

func (driver) TypeName(t *types.Type) string {
	switch {
	case t.Kind == types.KindNull || t.Kind > types.KindTimestampNTZ:
		return ""
	case t.Kind == types.KindDecimal && t.Precision > floatDigits:
		return fmt.Sprintf("DECIMAL TEXT(%d,%d)", t.Precision, t.Scale) // the second word keeps its values as text
	case t.Kind == types.KindString && t.Bound == types.Unbounded:
		return "TEXT"
	case t.Kind == types.KindBinary:
		return "BLOB"
	}
	return t.SQL()
}

func (c conn) Exists(ctx context.Context, table string) (bool, error) {
	_, err := c.ColumnTypes(ctx, table)
	if err != nil && strings.Contains(err.Error(), "no such table") {
		return false, nil
	}
	return err == nil, err
}
