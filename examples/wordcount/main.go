// Wordcount prints how often each word of a text occurs, the most frequent first.
//
//	wordcount [-master MASTER] FILE
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/cluster"
)

type wordCount = rdd.Pair[string, int]

func main() {
	cluster.Init()
	master := flag.String("master", "", "where to run; the default is where gosql submit says, or local[*]")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: wordcount [-master MASTER] FILE")
		os.Exit(2)
	}
	if err := run(context.Background(), *master, flag.Arg(0), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, master, path string, stdout io.Writer) (err error) {
	c, err := rdd.NewContext(rdd.Config{Master: master, AppName: "wordcount"})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Close()) }()

	out := bufio.NewWriter(stdout)
	for count, err := range countWords(rdd.TextFile(c, path)).All(ctx) {
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(out, "%s\t%d\n", count.Key, count.Value); err != nil {
			return err
		}
	}
	return out.Flush()
}

func countWords(lines *rdd.RDD[string]) *rdd.RDD[wordCount] {
	words := rdd.FlatMapSeq(lines, rdd.Words)
	ones := rdd.Map(words, func(word string) wordCount { return rdd.NewPair(word, 1) })
	counts := rdd.ReduceByKey(ones, func(a, b int) int { return a + b })
	return counts.SortFunc(func(a, b wordCount) int {
		return cmp.Or(b.Value-a.Value, strings.Compare(a.Key, b.Key))
	})
}
