package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func gosql(cfg config, script string) *exec.Cmd {
	cmd := exec.Command(cfg.gosql, "--format", "hive", "--master", fmt.Sprintf("local[%d]", cfg.threads),
		"--warehouse", filepath.Join(cfg.work, "warehouse"), "-e", script)
	cmd.Stderr = os.Stderr
	return cmd
}

// path returns a table's folder as an SQL string.
func (cfg config) path(table string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(filepath.Join(cfg.work, table)) + "'"
}

// table returns the SQL that reads a table's folder.
func (cfg config) table(name string) string {
	return "parquet.`" + strings.ReplaceAll(filepath.Join(cfg.work, name), "`", "``") + "`"
}

// generate writes the tables that cases use.
func generate(cfg config, cases []fitting) error {
	views, err := os.ReadFile(filepath.Join(comparison, "data.sql"))
	if err != nil {
		return err
	}
	script := fmt.Sprintf("DECLARE size = %dL;\n%s", cfg.rows, views)
	written := map[string]bool{"": true}
	for _, c := range cases {
		for _, table := range []string{c.Train, c.Test} {
			if !written[table] {
				written[table] = true
				script += fmt.Sprintf("INSERT OVERWRITE DIRECTORY %s USING parquet SELECT * FROM %s;\n", cfg.path(table), table)
			}
		}
	}
	return gosql(cfg, script).Run()
}

func runSpark(cfg config, cases []fitting) (results map[string]result, err error) {
	input, err := json.Marshal(cases)
	if err != nil {
		return nil, err
	}
	script, err := filepath.Abs("spark_ml.py")
	if err != nil {
		return nil, err
	}
	python := cmp.Or(os.Getenv("SPARK_PYTHON"), "python3")
	var log bytes.Buffer
	cmd := exec.Command(python, "-B", script, strconv.Itoa(cfg.threads), cfg.work, strconv.Itoa(cfg.runs))
	cmd.Dir = cfg.work
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &log
	cmd.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "PYSPARK_PYTHON="+python)
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w from Spark; SPARK_PYTHON must be the absolute path of a Python with pyspark and numpy\n%s", err, &log)
	}
	return results, json.Unmarshal(output, &results)
}

// scriptOf returns statements that print a line before and after each timed fit, and then the quality.
func scriptOf(cfg config, c fitting) string {
	options := []string{"seed '0'"}
	for name, value := range c.Options {
		options = append(options, fmt.Sprintf("%s '%s'", name, strings.Trim(string(value), `"`)))
	}
	if c.Label != "" && c.Algorithm != "als" {
		options = append(options, fmt.Sprintf("labelCol '%s'", c.Label))
	}
	create := fmt.Sprintf("CREATE OR REPLACE MODEL m USING %s OPTIONS (%s) AS SELECT * FROM train", c.Algorithm, strings.Join(options, ", "))
	script := fmt.Sprintf("CACHE TABLE train AS SELECT * FROM %s;\n%s WHERE id %% 5 = 0;\n", cfg.table(c.Train), create)
	script += strings.Repeat("SELECT 'began';\n"+create+";\nSELECT 'ended';\n", cfg.runs)
	metric, predicts := map[string]string{"accuracy": "avg(double(prediction = %s))", "rmse": "sqrt(avg(pow(prediction - %s, 2)))"}[c.Metric]
	if !predicts {
		return script + "DESCRIBE MODEL m;"
	}
	return script + fmt.Sprintf("SELECT '%s', %s FROM predict(m, TABLE (SELECT * FROM %s));", c.Metric, fmt.Sprintf(metric, c.Label), cfg.table(c.Test))
}

var number = regexp.MustCompile(`-?\d[\d.]*([eE][-+]?\d+)?`)

// runGosql times fits by when their lines arrive. The time includes writing the model to the warehouse.
func runGosql(cfg config, c fitting) (r result, err error) {
	cmd := gosql(cfg, scriptOf(cfg, c))
	output, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return r, err
	}
	var began time.Time
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		switch name, value, _ := strings.Cut(lines.Text(), "\t"); name {
		case "began":
			began = time.Now()
		case "ended":
			seconds := time.Since(began).Seconds()
			r.Seconds = min(cmp.Or(r.Seconds, seconds), seconds)
		case c.Metric, "intercept":
			for _, text := range number.FindAllString(value, -1) {
				x, failure := strconv.ParseFloat(text, 64)
				r.Quality = append(r.Quality, x)
				err = cmp.Or(err, failure)
			}
		}
	}
	return r, errors.Join(err, lines.Err(), cmd.Wait())
}
