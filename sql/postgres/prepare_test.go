package postgres_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/internal/dialecttest"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/postgres"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

func TestParameterTypes(t *testing.T) {
	session := engineWithTables(t)
	for text, want := range map[string]string{
		"SELECT $1":          "[text] [text]",
		"SELECT $2::int + 1": "[text int4] [int4]",
		"SELECT id FROM people WHERE id = $1 AND born > $2 AND active = $3":  "[int4 date bool] [int4]",
		"SELECT id FROM people WHERE name = ANY($1) LIMIT $2 OFFSET $3":      "[_text int8 int8] [int4]",
		"SELECT id FROM people WHERE id IN ($1, $2) OR $3":                   "[int4 int4 bool] [int4]",
		"SELECT id FROM people WHERE score BETWEEN $1 AND $2":                "[float8 float8] [int4]",
		"SELECT $1 = ANY(tags), name LIKE $2, name || $3 FROM people":        "[text text text] [bool bool text]",
		"SELECT age + $1, age / $2, mod(age, $3) FROM people":                "[int4 int4 int4] [int4 int4 int4]",
		"SELECT amount * $1, placed + $2, placed > $3 FROM orders":           "[numeric interval timestamp] [numeric timestamp bool]",
		"SELECT $1, coalesce(age, $1) FROM people":                           "[int4] [int4 int4]",
		"SELECT CASE WHEN $1 THEN $2 ELSE born END FROM people":              "[bool date] [date]",
		"SELECT substr(name, $1, $2), round(score::numeric, $3) FROM people": "[int4 int4 int4] [text numeric]",
		"SELECT date_trunc($1, placed), to_char(placed, $2) FROM orders":     "[text text] [timestamp text]",
		"SELECT (SELECT max(id) FROM orders WHERE quantity = $1)":            "[int2] [int8]",
		"SELECT * FROM generate_series(1, $1)":                               "[int4] [int4]",
		"SELECT now() - $1::interval":                                        "[interval] [timestamptz]",
		"INSERT INTO orders VALUES ($1, $2, $3, $4, $5)":                     "[int8 int4 numeric int2 timestamp] []",
		"INSERT INTO orders (placed, id) VALUES ($1, 1), ($2, $3)":           "[timestamp timestamp int8] []",
		"CREATE TABLE t AS SELECT id FROM people WHERE id = $1":              "[int4] []",
	} {
		statement := session.Begin(context.Background(), engine.Parameters{})
		node, err := statement.Settings.Dialect.Statement(text, statement.ParserOptions())
		if err != nil {
			t.Fatal(err)
		}
		signature, err := command.Prepare(statement, node, nil)
		if got := fmt.Sprint(typeNames(signature.Parameters), typeNames(signature.Columns.Types())); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func typeNames(list []*types.Type) (names []string) {
	for _, t := range list {
		reported, _ := pgtypes.Of(t)
		names = append(names, reported.Name)
	}
	return names
}

func engineWithTables(t *testing.T) *engine.Session {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	settings, err := config.Default().With("gosql.dialect", postgres.Name)
	check(err)
	shared := &engine.Engine{Memory: memory.BudgetWithin(1 << 30)}
	shared.Warehouse, err = catalog.Open(t.TempDir())
	check(err)
	shared.Cluster, err = rdd.NewContext(rdd.Config{Master: "local[1]", Memory: shared.Memory})
	check(err)
	t.Cleanup(func() { check(shared.Cluster.Close()) })
	session := shared.NewSession(settings)
	for _, text := range dialecttest.Tables(t) {
		statement := session.Begin(context.Background(), engine.Parameters{})
		node, err := settings.Dialect.Statement(text, statement.ParserOptions())
		check(err)
		_, err = command.Run(statement, node)
		check(err)
	}
	return session
}
