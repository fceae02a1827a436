package cast

import (
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A memberCast converts one child of a nested vector.
type memberCast struct {
	convert converter
	// live shows the rows of the child that belong to rows that are not NULL. No other may raise an error.
	live columnar.Vector
}

func (m *memberCast) run(out *columnar.Vector) error {
	out.Reset(out.Type, m.live.Len())
	out.KeepValid(m.live.Valid)
	return m.convert(out, &m.live)
}

// nested casts arrays, maps and structs member by member. A lenient cast makes only the failing member NULL.
func (c *caster) nested() (converter, error) {
	sources, targets := c.from.Children(), c.to.Children()
	if len(sources) != len(targets) {
		return nil, sqlerr.New(sqlerr.Unsupported, "cannot cast %s to %s", c.from.SQL(), c.to.SQL())
	}
	members := make([]memberCast, len(sources))
	for k := range members {
		convert, err := (&caster{from: sources[k], to: targets[k], mode: c.mode, zone: c.zone}).compile()
		if err != nil {
			return nil, err
		}
		members[k].convert = convert
	}
	if c.from.Kind == types.KindStruct {
		return castFields(members), nil
	}
	return castLists(members), nil
}

func castFields(members []memberCast) converter {
	return func(out, in *columnar.Vector) error {
		for k := range members {
			field := &members[k]
			field.live.Alias(in.Children[k])
			field.live.KeepValid(in.Valid)
			field.live.Const = false
			if err := field.run(out.Children[k]); err != nil {
				return err
			}
		}
		return nil
	}
}

func castLists(members []memberCast) converter {
	var rows []int32
	return func(out, in *columnar.Vector) error {
		rows = rows[:0]
		spans := columnar.Values[columnar.Span](out)
		for i, span := range columnar.Values[columnar.Span](in) {
			switch {
			case in.IsNull(i):
			case i > 0 && span == in.Span(i-1) && !in.IsNull(i-1): // a repeated list is cast once
				spans[i] = spans[i-1]
			default:
				spans[i] = columnar.MakeSpan(len(rows), span.Len())
				for row := span.Start(); row < span.End(); row++ {
					rows = append(rows, int32(row))
				}
			}
		}
		for k := range members {
			members[k].live.Take(in.Children[k], rows)
			if err := members[k].run(out.Children[k]); err != nil {
				return err
			}
		}
		if out.Type.Kind == types.KindMap {
			dropMapsWithNullKeys(out)
		}
		return nil
	}
}

// dropMapsWithNullKeys makes NULL each map that has lost a key to a lenient cast.
func dropMapsWithNullKeys(maps *columnar.Vector) {
	keys := maps.Children[0]
	if keys.Valid == nil {
		return
	}
	for i, span := range columnar.Values[columnar.Span](maps) {
		for row := span.Start(); row < span.End(); row++ {
			if keys.IsNull(row) {
				maps.SetNull(i)
			}
		}
	}
}
