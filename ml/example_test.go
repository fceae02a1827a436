package ml_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
)

func Example() {
	ctx := context.Background()
	session, err := sql.NewSession()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	trips := session.Range(0, 600, 1).
		SelectExpr("id % 20 AS miles", "elt(id % 3 + 1, 'bus', 'cab', 'tram') AS vehicle").
		SelectExpr("*", "2 + miles / 2 + if(vehicle = 'cab', 10, 0) AS label")

	var candidates []ml.Estimator
	for _, penalty := range []float64{1, 0.1, 0} {
		regression := ml.NewLinearRegression()
		regression.RegParam = penalty
		candidates = append(candidates, regression)
	}
	model, err := ml.NewPipeline(
		ml.NewStringIndexer("vehicle", "index"),
		ml.NewOneHotEncoder("index", "hot"),
		ml.NewVectorAssembler("miles", "hot"),
		ml.NewCrossValidator(ml.NewRegressionEvaluator(), candidates...),
	).Fit(ctx, trips, 42)
	if err != nil {
		log.Fatal(err)
	}

	fare, err := sql.First[float64](ctx, model.Transform(trips.Filter("miles = 8 AND vehicle = 'cab'")).Select("prediction"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", fare)
	// Output: 16.00
}
