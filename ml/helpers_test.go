package ml_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
)

func newSession(t testing.TB, options ...sql.Option) *sql.Session {
	t.Helper()
	s, err := sql.NewSession(append([]sql.Option{sql.WithMaster("local[2]"), sql.WithWarehouse(t.TempDir())}, options...)...)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func query(t testing.TB, s *sql.Session, text string) *sql.DataFrame {
	t.Helper()
	df, err := s.SQL(t.Context(), text)
	check(t, err)
	return df
}

func wantRows(t *testing.T, df *sql.DataFrame, want string) {
	t.Helper()
	rows, err := df.Collect(t.Context())
	check(t, err)
	if got := fmt.Sprint(rows); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// wantError requires err to have a class, and to mention something.
func wantError(t *testing.T, err error, class, mention string) {
	t.Helper()
	if sql.ErrorClass(err) != class || !strings.Contains(err.Error(), mention) {
		t.Errorf("got %v, want %s about %q", err, class, mention)
	}
}

func failureOf(t *testing.T, df *sql.DataFrame) error {
	_, err := df.Collect(t.Context())
	return err
}

// with returns an estimator after a change to it.
func with[E any](estimator E, change func(E)) E {
	change(estimator)
	return estimator
}

// differ reports whether two values differ, but for floats that are within a tolerance.
func differ(a, b any, tolerance float64) bool {
	x := reflect.Indirect(reflect.ValueOf(a))
	y := reflect.Indirect(reflect.ValueOf(b))
	switch x.Kind() {
	case reflect.Float64:
		return !(math.Abs(x.Float()-y.Float()) <= tolerance*max(1, math.Abs(y.Float())))
	case reflect.Slice:
		for i := range min(x.Len(), y.Len()) {
			if differ(x.Index(i).Interface(), y.Index(i).Interface(), tolerance) {
				return true
			}
		}
		return x.Len() != y.Len()
	case reflect.Map: // keys that only a has do not count
		for _, key := range y.MapKeys() {
			if !x.MapIndex(key).IsValid() || differ(x.MapIndex(key).Interface(), y.MapIndex(key).Interface(), tolerance) {
				return true
			}
		}
		return false
	case reflect.Invalid:
		return y.IsValid()
	case reflect.Struct:
		for i := range x.NumField() {
			if differ(x.Field(i).Interface(), y.Field(i).Interface(), tolerance) {
				return true
			}
		}
		return false
	}
	return a != b
}

// A sample is a row that suits every estimator.
type sample struct {
	Features      []float64
	Label, Rating float64
	Colour        string
	User, Item    int64
}

func samples(n int) []sample {
	r := rand.New(rand.NewPCG(1, 2))
	rows := make([]sample, n)
	for i := range rows {
		x := []float64{r.NormFloat64(), 100 + 10*r.NormFloat64(), float64(r.IntN(4))}
		rows[i] = sample{Features: x, Rating: 2*x[0] - x[2] + r.NormFloat64(), User: r.Int64N(50) - 5, Item: r.Int64N(30) << 40}
		if rows[i].Rating > 0 {
			rows[i].Label = 1
		}
		rows[i].Colour = []string{"red", "green", "blue"}[min(int(math.Abs(rows[i].Rating)/1.5), 2)]
	}
	return rows
}

// estimators returns one of each kind for samples, by the name of its fixture.
func estimators() map[string]ml.Estimator {
	lasso := with(ml.NewLinearRegression(), func(e *ml.LinearRegression) { e.LabelCol, e.RegParam, e.ElasticNetParam = "rating", 0.1, 1 })
	return map[string]ml.Estimator{
		"kmeans":      with(ml.NewKMeans(), func(e *ml.KMeans) { e.K, e.MaxIter = 4, 5 }),
		"linear":      lasso,
		"binomial":    with(ml.NewLogisticRegression(), func(e *ml.LogisticRegression) { e.Threshold = 0.3 }),
		"multinomial": with(ml.NewLogisticRegression(), func(e *ml.LogisticRegression) { e.LabelCol = "colour" }),
		"classifier":  with(ml.NewRandomForestClassifier(), func(e *ml.RandomForestClassifier) { e.LabelCol, e.NumTrees = "colour", 3 }),
		"regressor":   with(ml.NewRandomForestRegressor(), func(e *ml.RandomForestRegressor) { e.LabelCol, e.NumTrees, e.MaxDepth = "rating", 2, 7 }),
		"als":         with(ml.NewALS(), func(e *ml.ALS) { e.Rank, e.MaxIter = 3, 2 }),
		"implicit":    with(ml.NewALS(), func(e *ml.ALS) { e.Rank, e.MaxIter, e.ImplicitPrefs = 4, 2, true }),
		"pipeline": ml.NewPipeline(
			ml.NewStringIndexer("colour", "index"), ml.NewOneHotEncoder("index", "hot"),
			ml.NewVectorAssembler("features", "hot"), ml.NewStandardScaler("features", "features"), lasso),
	}
}
