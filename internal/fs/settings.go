package fs

import "context"

// Settings tell file systems how to reach their stores, by Hadoop's names, such as "fs.s3a.endpoint".
type Settings map[string]string

type settingsKey struct{}

// WithSettings returns a context whose work uses settings, which must not change.
func WithSettings(ctx context.Context, settings Settings) context.Context {
	return context.WithValue(ctx, settingsKey{}, settings)
}

// SettingsOf returns the settings of ctx, and whether it was given any, even none.
func SettingsOf(ctx context.Context) (Settings, bool) {
	settings, given := ctx.Value(settingsKey{}).(Settings)
	return settings, given
}
