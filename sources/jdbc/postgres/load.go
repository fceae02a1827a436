package postgres

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/sources/jdbc"
)

// Load takes no lock that stops a reader until all rows are in, since they may come from the table itself.
func (c conn) Load(ctx context.Context, load *jdbc.Load) error {
	before, into, after := "BEGIN;", load.Table, "COMMIT"
	switch load.Action {
	case jdbc.ReplaceRows:
		before += "LOCK " + into + " IN EXCLUSIVE MODE; DELETE FROM " + into
	case jdbc.CreateTable:
		before += "CREATE TABLE " + into + " " + load.Definition
	case jdbc.ReplaceTable:
		into = load.Staging
		before += "CREATE TABLE " + into + " " + load.Definition
		after = "DROP TABLE " + load.Table + "; ALTER TABLE " + into + " RENAME TO " + driver{}.Quote(load.Name[len(load.Name)-1]) + "; COMMIT"
	}
	if err := c.Exec(ctx, before); err != nil {
		return err
	}
	fill := c.copy
	if load.Keys != nil {
		fill = c.upsert
	}
	if err := fill(ctx, into, load); err != nil {
		return err
	}
	return c.Exec(ctx, after)
}

// upsert goes through a temporary table, since COPY cannot update. It numbers the rows there, because
// one INSERT may not meet a key twice.
func (c conn) upsert(ctx context.Context, table string, load *jdbc.Load) error {
	const collected, position = `pg_temp."gosql rows"`, `"gosql position"`
	create := "CREATE TEMP TABLE " + collected + " ON COMMIT DROP AS SELECT " + load.Names + " FROM " + table + " WITH NO DATA;" +
		"ALTER TABLE " + collected + " ADD " + position + " bigserial"
	if err := c.Exec(ctx, create); err != nil {
		return err
	}
	if err := c.copy(ctx, collected, load); err != nil {
		return err
	}
	keys := load.KeyNames(driver{})
	latest := "SELECT DISTINCT ON (" + keys + ") " + load.Names + " FROM " + collected + " ORDER BY " + keys + ", " + position + " DESC"
	return c.Exec(ctx, "INSERT INTO "+table+" ("+load.Names+") "+latest+load.OnConflict(driver{}))
}

// copy sends the rows as text, which the server takes for a column of any type.
func (c conn) copy(ctx context.Context, table string, load *jdbc.Load) error {
	reader, writer := io.Pipe()
	copied := make(chan error, 1)
	go func() {
		_, err := c.pg.CopyFrom(ctx, reader, "COPY "+table+" ("+load.Names+") FROM STDIN")
		reader.CloseWithError(err)
		copied <- err
	}()
	defer writer.CloseWithError(io.ErrUnexpectedEOF) // if the rows panic
	e := newEncoder(load.Columns[0].Zone)
	var lines []byte
	var sendErr error
	err := load.Produce(func(batch *columnar.Batch) error {
		lines = e.lines(lines[:0], batch)
		_, sendErr = writer.Write(lines)
		return sendErr
	})
	writer.CloseWithError(err)
	if copyErr := <-copied; err == nil || sendErr != nil {
		return cmp.Or(copyErr, err)
	}
	return err
}

// An encoder writes values as the server reads them.
type encoder struct {
	clock   *datetime.Clock
	scratch []byte
}

func newEncoder(zone *time.Location) *encoder {
	return &encoder{clock: datetime.NewClock(zone)}
}

// lines appends rows in COPY's text format.
func (e *encoder) lines(dst []byte, batch *columnar.Batch) []byte {
	for i := range batch.Rows {
		for _, v := range batch.Columns {
			switch {
			case v.IsNull(i):
				dst = append(dst, `\N`...)
			case v.Layout() == columnar.LayoutBytes || v.Layout() == columnar.LayoutList:
				e.scratch = e.value(e.scratch[:0], v, i)
				dst = appendEscaped(dst, e.scratch, "\\\t\n\r", `\tnr`)
			default:
				dst = e.value(dst, v, i)
			}
			dst = append(dst, '\t')
		}
		dst[len(dst)-1] = '\n'
	}
	return dst
}

// appendEscaped writes each special byte as a backslash and the letter in the same position.
func appendEscaped(dst, value []byte, special, letters string) []byte {
	for {
		at := bytes.IndexAny(value, special)
		if at < 0 {
			return append(dst, value...)
		}
		dst = append(append(dst, value[:at]...), '\\', letters[strings.IndexByte(special, value[at])])
		value = value[at+1:]
	}
}

func (e *encoder) value(dst []byte, v *columnar.Vector, i int) []byte {
	switch v.Type.Kind {
	case types.KindBoolean:
		return strconv.AppendBool(dst, columnar.Values[bool](v)[i])
	case types.KindTinyInt, types.KindSmallInt, types.KindInt:
		return strconv.AppendInt(dst, int64(columnar.Values[int32](v)[i]), 10)
	case types.KindBigInt:
		return strconv.AppendInt(dst, columnar.Values[int64](v)[i], 10)
	case types.KindDecimal:
		return decimal.Append(dst, v.Decimal(i), v.Type.Scale)
	case types.KindFloat:
		return text.AppendFloat(dst, columnar.Values[float32](v)[i])
	case types.KindDouble:
		return text.AppendDouble(dst, columnar.Values[float64](v)[i])
	case types.KindString:
		return append(dst, v.Bytes(i)...)
	case types.KindBinary:
		return hex.AppendEncode(append(dst, `\x`...), v.Bytes(i))
	case types.KindDate:
		day := columnar.Values[int32](v)[i]
		return appendEra(appendDay(dst, day), day)
	case types.KindArray:
		return e.array(dst, v.Children[0], v.Span(i))
	}
	return e.timestamp(dst, columnar.Values[int64](v)[i], v.Type.Kind == types.KindTimestamp)
}

// timestamp writes an instant as the session's time and its offset, which a column without a zone ignores.
func (e *encoder) timestamp(dst []byte, micros int64, instant bool) []byte {
	local := micros
	if instant {
		local = e.clock.Local(micros)
	}
	day := datetime.DateOf(local)
	dst = datetime.AppendTime(append(appendDay(dst, day), ' '), datetime.FloorMod(local, datetime.MicrosPerDay))
	if instant {
		dst = datetime.AppendOffset(dst, local-micros)
	}
	return appendEra(dst, day)
}

func appendDay(dst []byte, days int32) []byte {
	year, month, day := datetime.Civil(days)
	if 1 <= year && year <= 9999 {
		return datetime.AppendDate(dst, days)
	}
	return fmt.Appendf(dst, "%04d-%02d-%02d", max(year, 1-year), month, day)
}

func appendEra(dst []byte, day int32) []byte {
	if datetime.Year(day) < 1 {
		return append(dst, " BC"...)
	}
	return dst
}

func (e *encoder) array(dst []byte, elements *columnar.Vector, span columnar.Span) []byte {
	dst = append(dst, '{')
	var element []byte
	for i := span.Start(); i < span.End(); i++ {
		if i > span.Start() {
			dst = append(dst, ',')
		}
		if elements.IsNull(i) {
			dst = append(dst, "NULL"...)
			continue
		}
		element = e.value(element[:0], elements, i)
		dst = append(appendEscaped(append(dst, '"'), element, `\"`, `\"`), '"')
	}
	return append(dst, '}')
}
