package json

import (
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// A Parser turns strings of JSON into values of one type, as from_json does. It is for one goroutine.
type Parser struct {
	shredder jsontext.Shredder
	decoder  *decoder
	root     *column
	// wraps is set for an array of structs, for which a lone object stands too.
	wraps bool
	// corrupt is the field that takes the text of malformed strings, or -1.
	corrupt int

	text []byte
	// ends has where the text of each row ends, and picks its root token.
	ends          []int
	picks, faulty []int32
	decoded       columnar.Vector
}

// NewParser returns a parser with Spark's defaults. It refuses options that it does not know.
func NewParser(t *types.Type, options *sources.Options) (*Parser, error) {
	read, err := newFunctionOptions(options)
	if err != nil {
		return nil, err
	}
	if read.mode == dropMalformed {
		return nil, sqlerr.New("PARSE_MODE_UNSUPPORTED", "the mode must be PERMISSIVE or FAILFAST: a function cannot drop rows")
	}
	p := &Parser{corrupt: read.corruptField(t.Fields), wraps: t.Kind == types.KindArray && t.Elem.Kind == types.KindStruct}
	p.shredder.SetSyntax(read.syntax)
	p.decoder = newDecoder(read, &p.shredder)
	p.decoder.declare(p.shredder.Root(), t)
	p.root = p.decoder.newColumn(p.shredder.Root(), t, "")
	return p, read.checkCorruptColumn(t.Fields)
}

func newFunctionOptions(options *sources.Options) (*readOptions, error) {
	read, err := newReadOptions(options, false)
	if err != nil {
		return nil, err
	}
	options.Bool("multiLine", true) // a string is one value, whatever its lines
	return read, options.Check()
}

// Parse makes out show the values of the flat strings in, until the next call.
func (p *Parser) Parse(out, in *columnar.Vector) error {
	if err := p.load(in); err != nil {
		return err
	}
	s, d := &p.shredder, p.decoder
	p.picks = slices.Grow(p.picks[:0], 1)
	start := 0
	for i, end := range p.ends {
		s.Limit(end)
		s.Seek(start)
		pick := int32(len(s.Root().Tokens))
		s.Begin()
		if s.At == end && s.Problem == "" {
			pick = absent
		} else if s.Problem != "" || !s.Shred() {
			if d.mode == failFast {
				return malformedString(in.Bytes(i), s.Explain())
			}
			s.Undo(start)
			s.AddAbsent(start)
		}
		p.picks = append(p.picks, pick)
		start = end
	}
	d.begin()
	p.root.decode(&p.decoded, p.picks)
	p.faulty = d.faultyRows(p.faulty[:0])
	if d.problem != "" && d.mode == failFast {
		row, _ := slices.BinarySearch(p.ends, d.problemAt+1)
		return malformedString(in.Bytes(min(row, in.Len()-1)), d.problem)
	}
	if p.root.typ.Kind == types.KindStruct {
		p.finishRecords(in)
	}
	out.Alias(&p.decoded)
	return nil
}

// load copies the strings into one text.
func (p *Parser) load(in *columnar.Vector) error {
	p.text, p.ends = p.text[:0], p.ends[:0]
	for i := range in.Len() {
		if !in.IsNull(i) {
			p.add(in.Bytes(i))
		}
		if len(p.text) > jsontext.MaxText {
			return sqlerr.New(sqlerr.LimitExceeded, "one batch of JSON strings is past the limit of 2 GB")
		}
		p.ends = append(p.ends, len(p.text))
	}
	p.text = slices.Grow(p.text, jsontext.Padding)
	p.shredder.Load(p.text)
	return nil
}

func (p *Parser) add(text []byte) {
	if p.wraps {
		s := jsontext.Scanner{Syntax: p.decoder.syntax, Text: text}
		if t := s.Value(); t.Kind() == jsontext.Object {
			s.Skip(t)
			p.text = append(append(append(p.text, '['), text[:s.At]...), ']')
			return
		}
	}
	p.text = append(p.text, text...)
}

// finishRecords makes each malformed string a struct of NULLs, rather than NULL, with its text in the corrupt field.
func (p *Parser) finishRecords(in *columnar.Vector) {
	roots := p.shredder.Root().Tokens
	var corrupt *columnar.Vector
	if p.corrupt >= 0 {
		corrupt = p.decoded.Children[p.corrupt]
		corrupt.Reset(types.String, 0)
		corrupt.AppendNulls(in.Len())
	}
	for i, pick := range p.picks {
		if pick == absent {
			continue
		}
		_, faulty := slices.BinarySearch(p.faulty, pick)
		if roots[pick].Kind() != jsontext.Object {
			faulty = true
			p.decoded.Valid.Set(i)
		}
		if faulty && corrupt != nil {
			corrupt.SetRow(i, in, i)
		}
	}
}

func malformedString(text []byte, problem string) error {
	return sqlerr.New(classMalformed, "malformed JSON %.200q: %s", text, problem)
}

// SchemaOf returns the type of one JSON value, as Spark infers it. It refuses options that it does not know.
func SchemaOf(text string, options *sources.Options) (*types.Type, error) {
	read, err := newFunctionOptions(options)
	if err != nil {
		return nil, err
	}
	s := &jsontext.Shredder{Discover: true}
	s.SetSyntax(read.syntax)
	s.Load([]byte(text))
	s.Begin()
	if s.Problem != "" || s.At < len(text) && !s.Shred() {
		return nil, malformedString(s.Text, s.Explain())
	}
	if s.Overflowed() {
		return nil, sqlerr.New(sqlerr.LimitExceeded, "the sample has more than %d different keys", jsontext.MaxPaths)
	}
	d := newDecoder(read, s)
	d.begin()
	var root shape
	root.survey(d, s.Root())
	switch t := root.resolve(read); {
	case t != nil:
		return t, nil
	case root.kinds == objects:
		return types.Struct(), nil
	case root.kinds == arrays && root.elem != nil && root.elem.kinds&^noValue == objects:
		return types.Array(types.Struct()), nil
	case root.kinds == arrays:
		return types.Array(types.String), nil
	}
	return types.String, nil
}
