package engine

import (
	"cmp"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/analyzer"
)

// Snapshot returns the state as it is now. Its address changes when the state does.
func (s *Session) Snapshot() *State {
	return s.State.value.Load()
}

// In returns a part of s that is analyzed in an earlier state of its session.
func (s *Statement) In(state *State) *Statement {
	part := *s
	part.State = *state
	part.newAnalyzer(s.Analyzer.Session.Now)
	return &part
}

func (s *Statement) statement() *Statement {
	return s
}

// Defer returns the result that resolve makes within each statement that reads it. The temporary
// views that it uses are those of an earlier state, so the statement does not depend on them.
// So are the global ones if globals is set, which keeps a global view from coming to refer to itself.
func Defer(globals *Views, resolve func(*Statement) (*analyzer.Result, error)) analyzer.Deferred {
	return func(c catalyst.Catalog) (*analyzer.Result, error) {
		outer := c.(interface{ statement() *Statement }).statement()
		apart := *outer
		apart.findings = outer.separate()
		apart.globals = cmp.Or(globals, apart.globals)
		result, err := resolve(&apart)
		for key := range apart.Uses {
			if !strings.HasPrefix(key, "view ") {
				outer.Uses[key] = true
			}
		}
		return result, err
	}
}
