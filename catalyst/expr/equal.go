package expr

import (
	"hash/maphash"
	"math"
	"slices"
)

// Equal reports whether a and b are the same computation. Names of columns and source positions do
// not count. Two volatile calls, or two nodes of a kind defined elsewhere, are equal only if they are one node.
func Equal(a, b Expr) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil {
		return false
	}
	if x, ok := a.(*Lambda); ok {
		y, ok := b.(*Lambda)
		return ok && equalLambdas(x, y)
	}
	return sameNode(a, b) && slices.EqualFunc(a.Children(), b.Children(), Equal)
}

func equalLambdas(a, b *Lambda) bool {
	if len(a.Params) != len(b.Params) {
		return false
	}
	renamed := make(map[ID]Expr, len(a.Params))
	for i, param := range b.Params {
		renamed[param.ID] = a.Params[i]
	}
	return Equal(a.Body, Substitute(b.Body, renamed))
}

// sameNode compares all but the children.
func sameNode(a, b Expr) bool {
	switch x := a.(type) {
	case *Column:
		y, ok := b.(*Column)
		return ok && x.ID == y.ID
	case *Literal:
		y, ok := b.(*Literal)
		return ok && x.Value.Identical(y.Value)
	case *Call:
		y, ok := b.(*Call)
		return ok && x.Name == y.Name && (!x.Volatile || x.Name == OpFileName) && x.Settings == y.Settings && x.T.Equal(y.T)
	case *Cast:
		y, ok := b.(*Cast)
		return ok && x.Settings == y.Settings && x.To.Equal(y.To)
	case *Case:
		_, ok := b.(*Case)
		return ok
	case *Field:
		y, ok := b.(*Field)
		return ok && x.Index == y.Index
	case *Aggregate:
		y, ok := b.(*Aggregate)
		return ok && x.Name == y.Name && x.Distinct == y.Distinct && x.IgnoreNulls == y.IgnoreNulls &&
			x.Settings == y.Settings && x.T.Equal(y.T) && len(x.Args) == len(y.Args) && sameDirections(x.Order, y.Order)
	case *Window:
		y, ok := b.(*Window)
		return ok && sameNode(x.Func, y.Func) && len(x.Partition) == len(y.Partition) && sameDirections(x.Order, y.Order) &&
			x.Frame.Range == y.Frame.Range && sameBound(x.Frame.Start, y.Frame.Start) && sameBound(x.Frame.End, y.Frame.End)
	}
	return false
}

func sameDirections(a, b []SortKey) bool {
	return slices.EqualFunc(a, b, func(x, y SortKey) bool { return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst })
}

func sameBound(a, b Bound) bool {
	return a.Kind == b.Kind && a.Rows == b.Rows
}

// EqualOrder reports whether a and b are the same sort order.
func EqualOrder(a, b []SortKey) bool {
	return sameDirections(a, b) && slices.EqualFunc(SortExprs(a), SortExprs(b), Equal)
}

// A Map is a map whose keys are expressions, compared with [Equal]. The zero Map is empty.
type Map[V any] struct {
	buckets map[uint64][]mapEntry[V]
}

type mapEntry[V any] struct {
	key   Expr
	value V
}

// Get returns the value stored for an expression equal to key.
func (m *Map[V]) Get(key Expr) (value V, ok bool) {
	if m.buckets == nil {
		return value, false
	}
	for _, entry := range m.buckets[hash(key, hashDepth)] {
		if Equal(entry.key, key) {
			return entry.value, true
		}
	}
	return value, false
}

// Put stores a value for key, which must not be in m yet.
func (m *Map[V]) Put(key Expr, value V) {
	if m.buckets == nil {
		m.buckets = map[uint64][]mapEntry[V]{}
	}
	h := hash(key, hashDepth)
	m.buckets[h] = append(m.buckets[h], mapEntry[V]{key, value})
}

// hashDepth bounds the cost of a lookup, so that looking up every node of a deep tree stays linear.
const hashDepth = 6

var hashSeed = maphash.MakeSeed()

func hash(e Expr, depth int) uint64 {
	var h uint64
	switch e := e.(type) {
	case *Column:
		return uint64(e.ID)
	case *Literal:
		return uint64(e.Value.Int) ^ e.Value.Decimal.Lo ^ math.Float64bits(e.Value.Float) ^ maphash.String(hashSeed, e.Value.Text)
	case *Lambda:
		return 0 // equal lambdas have different parameters
	case *Call:
		h = maphash.String(hashSeed, e.Name)
	case *Aggregate:
		h = maphash.String(hashSeed, e.Name)
	case *Field:
		h = uint64(e.Index)
	}
	if depth > 0 {
		for _, child := range e.Children() {
			h = (h ^ hash(child, depth-1)) * 0x9E3779B97F4A7C15
		}
	}
	return h
}

// Intern returns the position in *list of an expression equal to e, which it appends if there is none.
func Intern(list *[]Expr, e Expr) int {
	at := slices.IndexFunc(*list, func(other Expr) bool { return Equal(other, e) })
	if at < 0 {
		at = len(*list)
		*list = append(*list, e)
	}
	return at
}
