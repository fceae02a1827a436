package ml

import (
	"fmt"
	"strings"
)

// properties are the rows of DESCRIBE MODEL.
type properties [][2]string

// add adds a value. Numbers have all their digits, and their lists are spelled as in JSON.
func (p *properties) add(name string, value any) {
	text := fmt.Sprint(value)
	switch value.(type) {
	case []float64, [][]float64, []int64:
		text = strings.ReplaceAll(text, " ", ", ")
	}
	*p = append(*p, [2]string{name, text})
}

func describeModel(encoded []byte) ([][2]string, error) {
	model, err := unmarshalAs[Model](encoded, "to describe")
	if err != nil {
		return nil, err
	}
	p := properties{{"algorithm", kindOf(model)}}
	if made, ok := model.(*SQLModel); ok {
		p[0][1] = made.Algorithm
		if len(made.Inputs) > 0 {
			p.add("features", strings.Join(made.Inputs, ", "))
		}
		p = append(p, made.Options...)
	}
	p.addFindings(core(model))
	return p, nil
}

// addFindings adds what training found.
func (p *properties) addFindings(model Transformer) {
	if trained, ok := model.(interface{ training() Training }); ok {
		p.add("iterations", trained.training().Iterations)
		p.add("converged", trained.training().Converged)
	}
	switch m := model.(type) {
	case *KMeansModel:
		p.add("cost", m.Cost)
		p.add("clusterSizes", m.Sizes)
		p.add("centers", m.Centers)
	case *LinearRegressionModel:
		p.add("rmse", m.RMSE)
		p.add("coefficients", m.Coefficients)
		p.add("intercept", m.Intercept)
	case *LogisticRegressionModel:
		p.addClasses(m.Classes)
		p.add("objective", m.Objective)
		p.add("coefficients", m.Coefficients)
		p.add("intercept", m.Intercepts)
	case *RandomForestClassifierModel:
		p.addClasses(m.Classes)
		p.addForest(&m.Forest)
	case *RandomForestRegressorModel:
		p.addForest(&m.Forest)
	case *ALSModel:
		p.add("users", len(m.Users.IDs))
		p.add("items", len(m.Items.IDs))
	case *PipelineModel:
		for _, stage := range m.Stages {
			p.add("stage", kindOf(stage))
			p.addFindings(core(stage))
		}
	}
}

func (p *properties) addClasses(c Classes) {
	var labels []string
	for _, name := range c.Names {
		labels = append(labels, fmt.Sprintf("%q", name))
	}
	for _, value := range c.Values {
		if c.Boolean {
			labels = append(labels, fmt.Sprint(value != 0))
		} else {
			labels = append(labels, fmt.Sprintf("%.0f", value))
		}
	}
	p.add("classes", "["+strings.Join(labels, ", ")+"]")
}

func (p *properties) addForest(f *Forest) {
	nodes := 0
	for _, tree := range f.Trees {
		nodes += len(tree.Left)
	}
	p.add("totalNumNodes", nodes)
	p.add("featureImportances", f.FeatureImportances)
}
