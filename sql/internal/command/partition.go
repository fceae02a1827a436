package command

import (
	"path"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

// partitionValues returns the values of PARTITION (a = 1, b = 2), by the names that the table has for them.
func (r runner) partitionValues(o *engine.Object, spec []ast.PartitionValue) (map[string]columnar.Value, error) {
	values := map[string]columnar.Value{}
	for _, entry := range spec {
		at := columnIndex(o.Columns, entry.Column)
		if at < len(o.Columns)-len(o.PartitionBy) {
			return nil, sqlerr.New("NON_PARTITION_COLUMN", "%s is not a partition column of %s", entry.Column, o).At(entry.Pos)
		}
		column := o.Columns[at]
		if _, twice := values[column.Name]; twice || entry.Value == nil {
			return nil, sqlerr.New("INVALID_SQL_SYNTAX.EMPTY_PARTITION_VALUE", "%s needs exactly one value", entry.Column).At(entry.Pos)
		}
		value, err := r.Analyzer.Value(&ast.Cast{At: entry.At, Expr: entry.Value, Type: r.Analyzer.Type(column.Type.Type)}, column.Type.Type)
		if err != nil {
			return nil, err
		}
		values[column.Name] = value
	}
	return values, nil
}

// partitionsOf returns the sorted folders of the partitions that have all the given values.
func partitionsOf(o *engine.Object, target files.Target, values map[string]columnar.Value) []string {
	folders := slices.Clone(o.Partitions)
	for _, file := range target.Seen {
		folders = append(folders, target.Partition(file.Name))
	}
	slices.Sort(folders)
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool { return !files.InPartitions(folder, values) })
}

func noPartition(o *engine.Object) error {
	return sqlerr.New("PARTITIONS_NOT_FOUND", "%s has no such partition", o)
}

// partitioned returns the files of a table that has partitions.
func (r runner) partitioned(o *engine.Object) (files.Target, error) {
	if len(o.PartitionBy) == 0 {
		return files.Target{}, sqlerr.New("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "%s is not partitioned", o)
	}
	return r.target(o, files.Overwrite, nil)
}

func (r runner) showPartitions(show *ast.Show) (*report, error) {
	o, err := r.storedTable(show.Table)
	if err != nil {
		return nil, err
	}
	target, err := r.partitioned(o)
	if err != nil {
		return nil, err
	}
	values, err := r.partitionValues(o, show.Partition)
	if err != nil {
		return nil, err
	}
	shown := newReport("partition")
	for _, folder := range partitionsOf(o, target, values) {
		shown.add(folder)
	}
	return shown, nil
}

// addPartitions makes partitions exist without files. One whose folder has files exists anyway.
func (r runner) addPartitions(o *engine.Object, alter *ast.Alter) error {
	target, err := r.partitioned(o)
	if err != nil {
		return err
	}
	var added []string
	for _, spec := range alter.Partitions {
		values, err := r.partitionValues(o, spec)
		if err != nil {
			return err
		}
		if len(values) < len(o.PartitionBy) {
			return sqlerr.New("INVALID_PARTITION_OPERATION", "a new partition needs a value for each of %s", strings.Join(o.PartitionBy, ", "))
		}
		folder := ""
		for _, name := range o.PartitionBy {
			segment, err := files.PartitionSegment(name, values[name])
			if err != nil {
				return err
			}
			folder = path.Join(folder, segment)
		}
		if !alter.IfExists && (slices.Contains(o.Partitions, folder) || o.Managed && len(partitionsOf(o, target, values)) > 0) {
			return sqlerr.New("PARTITIONS_ALREADY_EXIST", "%s has the partition %s already", o, folder)
		}
		added = append(added, folder)
	}
	return r.change(o, func(table *catalog.Table) error {
		table.Partitions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(table.Partitions, added))))
		return nil
	})
}

// dropPartitions removes partitions with their files, in one commit.
func (r runner) dropPartitions(o *engine.Object, alter *ast.Alter) error {
	target, err := r.partitioned(o)
	if err != nil {
		return err
	}
	if !o.Managed {
		return sqlerr.New(sqlerr.Unsupported+".TABLE_OPERATION", "the partitions of the external table %s are its folders, which gosql leaves alone", o)
	}
	dropped := map[string]bool{}
	for _, spec := range alter.Partitions {
		values, err := r.partitionValues(o, spec)
		if err != nil {
			return err
		}
		matching := partitionsOf(o, target, values)
		if len(matching) == 0 && !alter.IfExists {
			return noPartition(o)
		}
		for _, folder := range matching {
			dropped[folder] = true
		}
	}
	target.Only = dropped
	if err := r.Write(nil, target); err != nil {
		return err
	}
	return r.change(o, func(table *catalog.Table) error {
		table.Partitions = slices.DeleteFunc(slices.Clone(table.Partitions), func(folder string) bool { return dropped[folder] })
		return nil
	})
}
