package cluster

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net"
	"os"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd/internal/link"
)

// The settings that every manager has.
const (
	keyInstances     = "spark.executor.instances"
	keyCores         = "spark.executor.cores"
	keyMemory        = "spark.executor.memory"
	keyTotalCores    = "spark.cores.max"
	keyDriverCores   = "spark.driver.cores"
	keyDriverMemory  = "spark.driver.memory"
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
type manager interface {
	launcher() (launcher, error)
	// submit starts a driver in the cluster, and control acts on one by the ID that submit returned.
	submit(context.Context, Job) (id string, err error)
	control(ctx context.Context, action Action, id string, out io.Writer) error
}

// newManager checks the master, and reads the settings that only its kind of cluster has.
func newManager(s *settings, r *reader) (manager, error) {
	switch master := s.master; {
	case strings.HasPrefix(master, "local-cluster["):
		return newLocalCluster(s)
	case strings.HasPrefix(master, "spark://"):
		return newStandalone(s, r)
	case master == "yarn":
		return newYARN(s, r)
	case strings.HasPrefix(master, "k8s://"):
		return newKubernetes(s, r)
	case s.submitted && (master == "" || strings.HasPrefix(master, "local")):
		return nil, errNoClusterMode()
	}
	return nil, link.UnknownMaster(s.master)
}

// settings are an application's master and settings, checked.
type settings struct {
	master string
	// submitted is set if the driver is yet to be started in the cluster, with driverCores and driverMemory.
	submitted    bool
	driverCores  int
	driverMemory int64

	instances, cores int
	memory           int64
	environment      map[string]string

	host, bindAddress string
	port              int

	// timeout is how long a process may be silent, startTimeout how long there may be no executor,
	// and gatherTimeout how long the first executor waits for the others.
	timeout, startTimeout, gatherTimeout time.Duration
}

func parseSettings(master string, given map[string]string, submitted bool) (manager, *settings, error) {
	s := &settings{master: master, submitted: submitted}
	r := &reader{unread: maps.Clone(given)}
	s.instances = r.number(keyInstances, 1, maxInstances)
	s.cores = r.number(keyCores, 1, maxCores)
	s.memory = r.size(keyMemory)
	totalCores := r.number(keyTotalCores, 1, maxInstances*maxCores)
	s.environment = r.family(keysEnvironment)
	s.host = r.text(keyDriverHost)
	s.bindAddress = r.text(keyBindAddress)
	s.port = r.number(keyDriverPort, 0, 65535)
	s.timeout = r.duration(keyTimeout, "s", 30*time.Second)
	s.startTimeout = r.duration(keyStartTimeout, "s", 5*time.Minute)
	s.gatherTimeout = r.duration(keyGatherTimeout, "ms", 30*time.Second)
	if submitted {
		s.driverCores = cmp.Or(r.number(keyDriverCores, 1, maxCores), 1)
		s.driverMemory = cmp.Or(r.size(keyDriverMemory), 1<<30)
	}
	m, err := newManager(s, r)
	if err := cmp.Or(r.err, err, r.finish(s)); err != nil {
		return nil, nil, err
	}
	s.cores, s.memory = cmp.Or(s.cores, 1), cmp.Or(s.memory, 1<<30)
	if totalCores > 0 {
		if needed := max(s.instances, 1) * s.cores; needed > totalCores {
			return nil, nil, sqlerr.New("INVALID_CONF_VALUE", "%s is %d, but the executors that are asked for have %d cores", keyTotalCores, totalCores, needed)
		}
		s.instances = cmp.Or(s.instances, min(totalCores/s.cores, maxInstances))
	}
	s.instances = cmp.Or(s.instances, 2)
	return m, s, nil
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
