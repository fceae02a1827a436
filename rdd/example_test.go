package rdd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gosql/gosql/rdd"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	c, err := rdd.NewContext(rdd.Config{Master: "local[2]"})
	check(err)
	defer func() { check(c.Close()) }()

	lines := rdd.Parallelize(c, []string{"to be or", "not to be"}, 2)
	words := rdd.FlatMapSeq(lines, rdd.Words)
	ones := rdd.Map(words, func(word string) rdd.Pair[string, int] { return rdd.NewPair(word, 1) })
	counts := rdd.ReduceByKey(ones, func(a, b int) int { return a + b })

	sorted, err := rdd.SortByKey(counts, rdd.Ascending).Collect(context.Background())
	check(err)
	fmt.Println(sorted)
	// Output: [{be 2} {not 1} {or 1} {to 2}]
}

func ExampleLeftOuterJoin() {
	c, err := rdd.NewContext(rdd.Config{})
	check(err)
	defer func() { check(c.Close()) }()

	orders := rdd.Parallelize(c, []rdd.Pair[int, string]{{Key: 1, Value: "tea"}, {Key: 2, Value: "jam"}}, 0)
	prices := rdd.Parallelize(c, []rdd.Pair[int, float64]{{Key: 1, Value: 3.5}}, 0)

	joined := rdd.SortByKey(rdd.LeftOuterJoin(orders, prices), rdd.Ascending)
	for order, err := range rdd.Values(joined).All(context.Background()) {
		check(err)
		fmt.Println(order.Left, order.Right.Valid, order.Right.Value)
	}
	// Output:
	// tea true 3.5
	// jam false 0
}

func ExampleMapWith() {
	c, err := rdd.NewContext(rdd.Config{})
	check(err)
	defer func() { check(c.Close()) }()

	type lookup struct {
		names   *rdd.Broadcast[map[int64]string]
		unknown *rdd.Accumulator[int]
	}
	env := lookup{rdd.NewBroadcast(map[int64]string{1: "one", 2: "two"}), rdd.NewCounter[int]()}
	named := rdd.MapWith(rdd.Range(c, 1, 4, 1, 0), env, func(t *rdd.Task, env lookup, n int64) (string, error) {
		name, ok := env.names.Value()[n]
		if !ok {
			env.unknown.Add(t, 1)
		}
		return name, nil
	})
	check(named.CheckPortable())

	names, err := named.Collect(context.Background())
	check(err)
	fmt.Printf("%q, %d unknown\n", names, env.unknown.Value())
	// Output: ["one" "two" ""], 1 unknown
}

func ExampleRDD_Lineage() {
	c, err := rdd.NewContext(rdd.Config{})
	check(err)
	defer func() { check(c.Close()) }()

	even := rdd.Range(c, 0, 100, 1, 2).Filter(func(n int64) bool { return n%2 == 0 }).Cache()
	fmt.Print(rdd.Union(even.Repartition(5), even).Lineage())
	// Output:
	// (7) Union #4
	//     (5) Repartition #3, shuffled
	//         (2) Filter #2, persisted to memory
	//          |  Range #1
	//     (2) Filter #2, as above
}
