package incremental

import (
	"cmp"
	"slices"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/sql/streaming/internal/state"
)

// A piece is a session, or a part of one, that may join others.
type piece struct {
	key        int32
	start, end int64
	// stored is its row in the table or, if that is none, fresh is its row in the batch.
	stored, fresh int32
}

func boundsOf(spans *columnar.Vector) (starts, ends []int64) {
	return columnar.Values[int64](spans.Children[0]), columnar.Values[int64](spans.Children[1])
}

// pieces returns n new sessions, and the open ones of their keys, by key and start.
func (a *aggregation) pieces(keys []*columnar.Vector, n int) []piece {
	starts, ends := boundsOf(keys[a.session])
	storedStarts, storedEnds := boundsOf(a.state.Column(len(a.calls)))
	ids := a.state.Intern(slices.Delete(slices.Clone(keys), a.session, a.session+1), n)
	var pieces []piece
	for _, key := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		for at := range a.state.WithKey(key) {
			pieces = append(pieces, piece{key: key, start: storedStarts[at], end: storedEnds[at], stored: at})
		}
	}
	for i, key := range ids {
		pieces = append(pieces, piece{key: key, start: starts[i], end: ends[i], stored: none, fresh: int32(i)})
	}
	slices.SortStableFunc(pieces, func(x, y piece) int { return cmp.Or(cmp.Compare(x.key, y.key), cmp.Compare(x.start, y.start)) })
	return pieces
}

// absorbSessions joins n sessions with each other and with the open ones, wherever they touch.
func (a *aggregation) absorbSessions(keys, states []*columnar.Vector, n int) error {
	// members has the state of each piece that is merged, and groups the session that it goes to.
	members := columnar.NewBatch(a.state.Values[:len(a.calls)])
	var groups []int32
	var joined []piece
	for pieces := a.pieces(keys, n); len(pieces) > 0; {
		session, size := pieces[0], 1
		for ; size < len(pieces) && pieces[size].key == session.key && pieces[size].start <= session.end; size++ {
			session.end = max(session.end, pieces[size].end)
		}
		if size > 1 || session.stored == none {
			for _, p := range pieces[:size] {
				a.gather(members, p, states)
				groups = append(groups, int32(len(joined)))
			}
			joined = append(joined, session)
		}
		pieces = pieces[size:]
	}
	a.start(len(joined))
	if err := a.merge(groups, len(joined), members.Columns); err != nil {
		return err
	}
	merged, err := a.states(len(joined))
	if err != nil {
		return err
	}
	spans := columnar.NewVector(keys[a.session].Type, len(joined))
	starts, ends := boundsOf(spans)
	for i, session := range joined {
		starts[i], ends[i] = session.start, session.end
		if !a.evicts {
			session.end = state.Never
		}
		a.state.Add(session.key, session.end)
	}
	return a.state.AddValues(append(merged, spans), identity(len(joined)))
}

// gather appends the state of a piece to members, and takes it out of the table.
func (a *aggregation) gather(members *columnar.Batch, p piece, states []*columnar.Vector) {
	for i, column := range members.Columns {
		if p.stored == none {
			column.AppendRow(states[i], int(p.fresh))
		} else {
			column.AppendRow(a.state.Column(i), int(p.stored))
		}
	}
	if p.stored != none {
		a.state.Remove(p.stored)
	}
}
