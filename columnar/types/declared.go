package types

import "slices"

// Innermost returns the type of the elements of an array, at any depth, or else t.
func (t *Type) Innermost() *Type {
	for t.Kind == KindArray {
		t = t.Elem
	}
	return t
}

// WithDomain returns t with a domain. That of an array is its innermost elements'.
func (t *Type) WithDomain(domain string) *Type {
	if t.Kind == KindArray {
		return Array(t.Elem.WithDomain(domain))
	}
	changed := *t
	changed.Domain = domain
	return &changed
}

// HasFullInterval reports whether t, or a type nested in it, is [FullInterval].
func (t *Type) HasFullInterval() bool {
	return t.IsFullInterval() || t.IsNested() && slices.ContainsFunc(t.Children(), (*Type).HasFullInterval)
}

// WithFullIntervals returns t with [FullInterval] for each calendar interval in it. SQL text does not tell the two apart.
func (t *Type) WithFullIntervals() *Type {
	if t.Kind == KindCalendarInterval {
		return FullInterval
	}
	if !t.Contains(KindCalendarInterval) {
		return t
	}
	full := t.MapChildren((*Type).WithFullIntervals)
	for i, field := range t.Fields {
		full.Fields[i].NotNull = field.NotNull
	}
	return full
}

// HasNotNull reports whether a field within t is declared NOT NULL.
func (t *Type) HasNotNull() bool {
	return t.IsNested() &&
		(slices.ContainsFunc(t.Fields, func(field Field) bool { return field.NotNull }) || slices.ContainsFunc(t.Children(), (*Type).HasNotNull))
}

// Nullable returns t without the NOT NULL of any field within it.
func (t *Type) Nullable() *Type {
	if !t.HasNotNull() {
		return t
	}
	return t.MapChildren((*Type).Nullable)
}

// MapChildren returns the nested type t with f applied to each of its children. Its own fields lose their NOT NULL.
func (t *Type) MapChildren(f func(*Type) *Type) *Type {
	switch t.Kind {
	case KindArray:
		return Array(f(t.Elem))
	case KindMap:
		return Map(f(t.Key), f(t.Elem))
	default:
		fields := make([]Field, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = Field{Name: field.Name, Type: f(field.Type)}
		}
		return Struct(fields...)
	}
}
