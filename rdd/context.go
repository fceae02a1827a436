package rdd

import (
	"context"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// maxLocalSlots bounds the N of local[N].
const maxLocalSlots = 4096

// A Config describes a [Context]. The zero value runs on every core of this machine.
type Config struct {
	// Master is "local" (one core), "local[N]" or "local[*]", the default.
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

	rddIDs, jobIDs, stageIDs atomic.Int64
	listeners                atomic.Pointer[[]*Listener]

	mu      sync.Mutex
	closed  bool
	jobs    map[*job]struct{}
	running sync.WaitGroup
}

// NewContext returns a context that runs tasks where config.Master says.
func NewContext(config Config) (*Context, error) {
	if config.Master == "" {
		config.Master = "local[*]"
	}
	cores, err := parseMaster(config.Master)
	if err != nil {
		return nil, err
	}
	if config.Memory == nil {
		config.Memory = memory.NewBudget(memory.Available() / 4 * 3)
	}
	return &Context{
		config:   config,
		executor: localExecutor{},
		slots:    newSlots(cores),
		store:    newStore(config.Memory, config.LocalDir),
		jobs:     map[*job]struct{}{},
	}, nil
}

// parseMaster returns the number of tasks that master runs at once.
func parseMaster(master string) (int, error) {
	const hint = "Use local, local[N] or local[*]."
	switch {
	case master == "local":
		return 1, nil
	case master == "local[*]":
		return runtime.GOMAXPROCS(0), nil
	case strings.HasPrefix(master, "local[") && strings.HasSuffix(master, "]"):
		cores, err := strconv.Atoi(master[len("local[") : len(master)-1])
		if err != nil || cores < 1 || cores > maxLocalSlots {
			return 0, sqlerr.New("INVALID_MASTER", "master %q needs a number of cores from 1 to %d", master, maxLocalSlots).WithHint(hint)
		}
		return cores, nil
	case strings.HasPrefix(master, "mesos://"):
		return 0, sqlerr.New(sqlerr.Unsupported, "master %q is not supported: Mesos is retired", master).WithHint(hint)
	}
	for _, cluster := range []string{"spark://", "k8s://", "yarn", "local-cluster["} {
		if strings.HasPrefix(master, cluster) {
			return 0, sqlerr.New(sqlerr.Unsupported, "master %q is not supported: gosql runs on one machine", master).WithHint(hint)
		}
	}
	return 0, sqlerr.New("INVALID_MASTER", "unknown master %q", master).WithHint(hint)
}

// Parallelism returns the number of tasks that run at once.
func (c *Context) Parallelism() int {
	return c.slots.total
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
	c.closed = true
	for j := range c.jobs {
		j.cancel(errClosed())
	}
	c.mu.Unlock()
	c.running.Wait()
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
