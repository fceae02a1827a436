package graph

import (
	"os"
	"testing"

	"github.com/gosql/gosql/rdd/cluster"
	"github.com/gosql/gosql/sql"
)

func TestMain(m *testing.M) {
	cluster.Init()
	os.Exit(m.Run())
}

func TestOnACluster(t *testing.T) {
	session := newSession(t, sql.WithMaster("local-cluster[2,1]"))
	checkGraphX(t, session, "lpad(%s, 9, '0')", 2)
	checkPregel(t, session)
}
