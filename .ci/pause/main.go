// Pause does nothing until it is killed. It is the image that holds each Pod's namespaces in .ci/kubernetes.
package main

import "time"

func main() {
	for {
		time.Sleep(time.Hour)
	}
}
