package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"regexp"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

var serverURL = regexp.MustCompile(`postgresql://[^']+`)

// throughWire times a client of a server that has just started, once it has connected.
func throughWire(ctx context.Context, t *trial) (answer, error) {
	server := exec.CommandContext(ctx, t.gosql, "serve", "--listen", "127.0.0.1:0", "--ui", "off",
		"--root", t.data, "--allow-write", t.scratch, "--warehouse", t.warehouse())
	server.Env = append(os.Environ(), "TZ=UTC")
	banner, err := server.StdoutPipe()
	if err != nil {
		return answer{}, err
	}
	server.Stderr = server.Stdout
	if err := server.Start(); err != nil {
		return answer{}, err
	}
	got, err := t.askServer(ctx, bufio.NewScanner(banner))
	return got, errors.Join(err, server.Process.Signal(os.Interrupt), server.Wait())
}

func (t *trial) askServer(ctx context.Context, banner *bufio.Scanner) (_ answer, err error) {
	var url string
	for url == "" {
		if !banner.Scan() {
			return answer{}, errors.New("the server printed no address")
		}
		url = serverURL.FindString(banner.Text())
	}
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return answer{}, err
	}
	defer func() { err = errors.Join(err, conn.Close(ctx)) }()
	if _, err := conn.Exec(ctx, "SET gosql.dialect = spark"); err != nil {
		return answer{}, err
	}
	return t.timed(func() (got answer, err error) {
		if t.feature.wire != nil {
			return t.feature.wire(ctx, conn, t.shape.scans())
		}
		for _, statement := range t.expand(t.feature.sql) {
			if got, err = fetch(ctx, conn, statement); err != nil {
				break
			}
		}
		return got, err
	})
}

// fetch receives all columns and decodes only the first, so that the time is the server's rather than the client's.
func fetch(ctx context.Context, conn *pgx.Conn, statement string) (got answer, err error) {
	rows, err := conn.Query(ctx, statement)
	if err != nil {
		return got, err
	}
	defer rows.Close()
	for rows.Next() {
		if first := rows.RawValues()[0]; rows.FieldDescriptions()[0].DataTypeOID == pgtype.Int8OID {
			got.add(int64(binary.BigEndian.Uint64(first)))
		} else {
			got.add(int64(len(first)))
		}
	}
	return got, rows.Err()
}
