// Package pgconfig declares the settings that PostgreSQL's clients show and set. Their values are
// kept among a session's own, so that they begin and end with its transactions.
package pgconfig

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/config"
	"github.com/gosql/gosql/sql/postgres/pgtypes"
)

// The version of PostgreSQL that gosql reports.
const (
	Version       = "15.0"
	versionNumber = "150000"
)

// The names that code refers to. Database is not PostgreSQL's: it is the name that the client connected to.
const (
	Database         = "database"
	User             = "session_authorization"
	SearchPath       = "search_path"
	TimeZone         = "TimeZone"
	ReadOnly         = "transaction_read_only"
	DefaultReadOnly  = "default_transaction_read_only"
	Isolation        = "transaction_isolation"
	defaultIsolation = "default_transaction_isolation"
	StatementTimeout = "statement_timeout"
	IdleTimeout      = "idle_in_transaction_session_timeout"
	MinMessages      = "client_min_messages"
)

// A Setting declares one name.
type Setting struct {
	Name, Default, Doc string
	// Reported marks a setting whose every change the client is told of.
	Reported bool
	// check returns a value as it is shown, and whether it is allowed. It is nil if clients cannot set one.
	check func(value string) (string, bool)
	// allowed says what check takes.
	allowed string
}

// All returns every setting. The caller must not change them.
func All() []Setting {
	return all()
}

var all = sync.OnceValue(func() []Setting {
	return []Setting{
		reported(Setting{Name: "application_name", Doc: "The client's name for itself.", check: anything}),
		reported(choice("client_encoding", "The encoding of text.", "UTF8=UTF-8=UNICODE", "SQL_ASCII")),
		choice(MinMessages, "The least level of the notices that are sent.", "notice", "debug5", "debug4", "debug3", "debug2=debug", "debug1", "log", "info", "warning", "error"),
		reported(choice("DateStyle", "The form of dates.", "ISO, MDY=ISO=MDY=ISO,MDY", "ISO, YMD=ISO,YMD", "ISO, DMY=ISO,DMY")),
		isolation(defaultIsolation, "The isolation of new transactions."),
		reported(flag(DefaultReadOnly, "New transactions refuse to write.")),
		choice("bytea_output", "The form of binary strings.", "hex"),
		choice("extra_float_digits", "Floating-point numbers always have the fewest digits that read back.", "1", "2", "3"),
		timeout(IdleTimeout, "Ends a connection that is idle for this long within a transaction."),
		reported(choice("IntervalStyle", "The form of intervals.", "postgres")),
		timeout("lock_timeout", "No statement waits for a lock."),
		{Name: SearchPath, Default: `"$user", public`, Doc: "The schemas in which names are looked up.", check: anything},
		reported(choice("standard_conforming_strings", "Backslashes in strings are kept.", "on=true=yes=1")),
		timeout(StatementTimeout, "Cancels a statement that runs for this long."),
		reported(Setting{Name: TimeZone, Default: "UTC", Doc: "The zone in which timestamps are read and shown.", check: anything}),
		isolation(Isolation, "The isolation of this transaction."),
		flag(ReadOnly, "This transaction refuses to write."),
		{Name: Database, Default: "postgres", Doc: "The name that the client connected to."},
		{Name: "default_table_access_method", Default: "heap", Doc: "What clients take an ordinary table to be."},
		{Name: "in_hot_standby", Default: "off", Doc: "The server is a replica.", Reported: true},
		{Name: "integer_datetimes", Default: "on", Doc: "Times are whole microseconds.", Reported: true},
		{Name: "is_superuser", Default: "off", Doc: "The user may do anything.", Reported: true},
		{Name: "lc_collate", Default: "C", Doc: "The order of strings."},
		{Name: "lc_ctype", Default: "C.UTF-8", Doc: "The classes of characters."},
		{Name: "max_identifier_length", Default: "63", Doc: "A length that every name may have."},
		{Name: "max_index_keys", Default: "32", Doc: "The most columns in an index."},
		{Name: "server_encoding", Default: "UTF8", Doc: "The encoding of stored text.", Reported: true},
		{Name: "server_version", Default: Version, Doc: "The version of PostgreSQL that gosql follows.", Reported: true},
		{Name: "server_version_num", Default: versionNumber, Doc: "That version as a number."},
		{Name: User, Default: "postgres", Doc: "The user who logged in.", Reported: true},
	}
})

func reported(s Setting) Setting {
	s.Reported = true
	return s
}

func anything(value string) (string, bool) {
	return value, !strings.Contains(value, "\x00")
}

// choice declares a setting with one of the values, the first by default. Other spellings of a value follow it after =.
func choice(name, doc string, values ...string) Setting {
	shown := make([]string, len(values))
	for i, value := range values {
		shown[i], _, _ = strings.Cut(value, "=")
	}
	return Setting{Name: name, Default: shown[0], Doc: doc, allowed: strings.Join(shown, " or "), check: func(value string) (string, bool) {
		for i, spellings := range values {
			if slices.Contains(strings.Split(strings.ToLower(spellings), "="), strings.ToLower(strings.Trim(value, "' "))) {
				return shown[i], true
			}
		}
		return "", false
	}}
}

func isolation(name, doc string) Setting {
	return choice(name, doc, "read committed", "read uncommitted")
}

func flag(name, doc string) Setting {
	return Setting{Name: name, Default: "off", Doc: doc, allowed: "on or off", check: func(value string) (string, bool) {
		on, ok := pgtypes.ParseBool([]byte(value))
		if on {
			return "on", ok
		}
		return "off", ok
	}}
}

func timeout(name, doc string) Setting {
	return Setting{Name: name, Default: "0", Doc: doc, allowed: "milliseconds, or a length such as 30s or 5min", check: func(value string) (string, bool) {
		value = strings.ReplaceAll(value, " ", "")
		if n, err := strconv.Atoi(value); err == nil && n != 0 {
			value += "ms"
		}
		length, err := parseDuration(value)
		return value, err == nil && length >= 0
	}}
}

func parseDuration(value string) (time.Duration, error) {
	if days, ok := strings.CutSuffix(value, "d"); ok {
		hours, err := time.ParseDuration(days + "h")
		return 24 * hours, err
	}
	return time.ParseDuration(strings.Replace(value, "min", "m", 1))
}

// Find returns the setting with a name in any letter case, or nil.
func Find(name string) *Setting {
	settings := all()
	if i := slices.IndexFunc(settings, func(s Setting) bool { return strings.EqualFold(s.Name, name) }); i >= 0 {
		return &settings[i]
	}
	return nil
}

// Key returns the key among a session's settings of a name of PostgreSQL's, gosql's or the user's own.
func Key(name string) (string, error) {
	switch setting := Find(name); {
	case setting == nil && !strings.Contains(name, "."):
		return "", unknown(name)
	case setting == nil:
		return name, nil
	case setting.Name == TimeZone:
		return config.TimeZone, nil
	default:
		return setting.Name, nil
	}
}

func unknown(name string) error {
	return sqlerr.New("SQL_CONF_NOT_FOUND", "there is no setting %s", name).WithHint("SHOW ALL lists the settings.")
}

// Get returns the value of a setting of PostgreSQL's, gosql's or the user's own.
func Get(settings *config.Settings, name string) (string, error) {
	key, err := Key(name)
	if err != nil {
		return "", err
	}
	if config.OfMachine(key) {
		return "", sqlerr.New(fs.Denied, "only the server's operator can see %s", name)
	}
	if value, ok := settings.Get(key); ok {
		return value, nil
	}
	switch key {
	case ReadOnly:
		return Get(settings, DefaultReadOnly)
	case Isolation:
		return Get(settings, defaultIsolation)
	}
	if setting := Find(name); setting != nil {
		return setting.Default, nil
	}
	return "", unknown(name)
}

// Value returns the value of s.
func (s *Setting) Value(settings *config.Settings) string {
	value, _ := Get(settings, s.Name) // a declared setting has one
	return value
}

// Duration returns the value of a timeout, which is 0 for none.
func Duration(settings *config.Settings, name string) time.Duration {
	value, _ := settings.Get(name)
	length, _ := parseDuration(cmp.Or(value, "0")) // Check let it in
	return length
}

// Check returns the key under which a client's value of a setting is kept, and the value as it is shown.
func Check(name, value string) (key, shown string, err error) {
	key, err = Key(name)
	setting := Find(name)
	switch {
	case err != nil || setting == nil:
		return key, value, err
	case setting.check == nil:
		return "", "", sqlerr.New("CANNOT_MODIFY_CONFIG", "the setting %s cannot be changed", setting.Name)
	}
	shown, ok := setting.check(value)
	if !ok {
		return "", "", sqlerr.New("INVALID_CONF_VALUE", "%s cannot be %q; it must be %s", setting.Name, value, cmp.Or(setting.allowed, "text"))
	}
	return key, shown, nil
}
