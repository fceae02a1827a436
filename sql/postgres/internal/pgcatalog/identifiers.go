package pgcatalog

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
	"github.com/gosql/gosql/sql/postgres/internal/pgfunction"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// An identifierType is regclass or one of its kin: an OID that is read and written as a name.
type identifierType struct {
	name string
	// missing is the class of the error for an unknown name.
	missing sqlerr.Class
	// names returns how each OID is written, and the OID for each name in the form that spell gives.
	names func(s *snapshot) (written map[int64]any, oids map[string]any)
	spell func(text string) string
}

func identifierFunctions() []function.Def {
	defs := []function.Def{
		pgfunction.Lowered("as regproc", 1, 1, func(b *function.Binder) expr.Expr {
			b.Expect(0, types.String)
			return b.Apply("replace", b.Args[0], expr.Text(systemSchema+"."), expr.Text(""))
		}),
	}
	for _, t := range []identifierType{
		{"regclass", engine.NotFound, relationNames, spellName},
		{"regnamespace", "SCHEMA_NOT_FOUND", schemaNames, spellName},
		{"regtype", "UNSUPPORTED_DATATYPE", typeNames, spellType},
		{"regrole", "INVALID_PARAMETER_VALUE", roleNames, spellName},
	} {
		defs = append(defs, t.functions()...)
	}
	return defs
}

func (t identifierType) functions() []function.Def {
	find := func(b *function.Binder, s *snapshot) expr.Expr {
		b.Expect(0, types.String)
		_, oids := t.names(s)
		return lookup(b, pgfunction.Own(b, "spell "+t.name, b.Args[0]), types.BigInt, oids)
	}
	return []function.Def{
		pgfunction.ByRow("spell "+t.name, function.Takes(types.String), 0, types.String, func(args []columnar.Value) (columnar.Value, error) {
			return columnar.StringValue(t.spell(args[0].Text)), nil
		}),
		pgfunction.ByRow("numeric "+t.name, function.Takes(types.String), 0, types.BigInt, func(args []columnar.Value) (columnar.Value, error) {
			oid, err := strconv.ParseUint(args[0].Text, 10, 32)
			if err != nil {
				return columnar.Value{}, sqlerr.New(t.missing, "%.200q names no %s", args[0].Text, strings.Replace(t.name[len("reg"):], "class", "relation", 1))
			}
			return columnar.IntValue(types.BigInt, int64(oid)), nil
		}),
		reading("to_"+t.name, 1, 1, find),
		reading("as "+t.name, 1, 1, func(b *function.Binder, s *snapshot) expr.Expr {
			if b.Expect(0, types.String, types.BigInt, types.Int).IsIntegral() {
				b.Cast(0, types.BigInt)
			} else {
				b.Args[0] = expr.Coalesce(find(b, s), pgfunction.Own(b, "numeric "+t.name, b.Args[0]))
			}
			if b.Foldable(0) {
				b.Constant(0)
			}
			return b.Args[0]
		}),
		reading(t.name+"out", 1, 1, func(b *function.Binder, s *snapshot) expr.Expr {
			written, _ := t.names(s)
			written[0] = "-"
			return expr.Coalesce(lookup(b, b.Args[0], types.String, written), b.Converted(b.Args[0], types.String))
		}),
	}
}

// spellName returns a dotted name without its quotes and in lower case, as the catalog has it.
func spellName(text string) string {
	name, _ := parser.Name(text, parser.Options{Postgres: true}) // what is no name finds nothing
	return strings.ToLower(strings.Join(name, "\x00"))
}

func spellType(text string) string {
	name, holder, err := parser.PostgresType(text)
	switch {
	case err != nil:
		return strings.ToLower(text)
	case holder.Kind == types.KindArray:
		return "_" + name
	}
	return name
}

func relationNames(s *snapshot) (written map[int64]any, oids map[string]any) {
	written, oids = map[int64]any{}, map[string]any{}
	for _, r := range s.relations {
		written[r.oid] = pgfunction.QuoteName(r.schema.name) + "." + pgfunction.QuoteName(r.name)
		oids[r.schema.name+"\x00"+r.name] = r.oid
	}
	for name, r := range s.visible() {
		written[r.oid] = pgfunction.QuoteName(name)
		oids[name] = r.oid
	}
	return written, oids
}

func schemaNames(s *snapshot) (written map[int64]any, oids map[string]any) {
	written, oids = map[int64]any{}, map[string]any{}
	for _, n := range s.schemas {
		written[n.oid] = pgfunction.QuoteName(n.name)
		oids[n.name] = n.oid
	}
	return written, oids
}

func typeNames(*snapshot) (written map[int64]any, oids map[string]any) {
	written, oids = map[int64]any{}, map[string]any{}
	for _, t := range pgtypes.All() {
		written[int64(t.OID)], oids[t.Name] = t.SQL, int64(t.OID)
	}
	return written, oids
}

func roleNames(s *snapshot) (written map[int64]any, oids map[string]any) {
	return map[int64]any{ownerOID: pgfunction.QuoteName(s.user())}, map[string]any{strings.ToLower(s.user()): ownerOID}
}

// lookup returns the answer for a key, or NULL if there is none.
func lookup[K int64 | string](b *function.Binder, key expr.Expr, result *types.Type, answers map[K]any) expr.Expr {
	entries := columnar.Value{Type: types.Map(key.Type(), result)}
	for _, k := range slices.Sorted(maps.Keys(answers)) {
		entries.Elems = append(entries.Elems, valueOf(k, key.Type()), valueOf(answers[k], result))
	}
	return pgfunction.Own(b, "look up", key, expr.Constant(entries))
}

// lookupFunction searches a constant map whose keys are in order.
func lookupFunction() function.Def {
	def := pgfunction.Lowered("look up", 2, 2, func(b *function.Binder) expr.Expr { return b.Call(b.Type(1).Elem) })
	def.Infallible = true
	def.Compile = func(site *function.Site) (function.Kernel, error) {
		entries, _ := site.Constant(1)
		pairs := slices.Collect(slices.Chunk(entries.Elems, 2))
		search := pgfunction.RowKernel(func(args []columnar.Value) (columnar.Value, error) {
			at, found := slices.BinarySearchFunc(pairs, args[0], func(pair []columnar.Value, key columnar.Value) int { return pair[0].Compare(key) })
			if !found {
				return columnar.NullValue(site.T), nil
			}
			return pairs[at][1], nil
		})
		return func(out *columnar.Vector, args []*columnar.Vector) error { return search(out, args[:1]) }, nil
	}
	return def
}
