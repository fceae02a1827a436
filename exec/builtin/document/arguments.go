package document

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/sources"
)

// schemaArgument requires argument i to be a constant that spells a type or a list of columns.
func schemaArgument(b *function.Binder, i int) *types.Type {
	if b.Type(i).Kind != types.KindString || !b.Foldable(i) || b.Constant(i).Null {
		b.Fail("INVALID_SCHEMA.NON_STRING_LITERAL", "argument %d must be a constant string that spells a schema", i+1)
	}
	t, err := b.Session.ParseType(b.Constant(i).Text)
	b.Check(err)
	if hasBoundedString(t) {
		b.Fail("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "the schema cannot have CHAR or VARCHAR; use STRING")
	}
	return t
}

func hasBoundedString(t *types.Type) bool {
	return t.Bound != types.Unbounded || slices.ContainsFunc(t.Children(), hasBoundedString)
}

// sampleArgument requires the first argument, from which a schema is inferred, to be a constant string.
func sampleArgument(b *function.Binder) string {
	sample := b.Constant(0)
	if sample.Null {
		b.Fail("DATATYPE_MISMATCH.UNEXPECTED_NULL", "the sample must not be NULL")
	}
	if sample.Type.Kind != types.KindString {
		b.Mismatch(0, "STRING")
	}
	return sample.Text
}

// optionsArgument requires argument i, if there is one, to be a constant map of strings.
func optionsArgument(b *function.Binder, i int) *sources.Options {
	var entries columnar.Value
	if i < len(b.Args) {
		t := b.Type(i)
		if t.Kind != types.KindMap || !b.Foldable(i) {
			b.Fail("INVALID_OPTIONS.NON_MAP_FUNCTION", "the options must be a constant map, as in map('name', 'value')")
		}
		entries = b.Constant(i)
		if len(entries.Elems) > 0 && (t.Key.Kind != types.KindString || t.Elem.Kind != types.KindString) {
			b.Fail("INVALID_OPTIONS.NON_STRING_TYPE", "the options must be a map of strings, not %s", t.SQL())
		}
	}
	zone, err := datetime.Zone(b.Session.Zone)
	b.Check(err)
	options := newOptions(entries)
	options.Zone = zone
	return options
}

// siteOptions returns the options that [optionsArgument] checked.
func siteOptions(site *function.Site, i int) *sources.Options {
	var entries columnar.Value
	if i < len(site.Args) {
		entries, _ = site.Constant(i)
	}
	options := newOptions(entries)
	options.Zone = site.Location
	return options
}

func newOptions(entries columnar.Value) *sources.Options {
	values := map[string]string{}
	for k := 0; k < len(entries.Elems); k += 2 {
		values[entries.Elems[k].Text] = entries.Elems[k+1].Text
	}
	return sources.NewOptions(values)
}

func stringConstant(text string) expr.Expr {
	return expr.Constant(columnar.StringValue(text))
}

// expectExactly requires argument i to be of a type, or an untyped NULL. It makes no other implicit cast.
func expectExactly(b *function.Binder, i int, t *types.Type) {
	if kind := b.Type(i).Kind; kind != t.Kind && kind != types.KindNull {
		b.Mismatch(i, t.SQL())
	}
	b.Cast(i, t)
}
