package graph_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/gosql/gosql/graph"
	"github.com/gosql/gosql/sql"
)

type road struct {
	Src, Dst string
	Km       float64
}

type trip struct {
	Km float64
}

// tripsFrom finds the length of the shortest trip from one town to each of the others.
type tripsFrom struct {
	town string
}

func (p tripsFrom) Start(town struct{ ID string }) trip {
	if town.ID == p.town {
		return trip{0}
	}
	return trip{math.Inf(1)}
}

func (tripsFrom) Send(src trip, edge road, dst trip, out *graph.Outbox[float64]) {
	if km := src.Km + edge.Km; km < dst.Km {
		out.ToDst(km)
	}
}

func (tripsFrom) Merge(a, b float64) float64      { return min(a, b) }
func (tripsFrom) Receive(_ trip, km float64) trip { return trip{km} }

func ExamplePregel() {
	ctx := context.Background()
	session, err := sql.NewSession()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = session.Close() }()

	roads := sql.FromSlice(session, []road{{"port", "mill", 4}, {"mill", "farm", 3}, {"port", "farm", 9}, {"mine", "port", 2}})
	g, err := graph.FromEdges(ctx, roads)
	if err != nil {
		log.Fatal(err)
	}
	defer g.Close()
	outcome, err := graph.Pregel(ctx, g, tripsFrom{"port"}, 100)
	if err != nil {
		log.Fatal(err)
	}
	rows, err := outcome.Vertices.OrderBy("km").Collect(ctx)
	fmt.Println(rows, outcome.Converged, err)
	// Output: [[port 0] [mill 4] [farm 7] [mine +Inf]] true <nil>
}
