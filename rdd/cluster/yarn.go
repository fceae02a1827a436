package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

const (
	keysYARN        = "spark.yarn."
	yarnApplication = `application_\d+_\d+`
)

// yarn is Hadoop's manager, which HADOOP_CONF_DIR leads spark-submit to.
type yarn struct {
	spark
}

func newYARN(s *settings, r *reader) (manager, error) {
	own := r.family(keysYARN)
	// A container is the JVM's heap and an overhead, in which the process of ours lives.
	conf := func() map[string]string {
		conf := map[string]string{
			keyInstances: strconv.Itoa(s.instances), keyMemory: megabytes(jvmMemory), "spark.executor.memoryOverhead": megabytes(s.memory),
		}
		if s.submitted {
			conf[keyDriverCores] = strconv.Itoa(s.driverCores)
			conf["spark.driver.memoryOverhead"] = megabytes(s.driverMemory)
			conf[keysYARN+"submit.waitAppCompletion"] = "false"
			conf[keysYARN+"maxAppAttempts"] = "1" // a second would repeat the writes of the first
		}
		for key, value := range own {
			conf[keysYARN+key] = value
		}
		return conf
	}
	return yarn{spark{settings: s, conf: conf}}, nil
}

// submit has slots.py run in YARN's application master, and start the driver there.
func (y yarn) submit(ctx context.Context, job Job) (id string, err error) {
	program := job.Program
	if program == "" {
		if program, err = thisProgram(); err != nil {
			return "", err
		}
	}
	names := slices.Sorted(maps.Keys(job.Files))
	const description = "driver.json"
	files := map[string][]byte{}
	maps.Copy(files, job.Files)
	if files[description], err = json.Marshal(map[string]any{"Args": job.Args, "Scripts": names, "Environment": job.driverEnvironment()}); err != nil {
		return "", err
	}
	folder, err := stage(program, files)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	command, err := y.submitCommand(ctx, job.AppName, "cluster", folder, append(names, description)...)
	if err != nil {
		return "", err
	}
	output, err := command.CombinedOutput()
	id = regexp.MustCompile(yarnApplication).FindString(string(output))
	if err == nil && id != "" {
		return id, nil
	}
	var last tail
	for line := range strings.Lines(string(output)) {
		if !isNoise(line) {
			_, _ = io.WriteString(&last, line) // a tail cannot fail
		}
	}
	err = cmp.Or(err, errors.New("it may have been submitted, but its ID was not logged; yarn application -list has it"))
	return "", sqlerr.New(classLaunch, "spark-submit for YARN: %w\n%s", err, &last)
}

func (yarn) control(ctx context.Context, action Action, id string, out io.Writer) error {
	if !regexp.MustCompile("^" + yarnApplication + "$").MatchString(id) {
		return sqlerr.New("APPLICATION_NOT_FOUND", "%q is not the ID of a YARN application", id)
	}
	command := exec.CommandContext(ctx, "yarn", "application", "-"+string(action), id)
	if action == Logs {
		command = exec.CommandContext(ctx, "yarn", "logs", "-am", "1", "-applicationId", id)
	}
	var complaints tail
	command.Stdout, command.Stderr = out, &complaints
	if err := command.Run(); err != nil {
		return sqlerr.New(classLaunch, "%s: %w\n%s", command, err, &complaints)
	}
	return nil
}
