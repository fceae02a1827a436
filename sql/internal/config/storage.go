package config

import (
	"maps"
	"strings"

	"github.com/gosql/gosql/internal/fs"
)

const hadoopPrefix = "spark.hadoop."

// storage lists the settings that go to file systems.
func storage() []Setting {
	var settings []Setting
	for _, pair := range [][2]string{
		{"fs.s3a.endpoint", "The URL of the S3 service, or empty for AWS."},
		{"fs.s3a.endpoint.region", "The region of S3 buckets, or empty to ask the service."},
		{"fs.s3a.path.style.access", "Whether a bucket is named in the path of a request, or empty to decide by the endpoint."},
		{"fs.s3a.access.key", "The id of the key for S3."},
		{"fs.s3a.secret.key", "The secret of that key."},
		{"fs.s3a.session.token", "The token of a temporary key."},
		{"fs.s3a.aws.credentials.provider", "Where the key for S3 comes from: default, anonymous or instance."},
	} {
		settings = append(settings, Setting{Key: hadoopPrefix + pair[0], Doc: pair[1], apply: func(s *Settings, value string) error {
			changed := fs.Settings{}
			maps.Copy(changed, s.Storage)
			changed[pair[0]] = value
			if value == "" {
				delete(changed, pair[0])
			}
			s.Storage = changed
			return nil
		}})
	}
	return settings
}

// IsSecret reports whether the value of a setting is never shown.
func IsSecret(key string) bool {
	key = strings.ToLower(key)
	return strings.HasSuffix(key, ".secret.key") || strings.HasSuffix(key, ".session.token")
}
