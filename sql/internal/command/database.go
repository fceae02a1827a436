package command

import (
	"cmp"
	"errors"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

// databaseName returns the database that a name refers to, in lower case. No name is the current one.
func (r runner) databaseName(name ast.Name) (string, error) {
	if len(name) > 1 && strings.EqualFold(name[0], catalog.Name) {
		name = name[1:]
	}
	switch len(name) {
	case 0:
		return r.Database, nil
	case 1:
		return strings.ToLower(name[0]), nil
	}
	return "", sqlerr.New("SCHEMA_NOT_FOUND", "there is no database %s: a database's name has one part", name)
}

// lookupDatabase returns a database that must exist, and its name.
func (r runner) lookupDatabase(name ast.Name) (string, *catalog.Database, error) {
	key, err := r.databaseName(name)
	if err != nil {
		return "", nil, err
	}
	database, err := r.database(key)
	return key, database, err
}

func (r runner) createDatabase(create *ast.CreateDatabase) error {
	name, err := r.databaseName(create.Name)
	if err = cmp.Or(err, catalog.CheckName("table or database", name)); err != nil {
		return err
	}
	if name == catalog.GlobalTemporary {
		return sqlerr.New("SCHEMA_ALREADY_EXISTS", "%s is reserved for global temporary views", name)
	}
	database := catalog.NewDatabase()
	database.Comment, database.Properties = create.Comment, propertyMap(create.Properties)
	if database.Location, err = r.takeLocation(nil, create.Location); err != nil {
		return err
	}
	return r.UpdateCatalog(func(c *catalog.Catalog) error {
		switch {
		case c.Databases[name] == nil:
			c.Databases[name] = database
			return nil
		case create.IfNotExists:
			return catalog.ErrUnchanged
		}
		return sqlerr.New("SCHEMA_ALREADY_EXISTS", "the database %s exists already", name)
	})
}

func (r runner) dropDatabase(drop *ast.Drop) error {
	name, err := r.databaseName(drop.Name)
	if err != nil {
		return err
	}
	if name == catalog.DefaultDatabase {
		return sqlerr.New(sqlerr.Unsupported+".DROP_DATABASE", "the default database cannot be dropped")
	}
	var dropped *catalog.Database
	err = r.UpdateCatalog(func(c *catalog.Catalog) (err error) {
		dropped, err = c.Database(name)
		switch {
		case err != nil && drop.IfExists:
			return catalog.ErrUnchanged
		case err == nil && !drop.Cascade && len(dropped.Tables)+len(dropped.Functions) > 0:
			return sqlerr.New("SCHEMA_NOT_EMPTY", "the database %s is not empty", name).WithHint("Add CASCADE to drop all that it holds.")
		}
		delete(c.Databases, name)
		return err
	})
	if err != nil || dropped == nil {
		return err
	}
	for key, table := range dropped.Tables {
		err = errors.Join(err, r.discard(&engine.Object{Table: table, Database: name, Name: key}))
	}
	if system, home, unknown := fs.Resolve(r.Session.Warehouse.Locate(dropped.Home(name))); unknown == nil && dropped.Location == "" && r.Session.Transaction == nil {
		_ = system.Remove(r.Context, home) // it stays if it holds anything else
	}
	return err
}

func (r runner) alterDatabase(alter *ast.Alter) error {
	name, err := r.databaseName(alter.Name)
	if err != nil {
		return err
	}
	return r.UpdateCatalog(func(c *catalog.Catalog) error {
		database, err := c.Database(name)
		if err != nil {
			return err
		}
		switch alter.Action {
		case ast.AlterSetProperties, ast.AlterUnsetProperties:
			database.Properties = editProperties(database.Properties, alter)
		case ast.AlterSetComment:
			database.Comment = alter.Text
		case ast.AlterSetLocation:
			database.Location, err = fs.Absolute(alter.Text)
		default:
			err = sqlerr.New(sqlerr.Unsupported, "a database cannot be altered in this way")
		}
		return err
	})
}

func (r runner) use(use *ast.Use) error {
	if len(use.Name) == 1 && strings.EqualFold(use.Name[0], catalog.Name) {
		return nil
	}
	if use.Catalog {
		return sqlerr.New("CATALOG_NOT_FOUND", "there is no catalog named %s; the only one is %s", use.Name, catalog.Name)
	}
	name, _, err := r.lookupDatabase(use.Name)
	if err != nil {
		return err
	}
	return r.Session.State.Update(func(state *engine.State) error {
		state.Database = name
		return nil
	})
}
