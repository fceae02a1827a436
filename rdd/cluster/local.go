package cluster

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

const maxLocalExecutors = 256

// A localCluster is this machine.
type localCluster struct {
	clientOnly
}

func errNoClusterMode() error {
	return sqlerr.New(sqlerr.Unsupported, "a local master has no cluster to run the driver in").
		WithHint("Use --deploy-mode client, or the master yarn or k8s://https://HOST:PORT.")
}

func newLocalCluster(s *settings) (manager, error) {
	fields := regexp.MustCompile(`^local-cluster\[ *(\d{1,9}) *, *(\d{1,9}) *(?:, *(\d{1,9}) *)?\]$`).FindStringSubmatch(s.master)
	var numbers [4]int
	for i, field := range fields {
		numbers[i], _ = strconv.Atoi(field) // zero where there is no number
	}
	instances, cores, size := numbers[1], numbers[2], int64(numbers[3])<<20
	if instances < 1 || instances > maxLocalExecutors || cores < 1 || cores > maxCores || fields[3] != "" && size < minMemory {
		return nil, sqlerr.New("INVALID_MASTER", "master %q needs 1 to %d executors, 1 to %d cores for each, and perhaps 64 or more megabytes for each",
			s.master, maxLocalExecutors, maxCores).WithHint("Use local-cluster[2,1] or local-cluster[2,1,1024].")
	}
	if s.instances > instances || s.cores > cores || size > 0 && s.memory > size {
		return nil, sqlerr.New("INVALID_CONF_VALUE", "the settings ask for more executors, cores or memory than the master %s has", s.master)
	}
	s.instances, s.cores = cmp.Or(s.instances, instances), cmp.Or(s.cores, cores)
	s.memory = cmp.Or(s.memory, size, max(minMemory, memory.Available()/int64(s.instances+1)))
	return localCluster{clientOnly{errNoClusterMode()}}, nil
}

// A localLauncher runs executors as child processes.
type localLauncher struct {
	program string
	slots   sync.WaitGroup
	// processes has the running ones, by name.
	processes sync.Map
}

func (localCluster) launcher() (launcher, error) {
	program, err := os.Executable()
	return &localLauncher{program: program}, err
}

func (*localLauncher) route() string {
	return "127.0.0.1:1"
}

func (l *localLauncher) start(a *application) error {
	for slot := range a.instances {
		l.slots.Go(func() { l.keep(a, slot) })
	}
	return nil
}

// keep has one executor running for as long as the application does.
func (l *localLauncher) keep(a *application, slot int) {
	var pause time.Duration
	for life := 0; a.running.Err() == nil; life++ {
		var output tail
		if err := l.run(a, strconv.Itoa(slot)+"."+strconv.Itoa(life), &output); err != nil {
			a.falseStart(sqlerr.New(classLaunch, "an executor of %s failed: %w\n%s", a.master, err, &output), 1)
			pause = min(2*pause+10*time.Millisecond, time.Second)
		} else {
			pause = 0
		}
		sleep(a.running, pause)
	}
}

// run returns when an executor has exited, with an error if it failed by itself.
func (l *localLauncher) run(a *application, name string, output io.Writer) error {
	command := exec.CommandContext(a.running, l.program, "executor")
	command.Env = append(os.Environ(), assignmentVariable+"="+a.assignment(name).String())
	command.Stdout = os.Stdout
	command.Stderr = io.MultiWriter(output, os.Stderr)
	command.SysProcAttr = detached()
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	command.Cancel, command.WaitDelay = input.Close, stopPatience+time.Second
	if err := command.Start(); err != nil {
		return err
	}
	l.processes.Store(name, command.Process)
	defer l.processes.Delete(name)
	_, _ = io.WriteString(input, a.secret+"\n") // if it has died, Wait says so
	if err := command.Wait(); command.ProcessState == nil || command.ProcessState.Exited() {
		return err
	}
	return nil
}

func (l *localLauncher) replace(name string) {
	if process, ok := l.processes.Load(name); ok {
		_ = process.(*os.Process).Kill() // it may have exited
	}
}

func (*localLauncher) explain() string {
	return "The processes did not join. Is cluster.Init the first call in main?"
}

func (l *localLauncher) stop() error {
	l.slots.Wait()
	return nil
}

// sleep waits for a time, or until ctx ends. It reports whether ctx goes on.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
