package rdd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/link"
)

// maxLocalSlots bounds the N of local[N].
const maxLocalSlots = 4096

// A Config describes a [Context]. The zero value runs on every core of this machine.
type Config struct {
	// Master is "local" (one core), "local[N]" or "local[*]", the default. In a program that has called
	// cluster.Init it may also be a cluster; see docs/cluster.md.
	Master string
	// AppName names the application.
	AppName string
	// Memory is a budget shared with the SQL engine. If it is nil the context has its own,
	// of three quarters of the machine's memory.
	Memory *memory.Budget
	// LocalDir is the folder for spilled shuffles, caches on disk and checkpoints. The default is
	// the system's temporary folder.
	LocalDir string
	// Settings has Spark's keys for a cluster, such as spark.executor.memory. One that does not apply to the master is an error.
	Settings map[string]string
}

// A Context runs jobs, and holds what they leave for later ones. It is safe for concurrent use.
type Context struct {
	config   Config
	executor executor
	slots    *slots
	store    *store
	// On a cluster one of these is set: driver in the program's own process, worker in an executor.
	driver      *driver
	worker      *worker
	parallelism atomic.Int64

	rddIDs, jobIDs, stageIDs atomic.Int64
	listeners                atomic.Pointer[[]*Listener]

	mu      sync.Mutex
	closed  bool
	jobs    map[*job]struct{}
	running sync.WaitGroup
}

// NewContext returns a context that runs tasks where config.Master says.
func NewContext(config Config) (*Context, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	if isCluster(config.Master) {
		c := newContext(config, runtime.GOMAXPROCS(0))
		if err := startDriver(c); err != nil {
			return nil, err
		}
		return c, nil
	}
	cores, err := localCores(config.Master)
	if err != nil {
		return nil, err
	}
	if keys := slices.Sorted(maps.Keys(config.Settings)); len(keys) > 0 {
		return nil, sqlerr.New("INVALID_CONF_VALUE", "%s is a setting for a cluster, and the master is %s", keys[0], config.Master)
	}
	return newContext(config, cores), nil
}

// withDefaults fills in what the program has left open, first from how it was submitted.
func (config Config) withDefaults() (Config, error) {
	submitted, err := link.Submitted()
	if config.Master == "" {
		settings := map[string]string{}
		maps.Copy(settings, submitted.Settings)
		maps.Copy(settings, config.Settings)
		config.Master = cmp.Or(submitted.Master, "local[*]")
		config.Settings = settings
	}
	config.AppName = cmp.Or(config.AppName, submitted.AppName)
	if config.Memory == nil {
		config.Memory = memory.NewBudget(memory.Available() / 4 * 3)
	}
	return config, err
}

func newContext(config Config, cores int) *Context {
	c := &Context{
		config:   config,
		executor: localExecutor{},
		slots:    newSlots(cores),
		store:    newStore(config.Memory, config.LocalDir),
		jobs:     map[*job]struct{}{},
	}
	c.parallelism.Store(int64(cores))
	return c
}

func isCluster(master string) bool {
	return master == "yarn" || slices.ContainsFunc([]string{"spark://", "k8s://", "local-cluster["}, func(prefix string) bool {
		return strings.HasPrefix(master, prefix)
	})
}

// localCores returns the number of tasks that a local master runs at once.
func localCores(master string) (int, error) {
	switch {
	case master == "local":
		return 1, nil
	case master == "local[*]":
		return runtime.GOMAXPROCS(0), nil
	case strings.HasPrefix(master, "local[") && strings.HasSuffix(master, "]"):
		cores, err := strconv.Atoi(master[len("local[") : len(master)-1])
		if err != nil || cores < 1 || cores > maxLocalSlots {
			return 0, sqlerr.New("INVALID_MASTER", "master %q needs a number of cores from 1 to %d", master, maxLocalSlots).WithHint(link.MasterHint)
		}
		return cores, nil
	}
	return 0, link.UnknownMaster(master)
}

// Parallelism returns the number of tasks that run at once. On a cluster it is the cores that were asked for.
func (c *Context) Parallelism() int {
	return int(c.parallelism.Load())
}

// Cores returns the number of tasks that run at once in this process, and share its memory.
func (c *Context) Cores() int {
	return c.slots.total
}

// Distributed reports whether tasks run in executors, and so share no memory with the program.
func (c *Context) Distributed() bool {
	return c.driver != nil || c.worker != nil
}

// Master returns the master that the context was made with.
func (c *Context) Master() string {
	return c.config.Master
}

// AppName returns the application's name.
func (c *Context) AppName() string {
	return c.config.AppName
}

// Close cancels the running jobs, waits for their tasks, and frees all that the context holds.
func (c *Context) Close() error {
	c.mu.Lock()
	first := !c.closed
	c.closed = true
	for j := range c.jobs {
		j.cancel(errClosed())
	}
	c.mu.Unlock()
	c.running.Wait()
	if first && c.driver != nil {
		return errors.Join(c.driver.application.Close(), c.store.close())
	}
	return c.store.close()
}

func errClosed() error {
	return sqlerr.New("CONTEXT_CLOSED", "the context is closed")
}

type descriptionKey struct{}

type jobGroup struct {
	description string
	id          int64
}

var groupIDs atomic.Int64

// WithDescription returns a context whose jobs carry description, such as a query's text, in their events.
func WithDescription(ctx context.Context, description string) context.Context {
	return context.WithValue(ctx, descriptionKey{}, jobGroup{description, groupIDs.Add(1)})
}

// Description returns what [WithDescription] gave ctx, and the Group that its jobs have in their events.
func Description(ctx context.Context) (description string, group int64) {
	g, _ := ctx.Value(descriptionKey{}).(jobGroup)
	return g.description, g.id
}
