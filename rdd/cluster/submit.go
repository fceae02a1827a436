package cluster

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/gosql/gosql/rdd/internal/link"
)

// A Job is what gosql submit runs.
type Job struct {
	Master, AppName string
	// Settings are those of the cluster, and SessionSettings those of SQL sessions.
	Settings, SessionSettings map[string]string
	// Program is the driver's path, or empty for this program.
	Program string
	Args    []string
	// Files are scripts, by their names. They go with the driver, which is given -f and the path of each, in the order of the names.
	Files map[string][]byte
}

// Variable returns the name and value of the environment variable by which a program gets the job's master
// and settings. They apply where the program names none of its own.
func (j Job) Variable() (name, value string) {
	text, _ := json.Marshal(link.Submission{Master: j.Master, AppName: j.AppName, Settings: j.Settings, SessionSettings: j.SessionSettings}) // strings cannot fail
	return link.SubmissionVariable, string(text)
}

// driverEnvironment returns the variables of a driver that runs in the cluster. They hold secrets.
func (j Job) driverEnvironment() map[string]string {
	j.Settings = without(j.Settings, keyDriverCores, keyDriverMemory)
	name, value := j.Variable()
	return currentSurroundings(map[string]string{name: value}).Environment
}

// without returns a copy of settings that has no key with one of the prefixes.
func without(settings map[string]string, prefixes ...string) map[string]string {
	kept := map[string]string{}
	maps.Copy(kept, settings)
	maps.DeleteFunc(kept, func(key, _ string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(key), strings.ToLower(prefix)) })
	})
	return kept
}

// Submit starts the job's driver in the cluster, where it outlives this process, and returns its ID.
func Submit(ctx context.Context, job Job) (id string, err error) {
	m, _, err := parseSettings(job.Master, job.Settings, true)
	if err != nil {
		return "", err
	}
	return m.submit(ctx, job)
}

// An Action is what can be asked of a submitted driver.
type Action string

// The actions.
const (
	Status Action = "status"
	Logs   Action = "logs"
	Kill   Action = "kill"
)

// Control acts on the driver that [Submit] returned the ID of, and writes the answer to out.
func Control(ctx context.Context, master string, settings map[string]string, action Action, id string, out io.Writer) error {
	m, _, err := parseSettings(master, settings, true)
	if err != nil {
		return err
	}
	return m.control(ctx, action, id, out)
}

// clientOnly is the part of a manager that cannot run drivers. It holds the error that says why.
type clientOnly struct {
	refusal error
}

func (c clientOnly) submit(context.Context, Job) (string, error) {
	return "", c.refusal
}

func (c clientOnly) control(context.Context, Action, string, io.Writer) error {
	return c.refusal
}
