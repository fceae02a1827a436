package ml_test

import (
	"math"
	"testing"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
)

func TestAssembleAndScale(t *testing.T) {
	df := query(t, newSession(t), "SELECT * FROM VALUES (1, true, array(0.5, 4)), (3, true, array(1.5, 0)), (5, true, array(2.5, 2)) AS t(a, `b c`, v)")
	df = ml.NewVectorAssembler("a", "v", "b c").Transform(df)
	wantRows(t, df.Select("features"), "[[[1 0.5 4 1]] [[3 1.5 0 1]] [[5 2.5 2 1]]]")
	for want, change := range map[string]func(*ml.StandardScaler){
		"[[[0.5 0.5 2 0]]]": func(*ml.StandardScaler) {},
		"[[[-1 -1 1 0]]]":   func(e *ml.StandardScaler) { e.WithMean = true },
		"[[[-2 -1 2 0]]]":   func(e *ml.StandardScaler) { e.WithMean, e.WithStd = true, false },
	} {
		m := must(with(ml.NewStandardScaler("features", "scaled"), change).Fit(t.Context(), df, 0))
		wantRows(t, m.Transform(df).Select("scaled").Limit(1), want)
	}
}

func TestIndexAndEncode(t *testing.T) {
	s := newSession(t)
	known := query(t, s, "SELECT explode(array('c', 'b', 'c', 'a', NULL)) AS s")
	later := query(t, s, "SELECT explode(array('a', 'z', NULL, 'c')) AS s")
	indexer := ml.NewStringIndexer("s", "i")
	for order, want := range map[string]string{"frequencyDesc": "[[1] [0]]", "frequencyAsc": "[[0] [2]]", "alphabetDesc": "[[2] [0]]", "alphabetAsc": "[[0] [2]]"} {
		indexer.StringOrderType, indexer.HandleInvalid = order, "skip"
		wantRows(t, must(indexer.Fit(t.Context(), known, 0)).Transform(later).Select("i"), want)
	}
	m := must(ml.NewStringIndexer("s", "i").Fit(t.Context(), known, 0))
	wantError(t, failureOf(t, m.Transform(later)), "ML_UNSEEN_LABEL", `column s has the unseen label "z"`)
	wantError(t, failureOf(t, m.Transform(known)), "ML_INVALID_FEATURE", "column s has NULL")
	known = m.Transform(known.Filter("s IS NOT NULL"))
	m.HandleInvalid = "keep"
	later = m.Transform(later)
	wantRows(t, later.Select("i"), "[[1] [3] [3] [0]]")

	hot := must(ml.NewOneHotEncoder("i", "v").Fit(t.Context(), known, 0))
	wantRows(t, hot.Transform(known).Select("v"), "[[[1 0]] [[0 0]] [[1 0]] [[0 1]]]")
	wantError(t, failureOf(t, hot.Transform(later)), "ML_UNSEEN_LABEL", "column i has the unseen category 3")
	hot.HandleInvalid = "keep"
	wantRows(t, hot.Transform(later).Select("v"), "[[[0 1 0]] [[0 0 0]] [[0 0 0]] [[1 0 0]]]")
	hot.DropLast = false
	wantRows(t, hot.Transform(later).Select("v").Limit(2), "[[[0 1 0 0]] [[0 0 0 1]]]")
}

func TestEvaluators(t *testing.T) {
	df := query(t, newSession(t), `SELECT *, array(1 - score, score) AS probability, array(x) AS features
		FROM VALUES (1, 1, 0.9, 0), (0, 1, 0.8, 2), (1, 1, 0.8, 4), (0, 0, 0.3, 10), (0, 0, 0.1, 12) AS t(label, prediction, score, x)`)
	regression := func(metric string) ml.Evaluator {
		return with(ml.NewRegressionEvaluator(), func(e *ml.RegressionEvaluator) { e.MetricName, e.PredictionCol = metric, "score" })
	}
	classes := func(metric string) ml.Evaluator {
		return with(ml.NewMulticlassEvaluator(), func(e *ml.MulticlassEvaluator) { e.MetricName = metric })
	}
	for e, want := range map[ml.Evaluator]float64{
		regression("mse"):            0.79 / 5,
		regression("rmse"):           math.Sqrt(0.79 / 5),
		regression("mae"):            1.5 / 5,
		regression("r2"):             1 - 0.79/1.2,
		classes("accuracy"):          0.8,
		classes("weightedRecall"):    0.8,
		classes("weightedPrecision"): 0.6 + 0.4*2/3,
		classes("f1"):                0.8,
		ml.NewBinaryEvaluator():      5.5 / 6,
		&ml.BinaryEvaluator{LabelCol: "label", ScoreCol: "score", MetricName: "areaUnderPR"}: 0.5 + (1+2.0/3)/4,
		ml.NewClusteringEvaluator(): (5 - 10.0/122 - 4.0/82 - 10.0/50 - 4/(200.0/3) - 4/(308.0/3)) / 5,
	} {
		if got, err := e.Evaluate(t.Context(), df); err != nil || differ(got, want, 1e-12) {
			t.Errorf("%+v gives %v, %v; want %v", e, got, err, want)
		}
		_, err := e.Evaluate(t.Context(), df.Filter("x < 0"))
		wantError(t, err, "ML_EMPTY_INPUT", "no rows")
	}
	_, err := regression("mse").Evaluate(t.Context(), df.WithColumn("score", sql.Lit(math.NaN())))
	wantError(t, err, "ML_INVALID_FEATURE", "column score has NaN")
	_, err = classes("f1").Evaluate(t.Context(), df.WithColumn("label", sql.Lit("1")))
	wantError(t, err, "DATATYPE_MISMATCH", "both")
}

func TestCrossValidationPrefersWhatGeneralizes(t *testing.T) {
	df := sql.FromSlice(newSession(t), samples(300)).WithColumn("label", sql.Col("rating"))
	memorizer := with(ml.NewRandomForestRegressor(), func(e *ml.RandomForestRegressor) { e.NumTrees, e.Bootstrap, e.MaxDepth = 1, false, 20 })
	timid := with(ml.NewLinearRegression(), func(e *ml.LinearRegression) { e.RegParam = 100 })
	for _, metric := range []string{"rmse", "r2"} {
		evaluator := with(ml.NewRegressionEvaluator(), func(e *ml.RegressionEvaluator) { e.MetricName = metric })
		m := must(ml.NewCrossValidator(evaluator, memorizer, ml.NewLinearRegression(), timid).Fit(t.Context(), df, 0))
		if m.BestIndex != 1 || len(m.AvgMetrics) != 3 || differ(m.Best, must(ml.NewLinearRegression().Fit(t.Context(), df, 0)), 1e-12) {
			t.Errorf("by %s: %+v", metric, m)
		}
	}
	_, err := ml.NewCrossValidator(ml.NewRegressionEvaluator(), timid).Fit(t.Context(), df.Limit(2), 0)
	wantError(t, err, "ML_EMPTY_INPUT", "too few rows for 3 folds")
}
