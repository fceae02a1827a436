package graph

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/codec"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
	"github.com/gosql/gosql/sql"
)

// A Program is an algorithm in which vertices pass messages of type M along edges.
//
// V and E are structs that take the columns of a vertex and of an edge, as in [sql.Collect]. S is a
// struct with the state of a vertex, whose fields are the columns of the result. All four types, and
// the program itself, must be plain data. The methods run in parallel and may run again, so they
// must not change their receiver or what their arguments refer to.
type Program[V, E, S, M any] interface {
	// Start returns the first state of a vertex.
	Start(vertex V) S
	// Send may send a message to either end of an edge. It is called for every edge in the first
	// round, and later for those with an end that received a message in the round before.
	Send(src S, edge E, dst S, out *Outbox[M])
	// Merge makes one of two messages to a vertex. It must be associative and commutative.
	Merge(a, b M) M
	// Receive returns the next state of a vertex that has a message.
	Receive(state S, message M) S
}

// An Outbox takes the messages that are sent along one edge. It is good until [Program.Send] returns.
type Outbox[M any] struct {
	merge    func(a, b M) M
	src, dst *pending[M]
}

// ToSrc sends a message to the vertex that the edge leaves.
func (o *Outbox[M]) ToSrc(message M) {
	o.src.add(message, o.merge)
}

// ToDst sends a message to the vertex that the edge enters.
func (o *Outbox[M]) ToDst(message M) {
	o.dst.add(message, o.merge)
}

// A pending is the merged messages to a vertex, if there are any.
type pending[M any] struct {
	message M
	present bool
}

func (p *pending[M]) add(message M, merge func(a, b M) M) {
	if p.present {
		message = merge(p.message, message)
	}
	p.message, p.present = message, true
}

// An Outcome is how a run of [Pregel] ended.
type Outcome struct {
	// Vertices has the column id, and one for each field of the last state.
	Vertices *sql.DataFrame
	// Rounds counts those in which messages were sent.
	Rounds int
	// Converged tells that a round sent none. Otherwise the limit on rounds ended the run.
	Converged bool
}

// Pregel runs a program in rounds, until one sends no message or maxRounds have run.
// It reads the graph's tables again, for the columns that the program takes.
func Pregel[V, E, S, M any](ctx context.Context, g *Graph, program Program[V, E, S, M], maxRounds int) (outcome Outcome, err error) {
	if program == nil || maxRounds < 1 {
		return outcome, sqlerr.New(invalidArgument, "Pregel needs a program, and at least one round")
	}
	if err := codec.Check(reflect.TypeFor[both[both[V, E], both[S, M]]]()); err != nil {
		return outcome, sqlerr.New("ENCODER_NOT_FOUND", "the rows, states and messages of a Pregel program must be plain data: %w", err)
	}
	if err := checkState[S](ctx, g.edges.Session()); err != nil {
		return outcome, err
	}
	outcome.Vertices, err = g.compute(ctx, "Pregel", func(r *run) (*sql.DataFrame, error) {
		if g.ids == types.String {
			return pregel[string](r, g, program, maxRounds, &outcome)
		}
		return pregel[int64](r, g, program, maxRounds, &outcome)
	})
	if err != nil {
		return Outcome{}, err
	}
	return outcome, nil
}

// checkState refuses, before any round has run, a state that cannot be the columns of a result.
func checkState[S any](ctx context.Context, session *sql.Session) error {
	columns, err := sql.FromSlice[S](session, nil).Columns(ctx)
	isID := func(name string) bool { return strings.EqualFold(name, "id") }
	if t := reflect.TypeFor[S](); err == nil && (t.Kind() != reflect.Struct || slices.ContainsFunc(columns, isID)) {
		return sqlerr.New(invalidArgument, "the state of a Pregel program must be a struct with no column named id, but is %s", t)
	}
	return err
}

func pregel[K id, V, E, S, M any](r *run, g *Graph, program Program[V, E, S, M], maxRounds int, outcome *Outcome) (*sql.DataFrame, error) {
	t, err := newTopology(r.ctx, layout{g.Vertices(), g.edges, g.parts}, readRows[K, V], readRows[K, E])
	if err != nil {
		return nil, err
	}
	defer t.release()
	state := settle(r, mapped(t.parts, starting[K, V, E, S, M]{program}))
	for outcome.Rounds < maxRounds && !outcome.Converged {
		sent := exchange(r, t.parts, shorten(r, state), sending[K, V, E, S, M]{program})
		state = exchange(r, t.blocks, sent, delivering[V, E, S, M]{program})
		outcome.Converged = r.tally == 0
		if !outcome.Converged {
			outcome.Rounds++
		}
	}
	rows := tabulate(r, t.ids, state, stateRows[K, S]{})
	if err := t.finish(r); err != nil {
		return nil, err
	}
	return sql.FromRDD(t.session, rdd.Build[stateRow[K, S]](flattening[stateRow[K, S]]{rows})).Select("id", "state.*"), nil
}

type actor[S any] struct {
	state  S
	active bool
}

// actors are the vertices of a partition.
type actors[S any] []actor[S]

func (all actors[S]) tally() (active int64) {
	for i := range all {
		if all[i].active {
			active++
		}
	}
	return active
}

type starting[K id, V, E, S, M any] struct {
	program Program[V, E, S, M]
}

func (s starting[K, V, E, S, M]) apply(p *part[K, V, E]) (actors[S], error) {
	all := make(actors[S], len(p.vertexRows))
	for i, row := range p.vertexRows {
		all[i] = actor[S]{s.program.Start(row), true}
	}
	return all, nil
}

// undelivered is a partition between the halves of a round.
type undelivered[S, M any] struct {
	vertices              actors[S]
	toVertices, toMirrors []pending[M]
}

// sending shows each edge the states of its ends.
type sending[K id, V, E, S, M any] struct {
	program Program[V, E, S, M]
}

func (sending[K, V, E, S, M]) Send(p *part[K, V, E], own actors[S], post func(int, []actor[S]) error) error {
	return spread(&p.mirrors, own, post)
}

func (s sending[K, V, E, S, M]) Receive(p *part[K, V, E], own actors[S], in inbox[[]actor[S]]) (*undelivered[S, M], error) {
	ends, err := mirrored(&p.mirrors, in)
	if err != nil {
		return nil, err
	}
	sent := &undelivered[S, M]{own, make([]pending[M], len(own)), make([]pending[M], len(ends))}
	out := &Outbox[M]{merge: s.program.Merge}
	for vertex, src := range own {
		out.src = &sent.toVertices[vertex]
		rows := p.edgeRows[p.edges.starts[vertex]:]
		for i, mirror := range p.edges.of(vertex) {
			if dst := &ends[mirror]; src.active || dst.active {
				out.dst = &sent.toMirrors[mirror]
				s.program.Send(src.state, rows[i], dst.state, out)
			}
		}
	}
	return sent, nil
}

type delivering[V, E, S, M any] struct {
	program Program[V, E, S, M]
}

func (delivering[V, E, S, M]) Send(b *block, sent *undelivered[S, M], post func(int, []pending[M]) error) error {
	return report(&b.mirrors, sent.toMirrors, post)
}

func (d delivering[V, E, S, M]) Receive(b *block, sent *undelivered[S, M], in inbox[[]pending[M]]) (actors[S], error) {
	merged := slices.Clone(sent.toVertices)
	merge := d.program.Merge
	err := reported(&b.mirrors, in, func(vertices []int32, messages []pending[M]) {
		for i, vertex := range vertices {
			if messages[i].present {
				merged[vertex].add(messages[i].message, merge)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	next := slices.Clone(sent.vertices)
	for i := range next {
		next[i].active = merged[i].present
		if next[i].active {
			next[i].state = d.program.Receive(next[i].state, merged[i].message)
		}
	}
	return next, nil
}

type stateRow[K id, S any] struct {
	ID    K `sql:"id"`
	State S `sql:"state"`
}

type stateRows[K id, S any] struct{}

func (stateRows[K, S]) apply(last both[[]K, actors[S]]) ([]stateRow[K, S], error) {
	rows := make([]stateRow[K, S], len(last.graph))
	for i, vertex := range last.graph {
		rows[i] = stateRow[K, S]{vertex, last.state[i].state}
	}
	return rows, nil
}

type flattening[Row any] struct {
	slices sharded[[]Row]
}

func (f flattening[Row]) Build() *rdd.RDD[Row] {
	return rdd.FlatMap(f.slices.RDD, func(rows box) []Row { return rows.Value.([]Row) })
}
