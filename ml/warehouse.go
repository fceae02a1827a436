package ml

import (
	"context"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
)

// Publish keeps a model in the session's warehouse, in place of any of that name, for SQL's predict to use.
func Publish(ctx context.Context, s *sql.Session, name string, model Model) error {
	encoded, err := marshal(model)
	if err != nil {
		return err
	}
	return s.WriteModel(ctx, name, encoded, true)
}

// Lookup is like [Load] for a model in the session's warehouse. One that CREATE MODEL made is an *[SQLModel].
func Lookup[M Model](ctx context.Context, s *sql.Session, name string) (typed M, err error) {
	encoded, err := s.ReadModel(ctx, name)
	if err != nil {
		return typed, err
	}
	return unmarshalAs[M](encoded, name)
}

// modelOf returns the model that a call names, and that name.
func modelOf(call *sql.TableCall) (Model, string, error) {
	name, known := call.Values["model"].(string)
	if !known {
		return nil, "", sqlerr.New(sqlerr.Unsupported, "a prepared statement cannot take a model's name as a parameter, since its columns depend on it")
	}
	encoded, err := call.ReadModel(name)
	if err != nil {
		return nil, name, err
	}
	model, err := unmarshalAs[Model](encoded, name)
	return model, name, err
}

// planPredict is predict(model, input).
func planPredict(ctx context.Context, call *sql.TableCall) (*sql.DataFrame, error) {
	model, name, err := modelOf(call)
	if err != nil {
		return nil, err
	}
	input := call.Tables["input"]
	columns, err := input.Columns(ctx)
	if err != nil {
		return nil, err
	}
	for _, added := range addedBy(model) {
		for _, column := range columns {
			if strings.EqualFold(column, added) {
				return nil, sqlerr.New("COLUMN_ALREADY_EXISTS", "the model %s adds the column %s, which the table has already", name, column).
					WithHint("Rename it, or leave it out.")
			}
		}
	}
	return model.Transform(input), nil
}

// addedBy returns the columns that a model of CREATE MODEL sets.
func addedBy(model Model) []string {
	made, ok := model.(*SQLModel)
	if !ok {
		return nil
	}
	names := []string{assembledCol, probabilityCol}
	for _, o := range made.Options {
		if o[0] == "predictionCol" || o[0] == "probabilityCol" {
			names = append(names, o[1])
		}
	}
	return names
}

// planRecommend is recommend(model, n [, users]).
func planRecommend(_ context.Context, call *sql.TableCall) (*sql.DataFrame, error) {
	model, name, err := modelOf(call)
	if err != nil {
		return nil, err
	}
	als, ok := core(model).(*ALSModel)
	if !ok {
		return nil, sqlerr.New(invalidModel, "recommend needs a model of als, which %s is not", name)
	}
	n, known := call.Values["n"].(int32)
	if !known {
		n = 1 // the statement is only being described
	}
	if users := call.Tables["users"]; users != nil {
		return als.RecommendForUserSubset(users, int(n)), nil
	}
	return als.RecommendForAllUsers(call.Session, int(n)), nil
}

// core returns the model that another only wraps.
func core(model Transformer) Transformer {
	switch m := model.(type) {
	case *SQLModel:
		return core(m.Fitted)
	case *CrossValidatorModel:
		return core(m.Best)
	}
	return model
}
