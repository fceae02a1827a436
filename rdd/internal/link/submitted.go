package link

import (
	"encoding/json"
	"fmt"
	"os"
)

// SubmissionVariable names the environment variable in which gosql submit gives a program its [Submission], as JSON.
const SubmissionVariable = "GOSQL_SUBMISSION"

// A Submission is the master and the settings that apply where a program names none of its own.
type Submission struct {
	Master, AppName string
	// Settings are those of the cluster, and SessionSettings those of SQL sessions.
	Settings, SessionSettings map[string]string
}

// Submitted returns how this program was submitted, or the zero value if it was started directly.
func Submitted() (Submission, error) {
	var s Submission
	if text := os.Getenv(SubmissionVariable); text != "" {
		if err := json.Unmarshal([]byte(text), &s); err != nil {
			return s, fmt.Errorf("%s is not what gosql submit sets: %w", SubmissionVariable, err)
		}
	}
	return s, nil
}
