package sql

import (
	"math"
	"reflect"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
)

// A NamedValue is the value of a placeholder such as :name.
type NamedValue struct {
	Name  string
	Value any
}

// Named returns the value of the placeholder :name, for [Session.SQL].
func Named(name string, value any) NamedValue {
	return NamedValue{Name: name, Value: value}
}

func bindParameters(params []any) (engine.Parameters, error) {
	bound := engine.Parameters{Named: map[string]columnar.Value{}}
	for _, param := range params {
		named, isNamed := param.(NamedValue)
		if isNamed {
			param = named.Value
		}
		value, err := valueOf(param)
		switch {
		case err != nil:
			return bound, err
		case isNamed:
			bound.Named[named.Name] = value
		default:
			bound.Positional = append(bound.Positional, value)
		}
	}
	return bound, nil
}

// valueOf converts a Go value. An int is an INT where it fits, as a literal is.
func valueOf(param any) (columnar.Value, error) {
	switch x := param.(type) {
	case nil:
		return columnar.NullValue(types.Null), nil
	case columnar.Value:
		return x, nil
	case int:
		if x >= math.MinInt32 && x <= math.MaxInt32 {
			return columnar.IntValue(types.Int, int64(x)), nil
		}
	}
	value := reflect.ValueOf(param)
	t, err := typeOf(value.Type())
	if err != nil {
		return columnar.Value{}, err
	}
	return convert(value, t)
}

func typeOf(t reflect.Type) (*types.Type, error) {
	switch t {
	case reflect.TypeFor[time.Time]():
		return types.Timestamp, nil
	case reflect.TypeFor[time.Duration]():
		return types.DayTimeInterval, nil
	}
	switch t.Kind() {
	case reflect.Bool:
		return types.Boolean, nil
	case reflect.Int8:
		return types.TinyInt, nil
	case reflect.Int16, reflect.Uint8:
		return types.SmallInt, nil
	case reflect.Int32, reflect.Uint16:
		return types.Int, nil
	case reflect.Int, reflect.Int64, reflect.Uint32, reflect.Uint, reflect.Uint64:
		return types.BigInt, nil
	case reflect.Float32:
		return types.Float, nil
	case reflect.Float64:
		return types.Double, nil
	case reflect.String:
		return types.String, nil
	case reflect.Pointer:
		return typeOf(t.Elem())
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return types.Binary, nil
		}
		elem, err := typeOf(t.Elem())
		return types.Array(elem), err
	}
	return nil, sqlerr.New("INVALID_SQL_ARG", "a parameter cannot be a Go %s", t)
}

// convert returns value as t, which is what typeOf gave for its type.
func convert(value reflect.Value, t *types.Type) (x columnar.Value, err error) {
	x.Type = t
	switch kind := value.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Slice) && value.IsNil():
		x.Null = true
	case kind == reflect.Pointer:
		return convert(value.Elem(), t)
	case t == types.Timestamp:
		x.Int = value.Interface().(time.Time).UnixMicro()
	case t == types.DayTimeInterval:
		x.Int = time.Duration(value.Int()).Microseconds()
	case t == types.Binary:
		x.Text = string(value.Bytes())
	case kind == reflect.Bool:
		x = columnar.BoolValue(value.Bool())
	case kind == reflect.String:
		x.Text = value.String()
	case value.CanInt():
		x.Int = value.Int()
	case value.CanUint():
		if x.Int = int64(value.Uint()); x.Int < 0 {
			err = sqlerr.New("INVALID_SQL_ARG", "the parameter %d does not fit BIGINT", value.Uint())
		}
	case value.CanFloat():
		x.Float = value.Float()
	default:
		x.Elems = make([]columnar.Value, value.Len())
		for i := 0; i < len(x.Elems) && err == nil; i++ {
			x.Elems[i], err = convert(value.Index(i), t.Elem)
		}
	}
	return x, err
}
