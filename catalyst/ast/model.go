package ast

// A CreateModel fits a model to the rows of Query, and stores it.
type CreateModel struct {
	At
	Name                 Name
	Replace, IfNotExists bool
	// Algorithm is in lower case.
	Algorithm string
	Options   []Property
	Query     Query
}

// A DropModel removes a stored model.
type DropModel struct {
	At
	Name     Name
	IfExists bool
}

// A ShowModels lists the stored models.
type ShowModels struct {
	At
	// Pattern is nil for all.
	Pattern *string
}

// A DescribeModel shows the properties of a stored model.
type DescribeModel struct {
	At
	Name Name
}

func (*CreateModel) statement()   {}
func (*DropModel) statement()     {}
func (*ShowModels) statement()    {}
func (*DescribeModel) statement() {}
