package jdbc

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// A reader runs one query for each split, each on a connection of its own.
type reader struct {
	relation *relation
	request  *sources.Request
	memory   *memory.Reservation
	batch    *columnar.Batch
	taken    []columnar.Vector

	context context.Context
	cancel  context.CancelFunc
	conn    Conn
	rows    Rows
}

func (r *relation) NewReader(req *sources.Request, budget *memory.Budget) (sources.Reader, error) {
	return &reader{relation: r, request: req, memory: budget.Reserve("reading " + r.table.name()), taken: make([]columnar.Vector, len(req.Columns))}, nil
}

func (r *reader) Open(ctx context.Context, s sources.Split, predicates []sources.Predicate) (err error) {
	r.disconnect()
	t, where, part := r.relation.table, r.relation.where.clone(), s.(split)
	if !where.within(&r.relation.key, r.relation.cuts, part.position) {
		return sqlerr.New("INVALID_OPTIONS", "lowerBound or upperBound is outside the range of %s", t.address)
	}
	query, arguments, columns := r.relation.query(r.request, predicates, where)
	r.batch = columnar.NewBatch(schemaOf(columns).Types())
	r.context, r.cancel = t.limited(ctx)
	if r.conn, err = t.connect(r.context, false); err != nil {
		return err
	}
	if err := part.snapshot.join(r.context, r.conn, part.position); err != nil {
		return r.failure(err)
	}
	r.rows, err = r.conn.Query(r.context, query, arguments, columns)
	return r.failure(err)
}

func (r *reader) failure(err error) error {
	return r.relation.table.failure(r.context, "UNCLASSIFIED", "read", err)
}

func (r *reader) Next() (int, error) {
	r.batch.Clear()
	if err := r.rows.Fill(r.batch, r.request.BatchSize); err != nil {
		return 0, r.failure(err)
	}
	return r.batch.Rows, r.memory.Resize(r.batch.Size())
}

func (r *reader) Column(i int, rows []int32) (*columnar.Vector, error) {
	if rows == nil {
		return r.batch.Columns[i], nil
	}
	r.taken[i].Take(r.batch.Columns[i], rows)
	return &r.taken[i], nil
}

func (r *reader) Close() error {
	r.disconnect()
	r.memory.Release()
	return nil
}

func (r *reader) disconnect() {
	if r.conn != nil {
		_ = r.conn.Close() // nothing was written, and the rows that were read are good
	}
	if r.cancel != nil {
		r.cancel()
	}
	r.conn, r.cancel = nil, nil
}
