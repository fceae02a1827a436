package streaming

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/redact"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
	"github.com/gosql/gosql/sql/streaming/internal/folder"
)

// A definition is a stream as SQL or a [Writer] describes it.
type definition struct {
	name       string
	tree       ast.Query
	parameters engine.Parameters
	mode       connector.Mode
	trigger    Trigger
	// checkpoint is absolute, or empty if none is named.
	checkpoint string

	format, location string
	options          map[string]string
	partitionBy      []string
	// table, if not nil, has the name and the comments of the table that is written.
	table *ast.CreateTable
	// exclusive tells that a new stream must find its output empty.
	exclusive bool
	function  *functionSink

	// output is the folder or the table of a sink of files. It is nil for a table that has yet to be made.
	output *engine.Object
}

// takeOptions reads the stream's own options, and keeps the others for the sink.
func (d *definition) takeOptions(s *engine.Statement, given []ast.Property) (err error) {
	d.options = map[string]string{}
	for _, option := range given {
		switch key := strings.ToLower(option.Key); key {
		case "trigger":
			d.trigger, err = parseTrigger(option.Value)
		case "outputmode", "output_mode":
			d.mode, err = parseMode(option.Value)
		case "checkpoint", "checkpointlocation":
			if d.checkpoint, err = fs.Absolute(s.Locate(option.Value)); err == nil {
				err = s.CheckWrite(d.checkpoint, false)
			}
		default:
			d.options[key] = option.Value
		}
		if err != nil {
			return sqlerr.Locate(err, option.Pos)
		}
	}
	return nil
}

// streamName returns the name of the stream that writes a table.
func streamName(s *engine.Statement, table ast.Name) (string, error) {
	database, name, err := engine.SplitName(table, s.Database)
	return strings.TrimPrefix(database+"."+name, catalog.DefaultDatabase+"."), err
}

func (d *definition) writesFiles() bool {
	return d.function == nil && connector.SinkNamed(d.format) == nil
}

// locate finds the output, as far as it exists.
func (d *definition) locate(s *engine.Statement) (err error) {
	if !d.writesFiles() {
		return d.checkOtherSink(s)
	}
	if d.mode == connector.Update {
		return sqlerr.New("STREAMING_OUTPUT_MODE.UNSUPPORTED_DATASOURCE", "files cannot be updated, so they take no stream in the update mode").
			WithHint("Use the append or the complete mode, or a sink with keys, such as jdbc.")
	}
	if d.location, err = command.TakeLocation(s, d.options, d.location); err != nil {
		return err
	}
	if d.table != nil {
		if err := d.findTable(s); err != nil || d.output != nil {
			return err
		}
	}
	d.format = cmp.Or(d.format, s.Settings.DefaultFormat)
	if err := checkFormat(d.format); err != nil {
		return err
	}
	if d.table == nil {
		if d.location == "" {
			return sqlerr.New("INVALID_OPTIONS", "a stream to %s files needs a folder", d.format)
		}
		d.output = engine.FilesAt(d.format, d.location)
		d.output.PartitionBy = d.partitionBy
	}
	return s.CheckWrite(cmp.Or(d.location, s.Session.Warehouse.Locate("")), d.location == "")
}

func (d *definition) checkOtherSink(s *engine.Statement) error {
	switch {
	case d.function != nil:
		return s.Options(d.options).Check()
	case d.partitionBy != nil, d.table != nil && (d.table.Comment != "" || d.table.Properties != nil):
		return sqlerr.New("INVALID_OPTIONS", "the sink %s makes no table, so it takes no partitions, comment or properties", d.format)
	case d.checkpoint == "" && d.format != "console":
		return sqlerr.New("INVALID_OPTIONS", "a stream to %s needs the option checkpoint, or it would write all its rows again at each start", d.format)
	}
	return nil
}

// findTable sets the output to the table, if it exists, and checks that it is the one that is described.
func (d *definition) findTable(s *engine.Statement) error {
	database, name, err := engine.SplitName(d.table.Name, s.Database)
	if err != nil {
		return err
	}
	o, err := s.Find(ast.Name{database, name}, catalyst.Origin{Stored: true})
	switch {
	case o == nil || err != nil || o.Kind == engine.Served:
		return err
	case !d.table.IfNotExists:
		return sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS", "%s exists already", o).WithHint("Add IF NOT EXISTS to resume its stream.")
	case o.IsView() || o.Format == engine.JDBC:
		return sqlerr.New("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "%s is not a table of files", o)
	case d.format != "" && d.format != o.Format, d.location != "" && d.location != s.Location(o),
		d.partitionBy != nil && !slices.EqualFunc(d.partitionBy, o.PartitionBy, strings.EqualFold):
		return sqlerr.New("INVALID_OPTIONS", "the table %s is %s at %s, partitioned by %v, and a stream cannot change that",
			o, o.Format, s.Location(o), o.PartitionBy)
	}
	for key, value := range d.options {
		// Others, such as a separator, would make files that the table cannot read.
		if key != "compression" && key != "maxrecordsperfile" && o.Options[key] != value {
			return sqlerr.New("INVALID_OPTIONS", "option %s is %q, and the table %s has %q", key, value, o, o.Options[key])
		}
	}
	d.output, d.format, d.location = o, o.Format, s.Location(o)
	return s.CheckWrite(d.location, o.Managed)
}

// checkpointFolder returns where the checkpoint is. That is empty if there is none, or if its table has yet to be made.
func (d *definition) checkpointFolder() string {
	if d.checkpoint == "" && d.writesFiles() && d.location != "" {
		return d.location + "/_checkpoint"
	}
	return d.checkpoint
}

// checkApart refuses folders that lie so that the stream would read what it writes.
func (d *definition) checkApart(sourceFolder string) error {
	output := ""
	checkpoint := d.checkpointFolder()
	if d.writesFiles() {
		output = d.location
	}
	for _, pair := range [][2]string{{sourceFolder, output}, {sourceFolder, checkpoint}, {output, checkpoint}, {checkpoint, output}} {
		if pair[0] != "" && pair[1] != "" && folder.Shows(pair[0], pair[1]) {
			return sqlerr.New("INVALID_OPTIONS", "the source, the output and the checkpoint must lie apart, and %s is within %s", pair[1], pair[0])
		}
	}
	return nil
}

// checkEmpty refuses to start a new stream on an output whose rows it would repeat or replace.
func (d *definition) checkEmpty(ctx context.Context) error {
	if !d.writesFiles() || d.location == "" || !d.exclusive && d.mode != connector.Complete {
		return nil
	}
	found, err := files.Snapshot(ctx, d.location)
	if err == nil && len(found) > 0 {
		return sqlerr.New("PATH_ALREADY_EXISTS", "%s holds data already, and the checkpoint is new", d.location).
			WithHint("Name the checkpoint that wrote it, or empty the folder.")
	}
	return err
}

// makeTable makes the table for the rows of a query.
func (d *definition) makeTable(s *engine.Statement, query *engine.Query) error {
	create := &ast.CreateTable{At: d.table.At, Name: d.table.Name, Format: d.format, Location: d.location, Comment: d.table.Comment, Properties: d.table.Properties}
	create.Options = engine.Properties(nil).WithAll(d.options)
	for _, field := range query.Schema() {
		create.Columns = append(create.Columns, ast.ColumnDef{At: create.At, Name: field.Name, Type: field.Type})
	}
	for _, name := range d.partitionBy {
		create.PartitionedBy = append(create.PartitionedBy, ast.ColumnDef{At: create.At, Name: name})
	}
	if _, err := command.Run(s, create); err != nil {
		return err
	}
	d.table = &ast.CreateTable{Name: d.table.Name, IfNotExists: true}
	return d.findTable(s.Session.Begin(s.Context, engine.Parameters{}))
}

// openSink opens the sink of the stream with an ID.
func (d *definition) openSink(s *engine.Statement, query *engine.Query, id string) (connector.Sink, error) {
	if d.function != nil {
		return d.function, nil
	}
	if d.writesFiles() {
		if err := command.CheckColumns(s, query); err != nil {
			return nil, err
		}
		sink, err := folder.Output{Object: d.output, Options: d.options, Mode: d.mode}.Open(s, query, id)
		if err != nil {
			return nil, err
		}
		return sink, nil
	}
	spec := connector.SinkSpec{Statement: s, Location: d.location, Options: s.Options(d.options), Values: d.options, Schema: query.Schema(), Mode: d.mode}
	sink, err := connector.SinkNamed(d.format)(s.Context, spec)
	if err != nil {
		return nil, err
	}
	if err := spec.Options.Check(); err != nil {
		return nil, cmp.Or(err, sink.Close())
	}
	return sink, nil
}

// sinkName describes the sink, without any secret.
func (d *definition) sinkName() string {
	if d.function != nil {
		return "function"
	}
	return redact.Text(strings.TrimSpace(d.format + " " + d.location))
}
