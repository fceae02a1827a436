package json

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

// A kindSet has a bit for each [jsontext.Kind].
type kindSet uint16

const (
	noValue  kindSet = 1<<jsontext.None | 1<<jsontext.Null
	booleans kindSet = 1<<jsontext.False | 1<<jsontext.True
	integers kindSet = 1 << jsontext.Integer
	finites          = integers | 1<<jsontext.Fraction | 1<<jsontext.Exponent
	numbers          = finites | 1<<jsontext.NonFinite
	texts    kindSet = 1<<jsontext.String | 1<<jsontext.Escaped
	objects  kindSet = 1 << jsontext.Object
	arrays   kindSet = 1 << jsontext.Array
)

// A shape sums up the values at one path. Shapes merge in any order to the same result.
type shape struct {
	name  string
	kinds kindSet
	// whole and scale are the most digits of any number before and after the point.
	whole, scale int
	// hasLong and hasHuge tell that some integer fits a BIGINT, and that some does not.
	hasLong, hasHuge bool
	// inexact tells that a double would lose digits of some number.
	inexact bool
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
	if len(n.Tokens) == 0 {
		return
	}
	var kinds kindSet
	longest := 0
	for _, t := range n.Tokens {
		kinds, longest = kinds|1<<t.Kind(), max(longest, t.Len())
	}
	// Short integers that are no longer than earlier ones tell nothing new.
	if kinds&finites != 0 && (kinds&finites != integers || longest > min(s.whole, doubleDigits) || !s.hasLong) {
		s.surveyNumbers(d.scanner.Text, n.Tokens)
	}
	if s.kinds |= kinds; kinds&texts != 0 && !s.hasText {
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

func (s *shape) addField(name string) *shape {
	if s.twins == nil {
		s.twins = map[string][]int{}
	}
	folded := strings.ToLower(name)
	if s.twins[folded] = append(s.twins[folded], len(s.fields)); len(s.twins[folded]) == 2 {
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

// doubleDigits is how many digits a double always keeps.
const doubleDigits = 15

func (s *shape) surveyNumbers(source []byte, tokens []jsontext.Token) {
	whole, scale := s.whole, s.scale
	for _, t := range tokens {
		kind, start, length := t.Kind(), t.Start(), t.Len()
		if !kind.IsNumber() {
			continue
		}
		if source[start] == '-' {
			start, length = start+1, length-1
		}
		// Every digit has the bit 0x10, and the point does not. The text has padding.
		point := bits.TrailingZeros64(^binary.LittleEndian.Uint64(source[start:start+8])&0x1010101010101010) / 8
		switch {
		case length > doubleDigits || kind == jsontext.Exponent || source[start] == '0' && point != 1:
			s.surveyNumber(kind, t.Of(source))
		case kind == jsontext.Integer:
			whole, s.hasLong = max(whole, length), true
		case point == 8:
			s.surveyNumber(kind, t.Of(source))
		default:
			whole, scale = max(whole, point-int(simd.Bit(source[start] == '0'))), max(scale, length-point-1)
		}
	}
	s.whole, s.scale = max(s.whole, whole), max(s.scale, scale)
}

func (s *shape) surveyNumber(kind jsontext.Kind, number []byte) {
	if _, precision, scale, err := decimal.ParseExact(memory.String(number)); err == nil {
		s.whole, s.scale = max(s.whole, precision-scale), max(s.scale, scale)
	} else {
		s.whole = types.MaxPrecision + 1
	}
	if kind == jsontext.Integer {
		_, fits := text.ParseInt(number)
		s.hasLong, s.hasHuge = s.hasLong || fits, s.hasHuge || !fits
	}
	s.inexact = s.inexact || !doubleKeeps(number)
}

// doubleKeeps reports whether the double nearest to a number prints with the same significant digits.
func doubleKeeps(number []byte) bool {
	x, _ := text.ParseDouble(number)
	var shortest, written, printed [32]byte
	return bytes.Equal(significant(written[:0], number), significant(printed[:0], strconv.AppendFloat(shortest[:0], x, 'e', -1, 64))) && x-x == 0
}

func significant(dst, number []byte) []byte {
	for _, c := range number {
		if c|0x20 == 'e' {
			break
		}
		if c-'0' <= 9 {
			dst = append(dst, c)
		}
	}
	return bytes.Trim(dst, "0")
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
				s.surveyNumber(jsontext.Fraction, d.scanner.Bytes(t))
				continue
			}
		}
		s.hasText = true
		return
	}
}

// isTimestamp reports whether a string is one. In a file, a year or a time alone does not pass for one.
func (d *decoder) isTimestamp(t jsontext.Token) bool {
	_, ok := d.timestamp(t)
	if value := d.stringOf(t); ok && d.exact && d.instant == nil {
		_, ok = datetime.ParseISODate(value[:min(len(value), len("yyyy-MM-dd"))])
	}
	return ok
}

// merge adds other to s.
func (s *shape) merge(other *shape) {
	s.kinds |= other.kinds
	s.whole, s.scale = max(s.whole, other.whole), max(s.scale, other.scale)
	s.hasLong, s.hasHuge, s.inexact = s.hasLong || other.hasLong, s.hasHuge || other.hasHuge, s.inexact || other.inexact
	s.hasText, s.hasTime, s.apart = s.hasText || other.hasText, s.hasTime || other.hasTime, s.apart || other.apart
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
	case kinds&^numbers == 0:
		return s.resolveNumber(o, kinds)
	}
	return types.String
}

func (s *shape) resolveNumber(o *readOptions, kinds kindSet) *types.Type {
	whole := s.whole
	if s.hasLong && !o.exact {
		whole = max(whole, 20) // Spark widens a BIGINT to DECIMAL(20,0)
	}
	switch fits := whole+s.scale <= types.MaxPrecision && kinds&^finites == 0; {
	case kinds == integers && !s.hasHuge:
		return types.BigInt
	case fits && (kinds == integers || o.prefersDecimal || o.exact && s.inexact):
		return types.Decimal(max(1, whole+s.scale), s.scale)
	case o.exact && (s.inexact || kinds == integers):
		return types.String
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
