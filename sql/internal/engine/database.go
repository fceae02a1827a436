package engine

import (
	"fmt"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/jdbc"
	"github.com/gosql/gosql/sql/parser"
)

// JDBC is the format of a table in another database.
const JDBC = "jdbc"

// database returns the table that an object of the format [JDBC] stands for. Every connection
// to a database starts here.
func (s *Statement) database(o *Object, options map[string]string) (*jdbc.Table, error) {
	// These would send the object's password elsewhere, or put one in the text of a view.
	for _, fixed := range []string{"url", "user", "password", "passwordenv", "passwordfile"} {
		if _, given := options[fixed]; given && o.Kind != Files {
			return nil, sqlerr.New("INVALID_OPTIONS", "option %s belongs in the definition of %s", fixed, o)
		}
	}
	if s.Session.Client != nil {
		if err := jdbc.CheckUntrusted(options); err != nil {
			return nil, err
		}
	}
	if o.Location != "" {
		return nil, sqlerr.New("INVALID_OPTIONS", "the format jdbc takes no path").WithHint("Give the options url and dbtable.")
	}
	return jdbc.New(s.Options(o.Options, options), func(text string) (types.Schema, error) {
		columns, err := parser.TypeOrSchema(text, s.Settings.Parser)
		if err != nil {
			return nil, err
		}
		if columns.Kind != types.KindStruct {
			return nil, fmt.Errorf("%s has no name", text)
		}
		return columns.Fields, nil
	})
}

// AdmitDatabase checks the options of a new object that stands for a table in another database.
func (s *Statement) AdmitDatabase(o *Object) error {
	if s.Session.Client != nil {
		if err := jdbc.CheckUntrusted(o.Options); err != nil {
			return err
		}
	}
	return jdbc.Pin(o.Options, o.Kind == Stored, s.Locate)
}

// databaseKey returns the key in [findings.Uses] of the database of a table.
func databaseKey(table *jdbc.Table) string {
	return "database " + table.Address().String()
}

// Relation returns the rows of an object that is not a view, from its files or its database.
func (s *Statement) Relation(o *Object, options map[string]string) (sources.Relation, error) {
	if o.Format != JDBC {
		table, err := s.Open(o, options)
		if err != nil {
			return nil, err
		}
		return table.Relation, nil
	}
	table, err := s.database(o, options)
	if err != nil {
		return nil, err
	}
	s.Uses[databaseKey(table)] = true
	return table.Open(s.Context, s.ValueSchema(o.Schema()))
}

// WriteDatabase writes the rows of q, all or none, to an object of the format [JDBC]. They are
// matched to its columns by the names in schema. With a nil query it writes no rows.
func (s *Statement) WriteDatabase(q *Query, schema types.Schema, o *Object, mode jdbc.Mode, options map[string]string) error {
	table, err := s.database(o, options)
	if err != nil {
		return err
	}
	if s.Session.Transaction != nil {
		return CannotStage()
	}
	location, _ := table.Address().Location()
	if err := s.checkWrite(location, false); err != nil {
		return err
	}
	defer s.Session.Cache.Invalidate(databaseKey(table))
	return table.Write(s.Context, schema, mode, func(emit func(*columnar.Batch) error) error {
		if q == nil {
			return nil
		}
		return q.Batches(s.Context, func(batch *columnar.Batch) error {
			s.Written += int64(batch.Rows)
			return emit(batch)
		})
	})
}
