package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A reader takes settings out of a map, so that what is left is known to have no effect.
// It returns zero for one that is absent or bad, and keeps the first error.
type reader struct {
	unread map[string]string
	known  []string
	err    error
}

// read gives parse the value of key, if it has one in any letter case.
func (r *reader) read(key string, parse func(string) error) {
	r.known = append(r.known, key)
	for _, given := range slices.Sorted(maps.Keys(r.unread)) {
		if !strings.EqualFold(given, key) {
			continue
		}
		if err := parse(strings.TrimSpace(r.unread[given])); err != nil && r.err == nil {
			r.err = sqlerr.New("INVALID_CONF_VALUE", "%s cannot be %q: %w", key, r.unread[given], err)
		}
		delete(r.unread, given)
	}
}

func (r *reader) text(key string) (text string) {
	r.read(key, func(value string) error {
		text = value
		if text == "" {
			return errors.New("it is empty")
		}
		return nil
	})
	return text
}

func (r *reader) number(key string, least, most int) (number int) {
	r.read(key, func(value string) (err error) {
		if number, err = strconv.Atoi(value); err != nil || number < least || number > most {
			return fmt.Errorf("it must be a number from %d to %d", least, most)
		}
		return nil
	})
	return number
}

// size reads bytes. As in Spark, a bare number is of megabytes.
func (r *reader) size(key string) (size int64) {
	r.read(key, func(value string) (err error) {
		if size, err = memory.ParseSize(withUnit(value, "m")); err != nil || size < minMemory {
			return errors.New("it must be a size of at least 64m, such as 512m or 4g")
		}
		return nil
	})
	return size
}

func (r *reader) duration(key, bareUnit string, otherwise time.Duration) time.Duration {
	duration := otherwise
	r.read(key, func(value string) (err error) {
		value = strings.Replace(withUnit(strings.ToLower(value), bareUnit), "min", "m", 1)
		if duration, err = time.ParseDuration(value); err != nil || duration < 100*time.Millisecond {
			return errors.New("it must be a time of at least 100ms, such as 30s or 2min")
		}
		return nil
	})
	return duration
}

func withUnit(value, unit string) string {
	if _, err := strconv.Atoi(value); err == nil {
		return value + unit
	}
	return value
}

// family returns the settings that start with prefix, by the rest of their keys.
func (r *reader) family(prefix string) map[string]string {
	members := map[string]string{}
	for key, value := range r.unread {
		if len(key) > len(prefix) && strings.EqualFold(key[:len(prefix)], prefix) {
			members[key[len(prefix):]] = value
			delete(r.unread, key)
		}
	}
	return members
}

// finish refuses a setting that nothing has read.
func (r *reader) finish(s *settings) error {
	if len(r.unread) == 0 {
		return nil
	}
	key := slices.Min(slices.Collect(maps.Keys(r.unread)))
	hint := sqlerr.DidYouMean(key, r.known)
	if key == keyDriverCores || key == keyDriverMemory || !s.submitted && strings.HasPrefix(key, keysKubernetes) && strings.Contains(key, ".driver.") {
		hint = "It is for --deploy-mode cluster. In client mode, --memory-limit bounds the driver's memory."
	}
	return sqlerr.New("SQL_CONF_NOT_FOUND", "gosql has no setting %s for the master %s", key, s.master).WithHint(hint)
}
