package parquet

import (
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/internal/sqlerr"
)

// firstGregorianDay is 15 October 1582, in days from 1970.
const firstGregorianDay = -141_427

// calendars reports whether Spark wrote the file in its old calendar, which is Julian before that day.
// It did so by default until 3.0, and for INT96 until 3.1.
func (f *file) calendars() (julian, julianInt96 bool) {
	version, bySpark := f.property("org.apache.spark.version")
	_, julian = f.property("org.apache.spark.legacyDateTime")
	_, julianInt96 = f.property("org.apache.spark.legacyINT96")
	return julian || bySpark && version < "3.0", julianInt96 || bySpark && version < "3.1"
}

// fromJulian returns l for a date or a timestamp in the old calendar. An early date keeps its year,
// month and day. An early timestamp depends on the writer's time zone as well, and is refused.
func (l logical) fromJulian() logical {
	then := func(first converter) converter {
		return func(out, in *columnar.Vector) error {
			if first == nil {
				copy(out.Slots(), in.Slots())
			} else if err := first(out, in); err != nil {
				return err
			}
			return rebase(out)
		}
	}
	if l.convertBound != nil {
		l.convertBound = then(l.convertBound)
	}
	l.convert = then(l.convert)
	return l
}

func rebase(v *columnar.Vector) error {
	const day = 24 * time.Hour
	if v.Layout() == columnar.LayoutInt64 {
		if lo, _ := v.Bounds(); lo < (firstGregorianDay+1)*day.Microseconds() {
			return sqlerr.New("INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME",
				"it holds a timestamp before October 1582 in Spark's old calendar, which is not supported").
				WithHint("Write the file again with Spark 4.")
		}
		return nil
	}
	days := columnar.Values[int32](v)
	for i, x := range days {
		if x >= firstGregorianDay {
			continue
		}
		// Julian years repeat every four, as ours do from 1 March 2000, which was Julian 17 February.
		const cycle, march2000 = 4*365 + 1, 11_017
		since := int(x) - march2000 - 13
		within := (since%cycle + cycle) % cycle
		year, month, date := time.Date(2000, time.March, 1+within, 0, 0, 0, 0, time.UTC).Date()
		days[i] = int32(time.Date(year+(since-within)/cycle*4, month, date, 0, 0, 0, 0, time.UTC).Unix() / int64(day.Seconds()))
	}
	return nil
}
