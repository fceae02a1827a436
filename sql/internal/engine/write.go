package engine

import (
	"context"
	"maps"
	"strings"

	"github.com/gosql/gosql/catalyst/plan"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources/files"
)

// Target returns where and how rows of the given schema are written to an object. The caller sets its mode.
func (s *Statement) Target(o *Object, schema types.Schema, options map[string]string) (files.Target, error) {
	format, err := Format(o.Format)
	if err == nil {
		err = s.finishAppends(o)
	}
	return files.Target{
		Format:      format,
		Path:        s.Location(o),
		Options:     s.Options(s.writeDefaults(o.Format), o.Options, options),
		Schema:      schema,
		PartitionBy: o.PartitionBy,
		Stored:      o.Kind != Files,
		Owned:       o.Managed,
		MaxRows:     s.Settings.MaxRecordsPerFile,
		Memory:      s.Session.Memory,
	}, err
}

func (s *Statement) writeDefaults(format string) map[string]string {
	if format == "parquet" {
		return map[string]string{"compression": s.Settings.ParquetCodec}
	}
	return nil
}

// Write writes the rows of q to a folder, all or none. With a nil query it writes no rows.
func (s *Statement) Write(q *Query, target files.Target) error {
	if err := s.checkWrite(target.Path, target.Owned); err != nil {
		return err
	}
	// The folder of a table that has no name yet is seen by no one, so it needs no staging.
	if unnamed := target.Owned && target.Mode == files.ErrorIfExists; s.Session.Transaction != nil && !unnamed {
		return s.Session.Transaction.stage(s, q, target)
	}
	write, err := files.Begin(s.Context, target)
	if write == nil || err != nil {
		return err
	}
	defer write.Close(s.Context)
	var parts []commit.Part
	if q != nil {
		if parts, err = s.writeParts(q, write); err != nil {
			return err
		}
	}
	defer s.Session.Cache.Invalidate(LocationKey(target.Path))
	return write.Commit(s.Context, parts)
}

// writeParts runs q, and returns the files of its rows in order.
func (s *Statement) writeParts(q *Query, write *files.Write) ([]commit.Part, error) {
	type written struct {
		parts []commit.Part
		rows  int64
	}
	var parts []commit.Part
	err := q.Run(s.Context, func(ctx context.Context, rows *operator.Rows) error {
		// Each task writes a file to every partition that it meets.
		if len(write.PartitionBy) > 0 && !arrangesPartitions(q.Plan) {
			rows = rows.Coalesce(s.Session.Cluster.Parallelism())
		}
		tasks, err := rdd.RunJobWith(ctx, rows, write, func(t *rdd.Task, write *files.Write, in operator.Input) (w written, err error) {
			w.parts, err = write.Task(t.Context(), func(emit func(*columnar.Batch) error) error {
				return in(func(batch *columnar.Batch) error {
					w.rows += int64(batch.Rows)
					return emit(batch)
				})
			})
			return w, err
		})
		for _, task := range tasks {
			parts = append(parts, task.parts...)
			s.Written += task.rows
		}
		return err
	})
	return parts, err
}

// arrangesPartitions reports whether a query says how its rows are to be divided, or ordered within each part.
func arrangesPartitions(root plan.Node) (arranges bool) {
	plan.Walk(root, func(n plan.Node) {
		_, divides := n.(*plan.Repartition)
		sort, sorts := n.(*plan.Sort)
		arranges = arranges || divides || sorts && sort.WithinPartitions
	})
	return arranges
}

// WriteFile writes the rows of q to one file. Its name gives the format, unless that is not empty,
// and the compression and separator, unless options do.
func (s *Statement) WriteFile(q *Query, location, formatName string, options map[string]string) (err error) {
	location = s.Locate(location)
	if err := s.checkWrite(location, false); err != nil {
		return err
	}
	if formatName == "" {
		formatName = FormatOf(location)
		if formatName == "" {
			return UnknownFormat(location, "End it with .csv, .json or .parquet, or add (FORMAT csv). INSERT OVERWRITE DIRECTORY writes a folder.")
		}
	}
	format, err := Format(formatName)
	if err != nil {
		return err
	}
	implied := map[string]string{}
	name := strings.ToLower(location)
	maps.Copy(implied, s.writeDefaults(formatName))
	for extension, codec := range map[string]string{".gz": "gzip", ".zst": "zstd"} {
		if rest, ok := strings.CutSuffix(name, extension); ok {
			name, implied["compression"] = rest, codec
		}
	}
	if strings.HasSuffix(name, ".bz2") {
		return sqlerr.New(sqlerr.Unsupported, "bzip2 can be read but not written").WithHint("Use .gz or .zst.")
	}
	if formatName == "csv" && strings.HasSuffix(name, ".tsv") && options["delimiter"] == "" {
		implied["sep"] = "\t"
	}
	defer s.Session.Cache.Invalidate(LocationKey(location))
	return files.WriteFile(s.Context, format, location, q.Schema(), s.Options(implied, options), s.Session.Memory, func(emit func(*columnar.Batch) error) error {
		return q.Batches(s.Context, func(batch *columnar.Batch) error {
			s.Written += int64(batch.Rows)
			return emit(batch)
		})
	})
}
