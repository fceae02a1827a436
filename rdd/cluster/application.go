package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/cluster/internal/wire"
	"github.com/gosql/gosql/rdd/internal/link"
)

// A launcher has a cluster manager keep an application's executors running.
type launcher interface {
	// route returns an address in the cluster, or "" if it knows none. Executors dial the interface that leads there.
	route() string
	// start asks for the executors, and does not wait for them.
	start(*application) error
	// replace ends the executor of a name, which the driver has given up, so that another takes its place.
	replace(name string)
	// explain returns what the manager last said, for when executors do not come.
	explain() string
	// stop ends the executors, and removes all that start made.
	stop() error
}

const (
	classLaunch = "CLUSTER_LAUNCH_FAILED"
	// maxFalseStarts is how many executors may fail to start, with none joining, before a launch fails.
	maxFalseStarts = 4
)

// An application is the driver's side of its executors.
type application struct {
	*settings
	driver       link.Driver
	launcher     launcher
	secret       string
	surroundings surroundings
	// address is where executors dial the driver.
	address  string
	listener net.Listener
	server   *wire.Server
	// running ends when the application is closed.
	running context.Context
	cancel  context.CancelFunc
	close   func() error

	// changed wakes the one goroutine that waits for a change in what mu guards.
	changed chan struct{}
	mu      sync.Mutex
	census
	// names counts the live executors of each name.
	names map[string]int
}

// A census is the state of an application's executors.
type census struct {
	alive, joined, falseStarts int
	// trouble is why the latest executor did not start, and doom why no more can.
	trouble, doom error
}

func launch(driver link.Driver) (link.Application, error) {
	m, s, err := parseSettings(driver.Master, driver.Settings, false)
	if err != nil {
		return nil, err
	}
	a := &application{settings: s, driver: driver, secret: rand.Text(), changed: make(chan struct{}, 1), names: map[string]int{}}
	if a.launcher, err = m.launcher(); err != nil {
		return nil, err
	}
	network, err := wire.NewNetwork(a.secret, s.timeout)
	if err != nil {
		return nil, err
	}
	if err := a.listen(); err != nil {
		return nil, err
	}
	a.surroundings = currentSurroundings(s.environment)
	a.running, a.cancel = context.WithCancel(context.Background())
	a.server = wire.NewServer(driver.Handle)
	a.close = sync.OnceValue(func() error {
		a.cancel()
		a.server.Close()
		return errors.Join(a.listener.Close(), a.launcher.stop())
	})
	go network.Accept(a.listener, a.accept)
	if err = a.launcher.start(a); err == nil {
		_, err = thisBuild() // while the executors start
	}
	if err == nil {
		err = a.awaitAny()
	}
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	a.await(s.gatherTimeout, func(c census) bool { return c.alive >= s.instances || c.doom != nil })
	go a.watch()
	return a, nil
}

func (a *application) Cores() int {
	return a.instances * a.cores
}

func (a *application) Close() error {
	return a.close()
}

func (a *application) listen() (err error) {
	host := a.host
	if bound := net.ParseIP(a.bindAddress); host == "" && a.bindAddress != "" && !bound.IsUnspecified() {
		host = a.bindAddress
	}
	if host == "" {
		if host, err = localAddress(a.launcher.route()); err != nil {
			return sqlerr.New(classLaunch, "cannot find a route to the master %s: %w", a.master, err)
		}
	}
	a.listener, err = net.Listen("tcp", net.JoinHostPort(cmp.Or(a.bindAddress, host), strconv.Itoa(a.port)))
	if err != nil {
		return sqlerr.New(classLaunch, "the driver cannot listen for executors: %w", err).
			WithHint("Set " + keyDriverHost + ", " + keyBindAddress + " or " + keyDriverPort + ".")
	}
	a.address = net.JoinHostPort(host, strconv.Itoa(a.listener.Addr().(*net.TCPAddr).Port))
	return nil
}

// assignment returns what the executor of a name is started with.
func (a *application) assignment(name string) assignment {
	return assignment{Driver: a.address, Timeout: a.timeout, Name: name}
}

func (a *application) accept(conn *wire.Conn) {
	if conn.Protocol() != wire.Joining {
		a.server.Serve(conn)
		return
	}
	defer context.AfterFunc(a.running, func() { conn.Drop(errors.New("the application has ended")) })()
	conn.Drop(a.admit(conn))
}

// admit makes the process at the other end of conn an executor, and returns when it no longer is one.
func (a *application) admit(conn *wire.Conn) error {
	var h hello
	build, err := thisBuild()
	if err := cmp.Or(err, conn.Receive(&h)); err != nil {
		return err
	}
	if h.Build != build {
		refusal := fmt.Sprintf("the executor at %s was refused: it is build %s of the program, and the driver is build %s", h.Address, h.Build, build)
		a.falseStart(sqlerr.New(classLaunch, "%s", refusal).WithHint("The driver and its executors must be the same file, byte for byte."), maxFalseStarts)
		return conn.Send(welcome{Refusal: refusal})
	}
	w := welcome{Cores: a.cores, Memory: a.memory, LocalDir: a.driver.LocalDir, Surroundings: a.surroundings}
	a.update(func(c *census) {
		c.joined++
		w.ID = strconv.Itoa(c.joined)
	})
	if err := conn.Send(w); err != nil {
		return err
	}
	peer, err := wire.NewClient(conn)
	if err != nil {
		return err
	}
	a.driver.Joined(&link.Executor{
		Peer: peer, ID: w.ID, Address: h.Address, Cores: w.Cores, Memory: w.Memory, Alive: conn.Open(),
		Evict: func() { conn.Drop(errors.New("the executor was evicted")) },
	})
	a.countAlive(h.Name, 1)
	<-conn.Open().Done()
	a.countAlive(h.Name, -1)
	if a.running.Err() == nil {
		a.launcher.replace(h.Name)
	}
	return nil
}

func (a *application) countAlive(name string, change int) {
	a.update(func(c *census) {
		c.alive += change
		a.names[name] += change
		if a.names[name] == 0 {
			delete(a.names, name)
		}
	})
}

func (a *application) hasExecutor(name string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.names[name] > 0
}

func (a *application) count() census {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.census
}

func (a *application) update(change func(*census)) {
	a.mu.Lock()
	change(&a.census)
	a.mu.Unlock()
	select {
	case a.changed <- struct{}{}:
	default:
	}
}

// falseStart notes why an executor did not start, and counts it as so many. Once one has joined, others may yet.
func (a *application) falseStart(cause error, count int) {
	a.update(func(c *census) {
		c.trouble = cause
		c.falseStarts += count
	})
}

// fail notes that no more executors can come.
func (a *application) fail(cause error) {
	a.update(func(c *census) { c.doom = cmp.Or(c.doom, cause) })
}

// await returns the census once it satisfies done, the timeout is over or the application is closed.
func (a *application) await(timeout time.Duration, done func(census) bool) census {
	expired := time.After(timeout)
	for waiting := true; ; {
		if c := a.count(); !waiting || done(c) {
			return c
		}
		select {
		case <-a.changed:
		case <-expired:
			waiting = false
		case <-a.running.Done():
			waiting = false
		}
	}
}

// awaitAny waits until there is an executor, or returns why there is none.
func (a *application) awaitAny() error {
	hopeless := func(c census) bool { return c.joined == 0 && c.falseStarts >= maxFalseStarts }
	c := a.await(a.startTimeout, func(c census) bool { return c.alive > 0 || c.doom != nil || hopeless(c) })
	switch {
	case c.alive > 0 || a.running.Err() != nil:
		return nil
	case c.doom != nil:
		return c.doom
	case hopeless(c):
		return c.trouble
	}
	explanation := a.launcher.explain()
	if c.trouble != nil {
		explanation = c.trouble.Error()
	}
	return sqlerr.New(classLaunch, "no executor came from %s within %s:\n%s", a.master, a.startTimeout, explanation).
		WithHint("Ask for fewer cores or less memory, or wait longer with " + keyStartTimeout + ".")
}

// watch tells the scheduler if all executors are lost and none comes back.
func (a *application) watch() {
	for a.running.Err() == nil {
		a.await(time.Hour, func(c census) bool { return c.alive == 0 })
		if err := a.awaitAny(); err != nil {
			a.driver.Failed(err)
			return
		}
	}
}
