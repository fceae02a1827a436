package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

// The settings that every manager has.
const (
	keyInstances     = "spark.executor.instances"
	keyCores         = "spark.executor.cores"
	keyMemory        = "spark.executor.memory"
	keyTotalCores    = "spark.cores.max"
	keyDriverHost    = "spark.driver.host"
	keyBindAddress   = "spark.driver.bindAddress"
	keyDriverPort    = "spark.driver.port"
	keyTimeout       = "spark.network.timeout"
	keyGatherTimeout = "spark.scheduler.maxRegisteredResourcesWaitingTime"
	keyStartTimeout  = "gosql.cluster.startTimeout"
	keysEnvironment  = "spark.executorEnv."
)

const (
	maxInstances = 100_000
	maxCores     = 4096
	minMemory    = 64 << 20
)

// A manager is one kind of cluster.
type manager struct {
	// configure checks the master, and takes the settings that only this manager has.
	configure   func(*settings, *reader) error
	newLauncher func(*settings) (launcher, error)
}

func managerOf(master string) (manager, error) {
	const hint = "Use local[N], local-cluster[N,CORES], spark://HOST:7077, yarn or k8s://https://HOST:PORT."
	switch {
	case strings.HasPrefix(master, "local-cluster["):
		return manager{configureLocal, newLocalLauncher}, nil
	case strings.HasPrefix(master, "mesos://"):
		return manager{}, sqlerr.New(sqlerr.Unsupported, "master %q is not supported: Mesos is retired, and Spark 4 dropped it", master).WithHint(hint)
	}
	return manager{}, sqlerr.New("INVALID_MASTER", "unknown master %q", master).WithHint(hint)
}

// settings are an application's master and settings, checked.
type settings struct {
	master  string
	manager manager

	instances, cores int
	memory           int64
	environment      map[string]string

	host, bindAddress string
	port              int

	// timeout is how long a process may be silent, startTimeout how long there may be no executor,
	// and gatherTimeout how long the first executor waits for the others.
	timeout, startTimeout, gatherTimeout time.Duration
}

func parseSettings(master string, given map[string]string) (s *settings, err error) {
	s = &settings{master: master}
	if s.manager, err = managerOf(master); err != nil {
		return nil, err
	}
	r := &reader{unread: maps.Clone(given)}
	s.instances = r.number(keyInstances, 1, maxInstances)
	s.cores = r.number(keyCores, 1, maxCores)
	s.memory = r.size(keyMemory)
	totalCores := r.number(keyTotalCores, 1, maxInstances*maxCores)
	s.environment = r.family(keysEnvironment)
	s.host, s.bindAddress, s.port = r.text(keyDriverHost), r.text(keyBindAddress), r.number(keyDriverPort, 0, 65535)
	s.timeout = r.duration(keyTimeout, "s", 30*time.Second)
	s.startTimeout = r.duration(keyStartTimeout, "s", 5*time.Minute)
	s.gatherTimeout = r.duration(keyGatherTimeout, "ms", 30*time.Second)
	if err := cmp.Or(r.err, s.manager.configure(s, r), r.finish(master)); err != nil {
		return nil, err
	}
	s.cores, s.memory = cmp.Or(s.cores, 1), cmp.Or(s.memory, 1<<30)
	if totalCores > 0 {
		if needed := max(s.instances, 1) * s.cores; needed > totalCores {
			return nil, sqlerr.New("INVALID_CONF_VALUE", "%s is %d, but the executors that are asked for have %d cores", keyTotalCores, totalCores, needed)
		}
		s.instances = cmp.Or(s.instances, min(totalCores/s.cores, maxInstances))
	}
	s.instances = cmp.Or(s.instances, 2)
	return s, nil
}

// localAddress returns the address of the interface that leads to target, or else the machine's name.
func localAddress(target string) (string, error) {
	if target == "" {
		return os.Hostname()
	}
	conn, err := net.Dial("udp", target) // only looks the route up
	if err != nil {
		return "", err
	}
	return conn.LocalAddr().(*net.UDPAddr).IP.String(), conn.Close()
}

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
		if text = value; text == "" {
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

// finish returns the first error, or else refuses a setting that nothing has read.
func (r *reader) finish(master string) error {
	if r.err != nil || len(r.unread) == 0 {
		return r.err
	}
	key := slices.Min(slices.Collect(maps.Keys(r.unread)))
	return sqlerr.New("SQL_CONF_NOT_FOUND", "gosql has no setting %s for the master %s", key, master).WithHint(sqlerr.DidYouMean(key, r.known))
}
