// Package rdd holds resilient distributed datasets: typed, lazy, partitioned collections, and the
// scheduler that computes them.
//
// Make a [Context], and an [RDD] from [Parallelize], [Range], [TextFile] or [New]. A transformation
// describes a new RDD and does no work. Those that keep the element type are methods, such as
// [RDD.Filter]; the others are functions, such as [Map], [ReduceByKey] and [Join], because a Go method
// has no type parameters. An action, such as [RDD.Collect] or [Sum], runs a job, which the scheduler
// cuts into stages at shuffles, with one task for each partition. Whatever is lost on the way is
// computed again from its lineage.
//
// Functions run in parallel, and may run again for the same element. They must not change the elements
// they are given, which a cache or a shuffle may still hold. A panic in one is the action's error.
//
// [Pipe], [Shuffle], [RunJob] and [Stream] are the primitives that all else is built on, SQL included.
package rdd
