package ml

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/sql"
)

func init() {
	sql.RegisterModelTrainer(sql.ModelTrainer{Fit: createModel, Describe: describeModel})
	model := sql.NameParam("model")
	sql.RegisterTableFunction(sql.TableFunction{Name: "predict", Plan: planPredict, Params: []sql.Param{model, sql.TableParam("input")}})
	sql.RegisterTableFunction(sql.TableFunction{
		Name: "recommend", Plan: planRecommend,
		Params: []sql.Param{model, sql.ConstantParam("n", types.Int), sql.TableParam("users").Optional()},
	})
}

// algorithms returns an estimator for each name that may follow USING.
func algorithms() map[string]Estimator {
	return map[string]Estimator{
		"kmeans":                   NewKMeans(),
		"linear_regression":        NewLinearRegression(),
		"logistic_regression":      NewLogisticRegression(),
		"random_forest_classifier": NewRandomForestClassifier(),
		"random_forest_regressor":  NewRandomForestRegressor(),
		"als":                      NewALS(),
	}
}

// The columns that an [SQLModel] needs for a while, and drops.
const (
	assembledCol   = "_assembled_features"
	probabilityCol = "_unwanted_probability"
)

// An SQLModel is what CREATE MODEL makes.
type SQLModel struct {
	Algorithm string
	// Options has the name and value of each, whether it was given or not.
	Options [][2]string
	// Inputs names the columns that make the features. It is empty if the fitted model reads its own.
	Inputs []string
	Fitted Transformer
}

// Transform adds the prediction, as the table function predict does.
func (m SQLModel) Transform(df *sql.DataFrame) *sql.DataFrame {
	return m.Fitted.Transform(m.assemble(df)).Drop(assembledCol, probabilityCol)
}

func (m *SQLModel) assemble(df *sql.DataFrame) *sql.DataFrame {
	if len(m.Inputs) == 0 {
		return df
	}
	return VectorAssembler{InputCols: m.Inputs, OutputCol: assembledCol}.Transform(df)
}

func (m *SQLModel) valid() bool {
	return m.Fitted != nil
}

// A creation is one CREATE MODEL.
type creation struct {
	SQLModel
	estimator Estimator
	seed      int64
	// options are the estimator's and the seed, by their names in lower case, as given has.
	options map[string]option
	given   map[string]string
	columns types.Schema
}

func createModel(ctx context.Context, algorithm string, given map[string]string, rows *sql.DataFrame) ([]byte, error) {
	c := &creation{given: maps.Clone(given), options: map[string]option{}}
	if err := c.chooseAlgorithm(algorithm); err != nil {
		return nil, err
	}
	options := append(optionsOf(c.estimator), option{name: "seed", value: reflect.ValueOf(&c.seed).Elem()})
	err := c.setOptions(options)
	if err == nil {
		c.columns, err = rows.Schema(ctx)
	}
	if err == nil {
		err = c.chooseColumns(ctx)
	}
	if err != nil {
		return nil, err
	}
	for _, o := range options {
		if value := o.String(); value != assembledCol && value != probabilityCol {
			c.Options = append(c.Options, [2]string{o.name, value})
		}
	}
	if c.Fitted, err = c.estimator.FitStage(ctx, c.assemble(rows), c.seed); err != nil {
		return nil, err
	}
	return marshal(&c.SQLModel)
}

// chooseAlgorithm takes a name with or without its underscores, so Spark's class names work too.
func (c *creation) chooseAlgorithm(wanted string) error {
	all := algorithms()
	for name, estimator := range all {
		if strings.ReplaceAll(name, "_", "") == strings.ReplaceAll(wanted, "_", "") {
			c.Algorithm, c.estimator = name, estimator
			return nil
		}
	}
	return sqlerr.New("ML_UNKNOWN_ALGORITHM", "there is no algorithm named %s", wanted).
		WithHint("The algorithms are " + strings.Join(slices.Sorted(maps.Keys(all)), ", ") + ".")
}

func (c *creation) setOptions(options []option) error {
	var names []string
	for _, o := range options {
		c.options[strings.ToLower(o.name)] = o
		names = append(names, o.name)
	}
	if label, short := c.given["label"]; short && c.options["labelcol"].name != "" {
		if _, long := c.given["labelcol"]; long {
			return sqlerr.New("DUPLICATE_KEY", "label is another name for labelCol, and both are given")
		}
		c.given["labelcol"] = label
		delete(c.given, "label")
	}
	for _, key := range slices.Sorted(maps.Keys(c.given)) {
		o, known := c.options[key]
		if !known {
			return sqlerr.New(invalidOption, "%s has no option %s", c.Algorithm, key).WithHint("Its options are " + strings.Join(names, ", ") + ".")
		}
		if err := o.set(c.given[key]); err != nil {
			return err
		}
	}
	return checkOptions(c.estimator)
}

// find returns the query's column of a name, in that letter case if there is one, or else -1.
func (c *creation) find(name string) int {
	if at := slices.IndexFunc(c.columns, func(f types.Field) bool { return f.Name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(c.columns, func(f types.Field) bool { return strings.EqualFold(f.Name, name) })
}

// claim points an option at the column that it names, and returns that.
func (c *creation) claim(key string) (int, error) {
	o := c.options[key]
	at := c.find(o.String())
	if at < 0 {
		return at, sqlerr.New("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "the query has no column named %s", o).
			WithHint("Select one AS " + types.QuoteIfNeeded(o.String()) + ", or name another with the option " + o.name + ".")
	}
	o.value.SetString(types.QuoteIfNeeded(c.columns[at].Name))
	return at, nil
}

// chooseColumns finds the label and the features among the query's columns.
func (c *creation) chooseColumns(ctx context.Context) (err error) {
	if als, ok := c.estimator.(*ALS); ok {
		if _, given := c.given["ratingcol"]; !given && c.find("rating") < 0 && c.find("label") >= 0 {
			als.RatingCol = "label"
		}
		for _, key := range []string{"usercol", "itemcol", "ratingcol"} {
			if _, err := c.claim(key); err != nil {
				return err
			}
		}
		return nil
	}
	if o, has := c.options["probabilitycol"]; has && c.given["probabilitycol"] == "" {
		o.value.SetString(probabilityCol)
	}
	label := c.find("label") // which is no feature even of k-means
	if _, supervised := c.options["labelcol"]; supervised {
		if label, err = c.claim("labelcol"); err != nil {
			return err
		}
	}
	_, named := c.given["featurescol"]
	if at := c.find("features"); named || at >= 0 && c.columns[at].Type.Kind == types.KindArray {
		_, err := c.claim("featurescol")
		return err
	}
	c.options["featurescol"].value.SetString(assembledCol)
	return c.chooseInputs(ctx, label)
}

// chooseInputs takes as features the numbers among the columns but for the label.
func (c *creation) chooseInputs(ctx context.Context, label int) error {
	var others []string
	for i, column := range c.columns {
		switch name := types.QuoteIfNeeded(column.Name); {
		case i == label:
		case data.IsNumber(column.Type):
			c.Inputs = append(c.Inputs, name)
		default:
			others = append(others, name)
		}
	}
	if len(c.Inputs) == 0 {
		return sqlerr.New(data.InvalidFeature, "the query has no features").
			WithHint("Select columns of numbers beside any label, or an array of them AS features.")
	}
	if len(others) > 0 {
		sqlerr.Warn(ctx, sqlerr.New("ML_UNUSED_COLUMNS", "these columns are not numbers, and so are not features: %s", strings.Join(others, ", ")))
	}
	return nil
}
