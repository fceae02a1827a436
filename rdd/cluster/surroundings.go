package cluster

import (
	"errors"
	"maps"
	"os"

	"github.com/minio/minio-go/v7/pkg/credentials"
)

// sharedVariables are the environment variables by which a path means the same data, read as the same user, everywhere.
var sharedVariables = []string{
	"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION", "AWS_DEFAULT_REGION",
	"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "HADOOP_USER_NAME", "TZ",
}

// surroundings are what an executor takes over from its driver's process. They hold secrets.
type surroundings struct {
	Folder      string
	Environment map[string]string
}

// currentSurroundings returns those of this process, with some variables added.
func currentSurroundings(added map[string]string) surroundings {
	s := surroundings{Environment: map[string]string{}}
	s.Folder, _ = os.Getwd() // without one, relative paths fail here and there alike
	for _, name := range sharedVariables {
		if value, set := os.LookupEnv(name); set {
			s.Environment[name] = value
		}
	}
	if s.Environment["AWS_ACCESS_KEY_ID"] == "" {
		// Other machines lack the file of credentials. They get the one key of it that is in use.
		if key, err := credentials.NewFileAWSCredentials("", "").GetWithContext(nil); err == nil && key.AccessKeyID != "" {
			s.Environment["AWS_ACCESS_KEY_ID"] = key.AccessKeyID
			s.Environment["AWS_SECRET_ACCESS_KEY"] = key.SecretAccessKey
			s.Environment["AWS_SESSION_TOKEN"] = key.SessionToken
		}
	}
	if s.Environment["AWS_ACCESS_KEY_ID"] != "" && s.Environment["AWS_SESSION_TOKEN"] == "" {
		s.Environment["AWS_SESSION_TOKEN"] = "" // a token of the executor's own belongs to another key
	}
	maps.Copy(s.Environment, added)
	return s
}

// adopt makes the surroundings those of this process.
func (s surroundings) adopt() error {
	for name, value := range s.Environment {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	if os.Chdir(s.Folder) == nil {
		return nil
	}
	// This machine lacks the driver's folder. In one that is gone, a relative path fails rather than names another file.
	nowhere, err := os.MkdirTemp("", "gosql-")
	if err != nil {
		return err
	}
	return errors.Join(os.Chdir(nowhere), os.Remove(nowhere))
}
