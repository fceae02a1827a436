package jdbc

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// An Address says how to reach a database.
type Address struct {
	// URL has no user and no password. That of an SQLite database has only a path.
	URL            *url.URL
	User, Password string
	// Writing is set if the connection will change the database.
	Writing bool
}

// packages has the driver's package for each scheme.
var packages = map[string]string{"postgresql": "postgres", "postgres": "postgres", "mysql": "mysql", "mariadb": "mysql", "sqlite": "sqlite"}

// parseURL reads the option url. Its errors never quote the text, which may hold a password.
func parseURL(text string) (Address, error) {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "jdbc:"), ":")
	scheme = strings.ToLower(scheme)
	if packages[scheme] == "" {
		return Address{}, sqlerr.New("INVALID_OPTIONS", "option url must start with jdbc:postgresql:, jdbc:mysql:, jdbc:mariadb: or jdbc:sqlite:")
	}
	if scheme == "sqlite" {
		path := strings.TrimPrefix(strings.TrimPrefix(rest, "file:"), "//")
		if path == "" || path == ":memory:" || strings.Contains(path, "?") {
			return Address{}, sqlerr.New("INVALID_OPTIONS", "option url must be jdbc:sqlite: and the path of a file, with no parameters")
		}
		return Address{URL: &url.URL{Scheme: scheme, Path: path}}, nil
	}
	if !strings.HasPrefix(rest, "//") {
		rest = "///" + rest
	}
	malformed := sqlerr.New("INVALID_OPTIONS", "option url is not of the form jdbc:%s://host:port/database?name=value", scheme).
		WithHint("Give the user and the password as options, or percent-encode their special characters.")
	parsed, err := url.Parse(scheme + ":" + rest)
	if err != nil || parsed.Fragment != "" || strings.ContainsAny(parsed.Path, "@;") {
		return Address{}, malformed
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return Address{}, malformed
	}
	address := Address{URL: parsed, User: parsed.User.Username()}
	address.Password, _ = parsed.User.Password()
	for name := range query {
		switch strings.ToLower(name) {
		case "user":
			address.User = query.Get(name)
		case "password":
			address.Password = query.Get(name)
		default:
			if strings.Contains(name, "@") {
				return Address{}, malformed
			}
			continue
		}
		query.Del(name)
	}
	parsed.User = nil
	parsed.RawQuery = query.Encode()
	return address, nil
}

// readAddress returns the driver and the address that options name.
func readAddress(options *sources.Options) (Driver, Address, error) {
	address, err := parseURL(options.String("url", ""))
	if err != nil {
		return nil, address, err
	}
	name := packages[address.URL.Scheme]
	if name == "sqlite" {
		address.URL.Path = absolute(address.URL.Path)
	}
	driver, linked := drivers.Load(name)
	if !linked {
		return nil, address, sqlerr.New("DATA_SOURCE_NOT_FOUND", "this program has no driver for %s", address.URL.Scheme).
			WithHint(`Add import _ "github.com/gosql/gosql/sources/jdbc/` + name + `".`)
	}
	// Spark names a Java class here, which says no more than the URL does.
	if class, given := options.Lookup("driver"); given {
		class = strings.ReplaceAll(strings.ToLower(class), "mariadb", "mysql")
		if !strings.Contains(class, name) {
			options.Reject("driver", "a driver for "+address.URL.Scheme)
		}
	}
	address.User = options.String("user", address.User)
	address.Password, err = options.Password(address.Password)
	return driver.(Driver), address, err
}

// Pin makes the paths in options, whose names are in lower case, mean the same from any working
// folder. It refuses a password if the options are to be stored.
func Pin(options map[string]string, stored bool, locate func(path string) string) error {
	address, err := parseURL(options["url"])
	if err != nil {
		return err
	}
	if stored && (address.Password != "" || options["password"] != "" || address.URL.Query().Has("sslpassword")) {
		return sqlerr.New("INVALID_OPTIONS", "a stored table cannot keep a password").
			WithHint("Use the option passwordEnv or passwordFile, a .pgpass file, or a temporary view.")
	}
	if address.URL.Scheme == "sqlite" {
		options["url"] = "jdbc:sqlite:" + absolute(locate(address.URL.Path))
	}
	if file, given := options["passwordfile"]; given {
		options["passwordfile"] = absolute(file)
	}
	return nil
}

// absolute leaves a path as it is if there is no working folder, and opening it then says so.
func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// CheckUntrusted refuses options, whose names are in lower case, by which someone who is not the
// machine's user could use its files, its environment or its stored passwords. They are those of a
// whole table if they have a URL, and otherwise go on top of a table's own.
func CheckUntrusted(options map[string]string) error {
	refused := []string{"passwordEnv", "passwordFile"}
	address, err := parseURL(options["url"])
	switch {
	case err != nil || address.URL.Scheme == "sqlite": // whose SQL can attach any file
		refused = append(refused, "query", "sessionInitStatement", "createTableOptions")
		if err != nil || strings.HasPrefix(strings.TrimSpace(options["dbtable"]), "(") {
			refused = append(refused, "dbtable")
		}
	case options["password"] == "" && address.Password == "" || address.URL.Hostname() == "":
		return sqlerr.New(fs.Denied, "clients must give the host and the password of a database themselves")
	default:
		for name := range address.URL.Query() {
			if !slices.Contains([]string{"ssl", "sslmode", "sslMode", "useSSL", "currentSchema", "zeroDateTimeBehavior"}, name) {
				return sqlerr.New(fs.Denied, "clients cannot give the parameter %s in option url", name)
			}
		}
	}
	for _, name := range refused {
		if _, given := options[strings.ToLower(name)]; given {
			return sqlerr.New(fs.Denied, "clients cannot give option %s here", name)
		}
	}
	return nil
}

// Location returns the path of a database that is a file, or else its URL.
func (a Address) Location() (location string, local bool) {
	if a.URL.Scheme == "sqlite" {
		return a.URL.Path, true
	}
	return a.String(), false
}

// String names the database, and nothing secret.
func (a Address) String() string {
	return a.URL.Scheme + "://" + a.URL.Host + a.URL.Path
}
