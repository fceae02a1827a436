package kafka_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	_ "github.com/gosql/gosql/sources/jdbc/postgres"
	"github.com/gosql/gosql/sql/pgwire"
)

// serve returns what runs a statement as a client of a server, with @ for the brokers.
func (f *fixture) serve(config pgwire.Config) func(statement string) error {
	config.Trust = true
	config.Root = f.TempDir()
	config.Writable = append(config.Writable, config.Root)
	server, err := pgwire.NewServer(f.session, config)
	f.must(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	served := make(chan error)
	go func() { served <- server.Serve(listener) }()
	conn, err := pgconn.Connect(f.Context(), "postgres://ann@"+listener.Addr().String()+"/db")
	f.must(err)
	f.Cleanup(func() {
		f.must(errors.Join(conn.Close(context.Background()), server.Shutdown(context.Background()), <-served))
	})
	run := func(statement string) error {
		return conn.Exec(f.Context(), strings.ReplaceAll(statement, "@", f.servers)).Close()
	}
	f.must(run("SET gosql.dialect = spark"))
	return run
}

func TestClientsOfAServerAreConfined(t *testing.T) {
	f := newFixture(t)
	f.send("in", 0, "a")
	local := f.serve(pgwire.Config{})
	remote := f.serve(pgwire.Config{AllowRemote: true, Writable: []string{"kafka://" + f.servers + "/out"}})
	const (
		brokers = "kafka.bootstrap.servers '@'"
		topic   = "kafka.in WITH (startingOffsets 'earliest', " + brokers
		login   = ", kafka.security.protocol 'SASL_SSL', kafka.sasl.mechanism 'PLAIN', user 'ann', "
	)
	for i, c := range []struct {
		run                   func(string) error
		sink, options, source string
		allowed               bool
	}{
		{local, "parquet", "", "rate.`1`", true},
		{local, "parquet", "", topic + ")", false},
		{local, "parquet", "", "socket.`@`", false},
		{local, "kafka", ", topic 'out', " + brokers, "rate.`1`", false},
		{local, "jdbc", ", url 'jdbc:postgresql://@/db', password 'p', dbtable 't'", "rate.`1`", false},
		{local, "jdbc", ", url 'jdbc:sqlite:../outside.db', dbtable 't'", "rate.`1`", false},
		{local, "jdbc", ", url 'jdbc:sqlite:inside.db', dbtable 't', sessionInitStatement 'SELECT 1'", "rate.`1`", false},
		{local, "jdbc", ", url 'jdbc:sqlite:inside.db', dbtable 't'", "rate.`1`", true},
		{remote, "console", "", "rate.`1`", false},
		{remote, "parquet", "", topic + login + "passwordEnv 'HOME')", false},
		{remote, "parquet", "", topic + login + "passwordFile 'secret')", false},
		{remote, "parquet", "", topic + login + "password 'p', kafka.ssl.keystore.location 'key.pem')", false},
		{remote, "kafka", ", topic 'in', " + brokers, topic + ")", false},
		{remote, "kafka", ", topic 'out/../in', " + brokers, topic + ")", false},
		{remote, "kafka", ", topic 'out', " + brokers, topic + ")", true},
	} {
		err := c.run(fmt.Sprintf("CREATE STREAMING TABLE t%d USING %s OPTIONS (trigger 'available-now', checkpoint 'c%[1]d'%[3]s) AS SELECT string(value) AS value FROM STREAM %s",
			i, c.sink, c.options, c.source))
		if refusal, _ := errors.AsType[*pgconn.PgError](err); c.allowed && err != nil || !c.allowed && (refusal == nil || refusal.Code != "42501") {
			t.Errorf("from %s to %s%s: got %v", c.source, c.sink, c.options, err)
		}
	}
	f.gives("a", "subscribe", "out", "startingOffsets", "earliest")
}
