package builtin

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

const mostRowsPerSecond = 1_000_000_000

// A rate counts from 0 at a steady pace. Each row follows from its number and the time of the first,
// which the offsets hold, so any batch can be made again.
type rate struct {
	perSecond int64
	// frozen, unless it is zero, is the time at which the count stops.
	frozen time.Time
}

func rateColumns() types.Schema {
	return types.Schema{{Name: "timestamp", Type: types.Timestamp}, {Name: "value", Type: types.BigInt}}
}

func newRate(spec connector.SourceSpec) (*connector.Input, error) {
	text, given := spec.Options.Lookup("rowsPerSecond")
	if given && spec.Location != "" {
		return nil, sqlerr.New("INVALID_OPTIONS", "give the rate as the location or as the option rowsPerSecond, not both")
	}
	if !given {
		text = cmp.Or(spec.Location, "1")
	}
	perSecond, err := strconv.ParseInt(text, 10, 64)
	if err != nil || perSecond < 1 || perSecond > mostRowsPerSecond {
		return nil, sqlerr.New("INVALID_OPTIONS", "the rate is %q; rowsPerSecond must be from 1 to %d", text, mostRowsPerSecond)
	}
	return &connector.Input{
		Schema: rateColumns(),
		Name:   fmt.Sprintf("rate %d/s", perSecond),
		Open:   func(context.Context) (connector.Source, error) { return &rate{perSecond: perSecond}, nil },
	}, spec.RefuseSchema("rate")
}

// rateOffset is the place after count rows, the first of which was at epoch, in milliseconds since 1970.
func rateOffset(count, epoch int64) connector.Offset {
	return connector.Offset(fmt.Sprintf("%d since %d", count, epoch))
}

func parseRateOffset(offset connector.Offset) (count, epoch int64, err error) {
	if _, err := fmt.Sscanf(string(offset), "%d since %d", &count, &epoch); err != nil {
		return 0, 0, offset.Damaged("rate")
	}
	return count, epoch, nil
}

func (r *rate) Start(_ context.Context, planned connector.Offset) (connector.Offset, error) {
	return cmp.Or(planned, rateOffset(0, time.Now().UnixMilli())), nil
}

func (r *rate) Freeze(context.Context) error {
	r.frozen = time.Now()
	return nil
}

func (r *rate) Next(_ context.Context, from connector.Offset) (connector.Offset, error) {
	count, epoch, err := parseRateOffset(from)
	elapsed := cmp.Or(r.frozen, time.Now()).UnixMilli() - epoch
	due := elapsed/1000*r.perSecond + elapsed%1000*r.perSecond/1000
	return rateOffset(max(count, due), epoch), err
}

func (r *rate) Rows(_ context.Context, from, to connector.Offset) (sources.Relation, error) {
	first, epoch, err := parseRateOffset(from)
	if err != nil {
		return nil, err
	}
	end, _, err := parseRateOffset(to)
	rows := &connector.Parts{Columns: rateColumns()}
	connector.CutRange(first, end, func(from, to int64) {
		rows.List = append(rows.List, ticks{From: from, To: to, Epoch: epoch, PerSecond: r.perSecond})
	})
	return rows, err
}

func (r *rate) Commit(context.Context, connector.Offset) error {
	return nil
}

func (r *rate) Close() error {
	return nil
}

// ticks are the rows of a rate with the values in [From, To).
type ticks struct {
	From, To, Epoch, PerSecond int64
}

func (t ticks) Cost() int64 {
	return t.To - t.From
}

func (t ticks) Open() (connector.Cursor, error) {
	return &tickCursor{t}, nil
}

type tickCursor struct {
	left ticks
}

func (c *tickCursor) Fill(_ context.Context, batch *columnar.Batch) error {
	t := &c.left
	batch.Rows = int(min(t.To-t.From, columnar.BatchSize))
	for _, v := range batch.Columns {
		v.Reset(v.Type, batch.Rows)
	}
	times := columnar.Values[int64](batch.Columns[0])
	values := columnar.Values[int64](batch.Columns[1])
	for i := range values {
		n := t.From + int64(i)
		values[i] = n
		times[i] = (t.Epoch + n/t.PerSecond*1000 + n%t.PerSecond*1000/t.PerSecond) * 1000
	}
	t.From += int64(batch.Rows)
	return nil
}

func (c *tickCursor) Close() {}
