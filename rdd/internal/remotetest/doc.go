// Package remotetest tests the scheduler with executors that are real child processes.
package remotetest
