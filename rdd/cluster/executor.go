package cluster

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gosql/gosql/internal/profile"
	"github.com/gosql/gosql/rdd/cluster/internal/wire"
	"github.com/gosql/gosql/rdd/internal/link"
)

// stopPatience is how long an executor's tasks have to end before it exits regardless.
const stopPatience = 2 * time.Second

// Init lets this program use a cluster. Call it first in main, or in TestMain. In a process that was
// started as an executor it runs the driver's tasks, and exits instead of returning.
func Init() {
	text, isExecutor := os.LookupEnv(assignmentVariable)
	if !isExecutor {
		link.Launch = launch
		return
	}
	var a assignment
	err := json.Unmarshal([]byte(text), &a)
	if err != nil {
		err = fmt.Errorf("%s is not what a driver sets: %w", assignmentVariable, err)
	} else {
		err = execute(a)
	}
	if err != nil && !errors.Is(err, context.Canceled) { // dismissed before it had joined
		fmt.Fprintln(os.Stderr, "gosql executor:", err)
	}
	failed := err != nil
	if a.FailToRestart {
		failed = !errors.Is(err, errNoDriver)
	}
	if failed {
		os.Exit(1)
	}
	os.Exit(0)
}

var errNoDriver = errors.New("cannot reach the driver")

// execute is the life of an executor. It ends without an error when the driver has gone or has let it go.
func execute(a assignment) (err error) {
	// Programs that tasks start are neither executors nor submitted.
	if err := errors.Join(os.Unsetenv(assignmentVariable), os.Unsetenv(link.SubmissionVariable)); err != nil {
		return err
	}
	if link.Work == nil {
		return errors.New("this program does not use package rdd")
	}
	ctx, dismiss := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer dismiss()
	secret, err := readSecret(a.SecretFile, dismiss)
	if err != nil {
		return fmt.Errorf("cannot read the application's secret: %w", err)
	}
	network, err := wire.NewNetwork(secret, a.Timeout)
	if err != nil {
		return err
	}
	conn, err := network.Dial(ctx, a.Driver, wire.Joining)
	if err != nil {
		return fmt.Errorf("%w at %s, which %s can change: %w", errNoDriver, a.Driver, keyDriverHost, err)
	}
	// The interface that reaches the driver is the best guess at one that other executors reach.
	local := conn.LocalAddr().(*net.TCPAddr)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: local.IP, Zone: local.Zone})
	if err != nil {
		return err
	}
	w, err := join(conn, a.Name, listener.Addr().String())
	if err != nil {
		return err
	}
	stopProfile, err := profile.Start("." + w.ID)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopProfile()) }()

	var peers sync.Map
	handle, stop := link.Work(link.Worker{
		Address: listener.Addr().String(), Cores: w.Cores, Memory: w.Memory, LocalDir: w.LocalDir,
		Driver: network.Peer(a.Driver),
		Dial: func(address string) link.Peer {
			peer, _ := peers.LoadOrStore(address, network.Peer(address))
			return peer.(link.Peer)
		},
	})
	server := wire.NewServer(handle)
	server.Serve(conn)
	go network.Accept(listener, server.Serve)
	select {
	case <-conn.Open().Done():
	case <-ctx.Done():
	}
	stopped := make(chan error, 1)
	go func() {
		server.Close()
		stopped <- stop()
	}()
	select {
	case err = <-stopped:
	case <-time.After(stopPatience):
	}
	return err
}

// readSecret reads a file, or else a line of the standard input. The end of that input means that
// whatever started the executor is gone.
func readSecret(file string, orphaned func()) (string, error) {
	if file != "" {
		secret, err := os.ReadFile(file)
		return string(secret), err
	}
	line, err := bufio.NewReader(os.Stdin).ReadString('\n')
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // failing is ending
		orphaned()
	}()
	return strings.TrimSpace(line), err
}

// join introduces the executor to its driver, and sets the process up as the driver says.
func join(conn *wire.Conn, name, address string) (w welcome, err error) {
	h := hello{Name: name, Address: address}
	if h.Build, err = thisBuild(); err != nil {
		return w, err
	}
	if err := cmp.Or(conn.Send(h), conn.Receive(&w)); err != nil {
		return w, fmt.Errorf("cannot join the driver: %w", err)
	}
	if w.Refusal != "" {
		return w, errors.New(w.Refusal)
	}
	runtime.GOMAXPROCS(w.Cores + 1)         // with none to spare, a fetch from a peer would wait for a task to be preempted
	debug.SetMemoryLimit(w.Memory / 10 * 9) // the rest is for the program's text and the kernel's buffers
	return w, w.Surroundings.adopt()
}
