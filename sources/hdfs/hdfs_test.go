package hdfs

import (
	"strings"
	"testing"

	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

func TestNameNodes(t *testing.T) {
	conf := hadoopconf.HadoopConf{
		"fs.defaultFS":                    "hdfs://main/",
		"dfs.ha.namenodes.main":           "a, b",
		"dfs.namenode.rpc-address.main.a": "one:1",
		"dfs.namenode.rpc-address.main.b": "two:2",
	}
	for authority, want := range map[string]string{"": "one:1 two:2", "main": "one:1 two:2", "other": "other:8020", "other:9000": "other:9000"} {
		if got := strings.Join(nameNodes(conf, authority), " "); got != want {
			t.Errorf("hdfs://%s has the name nodes %s, want %s", authority, got, want)
		}
	}
}
