package catalog

import (
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

// CheckName refuses a name, of the given kind of thing, that could not be part of a file's name everywhere.
func CheckName(kind, name string) error {
	const maxName = 200
	if name == "" || len(name) > maxName || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return sqlerr.New("INVALID_SCHEMA_OR_RELATION_NAME", "%q cannot name a %s: use up to %d letters, digits and underscores", name, kind, maxName)
	}
	return nil
}
