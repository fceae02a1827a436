// Package rdd holds resilient distributed datasets: typed, lazy, partitioned collections, and the
// scheduler that computes them.
//
// A transformation describes a new [RDD] and does no work. An action runs a job, which the
// scheduler cuts into stages at shuffles, with one task for each partition. Whatever is lost on
// the way is computed again from its lineage.
package rdd
