//go:build unix

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gosql/gosql/rdd/cluster"
)

// TestMain lets the test's binary stand for the command, and for its executors.
func TestMain(m *testing.M) {
	cluster.Init()
	switch os.Getenv("TEST_AS_COMMAND") {
	case "options": // only check them
		must(parseFlags(os.Args[1:]))
		return
	case "1":
		main()
	}
	os.Exit(m.Run())
}

func TestASubmittedProgramGetsTheMasterAndSettings(t *testing.T) {
	submitted := func(master string, program ...string) (string, error) {
		args := append([]string{"submit", "--master", master, "--executor-memory", "256m", "--conf", "spark.sql.ansi.enabled=false", os.Args[0]}, program...)
		command := exec.CommandContext(t.Context(), os.Args[0], args...)
		command.Dir = t.TempDir()
		command.Env = append(os.Environ(), "TEST_AS_COMMAND=1")
		output, err := command.CombinedOutput()
		return string(output), err
	}
	if got, err := submitted("local-cluster[1,1]", "--format", "hive", "-e", "SELECT 1 / 0"); got != "NULL\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := submitted("local-cluster[1,1,128]", "-e", "SELECT 1"); !strings.Contains(got, "than the master local-cluster[1,1,128] has") || err == nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSubmitRefusesWhatItCannotHonour(t *testing.T) {
	for args, want := range map[string]string{
		"--master yarn":                                   "takes one of",
		"-f a.sql program":                                "takes one of",
		"--kill a --logs a":                               "give one of",
		"report.sql":                                      "is no program",
		"--format csv program":                            "--format=csv is only for SQL",
		"--deploy-mode remote program":                    "client or cluster",
		"--conf spark.sql.ansi.enable=true program":       "no setting spark.sql.ansi.enable",
		"./absent":                                        "PATH_NOT_FOUND",
		"--master mesos://a:5050 -e 1":                    "Mesos is retired",
		"--deploy-mode cluster -e 1":                      "no cluster to run the driver in",
		"--master spark://a:7077 --status driver-1":       "Standalone cannot",
		"--master local-cluster[1,1] --queue night -e 1":  "no setting spark.yarn.queue",
		"--master yarn --deploy-mode cluster -f gone.sql": "gone.sql does not exist",
	} {
		var output strings.Builder
		status := run(t.Context(), append([]string{"submit"}, strings.Fields(args)...), nil, &output, &output)
		if status == statusOK || !strings.Contains(output.String(), want) {
			t.Errorf("%s: status %d, %s", args, status, &output)
		}
	}
}
