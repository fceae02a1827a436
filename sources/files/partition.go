package files

import (
	"fmt"
	"math"
	"net/url"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/text"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/commit"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/decimal"
	"github.com/gosql/gosql/internal/fs"
	"github.com/gosql/gosql/internal/sqlerr"
)

// nullPartition is how a folder's name spells NULL.
const nullPartition = "__HIVE_DEFAULT_PARTITION__"

// partitions are the columns that the folders of some files name, as in year=2024/month=1.
type partitions struct {
	columns types.Schema
	// values has the value of each column for each file.
	values [][]columnar.Value
}

func indexOf(schema types.Schema, name string) int {
	return slices.IndexFunc(schema, func(f types.Field) bool { return strings.EqualFold(f.Name, name) })
}

func (p *partitions) names() []string {
	var names []string
	for _, column := range p.columns {
		names = append(names, column.Name)
	}
	return names
}

// without returns the columns of schema that are stored in the files.
func (p *partitions) without(schema types.Schema) types.Schema {
	return slices.DeleteFunc(slices.Clone(schema), func(f types.Field) bool { return indexOf(p.columns, f.Name) >= 0 })
}

// splitPartition returns the names and the unescaped values in the path of a folder.
func splitPartition(folder string) (names, values []string) {
	for segment := range strings.SplitSeq(folder, "/") {
		if name, value, ok := strings.Cut(segment, "="); ok && name != "" {
			names, values = append(names, unescape(name)), append(values, unescape(value))
		}
	}
	return names, values
}

// unescape leaves text alone if its percent signs are not escapes.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func escape(text string) string {
	var escaped strings.Builder
	for i, c := range []byte(text) {
		// Windows refuses some more, and would drop a dot or a space from the end of a name.
		refused := runtime.GOOS == "windows" && (strings.IndexByte("<>|", c) >= 0 || i == len(text)-1 && (c == '.' || c == ' '))
		if refused || c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

// partitions reads the partition columns from the names of files.
func (s *Source) partitions(files []commit.File) (*partitions, error) {
	p := &partitions{values: make([][]columnar.Value, len(files))}
	if s.Options.Bool("recursiveFileLookup", false) || s.Stored && len(s.PartitionBy) == 0 {
		return p, nil
	}
	names, texts, err := s.partitionTexts(files)
	if err != nil {
		return nil, err
	}
	for c, name := range names {
		column := types.Field{Name: name}
		if at := indexOf(s.Schema, name); at >= 0 {
			column = s.Schema[at]
		} else {
			column.Type = inferPartitionType(texts, c)
		}
		p.columns = append(p.columns, column)
		for i, file := range files {
			value, ok := parsePartitionValue(texts[i][c], column.Type, s.Options.Zone)
			if !ok {
				return nil, sqlerr.New("INVALID_PARTITION_VALUE", "%s has %q for %s, which is not a value of %s",
					file.Path, texts[i][c], name, column.Type.SQL())
			}
			p.values[i] = append(p.values[i], value)
		}
	}
	return p, nil
}

// partitionTexts returns the names of the partition columns, and their texts for each file.
func (s *Source) partitionTexts(files []commit.File) (names []string, texts [][]string, err error) {
	base, hasBase := s.Options.Lookup("basePath")
	names = s.PartitionBy
	for i, file := range files {
		name := file.Name
		if hasBase {
			if name, err = below(base, file.Path); err != nil {
				return nil, nil, err
			}
		}
		own, values := splitPartition(path.Dir(name))
		if i == 0 && !s.Stored {
			names = own
		}
		if !slices.EqualFunc(own, names, strings.EqualFold) {
			return nil, nil, sqlerr.New("CONFLICTING_PARTITION_COLUMN_NAMES", "%s is partitioned by (%s), and the table by (%s)",
				file.Path, strings.Join(own, ", "), strings.Join(names, ", ")).
				WithHint("Move the file, or set the option recursiveFileLookup to read no columns from folder names.")
		}
		texts = append(texts, values)
	}
	return names, texts, nil
}

// inferPartitionType returns the first type that prints every value of a column just as it is
// written, so that 007 and 1.50 stay what they are.
func inferPartitionType(texts [][]string, column int) *types.Type {
	distinct := map[string]bool{}
	for _, row := range texts {
		distinct[row[column]] = true
	}
	delete(distinct, nullPartition)
	candidates := []*types.Type{types.Int, types.BigInt, types.Decimal(types.MaxPrecision, 0), types.Double, types.Date}
	for written := range distinct {
		candidates = slices.DeleteFunc(candidates, func(t *types.Type) bool {
			value, ok := parsePartitionValue(written, t, time.UTC)
			return !ok || value.Null || text.Format(value, text.Cast, time.UTC) != written || math.IsNaN(value.Float) || math.IsInf(value.Float, 0)
		})
	}
	if len(candidates) == 0 || len(distinct) == 0 {
		return types.String
	}
	return candidates[0]
}

// parsePartitionValue reads a value of type t from a folder's name, and reports whether it is one.
func parsePartitionValue(written string, t *types.Type, zone *time.Location) (x columnar.Value, ok bool) {
	x.Type = t
	if written == nullPartition || written == "" && t.Kind != types.KindString && t.Kind != types.KindBinary {
		return columnar.NullValue(t), true
	}
	switch t.Kind {
	case types.KindString, types.KindBinary:
		x.Text, ok = written, true
	case types.KindBoolean:
		truth, ok := text.ParseBool([]byte(written))
		return columnar.BoolValue(truth), ok
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt:
		x.Int, ok = text.ParseInt([]byte(written))
		unused := 64 - 8<<(t.Kind-types.KindTinyInt)
		ok = ok && x.Int<<unused>>unused == x.Int
	case types.KindFloat:
		var narrow float32
		narrow, ok = text.ParseFloat([]byte(written))
		x.Float = float64(narrow)
	case types.KindDouble:
		x.Float, ok = text.ParseDouble([]byte(written))
	case types.KindDecimal:
		x.Decimal, ok = parseDecimal(written, t)
	case types.KindDate:
		var days int32
		days, ok = datetime.ParseDate(written)
		x.Int = int64(days)
	case types.KindTimestampNTZ:
		x.Int, ok = datetime.ParseLocal(written)
	case types.KindTimestamp:
		x.Int, ok = datetime.NewClock(zone).ParseTimestamp(written)
	}
	return x, ok
}

// parseDecimal refuses digits that t would round away.
func parseDecimal(written string, t *types.Type) (decimal.Int128, bool) {
	_, fraction, _ := strings.Cut(written, ".")
	x, err := decimal.Parse(written, t.Scale)
	return x, err == nil && x.FitsPrecision(t.Precision) && (len(strings.TrimRight(fraction, "0")) <= t.Scale || strings.ContainsAny(fraction, "eE"))
}

// PartitionSegment returns the name of the folder for one value of a partition column.
// A timestamp carries its zone, so that it is the same instant in any session.
func PartitionSegment(name string, x columnar.Value) (string, error) {
	written := nullPartition
	switch {
	case x.Null:
	case x.Type.Kind == types.KindString || x.Type.Kind == types.KindBinary:
		written = x.Text
		if written == nullPartition {
			return "", sqlerr.New("INVALID_PARTITION_VALUE", "%s cannot be %s, which is how a folder's name spells NULL", name, written)
		}
	case x.Type.Kind == types.KindTimestamp:
		written = text.Format(x, text.Cast, time.UTC) + "Z"
	default:
		written = text.Format(x, text.Cast, time.UTC)
	}
	name = escape(name)
	if strings.HasPrefix(name, ".") {
		name = "%2E" + name[1:] // a folder whose name starts with a dot is hidden
	}
	const maxName = 255
	segment := name + "=" + escape(written)
	if len(segment) > maxName {
		return "", sqlerr.New("INVALID_PARTITION_VALUE", "a value of %s makes a folder name of %d bytes, and the limit is %d", name, len(segment), maxName)
	}
	return segment, nil
}

// below returns the path of file relative to the folder base.
func below(base, file string) (string, error) {
	system, folder, err := fs.Resolve(base)
	if _, local := system.(fs.Local); local {
		if folder, err = fs.Absolute(folder); err == nil {
			file, err = fs.Absolute(file)
		}
	}
	name, inside := strings.CutPrefix(file, strings.TrimSuffix(folder, "/")+"/")
	if err == nil && !inside {
		err = sqlerr.New("INVALID_OPTIONS", "%s is not below the basePath %s", file, base)
	}
	return name, err
}
