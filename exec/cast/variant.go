package cast

import (
	"github.com/gosql/gosql/catalyst/coerce"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/internal/variant"
)

func (c *caster) toVariant() converter {
	var builder variant.Builder
	return func(out, in *columnar.Vector) error {
		for i := range in.Len() {
			if in.IsNull(i) {
				continue
			}
			if err := AddToVariant(&builder, in, i); err != nil {
				builder.Reset()
				return err
			}
			out.SetAppended(i, builder.Finish(out.Heap()))
		}
		return nil
	}
}

// AddToVariant adds row i of the flat vector v to a variant. Structs and maps become objects.
func AddToVariant(b *variant.Builder, v *columnar.Vector, i int) error {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		b.Null()
	case v.Type.IsNested():
		return addMembers(b, v, i)
	case kind == types.KindBoolean:
		b.Bool(columnar.Values[bool](v)[i])
	case v.Type.IsIntegral():
		b.Int(v.Int64(i))
	case kind == types.KindDecimal:
		b.Decimal(v.Decimal(i), v.Type.Scale)
	case kind == types.KindFloat:
		b.Float(columnar.Values[float32](v)[i])
	case kind == types.KindDouble:
		b.Double(v.Float64(i))
	case kind == types.KindString:
		b.String(v.Bytes(i))
	case kind == types.KindBinary:
		b.Binary(v.Bytes(i))
	case kind == types.KindDate:
		b.Date(columnar.Values[int32](v)[i])
	case kind == types.KindTimestamp:
		b.Timestamp(v.Int64(i))
	case kind == types.KindTimestampNTZ:
		b.TimestampNTZ(v.Int64(i))
	case kind == types.KindVariant:
		b.Value(variant.Open(v.Bytes(i)))
	default:
		return sqlerr.New(sqlerr.Unsupported, "a variant cannot hold %s", v.Type.SQL())
	}
	return nil
}

func addMembers(b *variant.Builder, v *columnar.Vector, i int) error {
	open := b.Open()
	if v.Type.Kind == types.KindStruct {
		for k, field := range v.Type.Fields {
			b.Key([]byte(field.Name))
			if err := AddToVariant(b, v.Children[k], i); err != nil {
				return err
			}
		}
	} else {
		for row := v.Span(i).Start(); row < v.Span(i).End(); row++ {
			if v.Type.Kind == types.KindMap {
				b.Key(v.Children[0].Bytes(row))
			} else {
				b.Element()
			}
			if err := AddToVariant(b, v.Children[len(v.Children)-1], row); err != nil {
				return err
			}
		}
	}
	if v.Type.Kind == types.KindArray {
		b.CloseArray(open)
	} else if key, ok := b.CloseObject(open); !ok {
		return sqlerr.New("VARIANT_DUPLICATE_KEY", "a variant object cannot have the key %q twice", key)
	}
	return nil
}

// A variantReader casts variants, or one member of them, to one type.
type variantReader struct {
	caster
	printer *variant.Printer
	builder variant.Builder
	members []*variantReader
	// scalars has the cast from each type of scalar that was met, or nil if there is none.
	scalars map[scalarKind]*scalarCast
	result  columnar.Vector
}

type scalarKind struct {
	kind  types.Kind
	scale int
}

// A scalarCast converts a vector of one row.
type scalarCast struct {
	in      *columnar.Vector
	convert converter
}

func (c *caster) fromVariant() converter {
	r := c.newVariantReader(c.to, &variant.Printer{Clock: datetime.NewClock(c.zone), Float: text.AppendFloat, Double: text.AppendDouble})
	return func(out, in *columnar.Vector) error {
		for i := range in.Len() {
			if in.IsNull(i) {
				continue
			}
			if err := r.set(out, i, variant.Open(in.Bytes(i))); err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *caster) newVariantReader(to *types.Type, printer *variant.Printer) *variantReader {
	r := &variantReader{caster: *c, printer: printer, scalars: map[scalarKind]*scalarCast{}}
	r.to = to
	for _, member := range to.Children() {
		r.members = append(r.members, c.newVariantReader(member, printer))
	}
	return r
}

// set sets row i of out. Only try_cast gives NULL for a value that does not fit, whatever the ANSI mode.
func (r *variantReader) set(out *columnar.Vector, i int, v variant.Value) error {
	switch kind, to := v.Kind(), r.to.Kind; {
	case to == types.KindVariant:
		r.builder.Value(v)
		out.SetAppended(i, r.builder.Finish(out.Heap()))
	case kind == variant.Null:
		out.SetNull(i)
	case to == types.KindString && kind == variant.String:
		out.SetBytes(i, v.Bytes())
	case to == types.KindString && kind == variant.UUID:
		out.SetAppended(i, variant.AppendUUID(out.Heap(), v))
	case to == types.KindString && kind >= variant.Object:
		out.SetAppended(i, r.printer.Append(out.Heap(), v))
	case to == types.KindArray && kind == variant.Array, to == types.KindMap && kind == variant.Object:
		return r.setList(out, i, v.Members())
	case to == types.KindStruct && kind == variant.Object:
		return r.setFields(out, i, v.Members())
	case kind < variant.UUID && r.setScalar(out, i, v):
	case r.mode == expr.Try:
		out.SetNull(i)
	default:
		return sqlerr.New("INVALID_VARIANT_CAST", "cannot cast the variant %.200s to %s", r.printer.Append(nil, v), r.to.SQL()).
			WithHint("try_variant_get and try_cast give NULL instead")
	}
	return nil
}

func (r *variantReader) setList(out *columnar.Vector, i int, members variant.Members) error {
	last := len(out.Children) - 1
	start := out.Children[last].Grow(members.Len)
	for k := range members.Len {
		if r.to.Kind == types.KindMap {
			out.Children[0].AppendBytes(members.Key(k))
		}
		if err := r.members[last].set(out.Children[last], start+k, members.Value(k)); err != nil {
			return err
		}
	}
	out.SetList(i, start)
	return nil
}

func (r *variantReader) setFields(out *columnar.Vector, i int, members variant.Members) error {
	for k, field := range r.to.Fields {
		if value, found := members.Field(field.Name); !found {
			out.Children[k].SetNull(i)
		} else if err := r.members[k].set(out.Children[k], i, value); err != nil {
			return err
		}
	}
	return nil
}

// setScalar applies the ordinary cast from the type of v, and reports whether that gave a value.
func (r *variantReader) setScalar(out *columnar.Vector, i int, v variant.Value) bool {
	x := VariantScalar(v)
	if r.to.Kind == types.KindTimestamp && overflowsTimestamp(x) {
		return false
	}
	key := scalarKind{x.Type.Kind, x.Type.Scale}
	scalar, met := r.scalars[key]
	if !met {
		scalar = r.newScalarCast(x.Type)
		r.scalars[key] = scalar
	}
	if scalar == nil {
		return false
	}
	scalar.in.Reset(scalar.in.Type, 0)
	scalar.in.AppendValue(x)
	r.result.Reset(r.to, 1)
	if scalar.convert(&r.result, scalar.in) != nil || r.result.IsNull(0) {
		return false
	}
	out.SetRow(i, &r.result, 0)
	return true
}

// overflowsTimestamp reports whether x is an exact number of more seconds than a timestamp holds,
// which the ordinary cast does not refuse.
func overflowsTimestamp(x columnar.Value) bool {
	seconds := x.Decimal
	if x.Type.IsIntegral() {
		seconds = decimal.FromInt64(x.Int)
	} else if x.Type.Kind != types.KindDecimal {
		return false
	}
	micros, fitsWide := seconds.Rescale(x.Type.Scale, microsScale, decimal.Down)
	_, fits := micros.Int64()
	return !fitsWide || !fits
}

func (r *variantReader) newScalarCast(from *types.Type) *scalarCast {
	if !(coerce.Rules{Settings: expr.Settings{Mode: expr.ANSI}}).Castable(from, r.to) {
		return nil
	}
	convert, err := (&caster{from: from, to: r.to, mode: expr.Try, zone: r.zone}).compile()
	if err != nil {
		return nil
	}
	return &scalarCast{in: columnar.NewVector(from, 0), convert: convert}
}

// VariantScalar returns what a variant holds that is no array, object or UUID. Text is not copied.
func VariantScalar(v variant.Value) columnar.Value {
	switch v.Kind() {
	case variant.Boolean:
		return columnar.BoolValue(v.Bool())
	case variant.Integer:
		return columnar.IntValue(types.BigInt, v.Int())
	case variant.Decimal:
		unscaled, scale := v.Decimal()
		return columnar.Value{Type: types.Decimal(types.MaxPrecision, scale), Decimal: unscaled}
	case variant.Float:
		return columnar.Value{Type: types.Float, Float: v.Float()}
	case variant.Double:
		return columnar.DoubleValue(v.Float())
	case variant.String:
		return columnar.StringValue(memory.String(v.Bytes()))
	case variant.Binary:
		return columnar.Value{Type: types.Binary, Text: memory.String(v.Bytes())}
	case variant.Date:
		return columnar.IntValue(types.Date, v.Int())
	case variant.Timestamp:
		return columnar.IntValue(types.Timestamp, v.Int())
	case variant.TimestampNTZ:
		return columnar.IntValue(types.TimestampNTZ, v.Int())
	}
	return columnar.NullValue(types.Null)
}
