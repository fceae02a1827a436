package sources

import (
	"os"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

// Password returns what one of the options password, passwordEnv and passwordFile gives, or else fallback.
// The last two read from the machine, so the caller must first refuse them to those who may not.
func (o *Options) Password(fallback string) (string, error) {
	password, literal := o.Lookup("password")
	variable, fromEnv := o.Lookup("passwordEnv")
	file, fromFile := o.Lookup("passwordFile")
	switch {
	case literal && (fromEnv || fromFile) || fromEnv && fromFile:
		return "", sqlerr.New("INVALID_OPTIONS", "give only one of the options password, passwordEnv and passwordFile")
	case literal:
		return password, nil
	case fromEnv:
		if password, set := os.LookupEnv(variable); set {
			return password, nil
		}
		return "", sqlerr.New("INVALID_OPTIONS", "the environment variable that option passwordEnv names is not set")
	case fromFile:
		content, err := os.ReadFile(file)
		if err != nil {
			return "", sqlerr.New("INVALID_OPTIONS", "cannot read passwordFile: %w", err)
		}
		return strings.TrimRight(string(content), "\r\n"), nil
	}
	return fallback, nil
}
