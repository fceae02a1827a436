package catalog

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
)

// Conflict is the class of the error for a transaction that another has overtaken.
const Conflict = "CONCURRENT_WRITE"

// Changes are edits that can be applied to any later catalog in which others have left the same
// entries alone. They are immutable, and the zero value changes nothing.
type Changes map[entry]edit

// An entry is a database, or one of its tables or functions.
type entry struct {
	database, table, function string
}

// An edit has the JSON of an entry before and after, which is empty where it does not exist.
type edit struct {
	before, after string
}

// Then returns c followed by what change does to a copy of current, which has c applied.
func (c Changes) Then(current *Catalog, change func(*Catalog) error) (Changes, error) {
	before, err := flatten(current)
	if err != nil {
		return nil, err
	}
	edited, err := assemble(before)
	if err != nil {
		return nil, err
	}
	if err := change(edited); err != nil {
		return nil, err
	}
	after, err := flatten(edited)
	if err != nil {
		return nil, err
	}
	joined := Changes{}
	maps.Copy(joined, c)
	for _, entries := range []map[entry]string{before, after} {
		for key := range entries {
			original := before[key]
			if earlier, ok := c[key]; ok {
				original = earlier.before
			}
			joined[key] = (edit{original, after[key]})
			if original == after[key] {
				delete(joined, key)
			}
		}
	}
	return joined, nil
}

// Apply returns base with the changes, or an error of class [Conflict].
func (c Changes) Apply(base *Catalog) (*Catalog, error) {
	if len(c) == 0 {
		return base, nil
	}
	entries, err := flatten(base)
	if err != nil {
		return nil, err
	}
	for key, change := range c {
		if entries[key] != change.before {
			return nil, key.conflict()
		}
		entries[key] = change.after
		if change.after == "" {
			delete(entries, key)
		}
	}
	changed, err := assemble(entries)
	if err == nil {
		changed.Appends = base.Appends
	}
	return changed, err
}

// Tables calls visit with each table that is changed, and tells whether that leaves its name free.
func (c Changes) Tables(visit func(database, table string, dropped bool)) {
	for key, change := range c {
		if key.table != "" {
			visit(key.database, key.table, change.after == "")
		}
	}
}

func (e entry) conflict() error {
	return Overtaken(strings.TrimSuffix(e.database+"."+e.table+e.function, "."))
}

// Overtaken returns the error of class [Conflict] for something that another writer changed.
func Overtaken(name string) error {
	return sqlerr.New(Conflict, "another writer changed %s during the transaction", name).WithHint("Run the transaction again.")
}

func flatten(c *Catalog) (map[entry]string, error) {
	values := map[entry]any{}
	for name, database := range c.Databases {
		bare := *database
		bare.Tables, bare.Functions = map[string]*Table{}, map[string]*Function{}
		values[entry{database: name}] = bare
		for key, table := range database.Tables {
			values[entry{database: name, table: key}] = table
		}
		for key, function := range database.Functions {
			values[entry{database: name, function: key}] = function
		}
	}
	entries := make(map[entry]string, len(values))
	for key, value := range values {
		data, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		entries[key] = string(data)
	}
	return entries, nil
}

func assemble(entries map[entry]string) (*Catalog, error) {
	c := &Catalog{Databases: map[string]*Database{}}
	for key := range entries {
		if key == (entry{database: key.database}) {
			c.Databases[key.database] = NewDatabase()
		}
	}
	for key, data := range entries {
		database := c.Databases[key.database]
		var target any = database
		switch {
		case database == nil:
			return nil, key.conflict()
		case key.table != "":
			database.Tables[key.table] = &Table{}
			target = database.Tables[key.table]
		case key.function != "":
			database.Functions[key.function] = &Function{}
			target = database.Functions[key.function]
		}
		if err := json.Unmarshal([]byte(data), target); err != nil {
			return nil, err
		}
	}
	return c, nil
}
