package json

import (
	"cmp"
	"context"
	"sync"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// A surveyor finds the shape of the splits that one goroutine reads.
type surveyor struct {
	records   records
	decoder   *decoder
	shape     shape
	rows      int
	malformed bool
}

// infer reads every record to find the schema.
func (r *relation) infer(ctx context.Context, threads int) error {
	var splits []split
	for i, f := range r.files {
		f.Keep()
		splits = append(splits, f.splits(i)...)
	}
	var mu sync.Mutex
	var surveyors []*surveyor
	err := textfile.Each(ctx, len(splits), threads, func() func(int) error {
		s := &surveyor{records: records{readOptions: r.readOptions}}
		s.records.shredder.Discover = true
		s.decoder = newDecoder(r.readOptions, &s.records.shredder)
		mu.Lock()
		defer mu.Unlock()
		surveyors = append(surveyors, s)
		return func(i int) error {
			return cmp.Or(s.survey(ctx, r.files[splits[i].Index], splits[i]), s.records.lines.Close())
		}
	})
	if err != nil {
		return err
	}
	for _, f := range r.files {
		f.surveyed = true
	}
	var all shape
	malformed := false
	for _, s := range surveyors {
		all.merge(&s.shape)
		r.rows, malformed = r.rows+float64(s.rows), malformed || s.malformed
	}
	r.schema = all.resolveFields(r.readOptions)
	if malformed && r.mode == permissive && r.corruptField(r.schema) < 0 {
		r.schema = append(r.schema, types.Field{Name: r.corruptColumn, Type: types.String})
		sortFields(r.schema)
	}
	if len(r.schema) == 0 {
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "%s has no record with a key to take the columns from", r.files[0].Path)
	}
	return r.checkCorruptColumn(r.schema)
}

func (s *surveyor) survey(ctx context.Context, f *file, part split) error {
	r := &s.records
	if err := r.open(ctx, f, part); err != nil {
		return err
	}
	for lastCut := int64(0); ; {
		rows, err := r.next(columnar.BatchSize)
		s.malformed = s.malformed || r.malformed > 0
		if err != nil || rows == 0 {
			return err
		}
		if r.shredder.Overflowed() {
			return r.file.Errorf(ctx, sqlerr.LimitExceeded, r.offset()-1, '\n', "by here the records have more than %d different keys", jsontext.MaxPaths).
				WithHint("Declare the columns, with MAP or VARIANT for objects whose keys are data.")
		}
		s.decoder.begin()
		s.shape.survey(s.decoder, r.shredder.Root())
		s.rows += rows
		if !f.inLines && !r.first && r.offset() >= lastCut+textfile.SplitSize {
			lastCut = r.offset()
			f.cuts = append(f.cuts, cut{offset: lastCut, inArray: r.inArray})
		}
	}
}
