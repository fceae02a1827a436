package columnar

// Statistics describe a table for the planner. They are estimates: no answer may depend on them.
type Statistics struct {
	Rows float64
	// Columns has an entry for each column that was asked about.
	Columns []ColumnStatistics
}

// ColumnStatistics describe one column. The zero value knows nothing.
type ColumnStatistics struct {
	// Min and Max have a nil Type when they are unknown.
	Min, Max Value
	// Nulls is the number of NULL rows.
	Nulls float64
	// Distinct is the number of different values, or 0 if unknown.
	Distinct float64
}
