package postgres_test

import (
	"context"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/dialecttest"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres"
)

func TestLimits(t *testing.T) {
	session := dialecttest.NewSession(t, postgres.Name)
	deep := parser.MaxDepth + 1
	for name, query := range map[string]string{
		"arrays":     "SELECT ARRAY" + strings.Repeat("[", deep) + strings.Repeat("]", deep),
		"casts":      "SELECT 1" + strings.Repeat("::int", parser.MaxChain+1),
		"operators":  "SELECT 1" + strings.Repeat(" ^ 1", parser.MaxChain+1),
		"prefixes":   "SELECT " + strings.Repeat("@ ", deep) + "1",
		"dimensions": "SELECT NULL::int" + strings.Repeat("[]", deep),
		"repetition": "SELECT " + strings.Repeat("left('a', ", 40) + "1" + strings.Repeat(")::int", 40),
		"shared":     "SELECT " + strings.Repeat("(", 40) + "true" + strings.Repeat(" BETWEEN SYMMETRIC true AND false)", 40),
	} {
		if _, err := session.SQL(context.Background(), query); sqlerr.ClassOf(err) != sqlerr.LimitExceeded {
			t.Errorf("%s: got %.200v, want a limit", name, err)
		}
	}
}

// FuzzStatement checks that no text makes the front end or the analyzer fail without a reason.
func FuzzStatement(f *testing.F) {
	for _, seed := range []string{
		`SELECT DISTINCT ON (1) "a"::text || E'\x41', $$b$$ FROM (VALUES (1)) t(a) ORDER BY 1, -a FETCH FIRST ROW ONLY`,
		`SELECT ARRAY(SELECT g FROM generate_series(1, 3) g ORDER BY 1 DESC)[1:2], 1 = ANY('{1}'), (1, 2) IN ((1, 2))`,
		`SELECT to_char(now() AT TIME ZONE 'UTC', 'FMDay'), 'a' ~* '[[:alpha:]]\y', '{"a":1}'::json ->> 'a', unnest(ARRAY[1])`,
		`SELECT 'pg_class'::regclass, to_char(1.5, 'S990.9'), to_date('1', 'DD'), interval '1 day' BETWEEN '1 hour' AND '1 mon'`,
	} {
		f.Add(seed)
	}
	session := dialecttest.NewSession(f, postgres.Name)
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.HasPrefix(text, "SELECT") {
			t.Skip("other statements could write")
		}
		if _, err := session.SQL(context.Background(), text); err != nil && sqlerr.ClassOf(err) == sqlerr.Internal {
			t.Fatal(err)
		}
	})
}
