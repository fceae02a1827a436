package sql

import (
	"context"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A SaveMode says what a write does about data that is there already.
type SaveMode uint8

// The modes.
const (
	// ErrorIfExists fails, and is the default.
	ErrorIfExists SaveMode = iota
	// Append adds the rows.
	Append
	// Overwrite replaces the data, all at once. With the option partitionOverwriteMode set to
	// dynamic, it replaces only the partitions that it writes.
	Overwrite
	// Ignore writes nothing.
	Ignore
)

var saveModes = [...]files.Mode{files.ErrorIfExists, files.Append, files.Overwrite, files.Ignore}

// A Writer describes a write of a DataFrame. It is immutable: each method returns a changed copy.
// Formats and options are those of USING and OPTIONS in SQL. A write commits all its rows or none.
type Writer struct {
	df          *DataFrame
	format      string
	mode        SaveMode
	options     engine.Properties
	partitionBy []string
}

// Write starts a write.
func (df *DataFrame) Write() Writer {
	return Writer{df: df}
}

// Format names the format. The default is Parquet.
func (w Writer) Format(name string) Writer {
	w.format = strings.ToLower(name)
	return w
}

// Mode says what to do about data that is there already.
func (w Writer) Mode(mode SaveMode) Writer {
	w.mode = mode
	return w
}

// Option sets an option. The value is a string, a number or a bool.
func (w Writer) Option(key string, value any) Writer {
	w.options = w.options.With(key, value)
	return w
}

// Options sets several options.
func (w Writer) Options(options map[string]string) Writer {
	w.options = w.options.WithAll(options)
	return w
}

// PartitionBy puts the rows in a folder for each value of the columns, as in year=2024/month=1.
func (w Writer) PartitionBy(columns ...string) Writer {
	w.partitionBy = slices.Concat(columns)
	return w
}

func (w Writer) run(ctx context.Context, write func(*engine.Statement, *command.Save) error) error {
	at := here()
	statement, err := w.df.begin(ctx)
	if err != nil {
		return err
	}
	statement.Context = w.df.describe(statement.Context)
	err = attempt(func() {
		if int(w.mode) >= len(saveModes) {
			fail(at, invalidArgument, "the mode is not one of the SaveMode constants")
		}
		save := &command.Save{At: at, Query: w.df.deferred(at), Format: w.format, Mode: saveModes[w.mode], Options: w.options, PartitionBy: w.partitionBy}
		check(write(statement, save), at)
	})
	return sqlerr.Locate(err, at.Pos)
}

// Save writes files into a folder.
func (w Writer) Save(ctx context.Context, path string) error {
	return w.run(ctx, func(statement *engine.Statement, save *command.Save) error {
		save.Options = withPath(w.options, path, save.At)
		return save.ToFolder(statement)
	})
}

// Parquet writes Parquet files into a folder.
func (w Writer) Parquet(ctx context.Context, path string) error {
	return w.Format("parquet").Save(ctx, path)
}

// CSV writes CSV files into a folder.
func (w Writer) CSV(ctx context.Context, path string) error {
	return w.Format("csv").Save(ctx, path)
}

// JSON writes JSON files, with a row on each line, into a folder.
func (w Writer) JSON(ctx context.Context, path string) error {
	return w.Format("json").Save(ctx, path)
}

// Text writes the one column as lines of text files into a folder.
func (w Writer) Text(ctx context.Context, path string) error {
	return w.Format("text").Save(ctx, path)
}

// JDBC writes to a table of a database, and makes it if need be. The program must import the driver,
// as for [Reader.JDBC].
func (w Writer) JDBC(ctx context.Context, url, table string) error {
	return w.Option("url", url).Option("dbtable", table).run(ctx, func(statement *engine.Statement, save *command.Save) error {
		return save.ToDatabase(statement)
	})
}

// SaveAsTable makes a table of the rows. If it exists, Append matches its columns by name, and
// Overwrite replaces it, columns and all.
func (w Writer) SaveAsTable(ctx context.Context, name string) error {
	return w.run(ctx, func(statement *engine.Statement, save *command.Save) error {
		return save.ToTable(statement, splitName(name, save.At))
	})
}

// InsertInto adds the rows to a table, whose columns they match by position. In the mode Overwrite
// they take the place of its rows.
func (w Writer) InsertInto(ctx context.Context, name string) error {
	return w.run(ctx, func(statement *engine.Statement, save *command.Save) error {
		if w.format != "" || w.partitionBy != nil || w.mode == Ignore {
			return sqlerr.New("INVALID_OPTIONS", "InsertInto takes the format and the partitions of the table, and appends or overwrites")
		}
		insert := &ast.Insert{At: save.At, Table: splitName(name, save.At), Overwrite: w.mode == Overwrite, Options: w.options, Query: save.Query}
		_, err := command.Run(statement, insert)
		return err
	})
}
