package engine

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
)

// A Client is the remote user of a session, who is not trusted with the machine. A session that
// has one runs one statement at a time.
type Client struct {
	User string
	// Root is the absolute folder that is served, or empty. Relative paths start there.
	Root string
	// Limits hold for all that the client does, and Files for the writes to paths that it names.
	Limits, Files *fs.Limits
	// ReadOnly refuses every change to the catalog and to files.
	ReadOnly bool
}

// Locate returns a path that the statement names as one that means the same to the process.
func (s *Statement) Locate(location string) string {
	client := s.Session.Client
	if client == nil || client.Root == "" || location == "" || strings.Contains(location, "://") {
		return location
	}
	location = strings.TrimPrefix(location, "file:")
	if filepath.IsAbs(location) {
		return location
	}
	return path.Join(client.Root, location)
}

// checkRead returns an error if the statement may not read rows from a location. The catalog's own
// files are no rows: they have the definitions of others, with their options.
func (s *Statement) checkRead(location string) error {
	if s.Session.Client == nil {
		return nil
	}
	if fs.MayBeIn(location, s.Session.Warehouse.LogLocation()) {
		return sqlerr.New(fs.Denied, "clients cannot read the files of the catalog")
	}
	return fs.CheckRead(s.Context, location)
}

// checkWrite returns an error if the statement may not write to a location. owned marks one that
// the catalog chose, as opposed to a user.
func (s *Statement) checkWrite(location string, owned bool) error {
	client, t := s.Session.Client, s.Session.Transaction
	switch {
	case client != nil && client.ReadOnly, t != nil && t.ReadOnly:
		return sqlerr.New("READ_ONLY", "nothing can be written in a read-only transaction, or to a read-only server")
	case client == nil:
		return nil
	case owned:
		return fs.CheckWrite(s.Context, location)
	}
	if fs.MayBeIn(location, s.Session.Warehouse.Locate("")) {
		return sqlerr.New(fs.Denied, "clients write to the warehouse through its tables, not by path")
	}
	if err := fs.CheckWrite(fs.WithLimits(s.Context, client.Files), location); err != nil {
		return err
	}
	return fs.CheckRead(s.Context, location)
}

// Served returns the tables that the served folder adds to the default database, sorted by name:
// its data files, and its folders of parts or partitions. Files that would share a name keep their
// extensions in it. A stored table hides its namesake. [Statement.Read] finds their columns.
func (s *Statement) Served() ([]*Object, error) {
	return s.served(func(string) bool { return true })
}

// served looks only at the entries whose names without extensions are wanted.
func (s *Statement) served(wanted func(stem string) bool) ([]*Object, error) {
	client := s.Session.Client
	if client == nil || client.Root == "" {
		return nil, nil
	}
	current, err := s.Catalog()
	if err != nil {
		return nil, err
	}
	entries, err := fs.Local{}.List(s.Context, client.Root)
	if err != nil {
		return nil, sqlerr.New("FAILED_READ_FILE.NO_HINT", "%w", err)
	}
	byStem := map[string][]*catalog.Table{}
	for _, entry := range entries {
		stem := tableName(stemOf(entry))
		location := path.Join(client.Root, entry.Name)
		if !wanted(stem) {
			continue
		}
		if format := s.servedFormat(location, entry); format != "" {
			byStem[stem] = append(byStem[stem], &catalog.Table{Format: format, Location: location})
		}
	}
	byName := map[string][]*catalog.Table{}
	for name, tables := range byStem {
		for _, table := range tables {
			if len(tables) > 1 {
				name = tableName(path.Base(table.Location))
			}
			byName[name] = append(byName[name], table)
		}
	}
	var served []*Object
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if len(byName[name]) == 1 && current.Databases[catalog.DefaultDatabase].Tables[name] == nil {
			served = append(served, &Object{Table: byName[name][0], Kind: Served, Database: catalog.DefaultDatabase, Name: name})
		}
	}
	return served, nil
}

// servedFormat returns the format of an entry of the served folder, or "" if it is no table.
func (s *Statement) servedFormat(location string, entry fs.Entry) string {
	if !commit.IsData(entry.Name, entry.Folder) {
		return ""
	}
	if !entry.Folder {
		if format := FormatOf(entry.Name); format != "" && format != "text" && fs.CheckRead(s.Context, location) == nil {
			return format
		}
		return ""
	}
	inner, _ := fs.Local{}.List(s.Context, location) // a folder that cannot be listed is no table
	for _, part := range inner {
		partition := part.Folder && strings.Contains(part.Name, "=")
		if partition || !part.Folder && (strings.HasPrefix(part.Name, "part-") || strings.Contains(entry.Name, "=")) {
			if format := s.servedFormat(path.Join(location, part.Name), part); format != "" {
				return format
			}
		}
	}
	return ""
}

func stemOf(entry fs.Entry) string {
	if entry.Folder {
		return entry.Name
	}
	stem := strings.TrimSuffix(entry.Name, path.Ext(entry.Name))
	if FormatOf(stem) != "" { // that was the compression's extension
		return strings.TrimSuffix(stem, path.Ext(stem))
	}
	return stem
}

func tableName(file string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}, file)
}

// findElsewhere looks for a name that its database does not store: among the served files, and
// then, unless the name is qualified, along the search path.
func (s *Statement) findElsewhere(database, table string, qualified bool, from catalyst.Origin) (*Object, error) {
	if database == catalog.DefaultDatabase {
		served, err := s.served(func(stem string) bool { return strings.HasPrefix(table, stem) })
		if at := slices.IndexFunc(served, func(o *Object) bool { return o.Name == table }); at >= 0 {
			return served[at], nil
		}
		if err != nil {
			return nil, err
		}
	}
	if qualified || from.Database != "" {
		return nil, nil
	}
	for _, next := range s.SearchPath {
		if o, err := s.Find([]string{next, table}, from); o != nil || err != nil {
			// A view keeps its database, but not the rest of the path.
			s.Temporary = "search path to find " + table
			return o, err
		}
	}
	return nil, nil
}

// ReadRelation returns all rows of a relation.
func (s *Statement) ReadRelation(relation catalyst.Relation) (*Query, error) {
	return s.analyzeTable(&catalyst.Table{Relation: relation})
}
