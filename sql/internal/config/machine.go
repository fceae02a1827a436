package config

import "strings"

// OfMachine reports whether a setting names a folder, a host or a secret. A server's clients can
// neither set nor see those.
func OfMachine(key string) bool {
	key = strings.ToLower(key)
	return key == "spark.local.dir" || strings.HasPrefix(key, hadoopPrefix)
}
