package json

import (
	"cmp"
	"context"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
)

type reader struct {
	relation  *relation
	records   records
	decoder   *decoder
	batchSize int
	columns   []*column
	vectors   []columnar.Vector

	// corrupt is the requested column that takes the text of malformed records, or -1.
	corrupt int
	// checks has every column, if it matters which records are malformed: that must not depend on the query.
	checks  []*column
	checked columnar.Vector
	// faulty has the malformed rows, if there are checks. With DROPMALFORMED, kept has the others.
	faulty, kept, picks []int32
}

func newReader(rel *relation, req *sources.Request, reserved *memory.Reservation) *reader {
	r := &reader{relation: rel, batchSize: cmp.Or(req.BatchSize, columnar.BatchSize), corrupt: -1}
	r.records.readOptions, r.records.anyValue, r.records.lines.Memory = rel.readOptions, rel.wholeRecord, reserved
	shredder := &r.records.shredder
	r.decoder = newDecoder(rel.readOptions, shredder)
	r.vectors = make([]columnar.Vector, len(req.Columns))
	root := shredder.Root()
	shredder.Keep(root)
	if !rel.wholeRecord {
		r.decoder.declare(root, types.Struct(rel.schema...))
	}
	newColumn := func(index int, t *types.Type) *column {
		name := rel.schema[index].Name
		if rel.wholeRecord {
			return r.decoder.newColumn(root, t, name)
		}
		return r.decoder.newColumn(shredder.Field(root, name), t, name)
	}
	for i, wanted := range req.Columns {
		r.columns = append(r.columns, newColumn(wanted.Index, wanted.Type))
		if wanted.Index == rel.corruptField(rel.schema) {
			r.corrupt = i
		}
	}
	if r.corrupt >= 0 || rel.mode == dropMalformed {
		for index, field := range rel.schema {
			r.checks = append(r.checks, newColumn(index, field.Type))
		}
	}
	return r
}

func (r *reader) Open(ctx context.Context, s sources.Split, _ []sources.Predicate) error {
	part := s.(split)
	return r.records.open(ctx, r.relation.files[part.Index], part)
}

func (r *reader) Next() (int, error) {
	for {
		rows, err := r.records.next(r.batchSize)
		if err != nil || rows == 0 {
			return 0, cmp.Or(err, r.records.lines.Close())
		}
		r.decoder.begin()
		for _, c := range r.checks {
			r.decode(c, &r.checked, nil)
		}
		r.faulty = r.decoder.faultyRows(r.faulty[:0])
		if r.relation.mode != dropMalformed {
			return rows, nil
		}
		r.kept = r.kept[:0]
		for row := range int32(rows) {
			if !r.isFaulty(row) {
				r.kept = append(r.kept, row)
			}
		}
		if len(r.kept) > 0 {
			return len(r.kept), nil
		}
	}
}

func (r *reader) isFaulty(row int32) bool {
	_, found := slices.BinarySearch(r.faulty, row)
	return found
}

func (r *reader) decode(c *column, out *columnar.Vector, rows []int32) {
	if r.relation.wholeRecord {
		c.decode(out, rows)
	} else {
		c.decodeField(out, r.records.shredder.Root(), rows)
	}
}

func (r *reader) Column(i int, rows []int32) (*columnar.Vector, error) {
	out, d := &r.vectors[i], r.decoder
	switch {
	case i == r.corrupt:
		r.corruptRecords(out, rows)
		return out, nil
	case len(r.faulty) == 0 || d.mode != dropMalformed:
	case rows == nil:
		rows = r.kept
	default:
		r.picks = memory.Reuse(r.picks, len(rows))
		for k, row := range rows {
			r.picks[k] = r.kept[row]
		}
		rows = r.picks
	}
	r.decode(r.columns[i], out, rows)
	if d.problem != "" && d.mode == failFast {
		return nil, r.records.errorAt(d.problemAt, d.problem, misfitHint)
	}
	return out, nil
}

func (r *reader) corruptRecords(out *columnar.Vector, rows []int32) {
	roots := r.records.shredder.Root().Tokens
	out.Reset(types.String, 0)
	add := func(row int32) {
		if t := roots[row]; t.Kind() == jsontext.None || r.isFaulty(row) {
			out.AppendBytes(r.records.source(&r.decoder.scanner, t))
		} else {
			out.AppendNull()
		}
	}
	for _, row := range rows {
		add(row)
	}
	for row := 0; rows == nil && row < len(roots); row++ {
		add(int32(row))
	}
}

func (r *reader) Close() error {
	r.records.lines.Memory.Release()
	return r.records.lines.Close()
}

const misfitHint = "A field that is declared STRING or VARIANT takes every value. The option mode 'PERMISSIVE' makes such values NULL, and 'DROPMALFORMED' drops their records."
