package engine

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/fs"
)

// Vocabulary returns the names of the tables and views in reach, and of the functions, each sorted.
func (s *Session) Vocabulary(ctx context.Context) (tables, functions []string, err error) {
	state := s.State.Load()
	current, err := s.currentCatalog(ctx)
	if err != nil {
		return nil, nil, err
	}
	tables = slices.Collect(maps.Keys(state.Views))
	functions = slices.AppendSeq(slices.Clone(state.Registry.Names()), maps.Keys(state.Functions))
	for name, database := range current.Databases {
		prefix := name + "."
		if name == state.Database {
			prefix = ""
			functions = slices.AppendSeq(functions, maps.Keys(database.Functions))
		}
		for table := range database.Tables {
			tables = append(tables, prefix+table)
		}
	}
	slices.Sort(tables)
	slices.Sort(functions)
	return slices.Compact(tables), slices.Compact(functions), nil
}

// TableNameOf returns the name that suits a file, or the files of a folder or a pattern, as a table.
func TableNameOf(location string) string {
	location = filepath.ToSlash(location)
	if strings.Contains(location, "://") {
		location, _, _ = strings.Cut(location, "?")
	}
	if wildcard := strings.IndexAny(location, "*?[{"); wildcard >= 0 {
		location = location[:wildcard]
	}
	if name := strings.Trim(tableName(stemOf(fs.Entry{Name: path.Base(location)})), "_"); name != "" {
		return name
	}
	return "data"
}
