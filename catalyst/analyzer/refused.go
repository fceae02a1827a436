package analyzer

import (
	"path"

	"github.com/gosql/gosql/internal/sqlerr"
)

// leftOut lists the functions of Spark that gosql does not have, as patterns, by the feature that they belong to.
var leftOut = []struct {
	feature  string
	patterns []string
}{
	{"sketches", []string{"approx_top_k*", "count_min_sketch", "hll_*", "kll_*", "theta_*"}},
	{"collations", []string{"collate", "collation", "collations"}},
	{"TIME type", []string{"current_time", "make_time", "time", "time_diff", "time_trunc", "to_time", "try_to_time"}},
	{"JVM", []string{"java_method", "reflect", "try_reflect"}},
	{"Avro or Protobuf", []string{"*_avro", "*_protobuf"}},
	{"spatial types", []string{"st_*"}},
	{"input blocks", []string{"input_file_block_*"}},
	{"list of keywords", []string{"sql_keywords"}},
}

// refuseLeftOut tells a function that gosql lacks from a misspelled one.
func refuseLeftOut(name string, pos sqlerr.Pos) {
	for _, group := range leftOut {
		for _, pattern := range group.patterns {
			if matches, _ := path.Match(pattern, name); matches { // the patterns are well formed
				fail(pos, sqlerr.Unsupported, "%s is not supported: gosql has no %s", name, group.feature)
			}
		}
	}
}

// namesakeHint says what to write for a function that other engines have, or returns "".
func namesakeHint(name string) string {
	switch name {
	case "read_csv", "read_csv_auto", "read_json", "read_json_auto", "read_ndjson", "read_parquet", "read_text", "read_files":
		return "A path in quotes is a table, as in FROM 'sales.csv' WITH (sep ';')."
	case "strftime":
		return "Use date_format(t, 'yyyy-MM-dd')."
	case "strptime", "str_to_date":
		return "Use to_date(text, 'dd.MM.yyyy'), or to_timestamp."
	case "json_extract", "json_extract_string", "json_value":
		return "Use get_json_object(text, '$.key')."
	case "unnest":
		return "Use explode."
	case "generate_series":
		return "Use range(start, end), or explode(sequence(start, stop))."
	}
	return ""
}
