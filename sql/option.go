package sql

import "github.com/gosql/gosql/rdd"

// An Option changes how [NewSession] makes a session.
type Option func(*options)

type options struct {
	cluster     rdd.Config
	memoryLimit int64
	warehouse   string
	settings    [][2]string
	// startUI is nil unless the web UI is wanted, so that only a program that asks for it links it.
	startUI func(*Session) error
}

// WithMaster says where tasks run: "local" (one core), "local[N]", "local[*]", or a cluster's address.
// The default is where gosql submit says, or else "local[*]".
func WithMaster(master string) Option {
	return func(o *options) { o.cluster.Master = master }
}

// WithAppName names the application.
func WithAppName(name string) Option {
	return func(o *options) { o.cluster.AppName = name }
}

// WithMemoryLimit bounds the bytes that all queries hold at once. The default is three quarters of the machine's memory.
func WithMemoryLimit(bytes int64) Option {
	return func(o *options) { o.memoryLimit = bytes }
}

// WithWarehouse names the folder of permanent tables and views. The default is ./gosql-warehouse.
// It is made when the first one is.
func WithWarehouse(folder string) Option {
	return func(o *options) { o.warehouse = folder }
}

// WithConfig gives a setting, such as spark.sql.ansi.enabled, its initial value.
// The keys spark.master, spark.app.name and spark.sql.warehouse.dir stand for their options.
// Those of a cluster, such as spark.executor.memory, hold for the session's life.
func WithConfig(key, value string) Option {
	switch key {
	case "spark.master":
		return WithMaster(value)
	case "spark.app.name":
		return WithAppName(value)
	case "spark.sql.warehouse.dir":
		return WithWarehouse(value)
	}
	if rdd.IsClusterSetting(key) {
		return func(o *options) { o.cluster.Settings[key] = value }
	}
	return func(o *options) { o.settings = append(o.settings, [2]string{key, value}) }
}
