package command

import (
	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources/files"
	"github.com/gosql/gosql/sql/internal/catalog"
	"github.com/gosql/gosql/sql/internal/engine"
)

// dropTable drops a table or a view. DROP TABLE takes a temporary view too, as in Spark.
func (r runner) dropTable(drop *ast.Drop) error {
	o, err := r.Find(drop.Name, catalyst.Origin{})
	if err != nil || o == nil && drop.IfExists {
		return err
	}
	if o == nil {
		_, err := r.Lookup(drop.Name)
		return err
	}
	if err := r.Session.Streams.CheckUnwritten(o); err != nil {
		return err
	}
	return r.publish(&engine.Object{Kind: o.Kind, Database: o.Database, Name: o.Name}, func(old *catalog.Table) (bool, error) {
		switch {
		case old == nil && !drop.IfExists:
			return false, vanished(o)
		case old == nil || o.Kind != engine.Stored || (old.View != nil) == (drop.Object == ast.ObjectView):
			return old != nil, nil
		case old.View != nil:
			return false, sqlerr.New("WRONG_COMMAND_FOR_OBJECT_TYPE", "%s is a view", o).WithHint("Use DROP VIEW.")
		}
		return false, sqlerr.New("WRONG_COMMAND_FOR_OBJECT_TYPE", "%s is a table", o).WithHint("Use DROP TABLE.")
	})
}

func vanished(o *engine.Object) error {
	return sqlerr.New(engine.NotFound, "%s was dropped meanwhile", o)
}

func (r runner) truncate(truncate *ast.Truncate) error {
	o, err := r.storedTable(truncate.Table)
	if err != nil {
		return err
	}
	if !o.Managed {
		return sqlerr.New(sqlerr.Unsupported+".TABLE_OPERATION", "%s is an external table, which cannot be truncated", o)
	}
	if r.Session.Transaction != nil {
		return r.replaceFolder(o)
	}
	target, err := r.target(o, files.Overwrite, nil)
	if err != nil {
		return err
	}
	if target.Static, err = r.partitionValues(o, truncate.Partition); err != nil {
		return err
	}
	if len(target.Static) > 0 && len(partitionsOf(o, target, target.Static)) == 0 {
		return noPartition(o)
	}
	return r.Write(nil, target)
}

func (r runner) drop(drop *ast.Drop) error {
	switch drop.Object {
	case ast.ObjectDatabase:
		return r.dropDatabase(drop)
	case ast.ObjectFunction:
		return r.dropFunction(drop)
	case ast.ObjectVariable:
		return r.dropVariable(drop)
	}
	return r.dropTable(drop)
}
