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
