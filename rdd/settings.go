package rdd

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/rdd/internal/link"
)

// clusterSettings are how the keys of [Config.Settings] start.
var clusterSettings = []string{
	"spark.executor.", "spark.executorenv.", "spark.cores.", "spark.driver.", "spark.network.", "spark.scheduler.",
	"spark.speculation", "spark.task.", "spark.locality.", "spark.kubernetes.", "spark.yarn.", "gosql.cluster.",
}

// IsClusterSetting reports whether key belongs in [Config.Settings], rather than to a session.
func IsClusterSetting(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc(clusterSettings, func(start string) bool { return strings.HasPrefix(key, start) })
}

// SubmittedSessionSettings returns the settings that gosql submit gave this program, other than those of the cluster.
// Every SQL session starts with them.
func SubmittedSessionSettings() (map[string]string, error) {
	submitted, err := link.Submitted()
	return submitted.SessionSettings, err
}
