package json

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources/infer"
)

// A kindSet has a bit for each [jsontext.Kind].
type kindSet uint16

const (
	noValue    kindSet = 1<<jsontext.None | 1<<jsontext.Null
	booleans   kindSet = 1<<jsontext.False | 1<<jsontext.True
	integers   kindSet = 1 << jsontext.Integer
	finites            = integers | 1<<jsontext.Fraction | 1<<jsontext.Exponent
	anyNumbers         = finites | 1<<jsontext.NonFinite
	texts      kindSet = 1<<jsontext.String | 1<<jsontext.Escaped
	objects    kindSet = 1 << jsontext.Object
	arrays     kindSet = 1 << jsontext.Array
)

// A shape sums up the values at one path. Shapes merge in any order to the same result.
type shape struct {
	name    string
	kinds   kindSet
	numbers infer.Numbers
	// whole and scale are the most digits before and after the point: of every number if decimals
	// matter, and otherwise of the short ones.
	whole, scale int
	// hasLong tells that some integer fits a BIGINT.
	hasLong bool
	// hasText and hasTime tell that some string is no timestamp, and that some is one.
	hasText, hasTime bool
	// apart tells that one object has both this key and another that differs only by letter case.
	apart bool

	fields []*shape
	elem   *shape
	// twins has the positions of the fields by their names in lower case, and groups the names that have several.
	twins  map[string][]int
	groups []string
}

// survey adds the tokens that the node has now. The fields of s keep the order of the node's.
func (s *shape) survey(d *decoder, n *jsontext.Node) {
	if len(n.Tokens) == 0 || s.hasText { // once there is text, the type is STRING
		return
	}
	kinds, longer := summarize(n.Tokens, min(s.whole, shortDigits))
	// Short integers that are no longer than earlier ones tell nothing new.
	if kinds&finites != 0 && (kinds&finites != integers || longer || !s.hasLong) {
		s.surveyNumbers(d, n.Tokens)
	}
	if kinds&(1<<jsontext.NonFinite) != 0 {
		s.numbers.AddSpecial()
	}
	s.kinds |= kinds
	if kinds&texts != 0 {
		s.surveyStrings(d, n.Tokens)
	}
	for _, field := range n.Fields[len(s.fields):] {
		s.addField(field.Name)
	}
	for i, field := range n.Fields {
		s.fields[i].survey(d, field)
	}
	for _, group := range s.groups {
		s.surveyTwins(n, s.twins[group])
	}
	if n.Elem != nil {
		if s.elem == nil {
			s.elem = new(shape)
		}
		s.elem.survey(d, n.Elem)
	}
}

// summarize returns the kinds of the tokens, and whether one is longer than length.
func summarize(tokens []jsontext.Token, length int) (kinds kindSet, longer bool) {
	first, differences, signs := tokens[0], jsontext.Token(0), 0
	for _, t := range tokens {
		differences |= t ^ first
		signs |= length - t.Len()
	}
	if differences.Kind() == 0 {
		return 1 << first.Kind(), signs < 0
	}
	for _, t := range tokens {
		kinds |= 1 << t.Kind()
	}
	return kinds, signs < 0
}

func (s *shape) addField(name string) *shape {
	if s.twins == nil {
		s.twins = map[string][]int{}
	}
	folded := strings.ToLower(name)
	s.twins[folded] = append(s.twins[folded], len(s.fields))
	if len(s.twins[folded]) == 2 {
		s.groups = append(s.groups, folded)
	}
	s.fields = append(s.fields, &shape{name: name})
	return s.fields[len(s.fields)-1]
}

// surveyTwins looks for an object that has two of the given fields.
func (s *shape) surveyTwins(n *jsontext.Node, twins []int) {
	first, holders := s.fields[twins[0]], map[int]int{}
	for _, field := range twins {
		for _, t := range n.Fields[field].Tokens {
			object := owner(n.Tokens, t)
			if other, held := holders[object]; first.apart || held && other != field {
				first.apart = true
				return
			}
			holders[object] = field
		}
	}
}

// shortDigits is the length up to which only the counts of a number's digits can bear on its type.
const shortDigits = 15

// surveyNumbers passes over the short numbers that have no more digits, on either side, than earlier ones.
func (s *shape) surveyNumbers(d *decoder, tokens []jsontext.Token) {
	source := d.scanner.Text
	for _, t := range tokens {
		kind := t.Kind()
		start := t.Start()
		length := t.Len()
		if !kind.IsNumber() {
			continue
		}
		if source[start] == '-' {
			start, length = start+1, length-1
		}
		whole, scale := length, 0
		if kind == jsontext.Fraction {
			// Every digit has the bit 0x10, and the point does not. The text has padding.
			whole = bits.TrailingZeros64(^binary.LittleEndian.Uint64(source[start:start+8])&0x1010101010101010) / 8
			scale = length - whole - 1
			if source[start] == '0' {
				whole--
			}
		}
		short := length <= shortDigits && (kind == jsontext.Integer || kind == jsontext.Fraction && source[start+length-scale-1] == '.')
		if !short || whole > s.whole || scale > s.scale || kind == jsontext.Integer && !s.hasLong {
			s.surveyNumber(kind, t.Of(source), short || d.prefersDecimal || !d.exact)
		}
	}
}

func (s *shape) surveyNumber(kind jsontext.Kind, number []byte, countsDigits bool) {
	s.numbers.Add(number)
	if kind == jsontext.Integer && !s.hasLong {
		_, s.hasLong = text.ParseInt(number)
	}
	if !countsDigits {
		return
	}
	if _, precision, scale, err := decimal.ParseExact(memory.String(number)); err == nil {
		s.whole, s.scale = max(s.whole, precision-scale), max(s.scale, scale)
	} else {
		s.whole = types.MaxPrecision + 1
	}
}

func (s *shape) surveyStrings(d *decoder, tokens []jsontext.Token) {
	for _, t := range tokens {
		if !t.Kind().IsString() || !d.exact && t.Len() == 0 { // to Spark, an empty string has no type
			continue
		}
		if d.inferTimestamp && d.isTimestamp(t) {
			s.hasTime = true
			continue
		}
		if !d.exact && d.prefersDecimal {
			if _, _, _, err := decimal.ParseExact(d.stringOf(t)); err == nil {
				s.kinds |= 1 << jsontext.Fraction
				s.surveyNumber(jsontext.Fraction, d.scanner.Bytes(t), true)
				continue
			}
		}
		s.hasText = true
		return
	}
}

// isTimestamp reports whether a string is one. In a file, a year or a time alone does not pass for one.
func (d *decoder) isTimestamp(t jsontext.Token) bool {
	value := d.stringOf(t)
	ok := d.parseCell(memory.StringBytes(value), types.Timestamp)
	if ok && d.exact && d.notation.Timestamp == nil {
		_, ok = datetime.ParseISODate(value[:min(len(value), len("yyyy-MM-dd"))])
	}
	return ok
}

// merge adds other to s.
func (s *shape) merge(other *shape) {
	s.kinds |= other.kinds
	s.whole, s.scale = max(s.whole, other.whole), max(s.scale, other.scale)
	s.numbers.Merge(other.numbers)
	s.hasLong = s.hasLong || other.hasLong
	s.hasText = s.hasText || other.hasText
	s.hasTime = s.hasTime || other.hasTime
	s.apart = s.apart || other.apart
	for _, field := range other.fields {
		if field.kinds != 0 { // else it was only in a malformed record
			s.field(field.name).merge(field)
		}
	}
	if other.elem != nil {
		if s.elem == nil {
			s.elem = new(shape)
		}
		s.elem.merge(other.elem)
	}
}

func (s *shape) field(name string) *shape {
	for _, at := range s.twins[strings.ToLower(name)] {
		if s.fields[at].name == name {
			return s.fields[at]
		}
	}
	return s.addField(name)
}

// resolve returns the type of a merged shape, or nil if the path is to be left out.
func (s *shape) resolve(o *readOptions) *types.Type {
	kinds := s.kinds &^ noValue
	if !s.hasText && !s.hasTime {
		kinds &^= texts
	}
	switch {
	case kinds == 0 && o.dropFieldIfAllNull:
		return nil
	case kinds == objects:
		if fields := s.resolveFields(o); len(fields) > 0 {
			return types.Struct(fields...)
		}
		if !o.exact || o.dropFieldIfAllNull {
			return nil
		}
	case kinds == arrays:
		if elem := cmp.Or(s.elem, new(shape)).resolve(o); elem != nil {
			return types.Array(elem)
		}
		return nil
	case kinds&^texts == 0 && s.hasTime && !s.hasText:
		return types.Timestamp
	case kinds == 0 || o.primitivesAsString:
	case kinds&^booleans == 0:
		return types.Boolean
	case kinds&^anyNumbers == 0:
		return s.resolveNumber(o, kinds)
	}
	return types.String
}

func (s *shape) resolveNumber(o *readOptions, kinds kindSet) *types.Type {
	whole := s.whole
	if s.hasLong && !o.exact {
		whole = max(whole, 20) // Spark widens a BIGINT to DECIMAL(20,0)
	}
	switch lossless, fits := s.numbers.Type(types.BigInt), whole+s.scale <= types.MaxPrecision && kinds&^finites == 0; {
	case lossless.Kind == types.KindBigInt && kinds == integers:
		return lossless
	case fits && (o.prefersDecimal || !o.exact && kinds == integers):
		return types.Decimal(max(1, whole+s.scale), s.scale)
	case o.exact:
		return lossless
	}
	return types.Double
}

// resolveFields returns the fields in the order of their names, as Spark does. In a file, keys that
// differ only by letter case are one field, unless some object has two of them.
func (s *shape) resolveFields(o *readOptions) (fields types.Schema) {
	for _, twins := range s.twins {
		shapes := make([]*shape, len(twins))
		for i, at := range twins {
			shapes[i] = s.fields[at]
		}
		if o.exact && !slices.ContainsFunc(shapes, func(twin *shape) bool { return twin.apart }) {
			for _, twin := range shapes[1:] {
				shapes[0].merge(twin)
				shapes[0].name = max(shapes[0].name, twin.name)
			}
			shapes = shapes[:1]
		}
		for _, field := range shapes {
			if t := field.resolve(o); t != nil {
				fields = append(fields, types.Field{Name: field.name, Type: t})
			}
		}
	}
	sortFields(fields)
	return fields
}

func sortFields(fields types.Schema) {
	slices.SortFunc(fields, func(a, b types.Field) int { return strings.Compare(a.Name, b.Name) })
}
