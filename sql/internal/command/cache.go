package command

import (
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
)

func (r runner) cache(cache *ast.Cache) error {
	for _, option := range cache.Options {
		if !strings.EqualFold(option.Key, "storageLevel") || !strings.EqualFold(option.Value, "MEMORY_ONLY") {
			return sqlerr.New(sqlerr.Unsupported, "tables are cached in memory, so the only option is storageLevel MEMORY_ONLY").At(option.Pos)
		}
	}
	if cache.Query != nil {
		if err := r.createView(&ast.CreateView{Name: cache.Table, Temporary: true, Query: cache.Query, QueryText: cache.QueryText}); err != nil {
			return err
		}
		r.Statement = r.Session.Begin(r.Context, engine.Parameters{})
	}
	o, err := r.Lookup(cache.Table)
	if err != nil {
		return err
	}
	r.Session.Cache.Add(o)
	if cache.Lazy {
		return nil
	}
	if err = r.Fill(o); err != nil {
		r.Session.Cache.Remove(o)
	}
	return err
}

func (r runner) uncache(uncache *ast.Uncache) error {
	o, err := r.Lookup(uncache.Table)
	if err == nil {
		r.Session.Cache.Remove(o)
	}
	if uncache.IfExists && sqlerr.ClassOf(err) == engine.NotFound {
		return nil
	}
	return err
}

// refresh drops what was kept of a table or a path, for changes that other programs made.
func (r runner) refresh(refresh *ast.Refresh) error {
	r.Session.ForgetFiles()
	if refresh.Table == nil {
		r.Session.Cache.Invalidate(engine.LocationKey(refresh.Path))
		return nil
	}
	o, err := r.Lookup(refresh.Table)
	if err != nil {
		return err
	}
	if _, err := r.Read(o); err != nil {
		return err
	}
	for key := range r.Uses {
		r.Session.Cache.Invalidate(key)
	}
	return nil
}
