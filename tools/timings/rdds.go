package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// An rddJob is a feature in Go functions over structs, which have only the columns that the job needs.
type rddJob func(job) (answer, error)

// answerOf receives all elements of r, of which first gives the number that stands for each.
func answerOf[T any](j job, r *rdd.RDD[T], first func(T) int64) (got answer, err error) {
	for element, err := range r.All(j.ctx) {
		if err != nil {
			return got, err
		}
		got.add(first(element))
	}
	return got, nil
}

func answerOfCount(n int64, err error) (answer, error) {
	return answer{rows: 1, sum: n}, err
}

func plus(a, b int64) int64 {
	return a + b
}

func valueOf(p rdd.Pair[string, int64]) int64 {
	return p.Value
}

func filterRDD(j job) (answer, error) {
	type row struct {
		Depot  string
		Weight float64
	}
	rows, err := sql.ToRDD[row](j.ctx, j.parcels())
	if err != nil {
		return answer{}, err
	}
	return answerOfCount(rows.Filter(func(r row) bool { return r.Weight > 10 && r.Depot != "depot-7" }).Count(j.ctx))
}

func fetchRDD(j job) (answer, error) {
	parcels, err := sql.ToRDD[parcel](j.ctx, j.parcels())
	if err != nil {
		return answer{}, err
	}
	return answerOf(j, parcels, func(p parcel) int64 { return p.ID })
}

func csvRDD(j job) (answer, error) {
	lines := rdd.TextFile(j.session.RDDContext(), j.input("csv")).Filter(func(line string) bool { return !strings.HasPrefix(line, "id,") })
	ids := rdd.MapWith(lines, 0, func(_ *rdd.Task, _ int, line string) (rdd.Pair[string, int64], error) {
		fields := strings.SplitN(line, ",", 5)
		id, err := strconv.ParseInt(fields[0], 10, 64)
		return rdd.NewPair(fields[3], id), err
	})
	return answerOf(j, rdd.ReduceByKey(ids, plus), valueOf)
}

func groupRDD(j job) (answer, error) {
	type row struct {
		Receiver int64
		Weight   float64
	}
	type total struct {
		n      int64
		weight float64
	}
	rows, err := sql.ToRDD[row](j.ctx, j.parcels())
	if err != nil {
		return answer{}, err
	}
	ones := rdd.Map(rows, func(r row) rdd.Pair[int64, total] { return rdd.NewPair(r.Receiver, total{1, r.Weight}) })
	totals := rdd.ReduceByKey(ones, func(a, b total) total { return total{a.n + b.n, a.weight + b.weight} })
	return answerOf(j, totals, func(p rdd.Pair[int64, total]) int64 { return p.Value.n })
}

func distinctRDD(j job) (answer, error) {
	type row struct {
		ID, Sender, Receiver int64
		Depot, Note          string
		Weight               float64
	}
	rows, err := sql.ToRDD[row](j.ctx, j.parcels())
	if err != nil {
		return answer{}, err
	}
	return answerOfCount(rdd.Distinct(rows).Count(j.ctx))
}

func joinRDD(j job) (answer, error) {
	type row struct {
		ID, Sender int64
		Weight     float64
	}
	rows, err := sql.ToRDD[row](j.ctx, j.parcels())
	if err != nil {
		return answer{}, err
	}
	bySender := rdd.Map(rows, func(r row) rdd.Pair[int64, float64] { return rdd.NewPair(r.Sender, r.Weight) })
	byID := rdd.Map(rows, func(r row) rdd.Pair[int64, float64] { return rdd.NewPair(r.ID, r.Weight) })
	lighter := func(p rdd.Pair[int64, rdd.Joined[float64, float64]]) bool { return p.Value.Left < p.Value.Right }
	return answerOfCount(rdd.Join(bySender, byID).Filter(lighter).Count(j.ctx))
}

func sortRDD(j job) (answer, error) {
	type row struct {
		ID   int64
		Note string
	}
	rows, err := sql.ToRDD[row](j.ctx, j.parcels())
	if err != nil {
		return answer{}, err
	}
	return answerOf(j, rdd.SortBy(rows, func(r row) string { return r.Note }, rdd.Ascending), func(r row) int64 { return r.ID })
}

func windowRDD(j job) (answer, error) {
	type row struct {
		ID, Sender, Sent int64
	}
	rows, err := sql.ToRDD[row](j.ctx, j.parcels().SelectExpr("id", "sender", "unix_seconds(sent) AS sent"))
	if err != nil {
		return answer{}, err
	}
	bySender := rdd.GroupBy(rows, func(r row) int64 { return r.Sender })
	secondLatest := rdd.FlatMap(bySender, func(p rdd.Pair[int64, []row]) []row {
		latestFirst := slices.Clone(p.Value)
		slices.SortFunc(latestFirst, func(a, b row) int { return cmp.Or(cmp.Compare(b.Sent, a.Sent), cmp.Compare(a.ID, b.ID)) })
		return latestFirst[1:min(2, len(latestFirst))]
	})
	return answerOf(j, secondLatest, func(r row) int64 { return r.ID })
}

// stringsRDD finds the word as a Go programmer would, without a regular expression.
func stringsRDD(j job) (answer, error) {
	notes, err := sql.ToRDD[string](j.ctx, j.parcels().Select("note"))
	if err != nil {
		return answer{}, err
	}
	words := rdd.Map(notes, func(note string) rdd.Pair[string, int64] {
		words, _, _ := strings.Cut(note, " #")
		return rdd.NewPair(strings.ToUpper(words[strings.LastIndexByte(words, ' ')+1:]), int64(1))
	})
	return answerOf(j, rdd.ReduceByKey(words, plus), valueOf)
}

func writeParquetRDD(j job) (answer, error) {
	parcels, err := sql.ToRDD[parcel](j.ctx, j.parcels())
	if err != nil {
		return answer{}, err
	}
	written, err := j.writeByLastDigit(sql.FromRDD(j.session, parcels))
	if err != nil {
		return answer{}, err
	}
	return answerOfCount(sql.First[int64](j.ctx, written))
}

func cacheRDD(j job) (answer, error) {
	parcels, err := sql.ToRDD[parcel](j.ctx, j.parcels())
	if err != nil {
		return answer{}, err
	}
	if _, err := parcels.Cache().Count(j.ctx); err != nil {
		return answer{}, err
	}
	return answerOfCount(parcels.Filter(func(p parcel) bool { return p.Weight > 10 }).Count(j.ctx))
}
