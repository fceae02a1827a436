package temporal

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/datetime"
)

// defaultPattern is the pattern of the functions of Unix time.
const defaultPattern = "yyyy-MM-dd HH:mm:ss"

func formatFunctions() []function.Def {
	return []function.Def{{
		Name: "date_format", Usage: "date_format(timestamp, pattern)", UsesZone: true,
		Doc:      "Writes a date or a timestamp by a datetime pattern, such as yyyy-MM-dd HH:mm:ss.SSS.",
		Examples: function.Shows("date_format(TIMESTAMP '2031-05-09 17:42:08', 'EEE d MMM yy, h:mm a')", "Fri 9 May 31, 5:42 PM"),
		Overloads: []function.Overload{
			{Params: function.Takes(types.Timestamp, types.String), Result: types.String, Compile: compileDateFormat},
		},
	}, {
		Name: "from_unixtime", Usage: "from_unixtime(seconds[, pattern])",
		Doc:      "Writes the instant that is seconds after 1970-01-01 UTC by a datetime pattern, " + defaultPattern + " by default.",
		Examples: function.Shows("from_unixtime(2000000000, 'yyyy/MM')", "2033/05"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, 2)
			b.Expect(0, types.BigInt)
			args := append(b.Args, expr.Text(defaultPattern))
			return b.Apply("date_format", b.Apply("timestamp_seconds", args[0]), args[1]), nil
		},
	}}
}

func compileDateFormat(site *function.Site) (function.Kernel, error) {
	clock := datetime.NewClock(site.Location)
	compile := function.Remembered(datetime.FormatPattern)
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		instants := columnar.Values[int64](args[0])
		return function.EachRun(out, args[1], func(text string, from, to int) error {
			pattern, err := compile(text)
			for i := from; i < to && err == nil; i++ {
				if out.IsNull(i) {
					continue
				}
				var heap []byte
				if heap, err = pattern.Append(out.Heap(), clock, instants[i]); err == nil {
					out.SetAppended(i, heap)
				}
			}
			return err
		})
	}, nil
}
