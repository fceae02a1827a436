package rdd

// A Recipe is a value from which any process of the program can build an RDD. Its fields travel, and
// so must be portable: plain data, RDDs, broadcasts, accumulators, and functions that capture nothing.
type Recipe[T any] interface {
	// Build makes the RDD out of the fields, with any closures that it likes. It runs in the driver and
	// again in each executor, and must take the same steps each time and run no action.
	Build() *RDD[T]
}

// Build returns the RDD of a recipe. It is how generic code, whose function literals all capture their
// type arguments, and code that needs closures run on a cluster; see [RDD.CheckPortable].
func Build[T any](recipe Recipe[T]) *RDD[T] {
	built := recipe.Build()
	built.node.code = nil
	return built
}
