package parquet

import (
	"slices"

	format "github.com/xitongsys/parquet-go/parquet"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// The most digits of a decimal that is stored as INT32, and as INT64.
const int32Digits, int64Digits = 9, 18

// A layout is the schema of a file that is being written, with a writer for each of its parts.
type layout struct {
	elements []*format.SchemaElement
	columns  []*shredder
	leaves   []*leafWriter
	hints    string
}

// A place is where a node is in the schema.
type place struct {
	path                   []string
	definition, repetition int32
}

func newLayout(schema types.Schema) (*layout, error) {
	l := &layout{elements: []*format.SchemaElement{{Name: "schema", NumChildren: new(int32(len(schema)))}}}
	var err error
	if l.columns, err = l.addFields(schema, place{}, format.FieldRepetitionType_OPTIONAL); err != nil {
		return nil, err
	}
	l.hints, err = hintsFor(schema)
	return l, err
}

func (l *layout) addFields(fields types.Schema, at place, repetition format.FieldRepetitionType) ([]*shredder, error) {
	if len(fields) == 0 {
		return nil, sqlerr.New("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "Parquet cannot store a table or a struct that has no fields")
	}
	seen := map[string]bool{}
	parts := make([]*shredder, len(fields))
	for i, field := range fields {
		if seen[field.Name] {
			return nil, sqlerr.New("COLUMN_ALREADY_EXISTS", "Parquet cannot store two columns named %s", field.Name).WithHint("Rename one with AS.")
		}
		seen[field.Name] = true
		var err error
		if parts[i], err = l.add(field.Name, field.Type, at, repetition); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// element adds an entry to the schema, and returns it with its place.
func (l *layout) element(name string, parent place, repetition format.FieldRepetitionType) (*format.SchemaElement, place) {
	e := &format.SchemaElement{Name: name, RepetitionType: &repetition}
	l.elements = append(l.elements, e)
	at := parent
	at.path = append(slices.Clip(parent.path), name)
	if repetition != format.FieldRepetitionType_REQUIRED {
		at.definition++
	}
	if repetition == format.FieldRepetitionType_REPEATED {
		at.repetition++
	}
	return e, at
}

func (l *layout) add(name string, t *types.Type, parent place, repetition format.FieldRepetitionType) (s *shredder, err error) {
	const required, optional, repeated = format.FieldRepetitionType_REQUIRED, format.FieldRepetitionType_OPTIONAL, format.FieldRepetitionType_REPEATED
	if len(parent.path) >= maxNesting {
		return nil, sqlerr.New(sqlerr.LimitExceeded, "column %s is nested more than %d deep in Parquet", parent.path[0], maxNesting)
	}
	e, at := l.element(name, parent, repetition)
	s = &shredder{typ: t, place: at, required: repetition == required}
	switch fields := storedStruct(t); {
	case fields != nil:
		e.NumChildren = new(int32(len(fields.Fields)))
		if t.Kind == types.KindVariant {
			e.LogicalType = &format.LogicalType{UUID: new(format.UUIDType)} // see variantProtocol
		}
		s.children, err = l.addFields(fields.Fields, at, required)
	case t.Kind == types.KindStruct:
		e.NumChildren = new(int32(len(t.Fields)))
		s.children, err = l.addFields(t.Fields, at, optional)
	case t.Kind == types.KindArray:
		annotate(e, format.ConvertedType_LIST, format.LogicalType{LIST: new(format.ListType)})
		list, at := l.element("list", at, repeated)
		e.NumChildren, list.NumChildren = new(int32(1)), new(int32(1))
		s.children, err = l.addFields(types.Schema{{Name: "element", Type: t.Elem}}, at, optional)
	case t.Kind == types.KindMap:
		annotate(e, format.ConvertedType_MAP, format.LogicalType{MAP: new(format.MapType)})
		pairs, at := l.element("key_value", at, repeated)
		e.NumChildren, pairs.NumChildren = new(int32(1)), new(int32(2))
		s.children = make([]*shredder, 2)
		if s.children[0], err = l.add("key", t.Key, at, required); err == nil {
			s.children[1], err = l.add("value", t.Elem, at, optional)
		}
	default:
		describeLeaf(e, t)
		s.leaf = newLeafWriter(e, at)
		l.leaves = append(l.leaves, s.leaf)
	}
	return s, err
}

func annotate(e *format.SchemaElement, converted format.ConvertedType, l format.LogicalType) {
	e.ConvertedType, e.LogicalType = &converted, &l
}

// describeLeaf sets the stored type and the annotations of t, as Spark does.
func describeLeaf(e *format.SchemaElement, t *types.Type) {
	physical := format.Type_INT32
	micros := &format.TimeUnit{MICROS: new(format.MicroSeconds)}
	switch t.Kind {
	case types.KindNull:
		e.LogicalType = &format.LogicalType{UNKNOWN: new(format.NullType)}
	case types.KindBoolean:
		physical = format.Type_BOOLEAN
	case types.KindTinyInt:
		annotate(e, format.ConvertedType_INT_8, format.LogicalType{INTEGER: &format.IntType{BitWidth: 8, IsSigned: true}})
	case types.KindSmallInt:
		annotate(e, format.ConvertedType_INT_16, format.LogicalType{INTEGER: &format.IntType{BitWidth: 16, IsSigned: true}})
	case types.KindDate:
		annotate(e, format.ConvertedType_DATE, format.LogicalType{DATE: new(format.DateType)})
	case types.KindBigInt, types.KindDayTimeInterval:
		physical = format.Type_INT64
	case types.KindFloat:
		physical = format.Type_FLOAT
	case types.KindDouble:
		physical = format.Type_DOUBLE
	case types.KindString:
		physical = format.Type_BYTE_ARRAY
		annotate(e, format.ConvertedType_UTF8, format.LogicalType{STRING: new(format.StringType)})
	case types.KindBinary:
		physical = format.Type_BYTE_ARRAY
	case types.KindTimestamp:
		physical = format.Type_INT64
		annotate(e, format.ConvertedType_TIMESTAMP_MICROS, format.LogicalType{TIMESTAMP: &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}})
	case types.KindTimestampNTZ:
		physical = format.Type_INT64
		e.LogicalType = &format.LogicalType{TIMESTAMP: &format.TimestampType{Unit: micros}}
	case types.KindDecimal:
		e.Precision, e.Scale = new(int32(t.Precision)), new(int32(t.Scale))
		annotate(e, format.ConvertedType_DECIMAL, format.LogicalType{DECIMAL: &format.DecimalType{Precision: *e.Precision, Scale: *e.Scale}})
		if t.Precision > int64Digits {
			physical, e.TypeLength = format.Type_FIXED_LEN_BYTE_ARRAY, new(int32(16))
		} else if t.Precision > int32Digits {
			physical = format.Type_INT64
		}
	}
	e.Type = &physical
}
