package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// dataset is a directory of generated files. Every NAME.parquet at its top is a table.
type dataset struct {
	dir        string
	scale      string
	tables     []string
	otherFiles bool // it holds more than tables
}

// statements returns the statements of a query's text with the placeholders filled in.
func (d dataset) statements(text, out string) []string {
	return splitStatements(expand(text, "data", d.dir, "scale", d.scale, "out", out))
}

func (d dataset) path(table string) string {
	return filepath.Join(d.dir, table+".parquet")
}

// prepareData returns the suite's data, generating what the cache lacks.
func prepareData(ctx context.Context, cfg config) (dataset, error) {
	macros, err := os.ReadFile(filepath.Join(cfg.root, "suites", "random.sql"))
	if err != nil {
		return dataset{}, err
	}
	generator, err := os.ReadFile(cfg.generator())
	if err != nil {
		return dataset{}, err
	}
	base, err := materialize(ctx, cfg, cfg.suite+"-sf"+cfg.scaleText(), func(dir string) string {
		return string(macros) + expand(string(generator), "scale", cfg.scaleText(), "data", dir)
	})
	if err != nil || cfg.layout == "" {
		return base, err
	}
	if base.otherFiles {
		return dataset{}, fmt.Errorf("--layout does not apply to the %s suite", cfg.suite)
	}

	path := cfg.layout
	if !strings.HasSuffix(path, ".sql") {
		path = filepath.Join(cfg.root, "layouts", path+".sql")
	}
	layout, err := os.ReadFile(path)
	if err != nil {
		return dataset{}, err
	}
	name := filepath.Base(base.dir) + "-" + strings.TrimSuffix(filepath.Base(path), ".sql")
	return materialize(ctx, cfg, name, func(dir string) string {
		var script strings.Builder
		for _, table := range base.tables {
			script.WriteString(expand(string(layout), "source", base.path(table), "target", dataset{dir: dir}.path(table)))
		}
		return script.String()
	})
}

// materialize returns the named dataset, first running its DuckDB script if it is missing.
func materialize(ctx context.Context, cfg config, name string, script func(dir string) string) (dataset, error) {
	data := dataset{dir: filepath.Join(cfg.cache, name), scale: cfg.scaleText()}
	if _, err := os.Stat(data.dir); errors.Is(err, os.ErrNotExist) {
		logf("generating %s", data.dir)
		start := time.Now()
		if err := generate(ctx, cfg, data.dir, script); err != nil {
			return data, fmt.Errorf("generating %s: %w", name, err)
		}
		logf("generated in %.0f s", time.Since(start).Seconds())
	}
	entries, err := os.ReadDir(data.dir)
	for _, entry := range entries {
		if table, ok := strings.CutSuffix(entry.Name(), ".parquet"); ok {
			data.tables = append(data.tables, table)
		} else {
			data.otherFiles = true
		}
	}
	return data, err
}

// generate fills a staging directory and renames it, so target is never half written.
func generate(ctx context.Context, cfg config, target string, script func(dir string) string) error {
	scratch, err := os.MkdirTemp(cfg.cache, "generating-")
	if err != nil {
		return err
	}
	defer removeScratch(scratch)
	staging := filepath.Join(scratch, "data")
	if err := os.Mkdir(staging, 0o755); err != nil {
		return err
	}
	if err := runScript(ctx, cfg, scratch, script(staging)); err != nil {
		return err
	}
	if err := os.Rename(staging, target); !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil // a concurrent run made the same data first
}

// runScript runs statements in DuckDB, untimed, in the directory scratch.
func runScript(ctx context.Context, cfg config, scratch, script string) error {
	path := filepath.Join(scratch, "script.sql")
	if err := os.WriteFile(path, []byte(script), 0o644); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, cfg.program("duckrun"), strconv.Itoa(cfg.threads), path)
	cmd.Dir, cmd.Stderr = scratch, os.Stderr
	return cmd.Run()
}

func removeScratch(dir string) {
	if err := os.RemoveAll(dir); err != nil {
		logf("%v", err)
	}
}
