package graph

import (
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

const chunkRows = 1 << 15

// none is the row of an algorithm that needs only the ids.
type none struct{}

// A record is an edge, or a vertex as an edge to itself, with the columns that an algorithm needs.
type record[K id, R any] struct {
	Src, Dst *K
	Row      R
}

// A chunk is some records.
type chunk[K id, R any] struct {
	src, dst []K
	rows     []R
}

func (c *chunk[K, R]) tally() int64 {
	return int64(len(c.src))
}

// read computes and persists the records of a table, whose ids are in the given columns.
// It leaves their number in the tally.
func read[K id, R any](r *run, df *sql.DataFrame, table, src, dst string) sharded[*chunk[K, R]] {
	row := sql.Expr("struct(*)")
	if _, unwanted := any(*new(R)).(none); unwanted {
		row = sql.Expr("struct(true)")
	}
	if r.err != nil {
		return nothing[*chunk[K, R]](df.Session())
	}
	ids := typeOf[K]()
	selected := df.Select(sql.Col(src).Cast(ids).As("src"), sql.Col(dst).Cast(ids).As("dst"), row.As("row"))
	records, err := sql.ToRDD[record[K, R]](r.ctx, selected)
	if r.err = err; err != nil {
		return nothing[*chunk[K, R]](df.Session())
	}
	return keep(r, sharded[*chunk[K, R]]{rdd.Build[box](chunking[K, R]{records, table, src, dst})})
}

func nothing[T any](session *sql.Session) sharded[T] {
	return sharded[T]{rdd.Parallelize[box](session.RDDContext(), nil, 1)}
}

type chunking[K id, R any] struct {
	records         *rdd.RDD[record[K, R]]
	table, src, dst string
}

func (c chunking[K, R]) Build() *rdd.RDD[box] {
	return rdd.Pipe(c.records, "Read "+c.table, func(_ *rdd.Task, in rdd.Input[record[K, R]], emit func(box) error) error {
		open := new(chunk[K, R])
		err := in(func(next record[K, R]) error {
			switch {
			case next.Src == nil:
				return c.errNull(c.src)
			case next.Dst == nil:
				return c.errNull(c.dst)
			}
			open.src = append(open.src, *next.Src)
			open.dst = append(open.dst, *next.Dst)
			open.rows = append(open.rows, next.Row)
			if len(open.src) < chunkRows {
				return nil
			}
			full := open
			open = &chunk[K, R]{make([]K, 0, chunkRows), make([]K, 0, chunkRows), make([]R, 0, chunkRows)}
			return emit(box{Value: full})
		})
		if err != nil {
			return err
		}
		return emit(box{Value: open})
	})
}

func (c chunking[K, R]) errNull(column string) error {
	return sqlerr.New(invalidGraph+".NULL_ID", "the column %s of the %s has a NULL", column, c.table).
		WithHint("Leave such rows out with WHERE " + column + " IS NOT NULL.")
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
			if own.size += len(c.src); own.size > maxPartitionSize {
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
