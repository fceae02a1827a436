package pgwire

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"strconv"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/parser"
)

// A cursor is a query that is running, and held back while its client does other things.
type cursor struct {
	pull   func() (*columnar.Batch, bool)
	stop   func()
	cancel context.CancelCauseFunc
	// err is why the query ended, if that was early.
	err     error
	waiting backlog
	// ahead are the batches that were pulled and not all sent, and offset the first one's next row.
	ahead  []*columnar.Batch
	offset int
}

var errClosed = errors.New("the cursor is closed")

// cursorOf returns the cursor over the rows of r. Its query starts with the first fetch.
func (c *conn) cursorOf(r *result) *cursor {
	if r.cursor != nil {
		return r.cursor
	}
	ctx, cancel := context.WithCancelCause(rdd.WithDescription(c.ctx, c.text))
	k := &cursor{cancel: cancel, waiting: backlog{budget: c.session.Memory}}
	keep := func(batch *columnar.Batch) (*columnar.Batch, error) {
		kept := batch.Clone()
		return kept, k.waiting.add(kept.Size())
	}
	k.pull, k.stop = iter.Pull(func(yield func(*columnar.Batch) bool) {
		k.err = engine.Stream(ctx, r.query, func() func(*columnar.Batch) (*columnar.Batch, error) { return keep }, func(batch *columnar.Batch) error {
			if !yield(batch) {
				return errClosed
			}
			return nil
		})
	})
	r.cursor = k
	return k
}

func (k *cursor) close() {
	k.cancel(errClosed)
	k.stop()
	k.ahead = nil
	k.err = sqlerr.New("CURSOR_NOT_FOUND", "the cursor is closed")
	k.waiting.release()
}

// more pulls a batch, and reports whether there was one. The end of ctx cancels the query.
func (k *cursor) more(ctx context.Context) bool {
	defer context.AfterFunc(ctx, func() { k.cancel(context.Cause(ctx)) })()
	batch, ok := k.pull()
	if ok {
		k.ahead = append(k.ahead, batch)
	}
	return ok
}

// fetch sends the next rows, or with a nil encoder skips them, and returns their number.
func (c *conn) fetch(k *cursor, wanted int64, encode rowEncoder) (rows int64, err error) {
	buffer := chunks.Get().(*chunk)
	defer chunks.Put(buffer)
	for rows < wanted && err == nil {
		if len(k.ahead) == 0 && !k.more(c.work) {
			return rows, k.err
		}
		batch := k.ahead[0]
		count := int(min(wanted-rows, int64(batch.Rows-k.offset)))
		if encode != nil {
			buffer.data = encode(buffer.data[:0], batch.Columns, k.offset, k.offset+count)
			err = c.out.write(buffer.data)
		}
		rows, k.offset = rows+int64(count), k.offset+count
		if k.offset == batch.Rows {
			k.ahead[0], k.ahead, k.offset = nil, k.ahead[1:], 0
			err = cmp.Or(err, k.waiting.add(-batch.Size()), c.work.Err())
		}
	}
	return rows, err
}

// holdCursors computes the rest of each new cursor WITH HOLD, if the commit moves files that it may read.
func (c *conn) holdCursors(filesMove bool) error {
	for _, p := range c.portals {
		if p.held || !filesMove {
			continue
		}
		k := c.cursorOf(p.result)
		for pulled := true; pulled; {
			pulled = k.more(c.work)
		}
		if k.err != nil {
			return k.err
		}
	}
	return nil
}

// declare reads the rest of DECLARE, or returns nil if that is of a variable.
func (r *reader) declare() *statement {
	if r.token.Kind != parser.NameToken {
		return nil
	}
	name := r.name()
	if !r.at("CURSOR", "NO", "SCROLL", "INSENSITIVE", "ASENSITIVE", "BINARY") {
		return nil
	}
	for !r.accept("CURSOR") {
		switch {
		case r.at("BINARY") && parser.TokenAt(r.source, r.token.Pos.End, r.spelling).Word != "CURSOR":
			return nil
		case r.at("SCROLL", "BINARY"):
			r.unsupported("a " + r.token.Word + " cursor")
		case r.expect("NO", "INSENSITIVE", "ASENSITIVE", "CURSOR") == "NO":
			r.expect("SCROLL")
		}
	}
	holds := r.at("WITH")
	if r.accept("WITH", "WITHOUT") {
		r.expect("HOLD")
	}
	r.expect("FOR")
	query := r.requireQuery(r.nested())
	return &statement{inner: query, run: func(c *conn, parameters []columnar.Value) (*result, error) {
		if err := c.checkInBlock("DECLARE CURSOR"); err != nil && !holds {
			return nil, err
		}
		rows, err := c.runNode(query, parameters)
		if err != nil {
			return nil, err
		}
		c.cursorOf(rows)
		if err = c.addPortal(name, &portal{text: c.text, columns: rows.schema(), result: rows, holds: holds}); err != nil {
			rows.cursor.close()
		}
		return &result{tag: "DECLARE CURSOR"}, err
	}}
}

// fetch reads the rest of FETCH or MOVE.
func (r *reader) fetch(moves bool) *statement {
	count := int64(1)
	if r.at("PRIOR", "FIRST", "LAST", "ABSOLUTE", "RELATIVE", "BACKWARD", "-") {
		r.unsupported("moving a cursor other than forward")
	}
	if !r.accept("NEXT") {
		r.accept("FORWARD")
		if r.accept("ALL") {
			count = math.MaxInt64
		} else if r.token.Kind == parser.NumberToken {
			if count, _ = strconv.ParseInt(r.token.Value, 10, 64); count == 0 {
				r.fail("a whole number above 0")
			}
			r.advance()
		}
	}
	r.accept("FROM", "IN")
	name := r.name()
	s := &statement{run: func(c *conn, _ []columnar.Value) (*result, error) {
		p, err := c.findPortal(name)
		if err != nil {
			return nil, err
		}
		if p.result == nil || p.result.query == nil || p.result.borrowed || p.spent {
			return nil, sqlerr.New("CURSOR_NOT_FOUND", "the portal %q has no rows to fetch", name)
		}
		k := c.cursorOf(p.result)
		if moves {
			moved, err := c.fetch(k, count, nil)
			return &result{tag: "MOVE " + strconv.FormatInt(moved, 10)}, err
		}
		return &result{tag: "FETCH", counted: true, query: p.result.query, cursor: k, borrowed: true, remaining: count}, nil
	}}
	if !moves {
		s.columns = func(c *conn) types.Schema { return cmp.Or(c.portals[name], &portal{}).columns }
	}
	return s
}

// closeCursor reads the rest of CLOSE.
func (r *reader) closeCursor() *statement {
	if r.accept("ALL") {
		return acting("CLOSE CURSOR ALL", func(c *conn) error {
			c.closePortals(func(*portal) bool { return true })
			return nil
		})
	}
	name := r.name()
	return acting("CLOSE CURSOR", func(c *conn) error {
		_, err := c.findPortal(name)
		c.closePortal(name)
		return err
	})
}
