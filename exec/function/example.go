package function

import "strings"

// Query returns the example as a whole query.
func (e Example) Query() string {
	if strings.HasPrefix(e.SQL, "SELECT") {
		return e.SQL
	}
	return "SELECT " + e.SQL
}
