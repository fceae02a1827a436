package ml_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
)

func TestBadFeatures(t *testing.T) {
	s := newSession(t)
	rows := func(features string) *sql.DataFrame {
		return query(t, s, "SELECT "+features+" AS features, id % 2 AS label FROM range(0, 40, 1, 2)")
	}
	for _, e := range []ml.Estimator{
		ml.NewKMeans(), ml.NewLinearRegression(), ml.NewLogisticRegression(), ml.NewRandomForestClassifier(),
		ml.NewRandomForestRegressor(), ml.NewStandardScaler("features", "scaled"),
	} {
		model := must(e.FitStage(t.Context(), rows("array(id, id % 3)"), 0))
		for _, c := range []struct{ features, class, mention string }{
			{"if(id = 33, NULL, array(id, 1))", "ML_INVALID_FEATURE", "column features has NULL"},
			{"if(id = 0, NULL, array(id, 1))", "ML_INVALID_FEATURE", "column features has NULL"},
			{"array(id, nullif(id, 33))", "ML_INVALID_FEATURE", "column features has NULL at index 1"},
			{"array(if(id = 33, double('NaN'), id), 1)", "ML_INVALID_FEATURE", "column features has NaN at index 0"},
			{"array(1, if(id = 33, double('-inf'), id))", "ML_INVALID_FEATURE", "column features has an infinite value at index 1"},
			{"if(id = 33, array(1), array(id, 1))", "ML_INVALID_FEATURE", "vector of 1 features, where 2"},
			{"if(id >= 20, array(1), array(id, 1))", "ML_INVALID_FEATURE", "vector of 1 features, where 2"},
			{"array()", "ML_INVALID_FEATURE", "column features has a vector of"},
			{"id", "DATATYPE_MISMATCH", "column features must be an array of numbers, but is BIGINT"},
			{"array('1', '2')", "DATATYPE_MISMATCH", "ARRAY<STRING>"},
		} {
			_, err := e.FitStage(t.Context(), rows(c.features), 0)
			wantError(t, err, c.class, c.mention)
			wantError(t, failureOf(t, model.Transform(rows(c.features))), c.class, c.mention)
		}
		_, err := e.FitStage(t.Context(), rows("array(id)").Drop("features"), 0)
		wantError(t, err, "UNRESOLVED_COLUMN", "features")
	}
	assembler := ml.NewVectorAssembler("label", "features")
	wantError(t, failureOf(t, assembler.Transform(rows("nullif(id, 7)"))), "ML_INVALID_FEATURE", "column features has NULL")
	wantError(t, failureOf(t, assembler.Transform(rows("'1'"))), "DATATYPE_MISMATCH", "StringIndexer")
	wantError(t, failureOf(t, ml.NewVectorAssembler().Transform(rows("1"))), "INVALID_PARAMETER_VALUE", "inputCols")
	wantError(t, failureOf(t, ml.KMeansModel{FeaturesCol: "features"}.Transform(rows("array(1)"))), "ML_INVALID_MODEL", "KMeansModel")
}

func TestBadInput(t *testing.T) {
	df := sql.FromSlice(newSession(t), samples(1200))
	set := func(column, value string) *sql.DataFrame { return df.WithColumn(column, sql.Expr(value)) }
	binomial := with(ml.NewLogisticRegression(), func(e *ml.LogisticRegression) { e.Family = "binomial" })
	for _, c := range []struct {
		estimator      ml.Estimator
		df             *sql.DataFrame
		class, mention string
	}{
		{ml.NewKMeans(), df.Limit(1), "ML_CANNOT_FIT", "k is 2, but the input has only 1 rows"},
		{ml.NewKMeans(), set("features", "array(rating * 0)"), "ML_CANNOT_FIT", "only 1 distinct points"},
		{ml.NewKMeans(), set("features", "array(rating * 1e200)"), "ML_CANNOT_FIT", "overflow"},
		{ml.NewLinearRegression(), set("features", "array(rating * 1e200)"), "ML_CANNOT_FIT", "overflow"},
		{ml.NewLinearRegression(), set("features", "sequence(0, 4096)").Limit(1), "LIMIT_EXCEEDED", "4097 features"},
		{ml.NewLinearRegression(), set("label", "colour"), "DATATYPE_MISMATCH", "column label must be a number"},
		{ml.NewLinearRegression(), set("label", "nullif(label, 1)"), "ML_INVALID_LABEL", "column label has NULL"},
		{ml.NewLogisticRegression(), set("label", "nullif(colour, 'red')"), "ML_INVALID_LABEL", "column label has NULL"},
		{ml.NewLogisticRegression(), set("label", "rating"), "ML_INVALID_LABEL", "whole number"},
		{ml.NewLogisticRegression(), set("label", "1"), "ML_INVALID_LABEL", "only one class"},
		{binomial, set("label", "colour"), "ML_INVALID_LABEL", "3 classes"},
		{ml.NewRandomForestClassifier(), set("label", "string(rating)"), "LIMIT_EXCEEDED", "more than 1000 classes"},
		{ml.NewRandomForestRegressor(), set("label", "double('NaN')"), "ML_INVALID_LABEL", "column label has NaN"},
		{ml.NewRandomForestRegressor(), set("label", "rating * 1e300"), "ML_CANNOT_FIT", "overflow"},
		{ml.NewALS(), set("user", "colour"), "DATATYPE_MISMATCH", "column user must be of an integer type"},
		{ml.NewALS(), set("item", "nullif(item, 0)"), "ML_INVALID_FEATURE", "column item has NULL"},
		{ml.NewALS(), set("rating", "double('NaN')"), "ML_INVALID_LABEL", "column rating has NaN"},
		{with(ml.NewALS(), func(e *ml.ALS) { e.RegParam = 0 }), df.Limit(20), "ML_CANNOT_FIT", "regParam"},
		{ml.NewOneHotEncoder("rating", "v"), df, "ML_INVALID_FEATURE", "whole number"},
		{ml.NewOneHotEncoder("item", "v"), df, "LIMIT_EXCEEDED", "column item"},
		{&ml.LinearRegression{}, df, "INVALID_PARAMETER_VALUE", "featuresCol"},
		{with(ml.NewKMeans(), func(e *ml.KMeans) { e.K = 0 }), df, "INVALID_PARAMETER_VALUE", "k of KMeans must be at least 1"},
		{with(ml.NewKMeans(), func(e *ml.KMeans) { e.Tol = math.NaN() }), df, "INVALID_PARAMETER_VALUE", "finite"},
		{with(ml.NewRandomForestRegressor(), func(e *ml.RandomForestRegressor) { e.FeatureSubsetStrategy = "1.5" }), df, "INVALID_PARAMETER_VALUE", "1.5"},
		{ml.NewPipeline(nil), df, "INVALID_PARAMETER_VALUE", "stage 1"},
	} {
		model, err := c.estimator.FitStage(t.Context(), c.df, 0)
		wantError(t, err, c.class, c.mention)
		if model != nil {
			t.Errorf("%v came with a model", err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, e := range estimators() {
		_, err := e.FitStage(t.Context(), df.Filter("rating > 100"), 0)
		wantError(t, err, "ML_EMPTY_INPUT", "empty")
		if _, err := e.FitStage(cancelled, df, 0); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, when cancelled: %v", name, err)
		}
	}
}
