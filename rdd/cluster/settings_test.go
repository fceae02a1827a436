//go:build unix

package cluster

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"sigs.k8s.io/yaml"

	"github.com/gosql/gosql/rdd/internal/link"
)

// TestSettings runs the cases in testdata. The first line of one is a master, and the others are settings.
func TestSettings(t *testing.T) {
	home := t.TempDir()
	if err := os.CopyFS(home, os.DirFS("testdata/spark")); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(filepath.Join(home, "bin", "spark-submit"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SPARK_HOME", home)
	datadriven.RunTest(t, "testdata/settings", func(t *testing.T, d *datadriven.TestData) string {
		lines := strings.Split(d.Input, "\n")
		given := map[string]string{}
		for _, line := range lines[1:] {
			key, value, _ := strings.Cut(line, "=")
			given[key] = value
		}
		answer, err := describe(t, d.Cmd, lines[0], given, d.HasArg("cluster"))
		if err != nil {
			return err.Error()
		}
		return answer
	})
}

func describe(t *testing.T, command, master string, given map[string]string, submitted bool) (string, error) {
	m, s, err := parseSettings(master, given, submitted)
	if err != nil {
		return "", err
	}
	switch command {
	case "submit":
		return Submit(t.Context(), Job{Master: master, Settings: given, Program: given["spark.executorEnv.PROGRAM"]})
	case "kill":
		return "", Control(t.Context(), master, given, Kill, "-help", io.Discard)
	case "launch":
		_, err := launch(link.Driver{Master: master, Settings: given})
		return "", err
	case "spark-submit":
		cluster := m.(interface{ sparkOf() spark }).sparkOf()
		command, err := cluster.submitCommand(t.Context(), "name", "MODE", "/a folder")
		if err != nil {
			return "", err
		}
		return strings.ReplaceAll(strings.Join(command.Args[1:], " "), " --", "\n--"), nil
	case "job":
		job, err := (&kubernetesLauncher{kubernetes: m.(*kubernetes)}).job(&application{settings: s, address: "driver:1", secret: "hush"}, "name")
		if err != nil {
			return "", err
		}
		text, err := yaml.Marshal(job)
		return string(text), err
	}
	return fmt.Sprintf("%d executors of %d cores and %s, silent for at most %s", s.instances, s.cores, megabytes(s.memory), s.timeout), nil
}

func (s spark) sparkOf() spark {
	return s
}
