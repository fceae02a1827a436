package ml_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
)

// A fitting is a case of testdata/comparison/cases.json.
type fitting struct {
	Name, Algorithm, Train, Test, Label, Metric string
	Options                                     map[string]any
	Timed                                       bool
}

func readJSON[T any](t testing.TB, name string) (value T) {
	check(t, json.Unmarshal(must(os.ReadFile("testdata/comparison/"+name)), &value))
	return value
}

func comparisonSession(t testing.TB, rows int) *sql.Session {
	s := newSession(t)
	for _, err := range s.Script(t.Context(), "", fmt.Sprintf("DECLARE size = %dL;\n%s", rows, must(os.ReadFile("testdata/comparison/data.sql")))) {
		check(t, err)
	}
	return s
}

func (c fitting) create() string {
	options := []string{"seed 0"}
	for name, value := range c.Options {
		options = append(options, fmt.Sprintf("%s '%v'", name, value))
	}
	if c.Label != "" && c.Algorithm != "als" {
		options = append(options, "labelCol '"+c.Label+"'")
	}
	return fmt.Sprintf("CREATE OR REPLACE MODEL m USING %s OPTIONS (%s) AS SELECT * FROM %s", c.Algorithm, strings.Join(options, ", "), c.Train)
}

func (c fitting) quality(t testing.TB, s *sql.Session) []float64 {
	switch m := must(ml.Lookup[*ml.SQLModel](t.Context(), s, "m")).Fitted.(type) {
	case *ml.KMeansModel:
		return []float64{m.Cost}
	case *ml.LinearRegressionModel:
		return append(m.Coefficients, m.Intercept)
	case *ml.LogisticRegressionModel:
		return append(slices.Concat(m.Coefficients...), m.Intercepts...)
	}
	metric := map[string]string{"accuracy": "avg(double(prediction = %s))", "rmse": "sqrt(avg(pow(prediction - %s, 2)))"}[c.Metric]
	return must(sql.Collect[float64](t.Context(), query(t, s, fmt.Sprintf("SELECT "+metric+" FROM predict(m, TABLE %s)", c.Label, c.Test))))
}

// TestAgainstSpark compares with the results of Spark 4.1's MLlib, which bench/cmd/ml --record writes.
func TestAgainstSpark(t *testing.T) {
	spark := readJSON[struct {
		Rows    int
		Results map[string]struct{ Quality []float64 }
	}](t, "spark.json")
	s := comparisonSession(t, spark.Rows)
	query(t, s, "CACHE TABLE points")
	for _, c := range readJSON[[]fitting](t, "cases.json") {
		query(t, s, c.create())
		got := c.quality(t, s)
		want := spark.Results[c.Name].Quality
		if len(got) != len(want) {
			t.Fatalf("%s: got %v, and Spark %v", c.Name, got, want)
		}
		worse, allowed := got[0]/want[0]-1, 0.02
		switch c.Metric {
		case "coefficients":
			worse = floats.Distance(got, want, math.Inf(1))
			allowed = 1e-4
		case "accuracy":
			worse = -worse
		}
		t.Logf("%s: %s worse by %.2g", c.Name, c.Metric, worse)
		if !(worse <= allowed) {
			t.Errorf("%s: got %.6g, and Spark %.6g", c.Name, got, want)
		}
	}
}

// BenchmarkFit is for profiles. bench/cmd/ml times the same cases beside Spark.
func BenchmarkFit(b *testing.B) {
	s := comparisonSession(b, 1_000_000)
	for _, c := range readJSON[[]fitting](b, "cases.json") {
		if !c.Timed {
			continue
		}
		b.Run(c.Name, func(b *testing.B) {
			query(b, s, "CACHE TABLE "+c.Train)
			for b.Loop() {
				query(b, s, c.create())
			}
		})
	}
}
