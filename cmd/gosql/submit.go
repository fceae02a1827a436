package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
)

const submitUsage = `gosql submit runs a Go program, or SQL, on a cluster.

Usage:
  gosql submit [options] PROGRAM [ARGUMENT...]   the program calls cluster.Init first
  gosql submit [options] -f FILE                 or -e SQL; both may be repeated
  gosql submit --master MASTER --status ID       or --logs ID, or --kill ID

Options:
  --master MASTER            spark://HOST:7077, yarn, k8s://https://HOST:PORT, local-cluster[N,CORES] or local[N]
  --deploy-mode MODE         client (the default) runs the driver here; cluster runs it there, and prints its ID
  --name NAME                of the application
  --num-executors N          the default is 2
  --executor-cores N         the default is 1
  --executor-memory SIZE     the default is 1g
  --total-executor-cores N   asks for as many executors as have that many cores
  --driver-cores N, --driver-memory SIZE   in cluster mode; the defaults are 1 and 1g
  --queue NAME               of YARN
  --conf, --dialect, --warehouse           as for gosql itself
  --format, --keep-going, --memory-limit, --ui   likewise, for SQL only

Examples:
  gosql submit --master spark://master:7077 --total-executor-cores 16 ./wordcount s3://texts/
  gosql submit --master yarn --deploy-mode cluster --num-executors 8 -f nightly.sql
`

// submitSettings are the options of gosql submit that stand for a setting.
var submitSettings = [][2]string{
	{"name", "spark.app.name"},
	{"driver-cores", "spark.driver.cores"},
	{"driver-memory", "spark.driver.memory"},
	{"queue", "spark.yarn.queue"},
}

// submitFlags are the options that only gosql submit has.
type submitFlags struct {
	inCluster bool
	// program is its path and its arguments.
	program []string
	// shell has the options that only SQL takes, as they were given.
	shell []string
	// action is to be taken on the driver that id names.
	action cluster.Action
	id     string
}

func (s *submitFlags) declare(set *flag.FlagSet) {
	set.Func("deploy-mode", "", func(mode string) error {
		s.inCluster = mode == "cluster"
		if mode != "cluster" && mode != "client" {
			return errors.New("it must be client or cluster")
		}
		return nil
	})
	for _, action := range []cluster.Action{cluster.Status, cluster.Logs, cluster.Kill} {
		set.Func(string(action), "", func(id string) error {
			if s.action != "" || id == "" {
				return errors.New("give one of --status, --logs and --kill, with an ID")
			}
			s.action, s.id = action, id
			return nil
		})
	}
}

// finishSubmit checks the options of gosql submit, once set has parsed them.
func (f *flags) finishSubmit(set *flag.FlagSet) error {
	s := f.submit
	s.program = set.Args()
	set.Visit(func(given *flag.Flag) {
		values := map[string]string{"format": f.format, "keep-going": fmt.Sprint(f.keepGoing), "memory-limit": f.memoryLimit, "ui": f.ui}
		if value, ok := values[given.Name]; ok {
			s.shell = append(s.shell, "--"+given.Name+"="+value)
		}
	})
	switch {
	case f.version || f.completion != "":
		return nil
	case min(len(s.program), 1)+min(len(f.inputs), 1)+min(len(s.action), 1) != 1:
		return errors.New("gosql submit takes one of: a program, -f FILE, --status ID, --logs ID and --kill ID")
	case len(s.program) > 0 && looksLikeSQL(s.program[0]):
		return fmt.Errorf("%q is no program; give SQL with -e, or a file with -f", s.program[0])
	case len(f.inputs) == 0 && len(s.shell) > 0:
		return fmt.Errorf("%s is only for SQL, given with -f or -e", s.shell[0])
	}
	return nil
}

func submit(ctx context.Context, f *flags, stdin io.Reader, stdout, stderr io.Writer) error {
	s := f.submit
	if len(f.inputs) > 0 && !s.inCluster {
		return runSession(ctx, f, stdin, stdout, stderr)
	}
	job, err := jobOf(f.settings)
	if err != nil {
		return err
	}
	if s.action != "" {
		return cluster.Control(ctx, job.Master, job.Settings, s.action, s.id, stdout)
	}
	if len(s.program) > 0 {
		job.Program, job.Args = s.program[0], s.program[1:]
		job.AppName = cmp.Or(job.AppName, filepath.Base(job.Program))
	} else {
		job.Args = s.shell
	}
	if !s.inCluster {
		return become(job)
	}
	for i, in := range f.inputs {
		_, text, err := in.read(stdin)
		if err != nil {
			return err
		}
		job.Files[fmt.Sprintf("script-%04d.sql", i+1)] = []byte(text)
	}
	id, err := cluster.Submit(ctx, job)
	if err == nil {
		_, err = fmt.Fprintln(stdout, id)
	}
	return err
}

// jobOf sorts settings by what they are for, and checks those of sessions before anything is started.
func jobOf(settings [][2]string) (cluster.Job, error) {
	job := cluster.Job{Settings: map[string]string{}, SessionSettings: map[string]string{}, Files: map[string][]byte{}}
	trial := []sql.Option{sql.WithMaster("local")}
	for _, setting := range settings {
		switch key, value := setting[0], setting[1]; {
		case key == masterKey:
			job.Master = value
		case key == "spark.app.name":
			job.AppName = value
		case rdd.IsClusterSetting(key):
			job.Settings[key] = value
		default:
			job.SessionSettings[key] = value
			if key != warehouseKey {
				trial = append(trial, sql.WithConfig(key, value))
			}
		}
	}
	session, err := sql.NewSession(trial...)
	if err != nil {
		return job, err
	}
	return job, session.Close()
}

// become replaces this process with the job's program, which so gets the signals and sets the exit status.
func become(job cluster.Job) error {
	path := job.Program
	if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Base(path) == path {
		path = "." + string(filepath.Separator) + path // as for spark-submit, a bare name may be a file here
	}
	path, err := exec.LookPath(path)
	if err != nil {
		return sqlerr.New("PATH_NOT_FOUND", "cannot run the program: %w", err).WithHint("It must be one that go build has made.")
	}
	name, value := job.Variable()
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	err = syscall.Exec(path, append([]string{job.Program}, job.Args...), append(environment, name+"="+value))
	return fmt.Errorf("cannot run %s: %w", job.Program, err)
}
