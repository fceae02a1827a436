package ml

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
)

const invalidOption sqlerr.Class = "INVALID_PARAMETER_VALUE"

// An option is a field of an estimator or an evaluator. Its name, which is Spark's, is the field's with a
// small first letter. Its tags min, above, max and oneof say which values it takes.
type option struct {
	name  string
	tag   reflect.StructTag
	value reflect.Value
}

// optionsOf returns the fields of the struct that owner points to.
func optionsOf(owner any) (options []option) {
	value := reflect.ValueOf(owner).Elem()
	for _, field := range reflect.VisibleFields(value.Type()) {
		if !field.Anonymous {
			options = append(options, option{strings.ToLower(field.Name[:1]) + field.Name[1:], field.Tag, value.FieldByIndex(field.Index)})
		}
	}
	return options
}

func nameOf(owner any) string {
	return reflect.TypeOf(owner).Elem().Name()
}

func checkOptions(owner any) error {
	for _, o := range optionsOf(owner) {
		if wanted := o.wanted(); wanted != "" {
			return sqlerr.New(invalidOption, "%s of %s must be %s, but is %q", o.name, nameOf(owner), wanted, o.String())
		}
	}
	return nil
}

// String returns the value as text.
func (o option) String() string {
	return fmt.Sprint(o.value.Interface())
}

// wanted returns what the value must be, or "" if it is.
func (o option) wanted() string {
	switch choices := o.tag.Get("oneof"); {
	case choices != "" && !slices.Contains(strings.Fields(choices), o.value.String()):
		return "one of " + strings.ReplaceAll(choices, " ", ", ")
	case strings.HasSuffix(o.name, "Col") && o.value.String() == "":
		return "the name of a column"
	case o.value.Kind() == reflect.Slice && o.value.Len() == 0:
		return "a list of one or more"
	case !o.value.CanInt() && !o.value.CanFloat():
		return ""
	}
	number := o.value.Convert(reflect.TypeFor[float64]()).Float()
	bound := func(key string) (float64, bool) {
		limit, err := strconv.ParseFloat(o.tag.Get(key), 64)
		return limit, err == nil
	}
	if !data.Finite(number) {
		return "a finite number"
	}
	if least, ok := bound("min"); ok && number < least {
		return "at least " + o.tag.Get("min")
	}
	if floor, ok := bound("above"); ok && number <= floor {
		return "above " + o.tag.Get("above")
	}
	if most, ok := bound("max"); ok && number > most {
		return "at most " + o.tag.Get("max")
	}
	return ""
}

// set gives the option a value from SQL.
func (o option) set(text string) error {
	var value any
	var err error
	wanted := ""
	word := strings.TrimSpace(text)
	switch o.value.Kind() {
	case reflect.Int, reflect.Int64:
		value, err = strconv.ParseInt(word, 10, 64)
		wanted = "a whole number"
	case reflect.Float64:
		value, err = strconv.ParseFloat(word, 64)
		wanted = "a number"
	case reflect.Bool:
		value, err = strconv.ParseBool(strings.ToLower(word))
		wanted = "true or false"
	default:
		value = text
		if !strings.HasSuffix(o.name, "Col") {
			value = strings.ToLower(word)
		}
		for choice := range strings.FieldsSeq(o.tag.Get("oneof")) {
			if strings.EqualFold(choice, word) {
				value = choice
			}
		}
	}
	if err != nil {
		return sqlerr.New(invalidOption, "the option %s must be %s, but is %q", o.name, wanted, text)
	}
	o.value.Set(reflect.ValueOf(value).Convert(o.value.Type()))
	return nil
}
