package pgcatalog

import (
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
	"github.com/gosql/gosql/sql/internal/pgconfig"
)

// The schemas that are not databases of gosql's.
const (
	systemSchema      = "pg_catalog"
	informationSchema = "information_schema"
	temporarySchema   = "pg_temp_1"
)

// PostgreSQL's own OIDs for what gosql has one of, and the first that it gives to users' objects.
const (
	ownerOID        = 10
	systemSchemaOID = 11
	classOID        = 1259
	namespaceOID    = 2615
	collationOID    = 100
	firstUserOID    = 16384
)

// A snapshot is the catalog as one statement sees it.
type snapshot struct {
	*engine.Statement
	schemas   []*schema
	relations []*relation
	taken     map[int64]bool
}

type schema struct {
	oid           int64
	name, comment string
}

// A relation is a table or a view. It has an object, or else it is a system table.
type relation struct {
	oid    int64
	schema *schema
	name   string
	object *engine.Object
	system *table
}

func newSnapshot(s *engine.Statement) (*snapshot, error) {
	current, err := s.Catalog()
	if err != nil {
		return nil, err
	}
	served, err := s.Served()
	if err != nil {
		return nil, err
	}
	now := &snapshot{Statement: s, taken: map[int64]bool{}}
	system := &schema{oid: systemSchemaOID, name: systemSchema}
	now.schemas = append(now.schemas, system)
	information := now.addSchema(informationSchema, "")
	for i, t := range systemTables() {
		r := &relation{oid: t.oid, schema: system, name: t.name, system: &systemTables()[i]}
		if t.schema == informationSchema {
			r.schema = information
		}
		now.add(r)
	}
	for _, name := range slices.Sorted(maps.Keys(current.Databases)) {
		database := current.Databases[name]
		in := now.addSchema(name, database.Comment)
		for _, table := range slices.Sorted(maps.Keys(database.Tables)) {
			now.add(&relation{schema: in, name: table, object: &engine.Object{Table: database.Tables[table], Database: name, Name: table}})
		}
		for _, o := range served {
			if o.Database == name {
				now.add(&relation{schema: in, name: o.Name, object: o})
			}
		}
	}
	now.addViews(catalog.GlobalTemporary, s.Session.Globals.Load())
	now.addViews(temporarySchema, s.Views)
	return now, nil
}

// oidFor returns a free OID, which is the same for a name from one statement to the next.
func (s *snapshot) oidFor(name string) int64 {
	const span = math.MaxInt32 - firstUserOID
	offset := int64(crc32.ChecksumIEEE([]byte(name))) % span
	for s.taken[offset] {
		offset = (offset + 1) % span
	}
	s.taken[offset] = true
	return firstUserOID + offset
}

func (s *snapshot) addSchema(name, comment string) *schema {
	added := &schema{oid: s.oidFor(name), name: name, comment: comment}
	s.schemas = append(s.schemas, added)
	return added
}

func (s *snapshot) add(r *relation) {
	if r.oid == 0 {
		r.oid = s.oidFor(r.schema.name + "." + r.name)
	}
	s.relations = append(s.relations, r)
}

func (s *snapshot) addViews(schemaName string, views engine.Views) {
	if len(views) == 0 {
		return
	}
	in := s.addSchema(schemaName, "")
	for _, name := range slices.Sorted(maps.Keys(views)) {
		s.add(&relation{schema: in, name: name, object: views[name]})
	}
}

func (s *snapshot) databaseName() string {
	return pgconfig.Find(pgconfig.Database).Value(s.Settings)
}

func (s *snapshot) user() string {
	return s.Analyzer.Session.User
}

// searchPath lists the schemas in which a name is looked for, in order. The implicit ones are searched unasked.
func (s *snapshot) searchPath(implicit bool) []string {
	path := append([]string{s.Database}, s.SearchPath...)
	if !implicit {
		return path
	}
	path = slices.Insert(path, 0, systemSchema)
	if len(s.Views) > 0 {
		path = slices.Insert(path, 0, temporarySchema)
	}
	return path
}

// visible returns the relation that each name means without a schema.
func (s *snapshot) visible() map[string]*relation {
	byName := map[string]*relation{}
	for _, schemaName := range slices.Backward(s.searchPath(true)) {
		for _, r := range s.relations {
			if r.schema.name == schemaName && (r.object != nil || byName[r.name] == nil) {
				byName[r.name] = r
			}
		}
	}
	return byName
}

func (r *relation) isView() bool {
	return r.object != nil && r.object.Kind != engine.Served && r.object.IsView() || r.schema.name == informationSchema
}

func (r *relation) comment() string {
	if r.object == nil {
		return ""
	}
	return r.object.Comment
}

// definition returns the query of a view, or "".
func (r *relation) definition() string {
	if r.object == nil || r.object.View == nil || r.object.View.Text == "" {
		return ""
	}
	return " " + r.object.View.Text + ";"
}

// declared returns the columns of r that are known without reading any file.
func (r *relation) declared() []catalog.Column {
	if r.system != nil {
		columns, _ := r.system.layout()
		return catalog.ColumnsOf(columns)
	}
	return r.object.Columns
}

// columns returns the columns of r. Files that cannot be read have none, so that one bad file hides no other table.
func (s *snapshot) columns(r *relation) []catalog.Column {
	if declared := r.declared(); declared != nil || r.object.View != nil {
		return declared
	}
	opened, err := s.Open(r.object, nil)
	if err != nil {
		return nil
	}
	return catalog.ColumnsOf(opened.Relation.Schema())
}

// size returns the bytes of the files of r, or nil if they cannot be listed.
func (s *snapshot) size(r *relation) any {
	if r.object == nil || r.object.Location == "" {
		return 0
	}
	files, err := commit.Find(s.Context, s.Location(r.object))
	if err != nil && !r.object.Managed {
		return nil
	}
	var total int64
	for _, file := range files {
		total += file.Size
	}
	return total
}
