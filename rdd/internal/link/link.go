// Package link is the seam between the scheduler, which decides what the processes of an application
// say to each other, and package cluster, which starts those processes and carries their messages.
package link

import (
	"context"
	"errors"
)

// A Handler answers a request with any number of frames, each of any size. Send is done with a frame
// when it returns, and waits while the caller is behind. The context ends when the caller gives up.
type Handler func(ctx context.Context, request []byte, send func(frame []byte) error) error

// A Peer is another process of the application. It is safe for concurrent use.
type Peer interface {
	// Call gives request to the peer's handler, and passes its frames to receive, in order. A frame
	// is aligned to 8 bytes and belongs to receive. An error of receive or of ctx ends the call and
	// is returned as it is. Any other failure wraps [ErrUnreachable].
	Call(ctx context.Context, request []byte, receive func(frame []byte) error) error
}

// ErrUnreachable marks a call that failed because its peer died, went silent or was cut off.
var ErrUnreachable = errors.New("the process cannot be reached")

// An Executor is a process that has joined the application, as the driver sees it.
type Executor struct {
	Peer
	// ID is never used again within the application.
	ID string
	// Address is where other executors dial it.
	Address string
	Cores   int
	Memory  int64
	// Alive ends when the executor has left, died, or been silent for too long.
	Alive context.Context
	// Evict ends Alive and makes the process exit, so that its launcher replaces it.
	Evict func()
}

// A Driver is the scheduler's side of an application.
type Driver struct {
	Master, AppName string
	// Settings has Spark's keys for the cluster, such as spark.executor.instances.
	Settings map[string]string
	// LocalDir becomes that of each [Worker]. If it is empty, they use their system's temporary folder.
	LocalDir string
	// Handle answers the calls of executors.
	Handle Handler
	// Joined is told of each executor, from any goroutine, and returns at once.
	Joined func(*Executor)
	// Failed is told when no executor can come any more, and why.
	Failed func(error)
}

// An Application is the executors of one driver.
type Application interface {
	// Cores returns how many cores were asked for in all.
	Cores() int
	// Close stops the executors and removes all that was made for them.
	Close() error
}

// A Worker is what the scheduler's side of an executor process is given.
type Worker struct {
	Address string
	Cores   int
	// Memory is the limit of the whole process.
	Memory   int64
	LocalDir string
	Driver   Peer
	// Dial returns the executor at an address. It connects at the first call, and keeps the connection.
	Dial func(address string) Peer
}

var (
	// Launch starts the executors of a driver, and returns when enough have joined to begin.
	// It is nil unless the program has called cluster.Init.
	Launch func(Driver) (Application, error)
	// Work returns the handler of an executor process, for the calls of its driver and of other
	// executors, and what frees all that it holds. Package rdd sets it.
	Work func(Worker) (handle Handler, stop func() error)
)
