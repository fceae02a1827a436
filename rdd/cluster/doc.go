// Package cluster runs an application's tasks in other processes: on Spark Standalone, YARN or Kubernetes,
// or as child processes. Those executors are the program itself, so it calls [Init] before anything else:
//
//	func main() {
//		cluster.Init()
//		c, err := rdd.NewContext(rdd.Config{Master: "spark://master:7077"})
//		...
//	}
//
// The cluster's own manager places, restarts and limits the executors. A launcher only asks it to.
package cluster
