package cluster

import (
	"bufio"
	"cmp"
	"context"
	_ "embed" // for slots.py
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
)

//go:embed slots.py
var slotsScript []byte

// What slots.py knows by the same names.
const (
	shippedProgram = "gosql-program"
	// ordersVariable names the pipe to a Spark application that has started this driver.
	ordersVariable = "GOSQL_SPARK_ORDERS"
	slotFailed     = "gosql: a slot failed"
)

const (
	// jvmMemory is the heap of a JVM that only waits: about the least that Spark accepts.
	jvmMemory = 512 << 20
	// sparkPatience is how long spark-submit has to end by itself.
	sparkPatience = 20 * time.Second
)

// spark is a cluster that spark-submit reaches.
type spark struct {
	*settings
	// conf has what the Spark application is configured with, beside what every one is.
	conf func() map[string]string
	// masters are the addresses of a Standalone cluster.
	masters []string
}

type standalone struct {
	spark
	clientOnly
}

func newStandalone(s *settings, _ *reader) (manager, error) {
	masters := strings.Split(strings.TrimPrefix(s.master, "spark://"), ",")
	for _, address := range masters {
		host, port, err := net.SplitHostPort(address)
		if _, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || host == "" {
			return nil, sqlerr.New("INVALID_MASTER", "master %q is not spark://HOST:PORT", s.master).WithHint("The port is usually 7077.")
		}
	}
	// The master counts only the JVM's heap, so that stands for the executor's memory. The JVM leaves it untouched.
	conf := func() map[string]string {
		return map[string]string{keyTotalCores: strconv.Itoa(s.instances * s.cores), keyMemory: megabytes(max(s.memory, jvmMemory))}
	}
	refusal := sqlerr.New(sqlerr.Unsupported, "Spark Standalone cannot run the driver in the cluster: it does so only for JVM programs").
		WithHint("Use --deploy-mode client, on a machine that stays up.")
	return standalone{spark{s, conf, masters}, clientOnly{refusal}}, nil
}

func megabytes(bytes int64) string {
	return strconv.FormatInt(bytes>>20, 10) + "m"
}

// stage makes a private folder that holds slots.py and the files that Spark is to ship.
func stage(program string, files map[string][]byte) (folder string, err error) {
	code, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	if folder, err = os.MkdirTemp("", "gosql-spark-"); err != nil {
		return "", err
	}
	all := map[string][]byte{shippedProgram: code, "slots.py": slotsScript}
	maps.Copy(all, files)
	for name, content := range all {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o700); err != nil {
			return "", errors.Join(err, os.RemoveAll(folder))
		}
	}
	return filepath.Abs(folder)
}

// submitCommand returns the spark-submit that runs slots.py from a staged folder, and ships some files of it.
func (s spark) submitCommand(ctx context.Context, appName, mode, folder string, files ...string) (*exec.Cmd, error) {
	program := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		program = filepath.Join(home, "bin", program)
	}
	program, err := exec.LookPath(program)
	if err != nil {
		return nil, sqlerr.New(classLaunch, "the master %s needs spark-submit: %w", s.master, err).WithHint("Set SPARK_HOME, or put spark-submit on the PATH.")
	}
	conf := map[string]string{
		keyCores:          strconv.Itoa(s.cores),
		"spark.task.cpus": strconv.Itoa(s.cores), // one task, and so one executor of ours, in each of Spark's
		keyDriverMemory:   megabytes(jvmMemory),
		// The tasks never end, and fail in order to be restarted.
		"spark.task.maxFailures":          strconv.Itoa(math.MaxInt32),
		"spark.speculation":               "false",
		"spark.dynamicAllocation.enabled": "false",
		"spark.excludeOnFailure.enabled":  "false",
		"spark.ui.enabled":                "false",
		keyDriverHost:                     s.host,
		keyBindAddress:                    s.bindAddress,
	}
	maps.Copy(conf, s.conf())
	args := []string{"--master", s.master, "--deploy-mode", mode, "--conf", "spark.app.name=" + cmp.Or(appName, "gosql")}
	for _, key := range slices.Sorted(maps.Keys(conf)) {
		if conf[key] != "" {
			args = append(args, "--conf", key+"="+conf[key])
		}
	}
	locate := func(name string) string {
		return (&url.URL{Scheme: "file", Path: filepath.Join(folder, name)}).String()
	}
	shipped := locate(shippedProgram)
	for _, name := range files {
		shipped += "," + locate(name)
	}
	return exec.CommandContext(ctx, program, append(args, "--files", shipped, locate("slots.py"))...), nil
}

// A sparkLauncher runs executors in the slots of a Spark application, slots.py.
type sparkLauncher struct {
	spark
	folder string
	// orders is the pipe to the application, which ends when that is closed.
	orders *os.File
	output tail
	// exited is closed when spark-submit has. It is nil if none was started.
	exited chan struct{}
}

func (s spark) launcher() (launcher, error) {
	// Spark itself would try for a minute.
	var failure error
	for i, address := range s.masters {
		conn, err := net.DialTimeout("tcp", address, s.timeout)
		if err == nil {
			s.masters = s.masters[i:]
			return &sparkLauncher{spark: s}, conn.Close()
		}
		failure = sqlerr.New(classLaunch, "cannot reach the master %s: %w", s.master, err)
	}
	return &sparkLauncher{spark: s}, failure
}

func (l *sparkLauncher) route() string {
	if len(l.masters) == 0 {
		return ""
	}
	return l.masters[0]
}

func (l *sparkLauncher) start(a *application) error {
	if pipe := os.Getenv(ordersVariable); pipe != "" {
		return l.order(a, pipe)
	}
	program, err := thisProgram()
	if err != nil {
		return err
	}
	if l.folder, err = stage(program, nil); err != nil {
		return err
	}
	command, err := l.submitCommand(a.running, a.driver.AppName, "client", l.folder)
	if err != nil {
		return err
	}
	pipe := filepath.Join(l.folder, "orders")
	if output, err := exec.Command("mkfifo", pipe).CombinedOutput(); err != nil {
		return fmt.Errorf("mkfifo: %w: %s", err, output)
	}
	if err := l.order(a, pipe); err != nil {
		return err
	}
	reading, writing := io.Pipe()
	command.Args = append(command.Args, pipe)
	command.Stdout = writing
	command.Stderr = writing
	command.SysProcAttr = detached()
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = sparkPatience
	if err := command.Start(); err != nil {
		return err
	}
	l.exited = make(chan struct{})
	go func() { writing.CloseWithError(command.Wait()) }()
	go func() {
		defer close(l.exited)
		err := l.follow(a, reading)
		a.fail(sqlerr.New(classLaunch, "the Spark application on %s has ended (%w):\n%s", l.master, err, &l.output))
	}()
	return nil
}

// order tells the Spark application how to start executors.
func (l *sparkLauncher) order(a *application, pipe string) (err error) {
	if l.orders, err = os.OpenFile(pipe, os.O_RDWR, 0); err != nil { // only for writing, it would wait for the reader
		return err
	}
	return json.NewEncoder(l.orders).Encode(map[string]string{"Assignment": a.assignment("").String(), "Secret": a.secret, "Slots": strconv.Itoa(l.instances)})
}

// follow keeps the lines of spark-submit that can explain a failure, and returns why its output ended.
func (l *sparkLauncher) follow(a *application, output io.Reader) error {
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadString('\n')
		if strings.HasPrefix(line, slotFailed) {
			a.falseStart(sqlerr.New(classLaunch, "the executors of %s cannot start:\n%s", l.master, &l.output), 1)
		} else if !isNoise(line) {
			_, _ = io.WriteString(&l.output, line) // a tail cannot fail
		}
		if err != nil {
			return err
		}
	}
}

// isNoise reports whether a line of Spark's is routine, or part of a stack trace.
func isNoise(line string) bool {
	return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "  ") || strings.Contains(line, " INFO ")
}

// replace has nothing to do: an executor that was given up exits, and slots.py kills one that is stopped.
func (*sparkLauncher) replace(string) {}

func (l *sparkLauncher) explain() string {
	return l.output.String()
}

func (l *sparkLauncher) stop() (err error) {
	if l.orders != nil {
		err = l.orders.Close()
	}
	if l.exited != nil {
		<-l.exited
	}
	return errors.Join(err, os.RemoveAll(l.folder))
}
