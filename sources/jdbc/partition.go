package jdbc

import (
	"math/bits"
	"strconv"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

const maxPartitions = 10_000

// partitioning has the options that divide a scan by ranges of one column.
type partitioning struct {
	column, lower, upper string
	count                int64
}

func readPartitioning(options *sources.Options) (partitioning, error) {
	p := partitioning{
		column: options.String("partitionColumn", ""),
		lower:  options.String("lowerBound", ""),
		upper:  options.String("upperBound", ""),
		count:  options.Int("numPartitions", 0),
	}
	if p.count < 0 || p.count > maxPartitions {
		options.Reject("numPartitions", "from 1 to "+strconv.Itoa(maxPartitions))
	}
	if p.column+p.lower+p.upper != "" && (p.column == "" || p.lower == "" || p.upper == "" || p.count == 0) && options.Err() == nil {
		return p, sqlerr.New("INVALID_OPTIONS", "the options partitionColumn, lowerBound, upperBound and numPartitions go together")
	}
	return p, nil
}

// cuts returns the ascending values at which one partition of c ends and the next starts.
func (p partitioning) cuts(c *Column) ([]columnar.Value, error) {
	t, parse := types.BigInt, parseWhole
	switch {
	case c.Converted || !c.Type.IsNumeric() && !c.Type.IsDatetime():
		return nil, sqlerr.New("INVALID_OPTIONS", "partitionColumn %s is %s; it must be a number, a date or a timestamp", c.Name, c.Native)
	case c.Type.Kind == types.KindDate:
		t, parse = c.Type, parseDay
	case c.Wall:
		t, parse = types.TimestampNTZ, datetime.ParseLocal
	case c.Type.IsDatetime():
		t, parse = c.Type, datetime.NewClock(c.Zone).ParseTimestamp
	}
	lower, lowerOK := parse(p.lower)
	upper, upperOK := parse(p.upper)
	if !lowerOK || !upperOK || lower > upper {
		return nil, sqlerr.New("INVALID_OPTIONS", "lowerBound %q and upperBound %q must be %s values in ascending order", p.lower, p.upper, t.SQL())
	}
	span := uint64(upper - lower)
	parts := min(uint64(p.count), span)
	var cuts []columnar.Value
	for i := uint64(1); i < parts; i++ {
		high, low := bits.Mul64(span, i)
		step, _ := bits.Div64(high, low, parts)
		cuts = append(cuts, columnar.IntValue(t, lower+int64(step)))
	}
	return cuts, nil
}

func parseWhole(text string) (int64, bool) {
	x, err := strconv.ParseInt(text, 10, 64)
	return x, err == nil
}

func parseDay(text string) (int64, bool) {
	day, ok := datetime.ParseDate(text)
	return int64(day), ok
}
