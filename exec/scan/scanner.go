package scan

import (
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sources"
)

// A scanner filters the batches of one reader.
//
// Each filter that drops rows starts a new level. A column is decoded for the rows of the level at
// which it is first needed, and picked from that vector if it is needed again at a later one.
type scanner struct {
	reader  sources.Reader
	filters *filterChain
	output  []int
	// chosen is tested before any filter, and chosenRows is what it leaves of a batch.
	chosen     choice
	chosenRows []int32
	// numbers, unless it is nil, goes before the output, with the number of each row.
	numbers *columnar.Vector

	columns []column
	// kept has, for each level but the last, which of its rows are in the last. It is nil for a level
	// at which no column was decoded, other than the first, whose rows are those of the batch.
	kept  []selection
	level int
	rows  int
	batch columnar.Batch
}

type column struct {
	// decoded is nil until the column is needed.
	decoded *columnar.Vector
	level   int
	picked  columnar.Vector
	// pickedAt is the level whose rows picked has.
	pickedAt int
}

type selection struct {
	rows []int32
	// used is set if some column was decoded at this level.
	used bool
}

func newScanner(env eval.Env, n *physical.Scan, runtime []runtimeFilter, reader sources.Reader) (*scanner, error) {
	filters, err := newFilterChain(env, n, runtime)
	if err != nil {
		return nil, err
	}
	s := &scanner{reader: reader, filters: filters}
	output := n.Columns
	if n.Number != nil {
		s.numbers, output = new(columnar.Vector), output[1:]
	}
	s.output = operator.Positions(output, n.Read)
	s.columns = make([]column, len(n.Read))
	s.kept = make([]selection, len(filters.filters)+2) // the batch's level, the choice's, and each filter's
	return s, nil
}

// drain passes the rest of the reader's split to emit.
func (s *scanner) drain(t *rdd.Task, emit operator.Emit) error {
	for {
		if err := t.Err(); err != nil {
			return err
		}
		rows, err := s.reader.Next()
		if err != nil || rows == 0 {
			return err
		}
		if err := s.filter(rows); err != nil {
			return err
		}
		if s.rows == 0 {
			continue
		}
		if err := s.load(s.output); err != nil {
			return err
		}
		if s.numbers != nil {
			s.number()
		}
		if err := emit(&s.batch); err != nil {
			return err
		}
	}
}

func (s *scanner) filter(rows int) error {
	s.rows, s.level, s.kept[0].used = rows, 0, true
	for i := range s.columns {
		s.columns[i].decoded = nil
	}
	if !s.chosen.all() {
		s.chosenRows = s.chosen.appendRows(s.chosenRows[:0], s.firstRow(), rows)
		if !s.keep(s.chosenRows) {
			return nil
		}
	}
	for _, f := range s.filters.active() {
		if err := s.load(f.columns); err != nil {
			return err
		}
		passed, err := f.run(&s.batch)
		if err != nil || !s.keep(passed) {
			return err
		}
	}
	return nil
}

// keep drops all but the given rows of the last level, and reports whether there are any.
func (s *scanner) keep(passed []int32) bool {
	if len(passed) > 0 && len(passed) < s.rows {
		s.narrow(passed)
	}
	s.rows = len(passed)
	return s.rows > 0
}

func (s *scanner) firstRow() int64 {
	return s.reader.(sources.Numbered).FirstRow()
}

// number puts the numbers of its rows before the columns of batch.
func (s *scanner) number() {
	s.numbers.Reset(types.BigInt, s.rows)
	numbers, first := columnar.Values[int64](s.numbers), s.firstRow()
	for i := range numbers {
		numbers[i] = first + int64(i)
		if s.level > 0 {
			numbers[i] = first + int64(s.kept[0].rows[i])
		}
	}
	s.batch.Columns = slices.Insert(s.batch.Columns, 0, s.numbers)
}

// narrow starts a level with the given rows of the last one.
func (s *scanner) narrow(passed []int32) {
	for level := range s.level {
		if kept := &s.kept[level]; kept.used {
			simd.Gather(kept.rows, kept.rows, passed)
			kept.rows = kept.rows[:len(passed)]
		}
	}
	last := &s.kept[s.level]
	last.rows = memory.Reuse(last.rows, len(passed))
	copy(last.rows, passed)
	s.level++
	s.rows, s.kept[s.level].used = len(passed), false
}

// load makes batch the given columns, for the rows of the last level.
func (s *scanner) load(positions []int) error {
	s.batch.Rows, s.batch.Columns = s.rows, s.batch.Columns[:0]
	for _, position := range positions {
		c := &s.columns[position]
		if c.decoded == nil {
			var rows []int32
			if s.level > 0 {
				rows = s.kept[0].rows
			}
			decoded, err := s.reader.Column(position, rows)
			if err != nil {
				return err
			}
			c.decoded, c.level, c.pickedAt = decoded, s.level, s.level
			s.kept[s.level].used = true
		}
		v := c.decoded
		if c.level < s.level {
			v = &c.picked
			if c.pickedAt < s.level {
				v.Take(c.decoded, s.kept[c.level].rows)
				c.pickedAt = s.level
			}
		}
		s.batch.Columns = append(s.batch.Columns, v)
	}
	return nil
}
