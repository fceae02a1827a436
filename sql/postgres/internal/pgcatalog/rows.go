package pgcatalog

import (
	"slices"
	"strconv"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/internal/pgconfig"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

func oneRow(*snapshot) []row {
	return []row{{}}
}

func namespaceRows(s *snapshot) (rows []row) {
	for _, n := range s.schemas {
		rows = append(rows, row{"oid": n.oid, "nspname": n.name})
	}
	return rows
}

func classRows(s *snapshot) (rows []row) {
	for _, r := range s.relations {
		declared := r.declared()
		rows = append(rows, row{
			"oid": r.oid, "relname": r.name, "relnamespace": r.schema.oid,
			"relkind":        either(r.isView(), "v", "r"),
			"relreplident":   either(r.isView(), "n", "d"),
			"relpersistence": either(r.schema.name == temporarySchema, "t", "p"),
			// Counting the columns of a served file would make a list of tables read them all.
			"relnatts": either(declared == nil, nil, len(declared)),
		})
	}
	return rows
}

func storageOf(t *pgtypes.Type) any {
	return either(t.Size < 0, "x", "p")
}

func passesByValue(t *pgtypes.Type) bool {
	return t.Size > 0 && t.Size <= 8
}

func collationOf(t *pgtypes.Type) any {
	if t.Elem != 0 {
		t = pgtypes.ByOID(t.Elem)
	}
	return either(t.Category == 'S', collationOID, 0)
}

func attributeRows(s *snapshot, r *relation) (rows []row) {
	for i, column := range s.columns(r) {
		t, modifier := pgtypes.Of(column.Type.Type)
		rows = append(rows, row{
			"attrelid": r.oid, "attname": column.Name, "attnum": i + 1, "attnotnull": column.NotNull, "atthasdef": column.Default != "",
			"atttypid": int64(t.OID), "atttypmod": int64(modifier), "attlen": int64(t.Size), "attndims": either(t.Elem != 0, 1, 0),
			"attbyval": passesByValue(t), "attstorage": storageOf(t), "attcollation": collationOf(t),
		})
	}
	return rows
}

func typeRows(*snapshot) (rows []row) {
	for _, t := range pgtypes.All() {
		routine := t.Name
		if t.Elem != 0 {
			routine = "array_"
		}
		rows = append(rows, row{
			"oid": int64(t.OID), "typname": t.Name, "typlen": int64(t.Size), "typbyval": passesByValue(&t),
			"typtype": either(t.Category == 'X', "p", "b"), "typcategory": string(t.Category),
			"typelem": int64(t.Elem), "typarray": int64(t.Array), "typstorage": storageOf(&t), "typcollation": collationOf(&t),
			"typinput": routine + "in", "typoutput": routine + "out", "typreceive": routine + "recv", "typsend": routine + "send",
		})
	}
	return rows
}

func databaseRows(s *snapshot) []row {
	return []row{{"datname": s.databaseName()}}
}

func userRows(s *snapshot) []row {
	return []row{{"rolname": s.user(), "usename": s.user()}}
}

func settingRows(s *snapshot) (rows []row) {
	for _, setting := range pgconfig.All() {
		rows = append(rows, row{
			"name": setting.Name, "setting": setting.Value(s.Settings), "short_desc": setting.Doc,
			"boot_val": setting.Default, "reset_val": setting.Value(s.Session.Initial),
		})
	}
	return rows
}

func defaultRows(s *snapshot) (rows []row) {
	for _, r := range s.userRelations() {
		for i, column := range r.declared() {
			if column.Default != "" {
				oid := s.oidFor(r.schema.name + "." + r.name + "." + column.Name)
				rows = append(rows, row{"oid": oid, "adrelid": r.oid, "adnum": i + 1, "adbin": column.Default})
			}
		}
	}
	return rows
}

func descriptionRows(s *snapshot) (rows []row) {
	add := func(oid, class int64, column int, comment string) {
		if comment != "" {
			rows = append(rows, row{"objoid": oid, "classoid": class, "objsubid": column, "description": comment})
		}
	}
	for _, n := range s.schemas {
		add(n.oid, namespaceOID, 0, n.comment)
	}
	for _, r := range s.userRelations() {
		add(r.oid, classOID, 0, r.comment())
		for i, column := range r.declared() {
			add(r.oid, classOID, i+1, column.Comment)
		}
	}
	return rows
}

func (s *snapshot) userRelations() []*relation {
	return slices.DeleteFunc(slices.Clone(s.relations), func(r *relation) bool { return r.object == nil })
}

// identify starts a row of information_schema about r.
func (s *snapshot) identify(r *relation) row {
	return row{"table_catalog": s.databaseName(), "table_schema": r.schema.name, "table_name": r.name}
}

// listed returns the rows of the lists of views, or of tables, whose columns have different names for the same things.
func listed(views bool) func(*snapshot) []row {
	return func(s *snapshot) (rows []row) {
		for _, r := range s.relations {
			if r.isView() == views {
				entry := s.identify(r)
				entry["schemaname"], entry["tablename"], entry["viewname"] = r.schema.name, r.name, r.name
				entry["tableowner"], entry["viewowner"] = s.user(), s.user()
				entry["definition"], entry["view_definition"] = orNull(r.definition()), orNull(r.definition())
				rows = append(rows, entry)
			}
		}
		return rows
	}
}

func schemataRows(s *snapshot) (rows []row) {
	for _, n := range s.schemas {
		rows = append(rows, row{"catalog_name": s.databaseName(), "schema_name": n.name, "schema_owner": s.user()})
	}
	return rows
}

// writable reports whether the session may insert into r.
func (s *snapshot) writable(r *relation) bool {
	client := s.Session.Client
	return r.object != nil && r.object.Kind == engine.Stored && !r.isView() && (client == nil || !client.ReadOnly)
}

func standardTableRows(s *snapshot) (rows []row) {
	for _, r := range s.relations {
		entry := s.identify(r)
		entry["table_type"], entry["is_insertable_into"] = either(r.isView(), "VIEW", "BASE TABLE"), either(s.writable(r), "YES", "NO")
		rows = append(rows, entry)
	}
	return rows
}

func standardColumnRows(s *snapshot, r *relation) (rows []row) {
	for i, column := range s.columns(r) {
		t, _ := pgtypes.Of(column.Type.Type)
		entry := s.identify(r)
		entry["column_name"], entry["ordinal_position"], entry["dtd_identifier"] = column.Name, i+1, strconv.Itoa(i+1)
		entry["column_default"], entry["is_nullable"] = orNull(column.Default), either(column.NotNull, "NO", "YES")
		entry["data_type"], entry["udt_catalog"], entry["udt_name"] = either(t.Elem != 0, "ARRAY", t.SQL), s.databaseName(), t.Name
		entry.addSizes(column.Type.Type, t)
		rows = append(rows, entry)
	}
	return rows
}

// addSizes adds the length or the precision of a column of type t, which a client sees as reported.
func (r row) addSizes(t *types.Type, reported *pgtypes.Type) {
	const floatBits, doubleBits, microDigits = 24, 53, 6
	switch {
	case t.Bound != types.Unbounded:
		r["character_maximum_length"] = t.Length
	case t.Kind == types.KindDecimal:
		r["numeric_precision"], r["numeric_precision_radix"], r["numeric_scale"] = t.Precision, 10, t.Scale
	case t.IsIntegral():
		r["numeric_precision"], r["numeric_precision_radix"], r["numeric_scale"] = 8*int(reported.Size), 2, 0
	case t.IsFloating():
		r["numeric_precision"], r["numeric_precision_radix"] = either(t.Kind == types.KindFloat, floatBits, doubleBits), 2
	case reported.Category == 'D' || reported.Category == 'T':
		r["datetime_precision"] = either(t.Kind == types.KindDate, 0, microDigits)
	}
}
