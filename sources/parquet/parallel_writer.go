package parquet

import (
	"bytes"
	"io"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/sources/internal/relay"
)

// A parallelWriter encodes several row groups of one file at once.
type parallelWriter struct {
	file  *writer
	relay *relay.Relay[*section]
	// batches are those of the next row group, with so many rows and bytes.
	batches     []*columnar.Batch
	rows, bytes int64
}

// A section is a writer to memory, whose offsets start at zero.
type section struct {
	*writer
	buffer bytes.Buffer
}

func newParallelWriter(file *writer, threads int, newWriter func(io.Writer) (*writer, error)) *parallelWriter {
	w := &parallelWriter{file: file}
	w.relay = relay.New(threads, func() (s *section, err error) {
		s = &section{}
		s.writer, err = newWriter(&s.buffer)
		return s, err
	}, w.append)
	return w
}

// Write keeps the rows of a batch.
func (w *parallelWriter) Write(batch *columnar.Batch) error {
	for from := 0; from < batch.Rows; {
		part := batch
		if rows := int(min(int64(batch.Rows-from), w.file.groupRows-w.rows)); rows < batch.Rows {
			part = new(columnar.Batch)
			part.Slice(batch, from, from+rows)
			part = part.Clone()
		}
		from += part.Rows
		w.batches = append(w.batches, part)
		w.rows += int64(part.Rows)
		w.bytes += int64(part.Used())
		if w.rows == w.file.groupRows || w.bytes >= maxGroupBytes {
			if err := w.start(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *parallelWriter) start() error {
	batches := w.batches
	w.batches = nil
	w.rows, w.bytes = 0, 0
	return w.relay.Start(func(s *section) error {
		for i, batch := range batches {
			batches[i] = nil
			if err := s.Write(batch); err != nil {
				return err
			}
		}
		return s.Flush()
	})
}

// append moves the row groups of s to the end of the file.
func (w *parallelWriter) append(s *section) error {
	for _, group := range s.meta.RowGroups {
		*group.FileOffset += w.file.offset
		for _, chunk := range group.Columns {
			chunk.MetaData.DataPageOffset += w.file.offset
			if offset := chunk.MetaData.DictionaryPageOffset; offset != nil {
				*offset += w.file.offset
			}
		}
		w.file.meta.RowGroups = append(w.file.meta.RowGroups, group)
		w.file.meta.NumRows += group.NumRows
	}
	defer s.buffer.Reset()
	s.meta.RowGroups = nil
	s.offset = 0
	return w.file.write(s.buffer.Bytes())
}

// Close encodes the last rows itself, so that a small file needs no other writer.
func (w *parallelWriter) Close() error {
	if err := w.relay.Drain(); err != nil {
		return err
	}
	for _, batch := range w.batches {
		if err := w.file.Write(batch); err != nil {
			return err
		}
	}
	return w.file.Close()
}
