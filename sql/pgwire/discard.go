package pgwire

import (
	"strings"

	"github.com/gosql/gosql/sql/internal/engine"
)

// discard reads the rest of DISCARD. There are no plans or sequences to forget.
func (r *reader) discard() *statement {
	what := strings.TrimSuffix(r.expect("ALL", "TEMP", "TEMPORARY", "PLANS", "SEQUENCES"), "ORARY")
	return acting("DISCARD "+what, func(c *conn) error {
		if what == "ALL" && c.block.open {
			return engine.CannotStage()
		}
		if what == "ALL" || what == "TEMP" {
			c.dropTemporaries()
		}
		if what != "ALL" {
			return nil
		}
		c.closePortals(func(p *portal) bool { return p.statement == nil })
		c.forgetNamed()
		return c.resetAll()
	})
}

func (c *conn) dropTemporaries() {
	_ = c.session.State.Update(func(state *engine.State) error { // this change cannot fail
		for _, view := range state.Views {
			c.session.Cache.Remove(view)
		}
		state.Views, state.Functions, state.Variables = nil, nil, nil
		return nil
	})
}
