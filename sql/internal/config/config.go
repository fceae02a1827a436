// Package config holds the settings of a session. Every setting of Spark or gosql is either
// honoured or refused: none is accepted and then ignored.
package config

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/dialect"
	"github.com/gosql/gosql/sql/parser"
)

// Settings are immutable: a change makes a copy.
type Settings struct {
	// Binding has the settings that the analyzer and the functions read. Its other fields are empty.
	Binding catalyst.Session
	Dialect *dialect.Dialect
	Parser  parser.Options
	Zone    *time.Location

	Substitute bool
	// Storage has the settings of file systems.
	Storage fs.Settings

	DefaultFormat    string
	DynamicOverwrite bool
	// ParquetCodec is empty for the format's default.
	ParquetCodec      string
	MaxRecordsPerFile int

	BatchSize, Partitions          int
	StatementTimeout               time.Duration
	ScratchDir                     string
	ForceSpill, InjectFaults       bool
	OptionalRules, ValidatePlans   bool
	RecursionLevels, RecursionRows int64
	BroadcastBytes                 int64

	// doubleQuotedNames is the setting, which the parser follows only in ANSI mode.
	doubleQuotedNames bool
	// given has the text of each setting that was set, by its key.
	given map[string]string
}

// Default returns the settings of a new session.
func Default() *Settings {
	return defaults()
}

var defaults = sync.OnceValue(func() *Settings {
	s := &Settings{}
	for _, setting := range known() {
		if err := setting.apply(s, setting.Default); err != nil {
			panic(sqlerr.New(sqlerr.Internal, "the default of %s: %w", setting.Key, err))
		}
	}
	return s
})

// lookup finds a setting in any letter case. It returns nil for a key of the user's own.
func lookup(key string) (*Setting, error) {
	settings := known()
	if i := slices.IndexFunc(settings, func(s Setting) bool { return strings.EqualFold(s.Key, key) }); i >= 0 {
		return &settings[i], nil
	}
	if owner, _, _ := strings.Cut(strings.ToLower(key), "."); !slices.Contains([]string{"spark", "gosql", "hive", "mapred", "mapreduce"}, owner) {
		return nil, nil
	}
	keys := make([]string, len(settings))
	for i, setting := range settings {
		keys[i] = setting.Key
	}
	hint := sqlerr.DidYouMean(key, keys)
	return nil, sqlerr.New("SQL_CONF_NOT_FOUND", "gosql has no setting %s", key).WithHint(strings.TrimSpace(hint + " SET -v lists the settings."))
}

// With returns s with one setting changed.
func (s *Settings) With(key, value string) (*Settings, error) {
	setting, err := lookup(key)
	if err != nil {
		return nil, err
	}
	changed := *s
	if setting != nil {
		key = setting.Key
		if err := setting.apply(&changed, value); err != nil {
			return nil, err
		}
	}
	changed.Parser.DoubleQuotedIdentifiers = changed.doubleQuotedNames && changed.Binding.Mode == expr.ANSI
	changed.given = maps.Clone(s.given)
	if changed.given == nil {
		changed.given = map[string]string{}
	}
	changed.given[key] = value
	return &changed, nil
}

// WithAll returns s with several settings changed.
func (s *Settings) WithAll(values map[string]string) (changed *Settings, err error) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if s, err = s.With(key, values[key]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Reset returns s with one setting as it is in initial.
func (s *Settings) Reset(key string, initial *Settings) (*Settings, error) {
	setting, err := lookup(key)
	if err != nil {
		return nil, err
	}
	if setting != nil {
		key = setting.Key
	}
	given := maps.Clone(s.given)
	delete(given, key)
	reset, err := Default().WithAll(given)
	if value, ok := initial.given[key]; ok && err == nil {
		return reset.With(key, value)
	}
	return reset, err
}

// Get returns the value of a setting, and whether it has one.
func (s *Settings) Get(key string) (string, bool) {
	setting, _ := lookup(key) // an unknown key has no value
	if setting == nil {
		value, ok := s.given[key]
		return value, ok
	}
	if value, ok := s.given[setting.Key]; ok {
		return value, true
	}
	return setting.Default, true
}

// RecursionLimit returns the most levels of a recursive query: as it was set, or else the dialect's.
func (s *Settings) RecursionLimit() int64 {
	if _, set := s.given[recursionLevels]; set || s.Dialect.RecursionLevels == 0 {
		return s.RecursionLevels
	}
	return s.Dialect.RecursionLevels
}

// Variable returns what ${name} stands for. The environment is out of reach, as a client of a server must not read it.
func (s *Settings) Variable(name string) (string, bool) {
	if scope, key, scoped := strings.Cut(name, ":"); scoped {
		if !slices.Contains([]string{"hivevar", "hiveconf", "spark", "sparkconf"}, scope) {
			return "", false
		}
		if value, ok := s.Get(name); ok {
			return value, true
		}
		return s.Get(key)
	}
	if value, ok := s.Get("hivevar:" + name); ok {
		return value, true
	}
	return s.Get(name)
}

// Given returns the keys that were set, sorted.
func (s *Settings) Given() []string {
	return slices.Sorted(maps.Keys(s.given))
}

// Known returns every setting, sorted by key.
func Known() []Setting {
	return slices.SortedFunc(slices.Values(known()), func(a, b Setting) int { return strings.Compare(a.Key, b.Key) })
}

// Captured returns the settings that a view or a function keeps from the time that it is made.
func (s *Settings) Captured() map[string]string {
	captured := map[string]string{}
	for _, setting := range known() {
		if value, _ := s.Get(setting.Key); setting.semantic && (value != setting.Default || setting.Key == TimeZone) {
			captured[setting.Key] = value
		}
	}
	return captured
}

// Restore returns s with the meaning of queries as it was when the settings were captured.
func (s *Settings) Restore(captured map[string]string) (*Settings, error) {
	if maps.Equal(s.Captured(), captured) {
		return s, nil
	}
	values := maps.Clone(captured)
	for key, value := range s.given {
		if setting, _ := lookup(key); setting == nil || !setting.semantic {
			values[key] = value
		}
	}
	return Default().WithAll(values)
}
