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
	if os.Getenv("TEST_AS_COMMAND") != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestASubmittedProgramGetsTheMasterAndSettings(t *testing.T) {
	submitted := func(master string, program ...string) (string, error) {
		args := append([]string{"submit", "--master", master, "--executor-memory", "256m", "--conf", "spark.sql.ansi.enabled=false", os.Args[0]}, program...)
		command := exec.CommandContext(t.Context(), os.Args[0], args...)
		command.Dir, command.Env = t.TempDir(), append(os.Environ(), "TEST_AS_COMMAND=1")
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
