package jdbc

import (
	"context"
	"strings"
	"testing"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

func TestMissingDriverNamesItsImport(t *testing.T) {
	_, err := New(sources.NewOptions(map[string]string{"url": "jdbc:mariadb://h/d", "dbtable": "t"}), nil)
	if err == nil || !strings.Contains(err.Error(), "sources/jdbc/mysql") {
		t.Errorf("got %v", err)
	}
}

func TestUntrustedOptions(t *testing.T) {
	for options, allowed := range map[string]bool{
		"url=jdbc:postgresql://h/d password=x query=q":         true,
		"url=jdbc:postgresql://h/d":                            false,
		"url=jdbc:postgresql:d password=x":                     false,
		"url=jdbc:postgresql://u:x@h/d?sslkey=/k":              false,
		"url=jdbc:mysql://u:x@h/d passwordenv=HOME":            false,
		"url=jdbc:sqlite:a.db dbtable=t":                       true,
		"url=jdbc:sqlite:a.db dbtable=(q)":                     false,
		"url=jdbc:sqlite:a.db dbtable=t sessioninitstatement=": false,
		"numpartitions=2":                                      true,
		"dbtable=other":                                        false,
	} {
		values := map[string]string{}
		for option := range strings.FieldsSeq(options) {
			name, value, _ := strings.Cut(option, "=")
			values[name] = value
		}
		if err := CheckUntrusted(values); (err == nil) != allowed {
			t.Errorf("%s: got %v", options, err)
		}
	}
}

func TestLimitsStopConnections(t *testing.T) {
	limits, err := fs.NewLimits([]string{t.TempDir()}, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, url := range []string{"jdbc:sqlite:" + t.TempDir() + "/a.db", "jdbc:postgresql://127.0.0.1/d"} {
		address, err := parseURL(url)
		if err == nil {
			_, err = (&Table{address: address}).Open(fs.WithLimits(context.Background(), limits), nil)
		}
		if sqlerr.ClassOf(err) != fs.Denied {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
