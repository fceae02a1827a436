package pgcatalog

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/internal/pgconfig"
	"github.com/gosql/gosql/sql/postgres/internal/pgfunction"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// Functions returns the functions that describe the catalog and the session, under their names in PostgreSQL.
// Each reads what it needs when it is bound, so that a plan holds only constants.
func Functions() []function.Def {
	return slices.Concat(sessionFunctions(), objectFunctions(), absentFunctions(), identifierFunctions(), []function.Def{lookupFunction()})
}

// reading declares a function of the catalog.
func reading(name string, least, most int, lower func(b *function.Binder, s *snapshot) expr.Expr) function.Def {
	return pgfunction.Lowered(name, least, most, func(b *function.Binder) expr.Expr {
		s, err := newSnapshot(b.Session.Statement.(*engine.Statement))
		b.Check(err)
		return lower(b, s)
	})
}

// fact declares a function without arguments that tells something of the session.
func fact(name string, text func(s *snapshot) string) function.Def {
	return pgfunction.Lowered(name, 0, 0, func(b *function.Binder) expr.Expr { return expr.Text(text(sessionOf(b))) })
}

// sessionOf returns a snapshot without the catalog.
func sessionOf(b *function.Binder) *snapshot {
	return &snapshot{Statement: b.Session.Statement.(*engine.Statement)}
}

func sessionFunctions() []function.Def {
	return []function.Def{
		fact("version", func(*snapshot) string {
			return fmt.Sprintf("PostgreSQL %s (gosql) on %s-%s, compiled by %s, 64-bit", pgconfig.Version, runtime.GOARCH, runtime.GOOS, runtime.Version())
		}),
		fact("current_schema", func(s *snapshot) string { return s.Database }),
		fact("current_database", (*snapshot).databaseName), fact("current_catalog", (*snapshot).databaseName),
		fact("current_role", (*snapshot).user),
		pgfunction.Lowered("current_schemas", 1, 1, func(b *function.Binder) expr.Expr {
			b.Expect(0, types.Boolean)
			path := func(implicit bool) expr.Expr {
				list := columnar.Value{Type: types.Array(types.String)}
				for _, name := range sessionOf(b).searchPath(implicit) {
					list.Elems = append(list.Elems, columnar.StringValue(name))
				}
				return expr.Constant(list)
			}
			return expr.If(b.Args[0], path(true), path(false))
		}),
		pgfunction.Lowered("current_setting", 1, 2, currentSetting),
		pgfunction.Lowered("pg_is_in_recovery", 0, 0, func(*function.Binder) expr.Expr { return expr.Constant(columnar.BoolValue(false)) }),
		pgfunction.Lowered("pg_encoding_to_char", 1, 1, func(b *function.Binder) expr.Expr {
			b.Expect(0, types.BigInt)
			return lookup(b, b.Args[0], types.String, map[int64]any{0: "SQL_ASCII", 6: "UTF8"})
		}),
		pgfunction.Lowered("pg_get_keywords", 0, 0, keywords),
		pgfunction.ByRow("pg_size_pretty", function.Takes(types.BigInt), 0, types.String, func(args []columnar.Value) (columnar.Value, error) {
			return columnar.StringValue(prettySize(args[0].Int)), nil
		}),
	}
}

func currentSetting(b *function.Binder) expr.Expr {
	b.Expect(0, types.String)
	name := b.Constant(0)
	if name.Null {
		return expr.Null(types.String)
	}
	value, err := pgconfig.Get(sessionOf(b).Settings, name.Text)
	if err != nil && len(b.Args) == 2 && b.Expect(1, types.Boolean) != nil && b.Constant(1).Int != 0 {
		return expr.Null(types.String)
	}
	b.Check(err)
	return expr.Text(value)
}

func keywords(*function.Binder) expr.Expr {
	entry := types.Struct(types.Field{Name: "word", Type: types.String}, types.Field{Name: "catcode", Type: types.String}, types.Field{Name: "catdesc", Type: types.String})
	list := columnar.Value{Type: types.Array(entry)}
	for word := range strings.FieldsSeq(pgfunction.ReservedWords) {
		fields := []columnar.Value{columnar.StringValue(word), columnar.StringValue("R"), columnar.StringValue("reserved")}
		list.Elems = append(list.Elems, columnar.Value{Type: entry, Elems: fields})
	}
	return expr.Constant(list)
}

// prettySize uses the first unit in which the rounded size is below 10,240.
func prettySize(size int64) string {
	const limit = 10 << 10
	if size > -limit && size < limit {
		return fmt.Sprintf("%d bytes", size)
	}
	units := []string{"kB", "MB", "GB", "TB", "PB"}
	halves := size / (1 << 9)
	for ; len(units) > 1 && max(halves, -halves) >= 2*limit-1; halves /= 1 << 10 {
		units = units[1:]
	}
	return fmt.Sprintf("%d %s", halves/2+halves%2, units[0])
}

// ofRelation declares a function of a relation, which is given by OID or by name.
func ofRelation(name string, most int, result *types.Type, describe func(s *snapshot) func(*relation) any) function.Def {
	return reading(name, 1, most, func(b *function.Binder, s *snapshot) expr.Expr {
		return s.aboutRelation(b, 0, result, describe(s))
	})
}

func (s *snapshot) aboutRelation(b *function.Binder, argument int, result *types.Type, describe func(*relation) any) expr.Expr {
	oid := pgfunction.Own(b, "as regclass", b.Args[argument])
	only, _ := oid.(*expr.Literal)
	answers := map[int64]any{}
	for _, r := range s.relations {
		if only == nil || only.Value.Int == r.oid {
			answers[r.oid] = describe(r)
		}
	}
	return lookup(b, oid, result, answers)
}

func objectFunctions() []function.Def {
	size := func(s *snapshot) func(*relation) any { return s.size }
	always := func(value any) func(*snapshot) func(*relation) any {
		return func(*snapshot) func(*relation) any { return func(*relation) any { return value } }
	}
	return []function.Def{
		ofRelation("pg_table_is_visible", 1, types.Boolean, func(s *snapshot) func(*relation) any {
			visible := s.visible()
			return func(r *relation) any { return visible[r.name] == r }
		}),
		ofRelation("pg_get_viewdef", 2, types.String, func(*snapshot) func(*relation) any {
			return func(r *relation) any { return orNull(r.definition()) }
		}),
		ofRelation("pg_table_size", 1, types.BigInt, size),
		ofRelation("pg_relation_size", 1, types.BigInt, size),
		ofRelation("pg_total_relation_size", 1, types.BigInt, size),
		ofRelation("pg_indexes_size", 1, types.BigInt, always(0)),
		ofRelation("pg_relation_is_publishable", 1, types.Boolean, always(false)),
		reading("obj_description", 1, 2, func(b *function.Binder, s *snapshot) expr.Expr { return description(b, s, expr.Int(types.Int, 0)) }),
		reading("col_description", 2, 2, func(b *function.Binder, s *snapshot) expr.Expr { return description(b, s, b.Args[1]) }),
		reading("has_table_privilege", 2, 3, tablePrivilege),
		reading("has_any_column_privilege", 2, 3, tablePrivilege),
		reading("has_schema_privilege", 2, 3, func(b *function.Binder, s *snapshot) expr.Expr {
			last := len(b.Args) - 1
			readOnly := s.Session.Client != nil && s.Session.Client.ReadOnly
			granted := b.Apply("or", asksFor(b, "usage"), expr.Constant(columnar.BoolValue(!readOnly)))
			return expr.And(expr.IsNotNull(b.Args[last-1]), granted)
		}),
		pgfunction.Lowered("pg_get_userbyid", 1, 1, func(b *function.Binder) expr.Expr {
			b.Expect(0, types.BigInt)
			unknown := b.Apply("concat", expr.Text("unknown (OID="), b.Args[0], expr.Text(")"))
			return expr.Coalesce(lookup(b, b.Args[0], types.String, map[int64]any{ownerOID: sessionOf(b).user()}), unknown)
		}),
		// pg_attrdef holds an expression as its text.
		pgfunction.Lowered("pg_get_expr", 2, 3, func(b *function.Binder) expr.Expr {
			b.Expect(0, types.String)
			return b.Args[0]
		}),
		pgfunction.Lowered("format_type", 2, 2, func(b *function.Binder) expr.Expr {
			b.Expect(0, types.BigInt)
			b.Expect(1, types.Int)
			return pgfunction.Own(b, "spell type", b.Args[0], expr.Coalesce(b.Args[1], expr.Int(types.Int, pgtypes.NoModifier)))
		}),
		pgfunction.ByRow("spell type", function.Takes(types.BigInt, types.Int), 0, types.String, func(args []columnar.Value) (columnar.Value, error) {
			if t := pgtypes.ByOID(pgtypes.OID(args[0].Int)); t != nil {
				return columnar.StringValue(t.Spell(int32(args[1].Int))), nil
			}
			return columnar.StringValue(either(args[0].Int == 0, "-", "???").(string)), nil
		}),
		builtInIsVisible("pg_type_is_visible"), builtInIsVisible("pg_collation_is_visible"), builtInIsVisible("pg_function_is_visible"),
	}
}

// builtInIsVisible declares the test for a kind of object that only pg_catalog has.
func builtInIsVisible(name string) function.Def {
	return pgfunction.Lowered(name, 1, 1, func(b *function.Binder) expr.Expr {
		b.Expect(0, types.BigInt)
		return b.Apply("<", b.Args[0], expr.Int(types.BigInt, firstUserOID))
	})
}

// description finds the comment on an object, or on one of its columns.
func description(b *function.Binder, s *snapshot, column expr.Expr) expr.Expr {
	const columns = 1 << 20
	comments := map[int64]any{}
	for _, entry := range descriptionRows(s) {
		comments[entry["objoid"].(int64)*columns+int64(entry["objsubid"].(int))] = entry["description"]
	}
	oid := pgfunction.Own(b, "as regclass", b.Args[0])
	return lookup(b, b.Apply("+", b.Apply("*", oid, expr.Int(types.BigInt, columns)), b.Converted(column, types.BigInt)), types.String, comments)
}

// asksFor tests whether the last argument lists a privilege.
func asksFor(b *function.Binder, privilege string) expr.Expr {
	return b.Apply("contains", b.Apply("lower", b.Args[len(b.Args)-1]), expr.Text(privilege))
}

// tablePrivilege grants SELECT on all, and INSERT and TRUNCATE on what can be written.
func tablePrivilege(b *function.Binder, s *snapshot) expr.Expr {
	writable := s.aboutRelation(b, len(b.Args)-2, types.Boolean, func(r *relation) any { return s.writable(r) })
	writes := expr.And(writable, expr.Or(asksFor(b, "insert"), asksFor(b, "truncate")))
	return expr.If(expr.IsNull(writable), expr.Null(types.Boolean), expr.Or(asksFor(b, "select"), writes))
}

// absentFunctions describe the kinds of object that gosql lacks. No OID is one of those, so they return NULL.
func absentFunctions() []function.Def {
	absent := func(name string, result *types.Type) function.Def {
		return pgfunction.Lowered(name, 1, 3, func(b *function.Binder) expr.Expr {
			if last := len(b.Args) - 1; last > 0 && strings.HasSuffix(name, "def") && b.Type(last).Kind == types.KindNull {
				b.Cast(last, types.Boolean) // the flag for pretty printing
			}
			return expr.Null(result)
		})
	}
	defs := []function.Def{absent("pg_partition_ancestors", types.Array(types.BigInt))}
	for name := range strings.FieldsSeq(`pg_get_indexdef pg_get_constraintdef pg_get_ruledef pg_get_triggerdef pg_get_partkeydef
		pg_get_serial_sequence pg_get_statisticsobjdef_columns pg_get_function_result pg_get_function_arguments
		pg_get_function_identity_arguments pg_get_functiondef shobj_description`) {
		defs = append(defs, absent(name, types.String))
	}
	return defs
}
