package engine

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/catalog"
)

// A model is one file in the warehouse, which appears, changes and goes in one step.
// Its content, and so the version of its format, is the [Trainer]'s.
const (
	modelFolder    = "_models"
	modelExtension = ".model"
)

// The classes of the errors about a model's name.
const (
	ModelNotFound = "MODEL_NOT_FOUND"
	ModelExists   = "MODEL_ALREADY_EXISTS"
)

// A ModelFile is where the model of one name is, or would be.
type ModelFile struct {
	statement  *Statement
	system     fs.FileSystem
	name, path string
}

// ModelFile returns the place of a model, whose name may be in any letter case.
func (s *Statement) ModelFile(name string) (*ModelFile, error) {
	name = strings.ToLower(name)
	if err := catalog.CheckName("model", name); err != nil {
		return nil, err
	}
	system, folder, err := fs.Resolve(s.Session.Warehouse.Locate(modelFolder))
	return &ModelFile{statement: s, system: system, name: name, path: path.Join(folder, name+modelExtension)}, err
}

// Models returns the names of the stored models.
func (s *Statement) Models() ([]string, error) {
	system, folder, err := fs.Resolve(s.Session.Warehouse.Locate(modelFolder))
	if err != nil {
		return nil, err
	}
	entries, err := system.List(s.Context, folder)
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name, modelExtension); ok && !entry.Folder {
			names = append(names, name)
		}
	}
	return names, s.Session.Warehouse.Failure(fs.IgnoreMissing(err))
}

func (m *ModelFile) key() string {
	return "model " + m.name
}

// Read returns the model.
func (m *ModelFile) Read() ([]byte, error) {
	m.statement.Uses[m.key()] = true
	model, err := fs.ReadFile(m.statement.Context, m.system, m.path)
	return model, m.failure(err)
}

// CheckWrite returns the error that Write would, as far as that is known before the model is.
func (m *ModelFile) CheckWrite(replace bool) error {
	s := m.statement
	if s.Session.Transaction != nil {
		return CannotStage()
	}
	if err := s.checkWrite(s.Session.Warehouse.Locate(modelFolder), true); err != nil || replace {
		return err
	}
	names, err := s.Models()
	if slices.Contains(names, m.name) {
		return m.failure(fs.ErrExist)
	}
	return err
}

// Write stores the model. Unless replace is set, it fails if there is one.
func (m *ModelFile) Write(model []byte, replace bool) error {
	if err := m.CheckWrite(replace); err != nil {
		return err
	}
	ctx := m.statement.Context
	defer m.statement.Session.Cache.Invalidate(m.key())
	if !replace {
		return m.failure(m.system.CreateIfAbsent(ctx, m.path, model))
	}
	return m.statement.Session.Warehouse.Failure(commit.ReplaceFile(ctx, m.system, m.path, model))
}

// Remove drops the model.
func (m *ModelFile) Remove() error {
	if err := m.CheckWrite(true); err != nil {
		return err
	}
	ctx := m.statement.Context
	// An object store removes a missing file without an error.
	if _, err := m.system.Stat(ctx, m.path); err != nil {
		return m.failure(err)
	}
	defer m.statement.Session.Cache.Invalidate(m.key())
	if err := m.system.Remove(ctx, m.path); err != nil {
		return m.failure(err)
	}
	return m.failure(m.system.SyncFolder(ctx, path.Dir(m.path)))
}

func (m *ModelFile) failure(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		names, _ := m.statement.Models() // only for the hint
		return sqlerr.New(ModelNotFound, "there is no model named %s", m.name).WithHint(sqlerr.DidYouMean(m.name, names))
	case errors.Is(err, fs.ErrExist):
		return sqlerr.New(ModelExists, "there is already a model named %s", m.name).WithHint("Use CREATE OR REPLACE MODEL.")
	}
	return m.statement.Session.Warehouse.Failure(err)
}
