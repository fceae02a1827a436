package csv

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/infer"
	"github.com/gosql/gosql/sources/internal/textfile"
)

// A dialect says how text is cut into records and fields.
type dialect struct {
	sep string
	// quote and comment are 0 if there is none. escape is quote if that is escaped only by doubling it.
	quote, escape, comment byte
	// newline ends a record. A line feed may have a carriage return before it.
	newline                   byte
	trimLeading, trimTrailing bool
	// null is the spelling of NULL, besides nothing at all, and empty is what "" stands for.
	null, empty string
	// otherNulls are further spellings of NULL, which may have spaces around them.
	otherNulls []string
}

// isNull reports whether a field that has no quotes spells NULL.
func (d *dialect) isNull(field []byte) bool {
	if string(field) == d.null {
		return true
	}
	for _, spelling := range d.otherNulls {
		if string(bytes.TrimSpace(field)) == spelling {
			return true
		}
	}
	return false
}

// spellsNull reports whether anything but an empty field is NULL.
func (d *dialect) spellsNull() bool {
	return d.null != "" || d.otherNulls != nil
}

// The values of the option mode.
const (
	failFast      = "FAILFAST"
	permissive    = "PERMISSIVE"
	dropMalformed = "DROPMALFORMED"
)

// A choice is an option that is true, false or left to gosql.
type choice uint8

const (
	unset choice = iota
	yes
	no
)

// settings are the options of a read. Parts of the dialect that are empty are to be detected.
type settings struct {
	dialect
	notation infer.Notation
	encoding encoding.Encoding
	mode     string
	// corrupt names the column that takes the text of a malformed record.
	corrupt                       string
	header, byPosition            choice
	totalRow, unitsRow            choice
	detects, detectsTrim          bool
	inferTypes, preferDate        bool
	skipRows, maxColumns, threads int
}

func readChoice(options *sources.Options, name string) choice {
	if _, given := options.Lookup(name); !given {
		return unset
	}
	if options.Bool(name, false) {
		return yes
	}
	return no
}

// readByte reads an option that is one ASCII character, or empty for none.
func readByte(options *sources.Options, name string, fallback byte) byte {
	value, given := options.Lookup(name)
	switch {
	case !given:
		return fallback
	case len(value) > 1 || value == "\n" || value == "\r":
		options.Reject(name, "one ASCII character, or empty for none")
	}
	return (value + "\x00")[0]
}

func readMarks(options *sources.Options) infer.Marks {
	return map[string]infer.Marks{".": infer.DecimalPoint, ",": infer.DecimalComma}[options.Choice("decimalSeparator", "", ".", ",")]
}

// readDialect reads the options that reading and writing share, in place of those of defaults.
func readDialect(options *sources.Options, defaults dialect) dialect {
	d := dialect{
		quote:        readByte(options, "quote", '"'),
		escape:       readByte(options, "escape", defaults.escape),
		comment:      readByte(options, "comment", 0),
		newline:      defaults.newline,
		sep:          defaults.sep,
		trimLeading:  options.Bool("ignoreLeadingWhiteSpace", defaults.trimLeading),
		trimTrailing: options.Bool("ignoreTrailingWhiteSpace", defaults.trimTrailing),
		null:         options.String("nullValue", ""),
		empty:        options.String("emptyValue", ""),
	}
	if list, given := options.Lookup("nullValues"); given {
		for spelling := range strings.SplitSeq(list, ",") {
			d.otherNulls = append(d.otherNulls, strings.TrimSpace(spelling))
		}
	}
	for _, name := range []string{"delimiter", "sep"} {
		if written, given := options.Lookup(name); given {
			d.sep = strings.NewReplacer(`\t`, "\t", `\\`, `\`, `\u0000`, "\x00", `\u0001`, "\x01").Replace(written)
			if d.sep == "" || strings.ContainsAny(d.sep, "\r\n") || d.quote != 0 && strings.IndexByte(d.sep, d.quote) >= 0 {
				options.Reject(name, "some characters other than a quote or a line break")
			}
		}
	}
	if ending, given := options.Lookup("lineSep"); given {
		if len(ending) != 1 && ending != "\r\n" || ending == "\x00" || strings.Contains(d.sep+string(d.quote), ending) {
			options.Reject("lineSep", "CRLF, or one ASCII character that has no other meaning")
		} else {
			d.newline = ending[len(ending)-1]
		}
	}
	options.Choice("locale", "", "en-US", "en", "en_US")
	return d
}

// readValueSettings reads the options that files and from_csv share.
func readValueSettings(options *sources.Options, defaults dialect, mode string) (s *settings, err error) {
	s = &settings{
		dialect:    readDialect(options, defaults),
		mode:       options.Choice("mode", mode, failFast, permissive, dropMalformed),
		corrupt:    options.String("columnNameOfCorruptRecord", "_corrupt_record"),
		preferDate: options.Bool("preferDate", true),
	}
	s.notation, err = infer.NotationOf(options, datetime.ParsePattern)
	s.notation.NaN = options.String("nanValue", "NaN")
	s.notation.Infinity = options.String("positiveInf", "Inf")
	s.notation.NegativeInfinity = options.String("negativeInf", "-Inf")
	return s, cmp.Or(err, options.Err())
}

func readSettings(options *sources.Options) (*settings, error) {
	s, err := readValueSettings(options, dialect{}, failFast)
	if err != nil {
		return nil, err
	}
	s.encoding = textfile.Encoding(options)
	s.threads = options.Threads
	s.detects = !options.Stored
	s.header = readChoice(options, "header")
	s.byPosition = readChoice(options, "enforceSchema")
	s.totalRow = readChoice(options, "keepTotalRow")
	s.unitsRow = readChoice(options, "unitsRow")
	if s.unitsRow == yes && s.header == no {
		options.Reject("unitsRow", "false where there is no header")
	}
	s.detectsTrim = s.detects && s.header != no && readChoice(options, "ignoreLeadingWhiteSpace") == unset
	s.inferTypes = options.Bool("inferSchema", true)
	s.skipRows = int(options.Int("skipRows", 0))
	if s.skipRows < 0 {
		options.Reject("skipRows", "0 or more")
	}
	s.maxColumns = int(options.Int("maxColumns", 20480))
	s.notation.Informal = true
	s.notation.Marks = readMarks(options)
	// These only let Spark give up rightness for speed, which gosql has no need to do.
	options.Bool("multiLine", true)
	options.Lookup("samplingRatio")
	options.Choice("mergeSchema", "", "true")
	options.Choice("maxCharsPerColumn", "", "-1")
	return s, options.Err()
}

// isCorrupt reports whether a declared column takes the text of malformed records.
func (s *settings) isCorrupt(field types.Field) bool {
	return field.Name == s.corrupt && field.Type.Kind == types.KindString
}

// stored returns the declared columns that a file has fields for.
func (s *settings) stored(schema types.Schema) types.Schema {
	return slices.DeleteFunc(slices.Clone(schema), s.isCorrupt)
}
