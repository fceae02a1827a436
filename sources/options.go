package sources

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
)

// Options are the options of a read or a write, whose names match in any letter case.
// They remember what was asked for and what was malformed, so that none is silently ignored:
// a format reads all that it knows, and whoever made the options then calls [Options.Check].
type Options struct {
	// Zone is the session's time zone.
	Zone *time.Location
	// Threads is how many cores opening a table may use.
	Threads int
	// Stored tells that the schema and the options are those of a table in the catalog, so a format guesses nothing.
	Stored bool

	values map[string]string
	known  []string
	err    error
}

// NewOptions returns options with the given values, in UTC and with one thread.
func NewOptions(values map[string]string) *Options {
	o := &Options{Zone: time.UTC, Threads: 1, values: make(map[string]string, len(values))}
	for name, value := range values {
		o.values[strings.ToLower(name)] = value
	}
	return o
}

// Lookup returns the value of an option, and whether it was given.
func (o *Options) Lookup(name string) (string, bool) {
	o.known = append(o.known, name)
	value, given := o.values[strings.ToLower(name)]
	return value, given
}

// String returns the value of an option, or fallback if it was not given.
func (o *Options) String(name, fallback string) string {
	if value, given := o.Lookup(name); given {
		return value
	}
	return fallback
}

// Bool is like String for an option that is true or false.
func (o *Options) Bool(name string, fallback bool) bool {
	return strings.EqualFold(o.Choice(name, strconv.FormatBool(fallback), "true", "false"), "true")
}

// Int is like String for an option that is a whole number.
func (o *Options) Int(name string, fallback int64) int64 {
	value, err := strconv.ParseInt(o.String(name, strconv.FormatInt(fallback, 10)), 10, 64)
	if err != nil {
		o.Reject(name, "a whole number")
		return fallback
	}
	return value
}

// Choice is like String for an option that is one of choices. It returns the spelling in choices.
func (o *Options) Choice(name, fallback string, choices ...string) string {
	value, given := o.Lookup(name)
	if !given {
		return fallback
	}
	for _, choice := range choices {
		if strings.EqualFold(value, choice) {
			return choice
		}
	}
	o.Reject(name, "one of "+strings.Join(choices, ", "))
	return fallback
}

// Reject notes that the value of an option is not what is wanted, such as "one character".
func (o *Options) Reject(name, wanted string) {
	if o.err == nil {
		o.err = sqlerr.New("INVALID_OPTIONS", "option %s is %q; it must be %s", name, o.values[strings.ToLower(name)], wanted)
	}
}

// Err returns the first malformed option.
func (o *Options) Err() error {
	return o.err
}

// Check returns the first malformed option, or the first that nothing has asked for.
func (o *Options) Check() error {
	if o.err != nil {
		return o.err
	}
	for _, name := range slices.Sorted(maps.Keys(o.values)) {
		if !slices.ContainsFunc(o.known, func(known string) bool { return strings.EqualFold(known, name) }) {
			return sqlerr.New("INVALID_OPTIONS", "option %s is not supported here", name).WithHint(sqlerr.DidYouMean(name, o.known))
		}
	}
	return nil
}
