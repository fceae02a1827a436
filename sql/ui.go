package sql

import (
	"github.com/gosql/gosql/rdd/ui"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/internal/engine"
)

// WithUI serves the web UI until the session is closed, at an address as [ui.Start] takes it:
// "" is 127.0.0.1:4040 or the next free port. [Session.UIURL] tells where to look.
func WithUI(address string) Option {
	start := func(s *Session) error {
		server, err := ui.StartSession(s.inner.Cluster, address, uiSession{s.inner})
		if err == nil {
			s.webUI, s.inner.Observer = server, server
		}
		return err
	}
	return func(o *options) { o.startUI = start }
}

// UIURL returns the address of the web UI with its token, or "" without [WithUI].
func (s *Session) UIURL() string {
	if s.webUI == nil {
		return ""
	}
	return s.webUI.URL()
}

// webUI hides the server's type from the linker, which then drops it from programs that start none.
type webUI interface {
	URL() string
	Close() error
}

func (s *Session) closeUI() error {
	if s.webUI == nil {
		return nil
	}
	return s.webUI.Close()
}

// uiSession implements [ui.Session].
type uiSession struct {
	*engine.Session
}

func (s uiSession) Streams() []ui.Stream {
	if engine.ListStreams == nil {
		return nil
	}
	return engine.ListStreams(s.Engine)
}

func (s uiSession) Settings() map[string]string {
	settings := s.State.Load().Settings
	values := map[string]string{"spark.sql.warehouse.dir": s.Warehouse.Locate("")}
	for _, setting := range config.Known() {
		values[setting.Key], _ = settings.Get(setting.Key)
	}
	for _, key := range settings.Given() {
		values[key], _ = settings.Get(key)
	}
	return values
}
