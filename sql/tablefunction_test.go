package sql_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/engine"
	_ "github.com/gosql/gosql/sql/postgres"
)

// linkLibrary registers, for one test, scaled_count(rows [, factor]), which counts in an action of its own,
// and models that are the number of their rows, which with_model(m, rows) adds as a column.
func linkLibrary(t *testing.T) (runs *atomic.Int64) {
	before := engine.Linked.Load()
	runs = new(atomic.Int64)
	t.Cleanup(func() {
		_ = engine.Linked.Update(func(library *engine.Library) error {
			*library = before
			return nil
		})
	})
	sql.RegisterTableFunction(sql.TableFunction{
		Name:   "scaled_count",
		Params: []sql.Param{sql.TableParam("rows"), sql.ConstantParam("factor", types.BigInt).Optional()},
		Plan: func(_ context.Context, call *sql.TableCall) (*sql.DataFrame, error) {
			return call.Session.Defer("scaled_count", types.Schema{{Name: "value", Type: types.BigInt}}, func(ctx context.Context) (*sql.DataFrame, error) {
				runs.Add(1)
				n, err := call.Tables["rows"].Count(ctx)
				if factor, given := call.Values["factor"].(int64); given {
					n *= factor
				}
				return sql.FromSlice(call.Session, []int64{n}), err
			}), nil
		},
	})
	sql.RegisterTableFunction(sql.TableFunction{
		Name:   "with_model",
		Params: []sql.Param{sql.NameParam("model"), sql.TableParam("rows")},
		Plan: func(_ context.Context, call *sql.TableCall) (*sql.DataFrame, error) {
			model, err := call.ReadModel(call.Values["model"].(string))
			return call.Tables["rows"].WithColumn("model", sql.Lit(string(model))), err
		},
	})
	sql.RegisterModelTrainer(sql.ModelTrainer{
		Fit: func(ctx context.Context, algorithm string, options map[string]string, rows *sql.DataFrame) ([]byte, error) {
			runs.Add(1)
			n, err := rows.Count(ctx)
			return fmt.Append(nil, algorithm, options, n), err
		},
		Describe: func(model []byte) ([][2]string, error) { return [][2]string{{"text", string(model)}}, nil },
	})
	return runs
}

// outcome returns the rows of a statement, or the class of its error.
func outcome(t *testing.T, session *sql.Session, text string) string {
	var rows []sql.Row
	df, err := session.SQL(t.Context(), text)
	if err == nil {
		rows, err = df.Collect(t.Context())
	}
	if err != nil {
		return sql.ErrorClass(err)
	}
	return fmt.Sprint(rows)
}

func librarySession(t *testing.T, dialect string) *sql.Session {
	session, err := sql.NewSession(sql.WithWarehouse(t.TempDir()), sql.WithConfig("gosql.dialect", dialect))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestLibraryStatements(t *testing.T) {
	runs := linkLibrary(t)
	steps := []struct {
		text, want string
		runs       int64
	}{
		{"CREATE TEMP VIEW t AS SELECT * FROM range(3)", "[]", 0},
		{"SELECT * FROM scaled_count(TABLE t)", "[[3]]", 1},
		{"SELECT c.value FROM scaled_count(TABLE(t), 2) c", "[[6]]", 1},
		{"SELECT * FROM scaled_count(factor => '5', rows => TABLE (SELECT * FROM t WHERE id > 0))", "[[10]]", 1},
		{"WITH a AS (SELECT * FROM t), b AS (SELECT x.id FROM a x, a y) SELECT max(id), max(value) FROM a, scaled_count(TABLE b)", "[[2 9]]", 1},
		{"SELECT (SELECT max(value) FROM scaled_count(TABLE (SELECT * FROM scaled_count(TABLE t))))", "[[1]]", 2},
		{"CREATE VIEW v AS SELECT * FROM scaled_count(TABLE (SELECT 1), 7)", "[]", 0},
		{"SELECT * FROM v", "[[7]]", 1},
		{"DESCRIBE SELECT * FROM v", "[[value bigint <nil>]]", 0},
		{"EXPLAIN SELECT * FROM v", "Scan scaled_count", 0},
		{"SELECT * FROM scaled_count(t)", "UNEXPECTED_INPUT_TYPE", 0},
		{"SELECT * FROM scaled_count(TABLE t, 1.5)", "UNEXPECTED_INPUT_TYPE", 0},
		{"SELECT * FROM scaled_count(TABLE t, NULL)", "UNEXPECTED_INPUT_TYPE", 0},
		{"SELECT * FROM scaled_count(TABLE t, fact => 1)", "UNRECOGNIZED_PARAMETER_NAME", 0},
		{"SELECT * FROM scaled_count(factor => 1)", "REQUIRED_PARAMETER_NOT_FOUND", 0},
		{"SELECT * FROM t, LATERAL scaled_count(TABLE t, id)", "NON_FOLDABLE_ARGUMENT", 0},
		{"SELECT * FROM t, LATERAL scaled_count(TABLE (SELECT t.id))", "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY", 0},
		{"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT 1 FROM scaled_count(TABLE r)) SELECT * FROM r", "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY", 0},

		{"SHOW MODELS", "[]", 0},
		{"EXPLAIN CREATE MODEL m USING a AS SELECT * FROM t", "Range", 0},
		{"CREATE MODEL M USING Algo OPTIONS (K '3', seed = 1) AS SELECT * FROM t", "[]", 1},
		{"CREATE MODEL m USING a AS SELECT 1", "MODEL_ALREADY_EXISTS", 0},
		{"CREATE MODEL IF NOT EXISTS m USING a AS SELECT 1", "[]", 0},
		{"CREATE MODEL n USING a OPTIONS ('k' 1, 'K' 2) AS SELECT 1", "DUPLICATE_KEY", 0},
		{"CREATE MODEL db.n USING a AS SELECT 1", "INVALID_SCHEMA_OR_RELATION_NAME", 0},
		{"SELECT * FROM with_model('../m', TABLE t)", "INVALID_SCHEMA_OR_RELATION_NAME", 0},
		{"DESCRIBE MODEL m", "[[text algomap[k:3 seed:1] 3]]", 0},
		{"CACHE TABLE p AS SELECT p.* FROM with_model(m, TABLE t) p JOIN t USING (id) WHERE id = 1", "[]", 0},
		{"CREATE OR REPLACE MODEL m USING b AS SELECT 1", "[]", 1},
		{"SELECT * FROM p", "[[1 bmap[] 1]]", 0},
		{"SHOW MODELS", "[[m]]", 0},
		{"DROP MODEL m", "[]", 0},
		{"DROP MODEL m", "MODEL_NOT_FOUND", 0},
		{"DROP MODEL IF EXISTS m", "[]", 0},
		{"SELECT * FROM p", "MODEL_NOT_FOUND", 0},
	}
	for _, dialect := range []string{"spark", "postgres"} {
		session := librarySession(t, dialect)
		for _, step := range steps {
			got := outcome(t, session, step.text)
			matches := got == step.want || strings.HasPrefix(step.text, "EXPLAIN") && strings.Contains(got, step.want)
			if ran := runs.Swap(0); !matches || ran != step.runs {
				t.Errorf("%s: %s\ngave %s in %d runs, want %s in %d", dialect, step.text, got, ran, step.want, step.runs)
			}
		}
	}
}

func TestMissingLibraryIsNamed(t *testing.T) {
	session := librarySession(t, "spark")
	for text, folder := range map[string]string{
		"CREATE MODEL m USING kmeans AS SELECT 1": "gosql/ml",
		"SHOW MODELS": "gosql/ml",
		"SELECT * FROM predict(m, TABLE (SELECT 1))": "gosql/ml",
		"SELECT * FROM pagerank(TABLE (SELECT 1))":   "gosql/graph",
	} {
		if _, err := session.SQL(t.Context(), text); err == nil || !strings.Contains(err.Error(), folder) {
			t.Errorf("%s: got %v, want an error that names %s", text, err, folder)
		}
	}
}
