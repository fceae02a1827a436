package graph

import (
	"context"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// none is the row of an algorithm that needs only the ids.
type none struct{}

// A chunk is some edges, or some vertices as edges to themselves, with the columns that an algorithm needs.
type chunk[K id, R any] struct {
	src, dst []K
	rows     []R
}

func (c *chunk[K, R]) tally() int64 {
	return int64(len(c.src))
}

// An input is the edges or the vertices of a graph, with its name and the columns of its ids.
type input struct {
	table, src, dst string
}

func (in input) errNull(inSrc bool) error {
	column := in.dst
	if inSrc {
		column = in.src
	}
	return sqlerr.New(invalidGraph+".NULL_ID", "the column %s of the %s has a NULL", column, in.table).
		WithHint("Leave such rows out with WHERE " + column + " IS NOT NULL.")
}

func (in input) ends(ids *types.Type) []sql.Column {
	return []sql.Column{sql.Col(in.src).Cast(ids).As("src"), sql.Col(in.dst).Cast(ids).As("dst")}
}

// A reader returns the chunks of an input.
type reader[K id, R any] func(context.Context, *sql.DataFrame, input) (sharded[*chunk[K, R]], error)

// read computes and persists the chunks of an input. It leaves the number of its rows in the tally.
func read[K id, R any](r *run, chunksOf reader[K, R], df *sql.DataFrame, in input) (chunks sharded[*chunk[K, R]]) {
	if r.err == nil {
		chunks, r.err = chunksOf(r.ctx, df, in)
	}
	if r.err != nil {
		return nothing[*chunk[K, R]](df.Session())
	}
	return keep(r, chunks)
}

func nothing[T any](session *sql.Session) sharded[T] {
	return sharded[T]{rdd.Parallelize[box](session.RDDContext(), nil, 1)}
}

// readIDs is the reader of the ids alone.
func readIDs[K id](ctx context.Context, df *sql.DataFrame, in input) (chunks sharded[*chunk[K, none]], err error) {
	batches, err := sql.ToBatchRDD(ctx, df.Select(in.ends(typeOf[K]())))
	if err == nil {
		chunks.RDD = rdd.Build[box](idChunking[K]{batches, in})
	}
	return chunks, err
}

type idChunking[K id] struct {
	batches *rdd.RDD[*columnar.Batch]
	input
}

func (c idChunking[K]) Build() *rdd.RDD[box] {
	return rdd.Pipe(c.batches, "Read "+c.table, func(_ *rdd.Task, in operator.Input, emit func(box) error) error {
		return operator.Chunked(in, func(rows *columnar.Batch) error {
			src, dst := rows.Columns[0], rows.Columns[1]
			if src.NullCount()+dst.NullCount() > 0 {
				return c.errNull(src.NullCount() > 0)
			}
			return emit(box{Value: &chunk[K, none]{idsIn[K](src), idsIn[K](dst), make([]none, rows.Rows)}})
		})
	})
}

// A record is a row of an input.
type record[K id, R any] struct {
	Src, Dst *K
	Row      R
}

// readRows is the reader of the columns that R takes.
func readRows[K id, R any](ctx context.Context, df *sql.DataFrame, in input) (chunks sharded[*chunk[K, R]], err error) {
	records, err := sql.ToRDD[record[K, R]](ctx, df.Select(in.ends(typeOf[K]()), sql.Expr("struct(*)").As("row")))
	if err == nil {
		chunks.RDD = rdd.Build[box](rowChunking[K, R]{records, in})
	}
	return chunks, err
}

type rowChunking[K id, R any] struct {
	records *rdd.RDD[record[K, R]]
	input
}

func (c rowChunking[K, R]) Build() *rdd.RDD[box] {
	const chunkRows = 1 << 15
	return rdd.Pipe(c.records, "Read "+c.table, func(_ *rdd.Task, in rdd.Input[record[K, R]], emit func(box) error) error {
		open := new(chunk[K, R])
		err := in(func(next record[K, R]) error {
			if next.Src == nil || next.Dst == nil {
				return c.errNull(next.Src == nil)
			}
			open.src = append(open.src, *next.Src)
			open.dst = append(open.dst, *next.Dst)
			open.rows = append(open.rows, next.Row)
			if len(open.src) < chunkRows {
				return nil
			}
			full := open
			open = new(chunk[K, R])
			return emit(box{Value: full})
		})
		if err != nil {
			return err
		}
		return emit(box{Value: open})
	})
}

// A share is the records whose source one partition owns.
type share[K id, R any] struct {
	chunks []*chunk[K, R]
	size   int
}

func shares[K id, R any](chunks sharded[*chunk[K, R]], parts int) sharded[share[K, R]] {
	return sharded[share[K, R]]{rdd.Build[box](sharing[K, R]{chunks, parts})}
}

type sharing[K id, R any] struct {
	chunks sharded[*chunk[K, R]]
	parts  int
}

func (s sharing[K, R]) Build() *rdd.RDD[box] {
	owner := rdd.HashPartitioner[K](s.parts).Partition
	letters := mail(s.chunks.RDD, s.parts, func(element any, post func(int, any) error) error {
		c := element.(*chunk[K, R])
		order := group(ownersOf(c.src, owner), s.parts, sequence(len(c.src)))
		return order.postEach(func(to int, picked []int32) error {
			return post(to, &chunk[K, R]{pick(c.src, picked), pick(c.dst, picked), pick(c.rows, picked)})
		})
	})
	return rdd.Pipe(letters, "Share", func(t *rdd.Task, in rdd.Input[box], emit func(box) error) error {
		var own share[K, R]
		err := inbox[*chunk[K, R]]{t, in}.each(func(_ int, c *chunk[K, R]) error {
			own.chunks = append(own.chunks, c)
			own.size += len(c.src)
			if own.size > maxPartitionSize {
				return sqlerr.New(sqlerr.LimitExceeded, "one partition of the graph has more than %d vertices or edges", maxPartitionSize)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return emit(box{Value: own})
	})
}
