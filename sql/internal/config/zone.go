package config

import (
	"os"
	"strings"
	"time"

	"github.com/gosql/gosql/internal/datetime"
)

// LocalZone returns the name of this machine's time zone. If that has none it returns its present offset, as Java does.
func LocalZone() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		name = systemZone()
	}
	if _, region, found := strings.Cut(name, "zoneinfo/"); found {
		name = region
	}
	name = strings.TrimPrefix(name, ":")
	if _, err := datetime.Zone(name); err != nil || name == "" {
		name = time.Now().Format("-07:00")
	}
	if name == "+00:00" || name == "Etc/UTC" {
		return "UTC"
	}
	return name
}
