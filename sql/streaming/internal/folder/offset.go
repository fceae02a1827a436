package folder

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/streaming/internal/connector"
)

// An offset is the end of a batch of files. Its text is the count, the horizon if there is one, and the quoted names.
type offset struct {
	// count is the number of files that have been read.
	count int64
	// horizon is the time, in microseconds, up to which files are too old to be read or remembered.
	horizon int64
	// names are the files of the batch.
	names []string
}

const noHorizon = math.MinInt64

func (o offset) text() connector.Offset {
	text := strconv.AppendInt(nil, o.count, 10)
	if o.horizon != noHorizon {
		text = fmt.Appendf(text, "@%d", o.horizon)
	}
	for _, name := range o.names {
		text = strconv.AppendQuote(append(text, ' '), name)
	}
	return connector.Offset(text)
}

func parseOffset(text connector.Offset) (o offset, err error) {
	head, rest, _ := strings.Cut(string(text), " ")
	count, horizon, bounded := strings.Cut(head, "@")
	o.horizon = noHorizon
	if o.count, err = strconv.ParseInt(count, 10, 64); err == nil && bounded {
		o.horizon, err = strconv.ParseInt(horizon, 10, 64)
	}
	for err == nil && rest != "" {
		var quoted, name string
		if quoted, err = strconv.QuotedPrefix(rest); err == nil {
			name, err = strconv.Unquote(quoted)
		}
		o.names = append(o.names, name)
		rest = strings.TrimPrefix(rest[len(quoted):], " ")
	}
	if err != nil {
		return o, sqlerr.New("CORRUPTED_METADATA", "%.80q is not an offset of files", text)
	}
	return o, nil
}
