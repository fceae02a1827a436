package engine

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gosql/gosql/catalyst/ast"
)

// Properties are the options of a reader or a writer, of tables or of streams. Adding to them copies them.
type Properties []ast.Property

// With returns p and one more option.
func (p Properties) With(key string, value any) Properties {
	return append(slices.Clip(p), ast.Property{Key: key, Value: fmt.Sprint(value)})
}

// WithAll returns p and the given options, in the order of their keys.
func (p Properties) WithAll(options map[string]string) Properties {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		p = p.With(key, options[key])
	}
	return p
}
