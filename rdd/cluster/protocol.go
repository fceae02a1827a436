package cluster

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/zeebo/xxh3"
)

// assignmentVariable names the environment variable that makes a process an executor. It holds an assignment.
const assignmentVariable = "GOSQL_EXECUTOR"

// An assignment is what an executor needs to reach its driver. Nothing in it is secret.
type assignment struct {
	Driver  string
	Timeout time.Duration
	// Name is what the launcher knows the executor by.
	Name string
	// SecretFile holds the application's secret. If it is empty, that comes on the standard input.
	SecretFile string
	// FailToRestart is for a manager that restarts a process only if it fails. The executor then fails
	// when it loses its driver, and succeeds when it finds none.
	FailToRestart bool
}

func (a assignment) String() string {
	text, _ := json.Marshal(a) // strings and numbers cannot fail
	return string(text)
}

// A hello is an executor's first message.
type hello struct {
	Build, Name, Address string
}

// A welcome is the driver's answer to a hello. After it the driver calls the executor, over the same connection.
type welcome struct {
	// Refusal is why the executor may not join. If it is set, nothing else is.
	Refusal      string
	ID           string
	Cores        int
	Memory       int64
	LocalDir     string
	Surroundings surroundings
}

// thisProgram returns a path of the running program: if possible one that outlasts the replacement of its file.
func thisProgram() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// thisBuild returns a hash of the running program. Tasks name their functions by where they lie in it.
var thisBuild = sync.OnceValues(func() (string, error) {
	path, err := thisProgram()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read this program: %w", err)
	}
	defer func() { _ = file.Close() }() // only read
	hash := xxh3.New()
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{file}, make([]byte, 256<<10))
	return hex.EncodeToString(hash.Sum(nil)), err
})
