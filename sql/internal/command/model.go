package command

import (
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/ast"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/engine"
)

// model runs a statement about models.
func (r runner) model(node ast.Statement) (*report, error) {
	trainer := engine.Linked.Load().Trainer
	if trainer == nil {
		return nil, engine.NotLinked("a statement about models", "ml")
	}
	switch node := node.(type) {
	case *ast.CreateModel:
		return newReport(), r.createModel(trainer, node)
	case *ast.DropModel:
		return newReport(), r.dropModel(node)
	case *ast.ShowModels:
		names, err := r.Models()
		return listReport("model", matching(slices.Values(names), node.Pattern)), err
	}
	return r.describeModel(trainer, node.(*ast.DescribeModel))
}

func (r runner) createModel(trainer *engine.Trainer, create *ast.CreateModel) error {
	options := map[string]string{}
	for _, option := range create.Options {
		key := strings.ToLower(option.Key)
		if _, twice := options[key]; twice {
			return sqlerr.New("DUPLICATE_KEY", "%s is given twice", key).At(option.Pos)
		}
		options[key] = option.Value
	}
	file, err := r.ModelFile(create.Name.String())
	if err != nil {
		return err
	}
	if err := file.CheckWrite(create.Replace); err != nil {
		return unless(create.IfNotExists, engine.ModelExists, err)
	}
	rows, err := r.Analyze(create.Query)
	if err != nil {
		return err
	}
	model, err := trainer.Fit(r.Statement, create.Algorithm, options, rows)
	if err != nil {
		return err
	}
	return unless(create.IfNotExists, engine.ModelExists, file.Write(model, create.Replace))
}

func (r runner) dropModel(drop *ast.DropModel) error {
	file, err := r.ModelFile(drop.Name.String())
	if err != nil {
		return err
	}
	return unless(drop.IfExists, engine.ModelNotFound, file.Remove())
}

func (r runner) describeModel(trainer *engine.Trainer, describe *ast.DescribeModel) (*report, error) {
	file, err := r.ModelFile(describe.Name.String())
	if err != nil {
		return nil, err
	}
	model, err := file.Read()
	if err != nil {
		return nil, err
	}
	properties, err := trainer.Describe(model)
	shown := newReport("property", "value")
	for _, property := range properties {
		shown.add(property[:]...)
	}
	return shown, err
}

// unless returns err, unless the statement allows for one of its class.
func unless(allowed bool, class sqlerr.Class, err error) error {
	if allowed && sqlerr.ClassOf(err) == class {
		return nil
	}
	return err
}
