package main

import (
	"github.com/gosql/gosql/graph"
	"github.com/gosql/gosql/ml"
	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
	"github.com/gosql/gosql/sql/streaming"
)

// A frameJob is a feature in DataFrame steps. The rows of its result are the answer.
type frameJob func(job) (*sql.DataFrame, error)

func count() sql.Column {
	return F.Count(F.Lit(1)).As("n")
}

func filterFrame(j job) (*sql.DataFrame, error) {
	return j.parcels().Filter(F.Col("weight").Gt(10).And(F.Col("depot").Ne("depot-7"))).Agg(count()), nil
}

func fetchFrame(j job) (*sql.DataFrame, error) {
	return j.parcels(), nil
}

func textFrame(format string) frameJob {
	return func(j job) (*sql.DataFrame, error) {
		return j.session.Read().Format(format).Load(j.input(format)).
			GroupBy("depot").
			Agg(F.Sum(F.Col("id")).As("ids"), F.Avg(F.Col("weight")).As("weight"), F.Max(F.Col("sent")).As("sent")).
			Select("ids", "depot", "weight", "sent"), nil
	}
}

func groupFrame(j job) (*sql.DataFrame, error) {
	return j.parcels().GroupBy("receiver").Agg(count(), F.Sum(F.Col("weight")).As("weight")).Select("n", "receiver", "weight"), nil
}

func distinctFrame(j job) (*sql.DataFrame, error) {
	return j.parcels().Distinct().Agg(count()), nil
}

func joinFrame(j job) (*sql.DataFrame, error) {
	return j.parcels().As("a").
		Join(j.parcels().As("b"), F.Col("a.sender").Eq(F.Col("b.id"))).
		Filter(F.Col("a.weight").Lt(F.Col("b.weight"))).
		Agg(count()), nil
}

func sortFrame(j job) (*sql.DataFrame, error) {
	return j.parcels().Select("id", "note").OrderBy("note", "id"), nil
}

func windowFrame(j job) (*sql.DataFrame, error) {
	latestFirst := sql.PartitionBy("sender").OrderBy(F.Col("sent").Desc(), "id")
	return j.parcels().WithColumn("n", F.RowNumber().Over(latestFirst)).Filter(F.Col("n").Eq(2)).Select("id"), nil
}

func stringsFrame(j job) (*sql.DataFrame, error) {
	word := F.Upper(F.RegexpExtract(F.Col("note"), F.Lit("([a-z]+) #"), F.Lit(1)))
	return j.parcels().GroupBy(word.As("word")).Agg(count()).Select("n", "word"), nil
}

func writeParquetFrame(j job) (*sql.DataFrame, error) {
	return j.writeByLastDigit(j.parcels())
}

func (j job) writeByLastDigit(parcels *sql.DataFrame) (*sql.DataFrame, error) {
	err := parcels.WithColumn("digit", F.Col("id").Mod(10)).Write().PartitionBy("digit").Parquet(j.ctx, j.output())
	return j.session.Read().Parquet(j.output()).Agg(count()), err
}

func writeCSVFrame(j job) (*sql.DataFrame, error) {
	return j.parcels().Agg(count()), j.parcels().Write().CSV(j.ctx, j.output())
}

func cacheFrame(j job) (*sql.DataFrame, error) {
	cached := j.parcels().Cache()
	_, err := cached.Count(j.ctx)
	return cached.Filter(F.Col("weight").Gt(10)).Agg(count()), err
}

func streamFrame(j job) (*sql.DataFrame, error) {
	counts := streaming.Read(j.session).Format("parquet").Load(j.input("parquet")).GroupBy("depot").Agg(count()).Select("n", "depot")
	query, err := streaming.Write(counts).OutputMode(streaming.Complete).Trigger(streaming.AvailableNow()).Start(j.ctx, j.output())
	if err != nil {
		return nil, err
	}
	err = query.Wait(j.ctx)
	return j.session.Read().Parquet(j.output()), err
}

func modelFrame(j job) (*sql.DataFrame, error) {
	regression := ml.NewLinearRegression()
	regression.LabelCol = "weight"
	model, err := ml.NewPipeline(ml.NewVectorAssembler("sender", "receiver"), regression).Fit(j.ctx, j.parcels(), 0)
	if err != nil {
		return nil, err
	}
	return model.Transform(j.parcels()).Filter(F.Col("prediction").Gt(1)).Agg(count()), nil
}

func graphFrame(j job) (*sql.DataFrame, error) {
	g, err := graph.FromEdges(j.ctx, j.parcels().Select(F.Col("sender").As("src"), F.Col("receiver").As("dst")))
	if err != nil {
		return nil, err
	}
	defer g.Close()
	components, err := g.ConnectedComponents(j.ctx)
	if err != nil {
		return nil, err
	}
	return components.Agg(F.Count(F.Col("component")).Distinct()), nil
}
