package ml_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
)

func TestKMeansFindsSeparateClusters(t *testing.T) {
	// Far from the origin, and one cluster is a hundredth the size of the others.
	df := query(t, newSession(t), `SELECT c, array(1e9 + 100 * c + id % 2, -50D * (c % 2)) AS features
		FROM (SELECT id, if(id < 6, 5, id DIV 2 % 5) AS c FROM range(3006))`)
	for seed := range int64(5) {
		m := must(with(ml.NewKMeans(), func(e *ml.KMeans) { e.K = 6 }).Fit(t.Context(), df, seed))
		slices.Sort(m.Sizes)
		if !m.Converged || differ(m.Cost, 3006*0.25, 1e-9) || !slices.Equal(m.Sizes, []int64{6, 600, 600, 600, 600, 600}) {
			t.Errorf("seed %d gives %+v", seed, m)
		}
		wantRows(t, m.Transform(df).SelectExpr("count(DISTINCT prediction)", "count(DISTINCT c, prediction)"), "[[6 6]]")
	}
	if m := must(with(ml.NewKMeans(), func(e *ml.KMeans) { e.K, e.InitMode = 12, "random" }).Fit(t.Context(), df, 0)); m.Cost != 0 {
		t.Errorf("a center for each distinct point costs %v", m.Cost)
	}
}

func TestLinearRegressionOnAwkwardFeatures(t *testing.T) {
	s := newSession(t)
	for features, want := range map[string][]float64{
		"array(x, z)":           {2, -3, 5},
		"array(x, 0.1, z)":      {2, 0, -3, 5},
		"array(x, x, z)":        {1, 1, -3, 5},
		"array(x + 1e12, z)":    {2, -3, 5 - 2e12},
		"array(x * 1e-9, z)":    {2e9, -3, 5},
		"array(int(x), int(z))": {2, -3, 5},
	} {
		df := query(t, s, "SELECT "+features+" AS features, 5 + 2 * x - 3 * z AS label FROM (SELECT double(id % 17) AS x, id % 5 AS z FROM range(5000))")
		m := must(ml.NewLinearRegression().Fit(t.Context(), df, 0))
		if differ(append(m.Coefficients, m.Intercept), want, 1e-6) || m.RMSE > 1e-3 || !m.Converged {
			t.Errorf("%s gives %+v", features, m)
		}
		wantRows(t, m.Transform(df).SelectExpr("max(abs(prediction - label)) < 1e-3"), "[[true]]")
	}
	m := must(ml.NewLinearRegression().Fit(t.Context(), query(t, s, "SELECT array(1, 2) AS features, 7 AS label"), 0))
	if m.Intercept != 7 || !slices.Equal(m.Coefficients, []float64{0, 0}) {
		t.Errorf("one row gives %+v", m)
	}
}

func TestClassifiersReturnLabelsAsTheyCame(t *testing.T) {
	s := newSession(t)
	for label, predictionType := range map[string]string{
		"x > 4":                          "boolean",
		"if(x > 4, 1, -1)":               "double",
		"10 * (x DIV 4) + 10":            "double",
		"elt(x DIV 4 + 1, 'é', '', 'b')": "string",
	} {
		df := query(t, s, "SELECT array(x, 3) AS features, "+label+" AS label FROM (SELECT int(id % 10) AS x FROM range(2500))")
		for _, e := range []ml.Estimator{ml.NewLogisticRegression(), ml.NewRandomForestClassifier()} {
			predicted := must(e.FitStage(t.Context(), df, 0)).Transform(df)
			wantRows(t, predicted.SelectExpr(
				"typeof(prediction)", "prediction = label", "array_max(probability) > 0.99",
				"abs(aggregate(probability, 0D, (a, b) -> a + b) - 1) < 1e-12").Distinct(), "[["+predictionType+" true true true]]")
		}
	}
}

func TestLogisticRegressionMatchesTheOddsOfEachGroup(t *testing.T) {
	df := query(t, newSession(t), "SELECT array(id % 2, id % 2) AS features, int(id DIV 2 % 10 < 2 + id % 2 * 4) AS label FROM range(2000)")
	m := must(with(ml.NewLogisticRegression(), func(e *ml.LogisticRegression) { e.Threshold = 0.7 }).Fit(t.Context(), df, 0))
	half := (math.Log(6.0/4) - math.Log(2.0/8)) / 2
	if differ(m.Coefficients, [][]float64{{half, half}}, 1e-5) || differ(m.Intercepts, []float64{math.Log(2.0 / 8)}, 1e-5) || !m.Converged {
		t.Errorf("got %+v", m)
	}
	wantRows(t, m.Transform(df).SelectExpr("round(probability[1], 4) AS p", "prediction").Distinct().OrderBy("p"), "[[0.2 0] [0.6 0]]")
}

func TestFailingToConvergeIsReported(t *testing.T) {
	df := sql.FromSlice(newSession(t), samples(500))
	for _, most := range []int{1, 300} {
		for i, training := range []ml.Training{
			must(with(ml.NewKMeans(), func(e *ml.KMeans) { e.K, e.MaxIter = 7, most }).Fit(t.Context(), df, 0)).Training,
			must(with(ml.NewLogisticRegression(), func(e *ml.LogisticRegression) { e.MaxIter = most }).Fit(t.Context(), df, 0)).Training,
			must(with(ml.NewLinearRegression(), func(e *ml.LinearRegression) { e.MaxIter, e.RegParam, e.ElasticNetParam = most, 0.001, 1 }).Fit(t.Context(), df, 0)).Training,
		} {
			if training.Converged != (most > 1) || training.Iterations < 1 || training.Iterations > most {
				t.Errorf("estimator %d, with MaxIter %d: %+v", i, most, training)
			}
		}
	}
}

func TestOneTreeLearnsAStepFunction(t *testing.T) {
	df := query(t, newSession(t), "SELECT array(id % 3, id % 200) AS features, 1e9 + id % 200 DIV 7 AS label FROM range(6000)")
	e := with(ml.NewRandomForestRegressor(), func(e *ml.RandomForestRegressor) {
		e.NumTrees = 1
		e.Bootstrap = false
		e.MaxBins = 256
		e.MaxDepth = 30
	})
	m := must(e.Fit(t.Context(), df, 0))
	wantRows(t, m.Transform(df).SelectExpr("max(abs(prediction - label))"), "[[0]]")
	if nodes := len(m.Trees[0].Left); nodes != 2*29-1 || !slices.Equal(m.FeatureImportances, []float64{0, 1}) {
		t.Errorf("29 steps take %d nodes, with the importances %v", nodes, m.FeatureImportances)
	}
	for _, stop := range []func(){func() { e.MaxDepth = 0 }, func() { e.MinInstancesPerNode = 3001 }, func() { e.MinInfoGain = 100 }} {
		e.MaxDepth, e.MinInstancesPerNode, e.MinInfoGain = 5, 1, 0
		stop()
		if tree := must(e.Fit(t.Context(), df, 0)).Trees[0]; len(tree.Left) != 1 || differ(tree.Values[0]-1e9, 13.79, 1e-6) {
			t.Errorf("%+v gives %+v", e, tree)
		}
	}
}

func TestRecommendationsAreTheHighestPredictions(t *testing.T) {
	type pick struct {
		Item   int64
		Rating float64
	}
	s := newSession(t)
	df := query(t, s, "SELECT id % 7 - 3 AS `user`, id % 2500 * 1000003 AS item, xxhash64(id) % 5 AS rating FROM range(8000)")
	m := must(with(ml.NewALS(), func(e *ml.ALS) { e.Rank, e.MaxIter = 4, 2 }).Fit(t.Context(), df, 0))
	rows := must(sql.Collect[struct {
		User            int64
		Recommendations []pick
	}](t.Context(), m.RecommendForAllUsers(s, 5)))
	if len(rows) != 7 {
		t.Fatalf("got %d users", len(rows))
	}
	for i, row := range rows {
		var want []pick
		for k, item := range m.Items.IDs {
			want = append(want, pick{item, floats.Dot(m.Users.Values[i*4:][:4], m.Items.Values[k*4:][:4])})
		}
		slices.SortStableFunc(want, func(a, b pick) int { return cmp.Compare(b.Rating, a.Rating) })
		if row.User != int64(i-3) || differ(row.Recommendations, want[:5], 1e-12) {
			t.Errorf("got %v, want %v", row, want[:5])
		}
	}
	asked := query(t, s, "SELECT * FROM VALUES (1, 0), (1, 1000003), (99, 0), (1, 5) AS t(`user`, item)")
	wantRows(t, m.RecommendForUserSubset(asked, 2).SelectExpr("`user`", "size(recommendations)"), "[[1 2]]")
	wantRows(t, m.RecommendForItemSubset(asked, 100).SelectExpr("item", "size(recommendations.`user`)").OrderBy("item"), "[[0 7] [1000003 7]]")
	wantRows(t, m.RecommendForAllItems(s, 1).SelectExpr("count(recommendations[0].rating)"), "[[2500]]")
	wantError(t, failureOf(t, m.RecommendForAllUsers(s, 0)), "INVALID_PARAMETER_VALUE", "at least 1")

	wantRows(t, m.Transform(asked).SelectExpr("isnan(prediction)"), "[[false] [false] [true] [true]]")
	m.ColdStartStrategy = "drop"
	wantRows(t, m.Transform(asked).Select("item"), "[[0] [1000003]]")
}
