package ml_test

import (
	"slices"
	"testing"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
)

// A fitted is a model and what it makes of its rows.
type fitted struct {
	Model       ml.Transformer
	Predictions []sql.Row
}

func fitAll(t *testing.T, df *sql.DataFrame) map[string]fitted {
	t.Helper()
	all := map[string]fitted{}
	for name, estimator := range estimators() {
		model, err := estimator.FitStage(t.Context(), df, 7)
		check(t, err)
		predictions, err := model.Transform(df).Select("prediction").Take(t.Context(), 3000)
		check(t, err)
		all[name] = fitted{model, predictions}
	}
	return all
}

func wantSame(t *testing.T, got, want map[string]fitted, tolerance float64) {
	t.Helper()
	for name := range want {
		if differ(got[name], want[name], tolerance) {
			t.Errorf("%s: got\n%.900v\nwant\n%.900v", name, got[name].Model, want[name].Model)
		}
	}
}

func partitioned(s *sql.Session, rows []sample, partitions int) *sql.DataFrame {
	return sql.FromRDD(s, rdd.Parallelize(s.RDDContext(), rows, partitions))
}

func TestPartitionsChangeOnlyRounding(t *testing.T) {
	rows := samples(34_001) // enough for one partition to be spread over the cores
	s := newSession(t)
	want := fitAll(t, partitioned(s, rows, 1))
	wantSame(t, fitAll(t, partitioned(s, rows, 1)), want, 0)
	wantSame(t, fitAll(t, partitioned(newSession(t, sql.WithMaster("local[5]")), rows, 13)), want, 1e-9)
}

func TestMain(m *testing.M) {
	cluster.Init()
	m.Run()
}

func TestClusterGivesTheSameModels(t *testing.T) {
	rows := samples(34_001)
	local := newSession(t)
	remote := newSession(t, sql.WithMaster("local-cluster[2,1]"))
	wantSame(t, fitAll(t, partitioned(remote, rows, 3)), fitAll(t, partitioned(local, rows, 3)), 0)

	derive := func(s *sql.Session) []any {
		df := sql.FromSlice(s, rows[:500])
		clustered := must(ml.NewKMeans().Fit(t.Context(), df, 0)).Transform(df)
		validated := must(ml.NewCrossValidator(ml.NewBinaryEvaluator(), ml.NewLogisticRegression()).Fit(t.Context(), df, 0))
		return []any{
			validated, must(ml.NewMulticlassEvaluator().Evaluate(t.Context(), validated.Transform(df))),
			must(ml.NewClusteringEvaluator().Evaluate(t.Context(), clustered)),
			must(must(ml.NewALS().Fit(t.Context(), df, 0)).RecommendForAllUsers(s, 2).Collect(t.Context())),
		}
	}
	if got, want := derive(remote), derive(local); differ(got, want, 1e-9) {
		t.Errorf("got %v, want %v", got, want)
	}
	_, err := ml.NewKMeans().Fit(t.Context(), query(t, remote, "SELECT array(nullif(id, 7)) AS features FROM range(100000)"), 0)
	wantError(t, err, "ML_INVALID_FEATURE", "column features has NULL")
}

func TestRowsThatOutgrowMemory(t *testing.T) {
	rows := slices.Repeat(samples(1000), 60)
	want := fitAll(t, partitioned(newSession(t), rows, 2))
	wantSame(t, fitAll(t, partitioned(newSession(t, sql.WithMemoryLimit(2<<20)), rows, 2)), want, 0)
}

func TestSeedChangesRandomModels(t *testing.T) {
	df := sql.FromSlice(newSession(t), samples(500))
	for _, name := range []string{"kmeans", "classifier", "als"} {
		if e := estimators()[name]; !differ(must(e.FitStage(t.Context(), df, 1)), must(e.FitStage(t.Context(), df, 2)), 1e-6) {
			t.Errorf("%s ignores its seed", name)
		}
	}
}
