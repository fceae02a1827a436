package logic

import (
	"runtime/debug"
	"strings"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/simd"
)

// sparkVersion is the release of Spark whose answers gosql gives.
const sparkVersion = "4.1.2"

func sessionFunctions() []function.Def {
	return []function.Def{
		sessionText("current_catalog", "Returns the name of the current catalog.",
			function.Shows("current_catalog()", "spark_catalog"), func(s *catalyst.Session) string { return s.Catalog }),
		sessionText("current_database", "Returns the name of the current database.",
			function.Shows("current_database()", "default"), func(s *catalyst.Session) string { return s.Database }, "current_schema"),
		sessionText("current_user", "Returns the name of the session's user.",
			function.Shows("current_user() = session_user()", "true"), func(s *catalyst.Session) string { return s.User }, "user", "session_user"),
		sessionText("version", "Returns the release of Spark whose answers gosql gives, a space, and the revision that gosql was built from.",
			function.Shows("left(version(), 3)", "4.1"), func(*catalyst.Session) string { return sparkVersion + " " + revision() }),
		{
			Name:       expr.OpFileName,
			Usage:      "input_file_name()",
			Doc:        "Returns the URI of the file that the row was read from, or the empty string if there is none.",
			Examples:   function.Shows("length(input_file_name())", "0"),
			Volatile:   true,
			Infallible: true,
			// The optimizer replaces every call that has a file.
			Overloads: []function.Overload{{Result: types.String, Kernel: func(out *columnar.Vector, _ []*columnar.Vector) error {
				out.Alias(columnar.StringValue("").Repeat(out.Len()))
				return nil
			}}},
		},
		{
			Name:       "spark_partition_id",
			Usage:      "spark_partition_id()",
			Doc:        "Returns the number of the partition that the row is in.",
			Examples:   function.Shows("spark_partition_id()", "0"),
			Volatile:   true,
			Infallible: true,
			Overloads:  []function.Overload{{Result: types.Int, Compile: compilePartitionID}},
		},
		{
			Name:       "monotonically_increasing_id",
			Usage:      "monotonically_increasing_id()",
			Doc:        "Returns a number that is unique and grows from row to row: the partition times 2^33, plus the row's place in it.",
			Examples:   function.Shows("monotonically_increasing_id()", "0"),
			Volatile:   true,
			Infallible: true,
			Overloads:  []function.Overload{{Result: types.BigInt, Compile: compileRowID}},
		},
		{
			Name:       "uuid",
			Usage:      "uuid([seed])",
			Doc:        "Returns a random version 4 UUID as 36 characters. A seed makes the sequence of each partition repeatable.",
			Examples:   []function.Example{{SQL: "length(uuid())", Want: "36"}, {SQL: "uuid(1)", Want: "1ced31d7-59ef-4bbc-aaf6-d506ef49e4d2"}},
			Volatile:   true,
			Infallible: true,
			Bind:       bindUUID,
			Compile:    compileUUID,
		},
	}
}

// sessionText declares a function whose result is fixed when the statement is bound.
func sessionText(name, doc string, examples []function.Example, get func(*catalyst.Session) string, aliases ...string) function.Def {
	return function.Def{
		Name:     name,
		Aliases:  aliases,
		Usage:    name + "()",
		Doc:      doc,
		Examples: examples,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(0, 0)
			return expr.Text(get(b.Session)), nil
		},
	}
}

// revision returns the commit that the program was built from, or zeros if the build recorded none.
func revision() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return strings.Repeat("0", 40)
}

func compilePartitionID(site *function.Site) (function.Kernel, error) {
	return func(out *columnar.Vector, _ []*columnar.Vector) error {
		simd.Fill(columnar.Values[int32](out), int32(site.Partition))
		return nil
	}, nil
}

func compileRowID(site *function.Site) (function.Kernel, error) {
	next := int64(site.Partition) << 33
	return func(out *columnar.Vector, _ []*columnar.Vector) error {
		ids := columnar.Values[int64](out)
		for i := range ids {
			ids[i] = next + int64(i)
		}
		next += int64(len(ids))
		return nil
	}, nil
}
