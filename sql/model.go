package sql

import (
	"context"

	"github.com/gosql/gosql/sql/internal/engine"
)

// A ModelTrainer gives CREATE MODEL and DESCRIBE MODEL their meaning. Package ml registers one.
// The session keeps each model, as the bytes that Fit returns, in its warehouse.
type ModelTrainer struct {
	// Fit trains a model. The algorithm and the keys of options are in lower case, and it must refuse
	// any that it does not know. It is called only once the name is known to be free and writable.
	Fit func(ctx context.Context, algorithm string, options map[string]string, rows *DataFrame) (model []byte, err error)
	// Describe returns the rows of DESCRIBE MODEL: the name and value of each property.
	Describe func(model []byte) (properties [][2]string, err error)
}

// RegisterModelTrainer sets the trainer of every session. It is for a package's initialization.
func RegisterModelTrainer(trainer ModelTrainer) {
	fit := func(statement *engine.Statement, algorithm string, options map[string]string, rows *engine.Query) (model []byte, err error) {
		ctx, finish := engine.WithTimeout(statement.Context, statement.Settings.StatementTimeout)
		defer finish(&err)
		df := sessionOf(statement).frameOf(statement, rows, "CREATE MODEL USING "+algorithm)
		model, err = trainer.Fit(ctx, algorithm, options, df)
		return model, libraryError(algorithm, err)
	}
	_ = engine.Linked.Update(func(library *engine.Library) error { // this change cannot fail
		library.Trainer = &engine.Trainer{Fit: fit, Describe: trainer.Describe}
		return nil
	})
}

// ReadModel returns a model of the warehouse, or an error of the class MODEL_NOT_FOUND.
func (s *Session) ReadModel(ctx context.Context, name string) ([]byte, error) {
	return readModel(s.inner.Begin(ctx, engine.Parameters{}), name)
}

// ReadModel is like [Session.ReadModel], and makes a cached table over the call follow changes to the model.
func (c *TableCall) ReadModel(name string) ([]byte, error) {
	return readModel(c.statement, name)
}

func readModel(statement *engine.Statement, name string) ([]byte, error) {
	file, err := statement.ModelFile(name)
	if err != nil {
		return nil, err
	}
	return file.Read()
}

// WriteModel stores a model in the warehouse, whole or not at all, as CREATE MODEL does.
// Unless replace is set, a name that is taken is an error of the class MODEL_ALREADY_EXISTS.
func (s *Session) WriteModel(ctx context.Context, name string, model []byte, replace bool) error {
	file, err := s.inner.Begin(ctx, engine.Parameters{}).ModelFile(name)
	if err != nil {
		return err
	}
	return file.Write(model, replace)
}
