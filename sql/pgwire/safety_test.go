package pgwire_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/gosql/gosql/sources/jdbc/postgres"
	_ "github.com/gosql/gosql/sources/jdbc/sqlite"
	"github.com/gosql/gosql/sql/pgwire"
)

func TestServedFilesAreTables(t *testing.T) {
	f := start(t)
	f.write("Sales 2024.csv", "region,amount\nnorth,3\n")
	f.write("twice.csv", "a\n1\n")
	f.write("twice.json", `{"a": 2}`)
	f.write("events/year=2024/0.csv", "a\n5\n")
	f.write("notes/other.csv", "a\n6\n")
	f.write(".hidden.csv", "a\n7\n")
	f.connect().run(`SHOW TABLES => default|events|f;default|sales_2024|f;default|twice_csv|f;default|twice_json|f
		SELECT * FROM sales_2024, events, twice_json => north|3|5|2024|2
		SELECT * FROM 'notes/other.csv' => 6
		SELECT column_name FROM information_schema.columns WHERE table_name = 'events' => a;year
		SELECT count(*) FROM information_schema.columns WHERE table_name LIKE 'twice%' AND column_name = 'a' => 2
		SELECT attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relname = 'sales_2024' ORDER BY attnum => region;amount
		DROP TABLE sales_2024 => 42501
		INSERT INTO events VALUES (1, 2025) => 42501`)
}

func TestClientsAreConfined(t *testing.T) {
	f := start(t, func(c *pgwire.Config) { c.Secrets = []string{filepath.Join(c.Root, "key.csv")} })
	f.write("../outside/private.csv", "a\n1\n")
	f.write(".git/config.csv", "a\n1\n")
	f.write("key.csv", "a\n1\n")
	f.write("mixed/own.csv", "a\n1\n")
	for link, target := range map[string]string{"out": f.outside, "mixed/link.csv": f.outside + "/private.csv", "dots": ".git", "nowhere.csv": f.outside + "/absent", "alias.csv": "mixed/own.csv"} {
		must(t, os.Symlink(target, filepath.Join(f.root, link)))
	}
	c := f.connect()
	c.run(`SELECT * FROM alias => 1
		CREATE TABLE t AS SELECT 1 AS a => SELECT 1`)
	for _, path := range []string{
		f.outside + "/private.csv", f.outside + "/absent.csv", "file://" + f.outside, "../outside/private.csv", "../*/private.csv", "out/private.csv", "out/*.csv",
		"mixed", "*/private.csv", ".git/config.csv", "dots/config.csv", "nowhere.csv", "key.csv", "k*.csv", "warehouse/_catalog", "warehouse/_catalog/*.json",
	} {
		c.run("SELECT * FROM csv.`" + path + "` => 42501\n" +
			"CREATE TEMPORARY VIEW v USING csv OPTIONS (path '" + path + "') => 42501\n" +
			"CREATE TABLE u USING csv LOCATION '" + path + "' => 42501")
	}
	t.Setenv("USER", "operator")
	c.run(`COPY (SELECT 1 AS a) TO 'new.csv' => 42501
		COPY (SELECT 1 AS a) TO 'warehouse/_catalog/0000000009.json' => 42501
		INSERT OVERWRITE DIRECTORY 'mixed' USING csv SELECT 1 AS a => 42501
		CREATE TABLE u USING csv LOCATION 'new' AS SELECT 1 AS a => 42501
		CREATE SCHEMA s LOCATION 'mixed' => 42501
		ALTER TABLE t SET LOCATION 'mixed' => 42501
		SET spark.local.dir = '/' => 42501
		SHOW spark.local.dir => 42501
		SELECT current_user => ann
		SET gosql.dialect = spark; SET spark.local.dir=x => 42501`)
	c.run(`CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url 'jdbc:sqlite:../outside/private.csv', dbtable 't') => 42501
		CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url 'jdbc:postgresql://` + f.address + `/db', user 'u', password 'p', dbtable 't') => 42501
		CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url 'jdbc:postgresql://` + f.address + `/db', passwordEnv 'USER', dbtable 't') => 42501`)
}

func TestOperatorsSecretsAreHidden(t *testing.T) {
	const key = "spark.hadoop.fs.s3a.secret.key"
	c := start(t).connect()
	c.run("SET gosql.dialect = spark; SET spark.sql.variable.substitute = true => SET")
	for _, text := range []string{"SET", "SET -v", "SET " + key, "SELECT '${" + key + "}', '${spark:" + key + "}'", "SET gosql.dialect = postgres",
		"SHOW " + key, "SELECT current_setting('" + key + "')", "SELECT * FROM pg_settings"} {
		if got, err := answer(c.Conn, text); strings.Contains(fmt.Sprint(got, err), secret) {
			t.Errorf("%s shows the secret", text)
		}
	}
}

func TestOperatorCanAllowWrites(t *testing.T) {
	start(t, func(c *pgwire.Config) { c.Writable = []string{filepath.Join(c.Root, "exports")} }).connect().run(`
		COPY (SELECT 1 AS a) TO 'exports/new.csv' => COPY 1
		SELECT * FROM 'exports/new.csv' => 1
		COPY (SELECT 1 AS a) TO 'exports/../new.csv' => 42501`)
}

func TestReadOnlyServer(t *testing.T) {
	f := start(t, func(c *pgwire.Config) {
		c.ReadOnly = true
		c.Writable = []string{c.Root}
	})
	_, err := f.session.SQL(t.Context(), "CREATE TABLE t AS SELECT 1 AS a")
	must(t, err)
	f.connect().run(`SET default_transaction_read_only = off => SET
		INSERT INTO t VALUES (2) => 25006
		DROP TABLE t => 25006
		TRUNCATE t => 25006
		COPY t FROM STDIN => 25006
		COPY (SELECT 1 AS a) TO 'new.csv' => 25006
		CREATE TEMPORARY VIEW v AS SELECT * FROM t; SELECT * FROM v => 1`)
}

func TestPasswordOverTLS(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	must(t, err)
	f := start(t, func(c *pgwire.Config) {
		c.Trust, c.Password = false, "sesame"
		c.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	})
	if _, err := f.dial("ann:wrong", "sslmode=require"); state(err) != "28P01" {
		t.Errorf("a wrong password got %v", err)
	}
	conn, err := f.dial("ann:sesame", "sslmode=require")
	must(t, err)
	client{conn, t}.run("SET statement_timeout = 60; " + endless + " => 57014\nSELECT 1 => 1")
}

func TestOpenAddressNeedsPasswordAndTLS(t *testing.T) {
	session := start(t).session
	for _, c := range []struct {
		config  pgwire.Config
		allowed bool
	}{
		{pgwire.Config{Trust: true, TLS: &tls.Config{}}, false},
		{pgwire.Config{Password: "p"}, false},
		{pgwire.Config{Password: "p", TLS: &tls.Config{}}, true},
	} {
		server, err := pgwire.NewServer(session, c.config)
		must(t, err)
		if err := server.CheckAddress(&net.TCPAddr{IP: net.IPv4zero}); (err == nil) != c.allowed {
			t.Errorf("%+v: got %v", c.config, err)
		}
	}
	if _, err := pgwire.NewServer(session, pgwire.Config{}); err == nil {
		t.Error("a server without a password was made")
	}
}

func TestLimits(t *testing.T) {
	c := start(t, func(c *pgwire.Config) { c.MaxMessageBytes = 1000 }).connect()
	c.run("SELECT '" + strings.Repeat("x", 1000) + "' => 54000")

	silent, err := net.Dial("tcp", start(t, func(c *pgwire.Config) { c.LoginTimeout = time.Millisecond }).address)
	must(t, err)
	_, err = io.ReadAll(silent) // which ends when the server hangs up
	must(t, err)
	must(t, silent.Close())
}
