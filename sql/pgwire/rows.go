package pgwire

import (
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// maxFields is the most columns or parameters that a message can count.
const maxFields = math.MaxUint16

// sendColumns describes rows, or with a nil schema says that there are none.
func (c *conn) sendColumns(schema types.Schema, given formats) {
	if schema == nil {
		c.out.send(&pgproto3.NoData{})
		return
	}
	fields := make([]pgproto3.FieldDescription, len(schema))
	for i, column := range schema {
		t, modifier := pgtypes.Of(column.Type)
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(withoutNUL(column.Name)), DataTypeOID: t.OID, DataTypeSize: t.Size, TypeModifier: modifier, Format: int16(given.of(i)),
		}
	}
	c.out.send(&pgproto3.RowDescription{Fields: fields})
}

// withoutNUL makes text safe for a field that a NUL ends.
func withoutNUL(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", `\0`), "\uFFFD")
}

// A rowEncoder appends rows [from, to) of flat columns as messages. It is for one goroutine.
type rowEncoder func(dst []byte, columns []*columnar.Vector, from, to int) []byte

func valueEncoders(schema types.Schema, given formats, zone *time.Location) []text.Appender {
	encoders := make([]text.Appender, len(schema))
	for i, column := range schema {
		encoders[i] = pgtypes.NewEncoder(column.Type, given.of(i), zone)
	}
	return encoders
}

// countedRows returns the encoder of rows as counted fields, which DataRow and binary COPY share.
func countedRows(kind byte, values []text.Appender) rowEncoder {
	high, low := byte(len(values)>>8), byte(len(values))
	return func(dst []byte, columns []*columnar.Vector, from, to int) []byte {
		for row := from; row < to; row++ {
			start := len(dst)
			dst = append(dst, kind, 0, 0, 0, 0, high, low)
			for i, encode := range values {
				dst = pgtypes.AppendField(dst, encode, columns[i], row)
			}
			endMessage(dst[start:])
		}
		return dst
	}
}

// endMessage fills in the length of a message.
func endMessage(message []byte) {
	const maxRowBytes = 1<<30 - 1
	if len(message) > maxRowBytes {
		panic(sqlerr.New(sqlerr.LimitExceeded, "a row of the result is over 1 GB"))
	}
	wire.PutUint32(message[1:], uint32(len(message)-1))
}

// deliver sends the rows of a portal, all or up to a limit that is not 0. It returns the tag, or ""
// if there may be more.
func (c *conn) deliver(p *portal, limit int64) (tag string, err error) {
	r := p.result
	if r.query == nil {
		return r.tag, nil
	}
	newEncoder := func() rowEncoder {
		return countedRows('D', valueEncoders(r.query.Schema(), p.formats, r.query.Settings.Zone))
	}
	var sent int64
	switch {
	case p.spent:
	case limit == 0 && r.cursor == nil:
		p.spent = true
		sent, err = c.stream(r.query, newEncoder)
	default:
		wanted := int64(math.MaxInt64)
		if r.borrowed {
			wanted = r.remaining
		}
		if limit > 0 {
			wanted = min(wanted, limit)
		}
		sent, err = c.fetch(c.cursorOf(r), wanted, newEncoder())
		r.remaining -= sent
		if limit > 0 && sent == limit {
			return "", err
		}
	}
	if r.counted {
		return r.tag + " " + strconv.FormatInt(sent, 10), err
	}
	return r.tag, err
}

// A chunk is the messages of one batch.
type chunk struct {
	data []byte
	rows int
}

var chunks = sync.Pool{New: func() any { return new(chunk) }}

// stream sends all rows of a query, which its tasks encode, and returns their number.
func (c *conn) stream(query *engine.Query, newEncoder func() rowEncoder) (rows int64, err error) {
	waiting := backlog{budget: c.session.Memory}
	defer waiting.release()
	err = engine.Stream(rdd.WithDescription(c.work, c.text), query, func() func(*columnar.Batch) (*chunk, error) {
		encode := newEncoder()
		width := len(query.Plan.Output())
		columns := make([]*columnar.Vector, width)
		scratch := make([]columnar.Vector, width)
		return func(batch *columnar.Batch) (*chunk, error) {
			for i, column := range batch.Columns {
				columns[i] = column.Flat(&scratch[i])
			}
			encoded := chunks.Get().(*chunk)
			encoded.data = encode(encoded.data[:0], columns, 0, batch.Rows)
			encoded.rows = batch.Rows
			return encoded, waiting.add(int64(len(encoded.data)))
		}
	}, func(encoded *chunk) error {
		defer chunks.Put(encoded)
		rows += int64(encoded.rows)
		if err := c.out.write(encoded.data); err != nil {
			return err
		}
		return waiting.add(-int64(len(encoded.data)))
	})
	return rows, err
}

// A backlog counts against the memory budget the rows that are computed and not yet sent.
type backlog struct {
	budget      *memory.Budget
	mu          sync.Mutex
	bytes       int64
	reservation *memory.Reservation
}

func (b *backlog) add(bytes int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.bytes += bytes
	if b.reservation == nil {
		if b.bytes < bufferBytes {
			return nil
		}
		b.reservation = b.budget.Reserve("rows that wait for their client")
	}
	return b.reservation.Resize(b.bytes)
}

func (b *backlog) release() {
	if b.reservation != nil {
		b.reservation.Release()
	}
}
