package command

import (
	"fmt"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/internal/engine"
)

func (r runner) set(key, value string) error {
	if r.hides(key) {
		return sqlerr.New(fs.Denied, "only the server's operator can set %s", key)
	}
	return r.Session.State.Update(func(state *engine.State) (err error) {
		state.Settings, err = state.Settings.With(key, value)
		return err
	})
}

// hides reports whether a setting is about the machine, and so none of a client's business.
func (r runner) hides(key string) bool {
	return r.Session.Client != nil && config.OfMachine(key)
}

func (r runner) setting(key string) (string, bool) {
	if r.hides(key) || config.IsSecret(key) {
		return "<hidden>", true
	}
	return r.Settings.Get(key)
}

func (r runner) reset(key string) error {
	return r.Session.State.Update(func(state *engine.State) (err error) {
		if key == "" {
			state.Settings = r.Session.Initial
		} else {
			state.Settings, err = state.Settings.Reset(key, r.Session.Initial)
		}
		return err
	})
}

func (r runner) showSettings(set *ast.Set) *engine.Query {
	if set.Verbose {
		shown := newReport("key", "value", "meaning")
		for _, setting := range config.Known() {
			value, _ := r.setting(setting.Key)
			shown.add(setting.Key, value, setting.Doc)
		}
		return r.result(shown)
	}
	keys := []string{set.Key}
	if set.Key == "" {
		keys = r.Settings.Given()
	}
	shown := newReport("key", "value")
	for _, key := range keys {
		value, defined := r.setting(key)
		if !defined {
			value = "<undefined>"
		}
		shown.add(key, value)
	}
	return r.result(shown)
}

func (r runner) setTimeZone(set *ast.SetTimeZone) error {
	const maxOffset = 18 * datetime.MicrosPerHour
	if set.Zone == nil {
		return r.set(config.TimeZone, config.LocalZone())
	}
	zone, err := r.Analyzer.Value(set.Zone, nil)
	if err != nil {
		return err
	}
	if zone.Type.Kind == types.KindString {
		return r.set(config.TimeZone, zone.Text)
	}
	sign, offset := '+', zone.Int
	if offset < 0 {
		sign, offset = '-', -offset
	}
	if zone.Type.Kind != types.KindDayTimeInterval || offset < 0 || offset > maxOffset || offset%datetime.MicrosPerSecond != 0 {
		return sqlerr.New("INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE", "a time zone's offset is whole seconds, and at most 18 hours")
	}
	seconds := offset / datetime.MicrosPerSecond
	name := fmt.Sprintf("%c%02d:%02d", sign, seconds/3600, seconds/60%60)
	if seconds%60 != 0 {
		name += fmt.Sprintf(":%02d", seconds%60)
	}
	return r.set(config.TimeZone, name)
}
