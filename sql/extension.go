package sql

import "github.com/gosql/gosql/sql/internal/engine"

// Internal returns the session as the packages below this one, such as pgwire, work with it.
// It is no part of the API.
func (s *Session) Internal() *engine.Session {
	return s.inner
}
