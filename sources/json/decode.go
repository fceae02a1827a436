package json

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/variant"
	"github.com/gosql/gosql/sources/infer"
)

// A decoder turns the tokens that a shredder has collected into vectors, a column at a time.
type decoder struct {
	*readOptions
	shredder *jsontext.Shredder
	// scanner reads parts of the shredder's text again.
	scanner jsontext.Scanner
	parser  infer.Parser
	builder variant.Builder
	// These are scratch space for scalars.
	cells   []columnar.Span
	unusual []int32
	cell    []byte
	single  columnar.Vector

	// faults are the values that did not fit, in no order, and problem explains the one at problemAt.
	faults    []jsontext.Token
	problem   string
	problemAt int
}

func newDecoder(options *readOptions, shredder *jsontext.Shredder) *decoder {
	return &decoder{readOptions: options, shredder: shredder}
}

// begin starts on the tokens that the shredder has now.
func (d *decoder) begin() {
	d.scanner.Syntax = d.shredder.Syntax
	d.scanner.Reset(d.shredder.Text)
	d.faults, d.problem = d.faults[:0], ""
}

// fault notes a value that does not fit, and explains it if it is the first.
func (d *decoder) fault(t jsontext.Token, explain func() string) {
	d.faults = append(d.faults, t)
	if d.problem == "" {
		d.problem = explain()
		d.problemAt = t.Start()
	}
}

// faultyRows appends the positions, in order, of the root tokens that hold a fault.
func (d *decoder) faultyRows(rows []int32) []int32 {
	roots := d.shredder.Root().Tokens
	for _, t := range d.faults {
		rows = append(rows, int32(owner(roots, t)))
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// owner returns the position of the last of parents that is not after t.
func owner(parents []jsontext.Token, t jsontext.Token) int {
	at, found := slices.BinarySearch(parents, t)
	if found {
		return at
	}
	return at - 1
}

// A column decodes the values at one path as one type.
type column struct {
	*decoder
	node *jsontext.Node
	typ  *types.Type
	// path names the column in errors.
	path    string
	members []*column
	// isKey is set for the keys of a map, which are strings whatever their type.
	isKey bool

	// failed has the rows of the last result that are NULL because their values did not fit.
	failed []int32
	// The rest is scratch space.
	gathered                               []jsontext.Token
	aligned, offsets, keyPicks, valuePicks []int32
}

// declare tells the shredder of every path in t, so that no key passes for another that differs by letter case.
func (d *decoder) declare(n *jsontext.Node, t *types.Type) {
	switch t.Kind {
	case types.KindStruct:
		for _, field := range t.Fields {
			d.declare(d.shredder.Field(n, field.Name), field.Type)
		}
		if d.exact {
			d.shredder.FoldCase(n)
		}
	case types.KindArray:
		d.declare(d.shredder.Elem(n), t.Elem)
	case types.KindMap:
		d.shredder.AsMap(n)
		d.declare(n.Values, t.Elem)
	}
}

// newColumn returns the column of a declared path. t may lack some of the declared fields.
func (d *decoder) newColumn(n *jsontext.Node, t *types.Type, path string) *column {
	d.shredder.Keep(n)
	c := &column{decoder: d, node: n, typ: t, path: path}
	switch t.Kind {
	case types.KindStruct:
		if path != "" {
			path += "."
		}
		for _, field := range t.Fields {
			c.members = append(c.members, d.newColumn(d.shredder.Field(n, field.Name), field.Type, path+field.Name))
		}
	case types.KindArray:
		c.members = []*column{d.newColumn(n.Elem, t.Elem, path+"[]")}
	case types.KindMap:
		c.members = []*column{d.newColumn(n.Keys, t.Key, path+" (a key)"), d.newColumn(n.Values, t.Elem, path+"[]")}
		c.members[0].isKey = true
	}
	return c
}

// absent is the pick of a row that has no token.
const absent = -1

// decode makes out the values of the picked tokens of the node, or of all of them if picks is nil.
func (c *column) decode(out *columnar.Vector, picks []int32) {
	tokens := c.node.Tokens
	if picks != nil {
		c.gathered = memory.Reuse(c.gathered, len(picks))
		for i, pick := range picks {
			c.gathered[i] = 0
			if pick != absent {
				c.gathered[i] = tokens[pick]
			}
		}
		tokens = c.gathered
	}
	c.failed = c.failed[:0]
	out.Reset(c.typ, len(tokens))
	switch c.typ.Kind {
	case types.KindStruct:
		c.expect(out, tokens, jsontext.Object)
		for k, field := range c.members {
			field.decodeField(out.Children[k], c.node, picks)
		}
	case types.KindArray:
		c.expect(out, tokens, jsontext.Array)
		c.decodeLists(out, picks)
	case types.KindMap:
		c.expect(out, tokens, jsontext.Object)
		c.decodeLists(out, picks)
	default:
		c.decodeScalars(out, tokens)
	}
}

func (c *column) expect(out *columnar.Vector, tokens []jsontext.Token, kind jsontext.Kind) {
	for i, t := range tokens {
		if t.Kind() != kind {
			c.reject(out, i, t)
		}
	}
}

// reject makes row i NULL, which is a fault unless its token is null or absent.
func (c *column) reject(out *columnar.Vector, i int, t jsontext.Token) {
	out.SetNull(i)
	if t.Kind() <= jsontext.Null {
		return
	}
	c.failed = append(c.failed, int32(i))
	c.fault(t, func() string {
		found := fmt.Sprintf("%.100s", t.Of(c.scanner.Text))
		switch kind := t.Kind(); {
		case kind.IsString():
			found = `the string "` + found + `"`
		case kind == jsontext.Object:
			found = "an object"
		case kind == jsontext.Array:
			found = "an array"
		}
		if c.path == "" {
			return fmt.Sprintf("%s does not fit %s", found, c.typ.SQL())
		}
		return fmt.Sprintf("%s is %s, which does not fit %s", c.path, found, c.typ.SQL())
	})
}

// decodeField is like decode, with a row for each picked token of the objects that the field is in.
func (c *column) decodeField(out *columnar.Vector, parent *jsontext.Node, picks []int32) {
	if oneEach(parent.Tokens, c.node.Tokens) {
		c.decode(out, picks)
		return
	}
	aligned := c.align(parent.Tokens)
	if picks != nil {
		c.aligned = slices.Grow(aligned, len(picks))
		composed := c.aligned[len(aligned):][:len(picks)]
		for i, pick := range picks {
			composed[i] = absent
			if pick != absent {
				composed[i] = aligned[pick]
			}
		}
		aligned = composed
	}
	c.decode(out, aligned)
}

// oneEach reports whether each parent has exactly one of the children.
func oneEach(parents, children []jsontext.Token) bool {
	if len(parents) != len(children) {
		return false
	}
	var last jsontext.Token
	for i, parent := range parents {
		if parent < last || children[i] < parent {
			return false
		}
		last = children[i]
	}
	return true
}

// countMembers returns, for each of parents and then for their end, how many tokens come before it.
func (c *column) countMembers(parents []jsontext.Token) []int32 {
	offsets := memory.Reuse(c.offsets, len(parents)+1)
	tokens := c.node.Tokens
	// A merge with no branch on the data, since lists have every length.
	for p, at := 0, 0; p < len(parents); {
		offsets[p] = int32(at)
		before := 0
		if at < len(tokens) {
			before = simd.Bit(tokens[at] < parents[p])
		}
		p, at = p+1-before, at+before
	}
	offsets[len(parents)] = int32(len(tokens))
	c.offsets = offsets
	return offsets
}

// align returns the pick of the field for each of parents.
func (c *column) align(parents []jsontext.Token) []int32 {
	offsets := c.countMembers(parents)
	c.aligned = memory.Reuse(c.aligned, len(parents))
	for p := range parents {
		from, to := offsets[p], offsets[p+1]
		c.aligned[p] = (to - 1) | (to-from-1)>>31 // the last, or absent if there is none
		if to-from > 1 && c.exact {
			c.aligned[p] = from + c.chooseAmong(c.node.Tokens[from:to], parents[p])
		}
	}
	return c.aligned
}

// chooseAmong picks, from several values of one field in an object, the one whose key has the
// field's own letter case. It is a fault unless there is exactly one.
func (c *column) chooseAmong(values []jsontext.Token, object jsontext.Token) int32 {
	s, chosen, count := &c.scanner, len(values)-1, 0
	s.Enter(object)
	for key, more := s.Member(true); more && (c.problem == "" || c.mode != failFast); key, more = s.Member(false) {
		value := s.Value()
		s.Skip(value)
		if string(s.Bytes(key)) == c.node.Name {
			chosen = owner(values, value)
			count++
		}
	}
	if count != 1 {
		c.repeatedKey(values[chosen], c.node.Name)
	}
	return int32(chosen)
}

// decodeLists decodes arrays or maps. As in Spark, one with a member that does not fit is NULL.
func (c *column) decodeLists(out *columnar.Vector, picks []int32) {
	offsets := c.members[len(c.members)-1].countMembers(c.node.Tokens)
	spans := columnar.Values[columnar.Span](out)
	var keyPicks, valuePicks []int32
	if picks == nil && c.typ.Kind == types.KindArray {
		for i := range spans {
			spans[i] = columnar.MakeSpan(int(offsets[i]), int(offsets[i+1]-offsets[i]))
		}
	} else {
		keyPicks, valuePicks = c.pickMembers(spans, offsets, picks)
	}
	for k, member := range c.members {
		if member.isKey {
			member.decode(out.Children[k], keyPicks)
		} else {
			member.decode(out.Children[k], valuePicks)
		}
		row := 0
		slices.Sort(member.failed)
		for _, failed := range member.failed {
			for spans[row].End() <= int(failed) {
				row++
			}
			if !out.IsNull(row) {
				out.SetNull(row)
				c.failed = append(c.failed, int32(row))
			}
		}
	}
}

// pickMembers returns the members of the picked lists, and sets the span of each list among them.
// A map keeps the last value of a repeated key, which in a file is a fault.
func (c *column) pickMembers(spans []columnar.Span, offsets, picks []int32) (keys, values []int32) {
	keys, values = slices.Grow(c.keyPicks[:0], 1), slices.Grow(c.valuePicks[:0], 1)
	for i := range spans {
		pick, start := int32(i), len(values)
		if picks != nil {
			pick = picks[i]
		}
		switch {
		case pick == absent:
		case c.typ.Kind == types.KindMap:
			keys, values = c.pickEntries(keys, values, offsets[pick], offsets[pick+1])
		default:
			for member := offsets[pick]; member < offsets[pick+1]; member++ {
				values = append(values, member)
			}
		}
		spans[i] = columnar.MakeSpan(start, len(values)-start)
	}
	c.keyPicks, c.valuePicks = keys, values
	return keys, values
}

func (c *column) pickEntries(keys, values []int32, from, to int32) (_, _ []int32) {
	places := map[string]int{}
	for entry := from; entry < to; entry++ {
		t := c.node.Keys.Tokens[entry]
		key := memory.String(c.scanner.Bytes(t))
		if t.Kind() == jsontext.Escaped {
			key = strings.Clone(key)
		}
		if place, repeated := places[key]; !repeated {
			places[key] = len(keys)
			keys = append(keys, entry)
			values = append(values, entry)
		} else if values[place] = entry; c.exact {
			c.repeatedKey(t, key)
		}
	}
	return keys, values
}

func (d *decoder) repeatedKey(at jsontext.Token, key string) {
	d.fault(at, func() string { return fmt.Sprintf("an object has the key %.100q twice", key) })
}
