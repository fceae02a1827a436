package files

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// A Source says which files make a table, and how to read them.
type Source struct {
	Format sources.FileFormat
	// Paths are files, folders or globs.
	Paths   []string
	Options *sources.Options
	// Schema is nil to infer one. It includes any partition columns.
	Schema types.Schema
	// Stored marks a catalog's table, whose folder need not exist yet, and whose partition columns
	// are exactly PartitionBy. Otherwise the folders' names give them.
	Stored      bool
	PartitionBy []string
	// Staged are read after the files that are listed.
	Staged []commit.File
}

// A Table is the rows of some files, as they were when they were listed.
type Table struct {
	Relation sources.Relation
	// PartitionBy names the columns that come from the names of folders.
	PartitionBy []string

	files  []commit.File
	listed time.Time
}

// clockTick is the coarsest step of a file's modification time: within it, a file can change unnoticed.
const clockTick = 2 * time.Second

// Open lists the files of a source, and opens them. If earlier is not nil it is a table of the same
// source, which is returned if no file has changed since.
func Open(ctx context.Context, source Source, earlier *Table) (table *Table, err error) {
	defer func() { err = classify(err, "FAILED_READ_FILE.NO_HINT") }()
	table = &Table{listed: time.Now()}
	if table.files, err = source.list(ctx); err != nil {
		return nil, err
	}
	if earlier != nil && earlier.describes(table.files) {
		return earlier, nil
	}
	if len(table.files) == 0 && source.Schema == nil {
		return nil, sqlerr.New("UNABLE_TO_INFER_SCHEMA", "%s holds no data file to take the columns from", source.Paths[0])
	}
	partitions, err := source.partitions(table.files)
	if err != nil {
		return nil, err
	}
	data, err := source.open(ctx, table.files, partitions.without(source.Schema))
	if err != nil {
		return nil, err
	}
	table.Relation = partitions.over(data, source.Schema)
	table.PartitionBy = partitions.names()
	return table, nil
}

// Implied returns what formatOf says of every file at a location, or "" if they differ or there is none.
func Implied(ctx context.Context, location string, formatOf func(name string) string) (string, error) {
	found, err := commit.Find(ctx, location)
	if err != nil || len(found) == 0 {
		return "", classify(err, "FAILED_READ_FILE.NO_HINT")
	}
	format := formatOf(found[0].Name)
	if slices.ContainsFunc(found, func(file commit.File) bool { return formatOf(file.Name) != format }) {
		return "", nil
	}
	return format, nil
}

func (t *Table) describes(files []commit.File) bool {
	return slices.EqualFunc(t.files, files, func(then, now commit.File) bool {
		return then.Same(now) && t.listed.Sub(then.Modified) > clockTick
	})
}

func (s *Source) list(ctx context.Context) ([]commit.File, error) {
	var files []commit.File
	for _, location := range s.Paths {
		found, err := commit.Find(ctx, location)
		if err != nil && (!s.Stored || sqlerr.ClassOf(err) != "PATH_NOT_FOUND") {
			return nil, err
		}
		files = append(files, found...)
	}
	files = append(files, s.Staged...)
	if pattern, given := s.Options.Lookup("pathGlobFilter"); given {
		admits, err := commit.GlobFilter(pattern)
		if err != nil {
			return nil, err
		}
		files = slices.DeleteFunc(files, func(f commit.File) bool { return !admits(path.Base(f.Name), false) })
	}
	return files, nil
}

func (s *Source) open(ctx context.Context, listed []commit.File, schema types.Schema) (sources.Relation, error) {
	files := make([]sources.File, len(listed))
	for i, file := range listed {
		files[i] = sources.File{Path: file.Path, Size: file.Size, Opener: opener{file}}
	}
	s.Options.Stored = s.Stored
	relation, err := s.Format.Open(ctx, files, schema, s.Options)
	if err != nil {
		return nil, err
	}
	return relation, checkOptions(s.Options, func() {
		s.Options.Lookup("maxRecordsPerFile")
		_, _ = s.Format.Writing(relation.Schema(), s.Options)
	}, s.Stored)
}

type opener struct {
	file commit.File
}

func (o opener) Open(ctx context.Context) (sources.FileReader, error) {
	return o.file.Open(ctx)
}

// checkOptions refuses options that nothing asked for. A stored table has one list for reading and
// writing, so askOthers lets the other side ask for its own first.
func checkOptions(options *sources.Options, askOthers func(), stored bool) error {
	if stored && options.Check() != nil {
		askOthers()
	}
	return options.Check()
}

// classify gives a class to an error of the file system.
func classify(err error, class sqlerr.Class) error {
	if err == nil || sqlerr.ClassOf(err) != "" || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return sqlerr.New(class, "%w", err)
}
