package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar/scalar"
)

// A shape is a way for the table of parcels to be small, long, scattered or wide.
type shape struct {
	name, title          string
	rows, files, columns int
}

var shapes = []shape{
	{"small", "10 rows", 10, 1, parcelColumns},
	{"large", "10 million rows", 10_000_000, 1, parcelColumns},
	{"files", "10,000 files of 100 rows", 1_000_000, 10_000, parcelColumns},
	{"wide", "2,000 columns of 5,000 rows", 5_000, 1, 2_000},
}

// A parcel has the columns that all shapes share.
type parcel struct {
	ID       int64
	Sender   int64
	Receiver int64
	Depot    string
	Weight   float64
	Price    scalar.Decimal `sql:"price,decimal(9,2)"`
	Sent     time.Time
	Note     string
}

const parcelColumns = 8

// columnsOfParcel are in DuckDB's SQL, over the row number i. A few senders have most parcels.
const columnsOfParcel = `i AS id,
	(pow(hash(i, 1) %% 100000 / 1e5, 3) * %[1]d)::BIGINT AS sender,
	(hash(i, 2) %% %[1]d)::BIGINT AS receiver,
	'depot-' || hash(i, 3) %% 500 AS depot,
	(hash(i, 4) %% 30000 / 1000)::DOUBLE AS weight,
	(hash(i, 5) %% 20000 / 100)::DECIMAL(9, 2) AS price,
	TIMESTAMPTZ '2025-01-01 00:00:00+00' + to_seconds(hash(i, 6) %% 30000000) AS sent,
	['leave at door', 'Fragile, keep dry', 'ring twice', 'neighbour'][1 + (hash(i, 7) %% 4)::INT] || ' #' || hash(i, 8) %% 1000000 AS note`

// extraColumns are the types that the further columns of a wide table take in turn.
var extraColumns = []string{
	"(hash(i, %[1]d) %% 100000)::INT AS c%[1]d",
	"(hash(i, %[1]d) %% 100000 / 8)::DOUBLE AS c%[1]d",
	"'v' || hash(i, %[1]d) %% 1000 AS c%[1]d",
}

// generate has DuckDB write the shape's rows in each format, unless they are there.
func (s shape) generate(cfg config) error {
	folder := filepath.Join(cfg.data, s.name)
	if _, err := os.Stat(folder); err == nil {
		return nil
	}
	partial := folder + ".partial"
	columns := []string{fmt.Sprintf(columnsOfParcel, max(s.rows/10, 5))}
	for n := parcelColumns; n < s.columns; n++ {
		columns = append(columns, fmt.Sprintf(extraColumns[n%len(extraColumns)], n))
	}
	script := []string{fmt.Sprintf("CREATE TABLE parcels AS SELECT %s FROM range(%d) AS t(i)", strings.Join(columns, ", "), s.rows)}
	perFile := s.rows / s.files
	for _, format := range []string{"parquet", "csv", "json"} {
		if err := os.MkdirAll(filepath.Join(partial, format), 0o750); err != nil {
			return err
		}
		for n := range s.files {
			file := filepath.Join(partial, format, fmt.Sprintf("%05d.%s", n, format))
			script = append(script, fmt.Sprintf("COPY (FROM parcels WHERE id >= %d AND id < %d) TO '%s'", n*perFile, (n+1)*perFile, file))
		}
	}
	if err := runProgram(duckdbCommand(context.Background(), cfg, script)); err != nil {
		return err
	}
	return os.Rename(partial, folder)
}
