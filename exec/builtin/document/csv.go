package document

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/sources/csv"
	"github.com/gosql/gosql/sources/infer"
)

func csvFunctions() []function.Def {
	return []function.Def{{
		Name:  "from_csv",
		Usage: "from_csv(record, schema[, options])",
		Doc: "Reads one CSV record as a struct. A field that is missing or does not fit its type is NULL, " +
			"unless the option mode is FAILFAST.",
		Examples: function.Shows("from_csv('7,bolt', 'n INT, part STRING')", `{"n":7,"part":"bolt"}`),
		UsesZone: true,
		Bind:     bindFromCSV,
		Compile:  compileFromCSV,
	}, {
		Name:     "to_csv",
		Usage:    "to_csv(struct[, options])",
		Doc:      "Writes the fields of a struct as one CSV record.",
		Examples: function.Shows("to_csv(named_struct('n', 7, 'part', 'bolt, long'))", `7,"bolt, long"`),
		UsesZone: true,
		Bind:     bindToCSV,
		Compile:  compileToCSV,
	}, {
		Name:     "schema_of_csv",
		Usage:    "schema_of_csv(record[, options])",
		Doc:      "Returns the type of struct that a constant CSV record fits, as from_csv takes it.",
		Examples: function.Shows("schema_of_csv('2.5,true')", "STRUCT<_c0: DOUBLE, _c1: BOOLEAN>"),
		Bind:     bindSchemaOfCSV,
	}}
}

func bindFromCSV(b *function.Binder) (expr.Expr, error) {
	b.Arity(2, 3)
	t := schemaArgument(b, 1)
	if t.Kind != types.KindStruct {
		b.Fail("INVALID_SCHEMA.NON_STRUCT_TYPE", "the schema must be a struct or a list of columns, not %s", t.SQL())
	}
	for _, field := range t.Fields {
		if !infer.Parsable(field.Type) {
			b.Fail("UNSUPPORTED_DATATYPE", "a CSV field cannot be read as %s", field.Type.SQL())
		}
	}
	_, err := csv.NewRecordParser(optionsArgument(b, 2))
	b.Expect(0, types.String)
	return b.Call(t), err
}

func compileFromCSV(site *function.Site) (function.Kernel, error) {
	parser, err := csv.NewRecordParser(siteOptions(site, 2))
	return func(out *columnar.Vector, args []*columnar.Vector) error { return parser.Parse(out, args[0]) }, err
}

func bindToCSV(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	options := optionsArgument(b, 1)
	t := b.Type(0)
	if t.Kind != types.KindStruct || t.Contains(types.KindVariant) {
		b.Fail("DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE", "the argument must be a struct with no variant in it, not %s", t.SQL())
	}
	_, err := csv.NewRecordEncoder(t.Fields, options)
	return b.Call(types.String), err
}

func compileToCSV(site *function.Site) (function.Kernel, error) {
	encoder, err := csv.NewRecordEncoder(site.Args[0].Type().Fields, siteOptions(site, 1))
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		fields := slices.Clone(args[0].Children)
		for i := 0; i < len(fields) && out.Valid != nil; i++ { // the fields of a NULL hold anything
			fields[i] = new(columnar.Vector)
			fields[i].Alias(args[0].Children[i])
			fields[i].KeepValid(out.Valid)
		}
		if err := encoder.Prepare(fields); err != nil {
			return err
		}
		for row := range out.Len() {
			out.SetAppended(row, encoder.AppendRow(out.Heap(), row))
		}
		return nil
	}, err
}

func bindSchemaOfCSV(b *function.Binder) (expr.Expr, error) {
	b.Arity(1, 2)
	record := sampleArgument(b)
	parser, err := csv.NewRecordParser(optionsArgument(b, 1))
	b.Check(err)
	return stringConstant(parser.Schema(record).SQL()), nil
}
