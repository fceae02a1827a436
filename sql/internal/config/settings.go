package config

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/dialect"
)

// TimeZone is the key of the session's time zone.
const TimeZone = "spark.sql.session.timeZone"

const (
	recursionLevels    = "spark.sql.cteRecursionLevelLimit"
	broadcastThreshold = "spark.sql.autoBroadcastJoinThreshold"
)

// maxPartitions keeps a mistyped number from making millions of tasks.
const maxPartitions = 100_000

// A Setting declares one key.
type Setting struct {
	Key, Default, Doc string
	// semantic marks a setting that changes what a query means.
	semantic bool
	apply    func(s *Settings, value string) error
}

var known = sync.OnceValue(func() []Setting {
	semantic := []Setting{
		{Key: TimeZone, Default: LocalZone(), Doc: "The zone in which timestamps are read and shown.", apply: setZone},
		{Key: "gosql.dialect", Default: dialect.Spark.Name, Doc: "The dialect of SQL that statements are written in.", apply: setDialect},
		flag("spark.sql.ansi.enabled", true, "Overflow and malformed input are errors, not NULL or wrapped values.", func(s *Settings, on bool) {
			s.Binding.Mode = expr.Legacy
			if on {
				s.Binding.Mode = expr.ANSI
			}
		}),
		flag("spark.sql.caseSensitive", false, "Column names match only in the same letter case.",
			func(s *Settings, on bool) { s.Binding.CaseSensitive = on }),
		flag("spark.sql.decimalOperations.allowPrecisionLoss", true, "A decimal result past 38 digits gives up digits after the point, not whole ones.",
			func(s *Settings, on bool) { s.Binding.KeepDecimalScale = !on }),
		flag("spark.sql.groupByAliases", true, "GROUP BY can use the aliases of the select list.",
			func(s *Settings, on bool) { s.Binding.NoGroupByAliases = !on }),
		flag("spark.sql.groupByOrdinal", true, "A number in GROUP BY is a position in the select list.",
			func(s *Settings, on bool) { s.Binding.NoGroupByOrdinals = !on }),
		flag("spark.sql.orderByOrdinal", true, "A number in ORDER BY is a position in the select list.",
			func(s *Settings, on bool) { s.Binding.NoOrderByOrdinals = !on }),
		flag("spark.sql.ansi.doubleQuotedIdentifiers", false, "In ANSI mode, double quotes enclose a name, not a string.",
			func(s *Settings, on bool) { s.doubleQuotedNames = on }),
		flag("spark.sql.parser.escapedStringLiterals", false, "Backslashes in string literals are kept as they are.",
			func(s *Settings, on bool) { s.Parser.EscapedStringLiterals = on }),
		flag("spark.sql.function.concatBinaryAsString", false, "concat of binary values is a string.",
			func(s *Settings, on bool) { s.Binding.ConcatAsString = on }),
		flag("spark.sql.function.eltOutputAsString", false, "elt of binary values is a string.",
			func(s *Settings, on bool) { s.Binding.EltAsString = on }),
		choice("spark.sql.mapKeyDedupPolicy", "What becomes of a key that a new map has twice.", []string{"EXCEPTION", "LAST_WIN"},
			func(s *Settings, policy string) { s.Binding.LastKeyWins = policy == "LAST_WIN" }),
		choice("spark.sql.timestampType", "What the type TIMESTAMP means.", []string{"TIMESTAMP_LTZ", "TIMESTAMP_NTZ"}, func(s *Settings, name string) {
			s.Binding.Timestamp = types.Timestamp
			s.Parser.TimestampNTZ = name == "TIMESTAMP_NTZ"
			if s.Parser.TimestampNTZ {
				s.Binding.Timestamp = types.TimestampNTZ
			}
		}),
	}
	for i := range semantic {
		semantic[i].semantic = true
	}
	return slices.Concat(semantic, operational(), fixed(), storage())
})

func operational() []Setting {
	setPartitions := func(s *Settings, n int) { s.Partitions = n }
	return []Setting{
		choice("spark.sql.sources.default", "The format of a table made without USING.", []string{"parquet", "csv", "json", "text"},
			func(s *Settings, name string) { s.DefaultFormat = name }),
		choice("spark.sql.sources.partitionOverwriteMode", "Whether INSERT OVERWRITE replaces all matching partitions, or only those that it writes.",
			[]string{"STATIC", "DYNAMIC"}, func(s *Settings, mode string) { s.DynamicOverwrite = mode == "DYNAMIC" }),
		choice("spark.sql.parquet.compression.codec", "The compression of Parquet files written without that option.",
			[]string{"snappy", "zstd", "gzip", "lz4_raw", "brotli", "none", "uncompressed"}, func(s *Settings, codec string) { s.ParquetCodec = codec }),
		number("spark.sql.files.maxRecordsPerFile", 0, 0, math.MaxInt32, "The most rows in a written file, or 0 for any number.",
			func(s *Settings, n int) { s.MaxRecordsPerFile = n }),
		number("spark.sql.shuffle.partitions", 0, 0, maxPartitions, "Another name for gosql.partitions.", setPartitions),
		{Key: broadcastThreshold, Default: "256m", Doc: "On a cluster, the largest side of a join that is sent to every executor, or -1 for none.", apply: setBroadcastBytes},
		number(recursionLevels, 100, -1, math.MaxInt32, "The most levels of a recursive query, or -1 for any number.",
			func(s *Settings, n int) { s.RecursionLevels = int64(n) }),
		number("spark.sql.cteRecursionRowLimit", 1_000_000, -1, math.MaxInt32, "The most rows of a recursive query, or -1 for any number.",
			func(s *Settings, n int) { s.RecursionRows = int64(n) }),
		number("gosql.partitions", 0, 0, maxPartitions, "The number of partitions of a stage, or 0 for a few a core.", setPartitions),
		number("gosql.batchSize", columnar.BatchSize, 1, 1<<20, "The number of rows that operators handle at a time.",
			func(s *Settings, n int) { s.BatchSize = n }),
		{Key: "gosql.statementTimeout", Default: "0", Doc: "How long a query may run, such as 30s or 5m, or 0 for any time.", apply: setTimeout},
		{Key: "spark.local.dir", Doc: "The folder for rows that do not fit in memory, or empty for the system's temporary one.",
			apply: func(s *Settings, dir string) error {
				s.ScratchDir = dir
				return nil
			}},
		flag("spark.sql.variable.substitute", true, "In the Spark dialect, ${key} stands for the value of that setting.",
			func(s *Settings, on bool) { s.Substitute = on }),
		flag("gosql.forceSpill", false, "Make every operator act as if memory were short, for tests.",
			func(s *Settings, on bool) { s.ForceSpill = on }),
		flag("gosql.injectFaults", false, "Make tasks fail and shuffle output vanish at random, for tests.",
			func(s *Settings, on bool) { s.InjectFaults = on }),
		flag("gosql.optimizer.optionalRules", true, "Run the rules that only make a query faster.",
			func(s *Settings, on bool) { s.OptionalRules = on }),
		flag("gosql.optimizer.validate", false, "Check the plan after each rule.",
			func(s *Settings, on bool) { s.ValidatePlans = on }),
	}
}

// fixed lists the settings of Spark for which gosql has one behaviour. They can be set to that value only.
func fixed() []Setting {
	var settings []Setting
	for _, pair := range [][2]string{
		{"spark.sql.crossJoin.enabled", "true"},
		{"spark.sql.legacy.timeParserPolicy", "CORRECTED"},
		{"spark.sql.storeAssignmentPolicy", "ANSI"},
	} {
		key, only := pair[0], pair[1]
		settings = append(settings, Setting{Key: key, Default: only, Doc: "Fixed at this value.", apply: func(_ *Settings, value string) error {
			if !strings.EqualFold(value, only) {
				return sqlerr.New(sqlerr.Unsupported, "%s can only be %s", key, only)
			}
			return nil
		}})
	}
	return settings
}

func flag(key string, fallback bool, doc string, set func(*Settings, bool)) Setting {
	values := []string{strconv.FormatBool(fallback), strconv.FormatBool(!fallback)}
	return choice(key, doc, values, func(s *Settings, value string) { set(s, value == "true") })
}

// choice declares a setting with one of the values, of which the first is the default.
func choice(key, doc string, values []string, set func(*Settings, string)) Setting {
	return Setting{Key: key, Default: values[0], Doc: doc, apply: func(s *Settings, value string) error {
		for _, allowed := range values {
			if strings.EqualFold(strings.TrimSpace(value), allowed) {
				set(s, allowed)
				return nil
			}
		}
		return invalid(key, value, "one of "+strings.Join(values, ", "))
	}}
}

func number(key string, fallback, least, most int, doc string, set func(*Settings, int)) Setting {
	return Setting{Key: key, Default: strconv.Itoa(fallback), Doc: doc, apply: func(s *Settings, value string) error {
		n, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || n < least || n > most {
			return invalid(key, value, "a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most))
		}
		set(s, n)
		return nil
	}}
}

func setTimeout(s *Settings, value string) (err error) {
	if s.StatementTimeout, err = time.ParseDuration(strings.TrimSpace(value)); err != nil || s.StatementTimeout < 0 {
		return invalid("gosql.statementTimeout", value, "a time such as 30s or 5m")
	}
	return nil
}

// setBroadcastBytes reads a size as Spark does: k, m, g and t, with or without a b, are powers of 1,024.
func setBroadcastBytes(s *Settings, value string) error {
	digits := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(value)), "b")
	shift := 0
	if at := strings.IndexAny(digits, "kmgt"); at >= 0 && at == len(digits)-1 {
		digits, shift = digits[:at], 10*(1+strings.IndexByte("kmgt", digits[at]))
	}
	n, err := strconv.ParseInt(digits, 10, 64-shift)
	if err != nil || n < -1 {
		return invalid(broadcastThreshold, value, "a size such as 10485760 or 10m, or -1")
	}
	s.BroadcastBytes = n << shift
	return nil
}

func setZone(s *Settings, name string) error {
	zone, err := datetime.Zone(name)
	if err != nil || name == "" {
		return invalid(TimeZone, name, "a region such as Europe/Paris, or an offset such as +02:00")
	}
	s.Zone, s.Binding.Zone = zone, name
	return nil
}

func setDialect(s *Settings, name string) error {
	s.Dialect = dialect.Find(strings.TrimSpace(name))
	if s.Dialect != nil {
		return nil
	}
	if strings.EqualFold(name, "mysql") {
		return sqlerr.New(sqlerr.Unsupported, "this program was built without the mysql dialect").
			WithHint(`Import _ "github.com/gosql/gosql/sql/mysql".`)
	}
	return invalid("gosql.dialect", name, "one of "+strings.Join(dialect.Names(), ", "))
}

func invalid(key, value, wanted string) error {
	err := sqlerr.New("INVALID_CONF_VALUE", "%s cannot be %q; it must be %s", key, value, wanted)
	if strings.HasPrefix(value, "'") || strings.HasPrefix(value, `"`) {
		return err.WithHint("Write the value without quotes.")
	}
	return err
}
