package link

import (
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

// MasterHint lists the forms of a master.
const MasterHint = "Use local[N], local-cluster[N,CORES], spark://HOST:7077, yarn or k8s://https://HOST:PORT."

// UnknownMaster returns the error for a master that has none of those forms.
func UnknownMaster(master string) error {
	if strings.HasPrefix(master, "mesos://") {
		return sqlerr.New(sqlerr.Unsupported, "master %q is not supported: Mesos is retired, and Spark 4 dropped it", master).WithHint(MasterHint)
	}
	return sqlerr.New("INVALID_MASTER", "unknown master %q", master).WithHint(MasterHint)
}
