//go:build unix

package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/link"
)

func TestMain(m *testing.M) {
	link.Work = testWork
	if os.Getenv("TEST_BROKEN") != "" {
		fmt.Fprintln(os.Stderr, "broken on purpose")
		os.Exit(3)
	}
	Init()
	os.Exit(m.Run())
}

// testWork answers "pid", "cores", "env NAME" and "read FILE", and passes "via ADDRESS REQUEST" and "driver REQUEST" on.
func testWork(w link.Worker) (link.Handler, func() error) {
	return func(ctx context.Context, request []byte, send func([]byte) error) error {
		verb, rest, _ := strings.Cut(string(request), " ")
		switch verb {
		case "pid":
			return send([]byte(strconv.Itoa(os.Getpid())))
		case "cores":
			return send([]byte(strconv.Itoa(runtime.GOMAXPROCS(0))))
		case "env":
			return send([]byte(os.Getenv(rest)))
		case "read":
			text, err := os.ReadFile(rest)
			return errors.Join(err, send(text))
		case "driver":
			return w.Driver.Call(ctx, []byte(rest), send)
		}
		address, rest, _ := strings.Cut(rest, " ")
		err := w.Dial(address).Call(ctx, []byte(rest), send)
		if errors.Is(err, link.ErrUnreachable) {
			return send([]byte("unreachable"))
		}
		return err
	}, func() error { return nil }
}

func testDriver(master string, settings map[string]string) (link.Driver, chan *link.Executor) {
	joined := make(chan *link.Executor, 100)
	return link.Driver{
		Master: master, Settings: settings, AppName: "test",
		Handle: func(_ context.Context, request []byte, send func([]byte) error) error {
			return send(append([]byte("the driver got "), request...))
		},
		Joined: func(e *link.Executor) { joined <- e },
		Failed: func(error) {},
	}, joined
}

func start(t *testing.T, master string, settings map[string]string) (link.Application, chan *link.Executor) {
	t.Helper()
	driver, joined := testDriver(master, settings)
	app, err := link.Launch(driver)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := app.Close(); err != nil {
			t.Error(err)
		}
	})
	return app, joined
}

func ask(t *testing.T, e *link.Executor, request string) (answer string) {
	t.Helper()
	err := e.Call(t.Context(), []byte(request), func(frame []byte) error {
		answer += string(frame)
		return nil
	})
	if err != nil {
		t.Fatalf("%s: %v", request, err)
	}
	return answer
}

func pidOf(t *testing.T, e *link.Executor) int {
	t.Helper()
	pid, err := strconv.Atoi(ask(t, e, "pid"))
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

func exists(pid int) bool {
	return syscall.Kill(pid, 0) == nil
}

func TestEveryProcessReachesEveryOther(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("keys", []byte("[default]\naws_access_key_id = id\naws_secret_access_key = key\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", "keys")
	app, joined := start(t, "local-cluster[2,3,256]", map[string]string{"spark.executorEnv.Colour": "red"})
	if len(joined) != 2 || app.Cores() != 6 {
		t.Fatalf("%d executors joined, and there are %d cores", len(joined), app.Cores())
	}
	a := <-joined
	b := <-joined
	if a.ID == b.ID || a.Memory != 256<<20 || !strings.HasPrefix(a.Address, "127.0.0.1:") {
		t.Errorf("the executors are %+v and %+v", a, b)
	}
	for request, want := range map[string]string{
		"cores":                     "4", // one more, for the network
		"env Colour":                "red",
		"env AWS_SECRET_ACCESS_KEY": "key",
		"env " + assignmentVariable: "",
		"driver hello":              "the driver got hello",
		"via " + b.Address + " pid": ask(t, b, "pid"),
	} {
		if got := ask(t, a, request); got != want {
			t.Errorf("%s: got %q, want %q", request, got, want)
		}
	}
	pids := []int{pidOf(t, a), pidOf(t, b)}
	if runtime.GOOS == "linux" {
		if shown := ask(t, a, "read /proc/self/cmdline") + ask(t, a, "read /proc/self/environ"); strings.Contains(shown, app.(*application).secret) {
			t.Error("the secret is in the executor's command line or environment")
		}
	}
	if err := app.Close(); err != nil || exists(pids[0]) || exists(pids[1]) {
		t.Errorf("an executor outlived Close: %v", err)
	}
}

func TestALostExecutorIsReplaced(t *testing.T) {
	for name, harm := range map[string]func(*link.Executor, int) error{
		"killed":  func(_ *link.Executor, pid int) error { return syscall.Kill(pid, syscall.SIGKILL) },
		"stopped": func(_ *link.Executor, pid int) error { return syscall.Kill(pid, syscall.SIGSTOP) },
		"evicted": func(e *link.Executor, _ int) error {
			e.Evict()
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, joined := start(t, "local-cluster[2,1]", map[string]string{keyTimeout: "1500ms"})
			victim := <-joined
			witness := <-joined
			pid := pidOf(t, victim)
			ask(t, witness, "via "+victim.Address+" pid")
			if err := harm(victim, pid); err != nil {
				t.Fatal(err)
			}
			<-victim.Alive.Done()
			if err := victim.Call(t.Context(), []byte("pid"), nil); !errors.Is(err, link.ErrUnreachable) {
				t.Errorf("the driver's call gave %v", err)
			}
			if next := <-joined; next.ID == victim.ID || pidOf(t, next) == pid || exists(pid) {
				t.Errorf("executor %s did not replace process %d", next.ID, pid)
			}
			if got := ask(t, witness, "via "+victim.Address+" pid"); got != "unreachable" {
				t.Errorf("a peer's call gave %q", got)
			}
		})
	}
}

func TestExecutorsExitWithAKilledDriver(t *testing.T) {
	if os.Getenv("TEST_DRIVER") != "" {
		_, joined := start(t, "local-cluster[2,1]", nil)
		if runtime.GOOS == "linux" {
			_ = syscall.Kill(pidOf(t, <-joined), syscall.SIGSTOP)
		}
		fmt.Println("ready")
		time.Sleep(time.Minute)
	}
	t.Parallel()
	scratch := t.TempDir()
	driver := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
	driver.Env = append(os.Environ(), "TEST_DRIVER=1", "TMPDIR="+scratch)
	pipe, err := driver.StdoutPipe()
	if err := errors.Join(err, driver.Start()); err != nil {
		t.Fatal(err)
	}
	output := bufio.NewReader(pipe)
	if line, err := output.ReadString('\n'); line != "ready\n" {
		t.Fatalf("the driver said %q: %v", line, err)
	}
	if err := driver.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	// The executors share the driver's output, which so ends when the last of them has exited.
	rest, err := io.ReadAll(output)
	_ = driver.Wait()
	if files, _ := os.ReadDir(scratch); err != nil || len(rest)+len(files) > 0 {
		t.Errorf("left were %q and %v: %v", rest, files, err)
	}
}

func TestAnotherBuildIsRefused(t *testing.T) {
	t.Parallel()
	app, joined := start(t, "local-cluster[1,1]", nil)
	program, err := os.ReadFile(app.(*application).launcher.(*localLauncher).program)
	other := filepath.Join(t.TempDir(), "other")
	syscall.ForkLock.RLock() // a child forked meanwhile would keep the file busy
	err = errors.Join(err, os.WriteFile(other, append(program, 0), 0o700))
	syscall.ForkLock.RUnlock()
	if err != nil {
		t.Fatal(err)
	}
	var output tail
	err = (&localLauncher{program: other}).run(app.(*application), "other", &output)
	if err == nil || !strings.Contains(output.String(), "was refused: it is build") || len(joined) != 1 {
		t.Errorf("%d joined, and the executor said %q: %v", len(joined), &output, err)
	}
}

func TestALaunchThatCannotSucceedSaysWhy(t *testing.T) {
	t.Setenv("TEST_BROKEN", "1")
	driver, _ := testDriver("local-cluster[2,1]", nil)
	if _, err := link.Launch(driver); sqlerr.ClassOf(err) != classLaunch || !strings.Contains(err.Error(), "broken on purpose") {
		t.Errorf("got %v", err)
	}
}
