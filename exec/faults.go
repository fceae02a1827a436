package exec

import (
	"errors"
	"math/rand/v2"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// One first attempt in faultOdds meets each kind of fault, at each place where they are injected.
const faultOdds = 4

var errInjected = errors.New("a fault injected by gosql.injectFaults")

// endsStage reports whether the rows of n go to a shuffle or a table, rather than on through parent.
// A task that has passed rows to the user cannot be tried again, so faults are injected only there.
func endsStage(n, parent physical.Node) bool {
	switch parent := parent.(type) {
	case *physical.Join:
		return n == parent.Build
	case *physical.With:
		return n == parent.Def
	case *physical.Exchange:
		return parent.Distribution != physical.Coalesced
	case *physical.Sort:
		_, ranged := rangedInput(parent)
		return ranged
	case *physical.FinalAggregate, *physical.Window, *physical.TopN, *physical.Recursive:
		return true
	default:
		return false
	}
}

// faulty makes some tasks fail part-way, and some lose all shuffle output that rows depend on.
type faulty struct {
	rows *operator.Rows
}

func (f faulty) Build() *operator.Rows {
	rows := f.rows
	lost := make(chan struct{}, 1) // filled by the one loss, after which the stage must get through
	return rdd.Pipe(rows, "Faults", func(t *rdd.Task, in operator.Input, emit operator.Emit) error {
		if t.Attempt() > 0 {
			return in(emit)
		}
		if rand.IntN(faultOdds) == 0 {
			select {
			case lost <- struct{}{}:
				rows.FreeShuffles()
			default:
			}
		}
		return in(func(b *columnar.Batch) error {
			if err := emit(b); err != nil || rand.IntN(faultOdds) > 0 {
				return err
			}
			return errInjected
		})
	})
}
