package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

const beginRepeatable = "BEGIN ISOLATION LEVEL REPEATABLE READ;"

func (c conn) ExportSnapshot(ctx context.Context) (string, error) {
	const export = beginRepeatable + "SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_export_snapshot()"
	results, err := c.pg.Exec(ctx, export).ReadAll()
	if isUnsupported(err) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

// isUnsupported reports whether err is from a server that speaks PostgreSQL's protocol, but lacks what it was asked.
func isUnsupported(err error) bool {
	const featureNotSupported, syntaxOrAccess = "0A", "42"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (strings.HasPrefix(refusal.Code, featureNotSupported) || strings.HasPrefix(refusal.Code, syntaxOrAccess))
}

func (c conn) ImportSnapshot(ctx context.Context, name string) error {
	quoted, err := c.pg.EscapeString(name)
	if err != nil {
		return err
	}
	if err := c.Exec(ctx, beginRepeatable+"SET TRANSACTION SNAPSHOT '"+quoted+"'"); err != nil {
		return errors.Join(err, c.Exec(ctx, "ROLLBACK"))
	}
	return nil
}
