package kafka_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/streaming"
)

const password = "hunter2"

// selfSigned returns a certificate for loopback, and a PEM file that has it and its key.
func selfSigned(t *testing.T) (tls.Certificate, string) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	text := slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}))
	file := filepath.Join(t.TempDir(), "both.pem")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}, file
}

func TestTLS(t *testing.T) {
	certificate, file := selfSigned(t)
	f := newFixture(t, kfake.TLS(&tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: tls.RequireAnyClientCert}))
	secure := []string{"subscribe", "in", "kafka.security.protocol", "SSL"}
	f.fails("certificate", append(secure, "kafka.ssl.keystore.location", file)...)
	f.fails("cannot reach a broker", append(secure, "kafka.ssl.truststore.location", file)...)
	f.fails("kafka.ssl.truststore.type", append(secure, "kafka.ssl.truststore.type", "JKS")...)
	f.fails("no certificate in PEM", append(secure, "kafka.ssl.truststore.certificates", "junk")...)
	f.gives("", append(secure, "kafka.ssl.truststore.location", file, "kafka.ssl.keystore.location", file)...)
}

func TestPasswordIsNotShown(t *testing.T) {
	f := newFixture(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "ann", password))
	for _, login := range []string{"user 'ann', password '%s'", `kafka.sasl.jaas.config 'Module required username="ann" password="%s";'`} {
		options := "kafka.bootstrap.servers '" + f.servers + "', kafka.security.protocol 'SASL_PLAINTEXT', kafka.sasl.mechanism 'PLAIN', " + fmt.Sprintf(login, password)
		create := "CREATE STREAMING TABLE t USING kafka OPTIONS (topic 'out', checkpoint '" + t.TempDir() + "', " + options + ") AS SELECT "
		var shown []string
		for _, statement := range []string{"EXPLAIN EXTENDED SELECT * FROM STREAM kafka.in WITH (" + options + ")", create + "oops FROM STREAM rate", create + ") oops"} {
			rows, err := f.session.SQL(t.Context(), statement)
			if err == nil {
				plan, collectErr := sql.Collect[string](t.Context(), rows)
				shown = append(shown, plan...)
				err = collectErr
			}
			shown = append(shown, fmt.Sprint(err))
		}
		_, err := f.session.SQL(t.Context(), create+"string(1 / value) AS value FROM STREAM rate.`1000`")
		f.must(err)
		stream := streaming.Streams(f.session)[0]
		<-stream.Done()
		if text := fmt.Sprint(shown, stream.Status()); strings.Contains(text, password) || !strings.Contains(text, "DIVIDE_BY_ZERO") {
			t.Errorf("with %s it shows %s", login, text)
		}
	}
}

func TestSASL(t *testing.T) {
	t.Setenv("GOSQL_TEST_PASSWORD", password)
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		f := newFixture(t, kfake.EnableSASL(), kfake.Superuser(mechanism, "ann", password))
		login := []string{"subscribe", "in", "kafka.security.protocol", "SASL_PLAINTEXT", "kafka.sasl.mechanism", mechanism}
		f.fails("SASL needs", login...)
		f.fails("cannot reach a broker", append(login, "user", "ann", "password", password+"!")...)
		f.gives("", append(login, "user", "ann", "passwordEnv", "GOSQL_TEST_PASSWORD")...)
		f.gives("", append(login, "kafka.sasl.jaas.config", `org.example.Module required username="ann" password="hunter\2";`)...)
		f.gives("", append(login, "user", "ann", "password", password)...)
		f.must(filepath.WalkDir(f.checkpoint, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			if strings.Contains(string(content), "hunter") {
				t.Errorf("%s has the password", path)
			}
			return err
		}))
	}
}
