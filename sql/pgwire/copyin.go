package pgwire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/inmemory"
	"github.com/gosql/gosql/sql/internal/command"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// loadBytes is how much of a COPY is gathered in memory before it is staged.
const loadBytes = 64 << 20

// A load is a COPY FROM STDIN. It inserts the rows a part at a time, within one transaction.
type load struct {
	c        *conn
	table    ast.Name
	names    []string
	schema   types.Schema
	decoders []*pgtypes.Decoder
	// full are the batches that wait to be staged, and bytes their size.
	full  []*columnar.Batch
	bytes int64
	rows  int64
}

func (c *conn) copyIn(table ast.Name, columns []string, f *copyFormat) (*result, error) {
	c.beginImplicit()
	l := &load{c: c, table: table}
	if err := c.analyzing(nil, func(s *engine.Statement) error { return l.describe(s, columns, f) }); err != nil {
		return nil, err
	}
	// No rows, so that whatever would refuse them does so before the client sends any.
	if err := l.stage(); err != nil {
		return nil, err
	}
	input := &copyData{c: c}
	records, err := newRecords(bufio.NewReaderSize(input, bufferBytes), f, l.schema, c.in.limit)
	if err != nil {
		return nil, err
	}
	c.out.send(&pgproto3.CopyInResponse{OverallFormat: byte(f.values()), ColumnFormatCodes: f.codes(len(l.schema))})
	if err := c.out.flush(); err != nil {
		return nil, err
	}
	c.watcher.stop()
	if err := l.read(records); err != nil {
		return nil, err
	}
	if _, err := io.Copy(io.Discard, input); err != nil {
		return nil, err
	}
	c.watcher.start()
	return &result{tag: "COPY " + strconv.FormatInt(l.rows, 10)}, l.stage()
}

// describe finds the columns that are copied.
func (l *load) describe(s *engine.Statement, columns []string, f *copyFormat) error {
	o, err := s.Lookup(l.table)
	if err != nil {
		return err
	}
	query, err := s.Read(o)
	if err != nil {
		return err
	}
	all := query.Schema()
	l.schema = all
	if columns != nil {
		l.schema = nil
		for _, name := range columns {
			at, err := columnAt(all, name)
			if err != nil {
				return err
			}
			l.schema = append(l.schema, all[at])
		}
	}
	for i, column := range l.schema {
		from, _ := pgtypes.Of(column.Type)
		if from.Holder.Contains(types.KindString) {
			l.schema[i].Type = from.Holder
		}
		l.names = append(l.names, column.Name)
		l.decoders = append(l.decoders, pgtypes.NewDecoder(from, l.schema[i].Type, f.values(), s.Settings.Zone))
	}
	return nil
}

func (l *load) read(records *records) error {
	reservation := l.c.session.Memory.Reserve("COPY")
	defer reservation.Release()
	for ended := false; !ended; {
		batch, err := l.readBatch(records)
		ended = errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		l.full, l.bytes = append(l.full, batch), l.bytes+batch.Size()
		if l.bytes > loadBytes || !reservation.TrySpare(l.bytes) {
			if err := l.stage(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *load) readBatch(records *records) (*columnar.Batch, error) {
	batch := columnar.NewBatch(l.schema.Types())
	for size := 0; batch.Rows < 8*columnar.BatchSize && size < loadBytes/16; batch.Rows++ {
		fields, err := records.next()
		if err != nil {
			return batch, err
		}
		for i, field := range fields {
			value, err := l.decoders[i].Decode(field)
			if err != nil {
				return nil, within(err, fmt.Sprintf("COPY line %d, column %s", records.line, l.names[i]))
			}
			batch.Columns[i].AppendValue(value)
			size += len(field)
		}
		l.rows++
	}
	return batch, nil
}

// stage inserts the rows that wait, as INSERT would: with defaults, and the checks of their columns.
func (l *load) stage() error {
	batches := l.full
	l.full, l.bytes = nil, 0
	return l.c.analyzing(nil, func(s *engine.Statement) error {
		query, err := s.ReadRelation(inmemory.New(l.schema, batches))
		if err == nil {
			_, err = command.Run(s, &ast.Insert{Table: l.table, Columns: l.names, Query: &ast.ResolvedQuery{Plan: query.Result}})
		}
		return err
	})
}

// copyData reads the bytes of CopyData messages, up to CopyDone.
type copyData struct {
	c    *conn
	rest []byte
	err  error
}

func (d *copyData) Read(into []byte) (int, error) {
	for len(d.rest) == 0 && d.err == nil {
		d.err = d.receive()
	}
	if d.err != nil {
		return 0, d.err
	}
	n := copy(into, d.rest)
	d.rest = d.rest[n:]
	return n, nil
}

func (d *copyData) receive() error {
	if err := d.c.work.Err(); err != nil {
		return err
	}
	message, err := d.c.in.next()
	if err != nil {
		d.c.end(err)
		return context.Canceled // never io.EOF, which would pass for the end of the rows
	}
	switch message := message.(type) {
	case *pgproto3.CopyData:
		d.rest = message.Data
	case *pgproto3.CopyDone:
		return io.EOF
	case *pgproto3.CopyFail:
		return sqlerr.New(canceled, "COPY from stdin failed: %s", message.Message)
	case *pgproto3.Flush, *pgproto3.Sync: // which clients send before they know that the statement is a COPY
	default:
		return violation("unexpected message %T during COPY", message)
	}
	return nil
}
