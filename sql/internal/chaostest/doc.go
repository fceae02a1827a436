// Package chaostest runs queries on a cluster whose executors are killed, stopped and cut off.
package chaostest
