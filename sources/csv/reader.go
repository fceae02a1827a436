package csv

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/infer"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// A reader parses the columns of a window of records as they are asked for.
type reader struct {
	*relation
	request *sources.Request
	scanner scanner
	parser  infer.Parser
	cells   []columnar.Span
	vectors []columnar.Vector
	// The batch is count rows of the window, from first on.
	first, count int

	// When the rows to return depend on every column, parsed has them all, and kept the rows that stay.
	eager  bool
	parsed []columnar.Vector
	bad    []bool
	kept   []int32
	picked []int32
}

// NewReader returns a reader for one task.
func (r *relation) NewReader(req *sources.Request, budget *memory.Budget) (sources.Reader, error) {
	reader := &reader{relation: r, request: req, vectors: make([]columnar.Vector, len(req.Columns))}
	reader.scanner.mode, reader.scanner.window.Memory = r.mode, budget.Reserve("CSV reader")
	wantsCorrupt := slices.ContainsFunc(req.Columns, func(c sources.Column) bool { return r.takesCorrupt(c.Index) })
	reader.eager = r.mode == dropMalformed && r.declared || r.mode == permissive && wantsCorrupt
	if reader.eager {
		reader.parsed = make([]columnar.Vector, len(r.schema))
	}
	return reader, nil
}

func (r *relation) takesCorrupt(column int) bool {
	return r.declared && r.isCorrupt(r.schema[column])
}

// Open moves to a split.
func (r *reader) Open(ctx context.Context, split sources.Split, _ []sources.Predicate) error {
	s := split.(textfile.Split)
	r.first, r.count = 0, 0
	return r.scanner.open(ctx, r.files[s.Index], s.From, s.To)
}

// Next moves to the next batch.
func (r *reader) Next() (int, error) {
	for {
		r.first += r.count
		if r.first == r.scanner.rows {
			r.first, r.count = 0, 0
			if more, err := r.scanner.next(); err != nil || !more {
				r.scanner.rows = 0
				return 0, err
			}
		}
		left := r.scanner.rows - r.first
		if left == 0 {
			continue
		}
		batches := (left-1)/r.request.BatchSize + 1
		r.count = (left-1)/batches + 1
		if !r.eager {
			return r.count, nil
		}
		if err := r.parseAll(); err != nil || len(r.kept) > 0 {
			return len(r.kept), err
		}
	}
}

// Column parses a column of the batch.
func (r *reader) Column(i int, rows []int32) (*columnar.Vector, error) {
	out, column := &r.vectors[i], r.request.Columns[i].Index
	if !r.eager {
		_, err := r.parse(out, column, rows)
		return out, err
	}
	picked := r.kept
	if rows != nil {
		r.picked = memory.Reuse(r.picked, len(rows))
		for at, row := range rows {
			r.picked[at] = r.kept[row]
		}
		picked = r.picked
	}
	out.Take(&r.parsed[column], picked)
	return out, nil
}

// parse returns the positions of the cells that are no values of the column's type, if the mode allows any.
func (r *reader) parse(out *columnar.Vector, column int, rows []int32) ([]int32, error) {
	f, n, t := r.scanner.file, r.count, r.schema[column].Type
	if rows != nil {
		n = len(rows)
	}
	field := f.fields[column]
	if field < 0 {
		out.Reset(t, 0)
		out.AppendNulls(n)
		return nil, nil
	}
	r.cells = memory.Reuse(r.cells, n)
	r.scanner.cells(r.cells, field, r.first, rows)
	notation := &f.notations[field]
	heap := r.scanner.heap()
	bad := r.parser.Parse(out, t, notation, heap, r.cells)
	for _, at := range bad {
		// No mode turns into NULL a value that is well formed.
		cell := r.cells[at].Of(heap)
		if ambiguous := notation.Ambiguous(t, cell); ambiguous || r.mode == failFast {
			row := r.first + pick(rows, int(at))
			problem := fmt.Sprintf("column %d (%s) has %.80q, which ", field+1, r.schema[column].Name, cell)
			detail, hint := explainValue(t, ambiguous, row == 0 && r.scanner.window.Offset == 0)
			return nil, r.scanner.fail(r.scanner.record(row).Start(), problem+detail, hint)
		}
	}
	return bad, nil
}

func explainValue(t *types.Type, ambiguous, firstLine bool) (detail, hint string) {
	switch {
	case ambiguous && t.IsNumeric():
		return "is ambiguous: its mark may be before a fraction or between thousands", "Set the option decimalSeparator to ',' or '.'."
	case ambiguous && t.Kind == types.KindDate:
		return "is ambiguous: the day or the month may come first", "Set the option dateFormat, as in 'd/M/yyyy' or 'M/d/yyyy'."
	case ambiguous:
		return "is ambiguous: the day or the month may come first", "Set the option timestampFormat, as in 'd/M/yyyy H:mm'."
	case firstLine:
		return "is not a valid " + t.SQL(), "If this line is a header, set the option header to true."
	default:
		return "is not a valid " + t.SQL(), "Declare another type, or set the option nullValue, dateFormat, decimalSeparator or mode (PERMISSIVE or DROPMALFORMED)."
	}
}

// parseAll parses every column of the batch, and drops or copies the malformed records as the mode says.
func (r *reader) parseAll() error {
	var corrupt *columnar.Vector
	for column := range r.schema {
		if r.takesCorrupt(column) {
			corrupt = &r.parsed[column]
			r.copyRecords(corrupt) // before parsing changes their text
		}
	}
	r.bad = memory.ExtendZeroed(r.bad[:0], r.count)
	for _, row := range r.scanner.malformed {
		if at := int(row) - r.first; at >= 0 && at < r.count {
			r.bad[at] = true
		}
	}
	for column := range r.schema {
		if r.takesCorrupt(column) {
			continue
		}
		bad, err := r.parse(&r.parsed[column], column, nil)
		if err != nil {
			return err
		}
		for _, row := range bad {
			r.bad[row] = true
		}
	}
	r.kept = r.kept[:0]
	for row, bad := range r.bad {
		if !bad || r.mode == permissive {
			r.kept = append(r.kept, int32(row))
		}
		if !bad && corrupt != nil {
			corrupt.SetNull(row)
		}
	}
	return nil
}

func (r *reader) copyRecords(out *columnar.Vector) {
	out.Reset(types.String, r.count)
	for i := range r.count {
		record := r.scanner.record(r.first + i).Of(r.scanner.window.Data)
		out.SetBytes(i, bytes.TrimSuffix(record[:len(record)-1], []byte("\r")))
	}
}

// Close closes the file.
func (r *reader) Close() error {
	r.scanner.window.Memory.Release()
	return r.scanner.window.Close()
}
