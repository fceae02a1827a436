package json

import (
	"strconv"

	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/jsontext"
	"github.com/gosql/gosql/sources"
	"github.com/gosql/gosql/sources/infer"
)

// The values of the option mode.
const (
	failFast      = "FAILFAST"
	permissive    = "PERMISSIVE"
	dropMalformed = "DROPMALFORMED"
)

func readNotation(o *sources.Options, compile func(string) (*datetime.Pattern, error)) (infer.Notation, error) {
	o.Choice("locale", "en-US", "en-US", "en")
	return infer.NotationOf(o, compile)
}

// readOptions are the options of reading, for files and for functions.
type readOptions struct {
	notation infer.Notation
	syntax   jsontext.Syntax
	// exact is set for files, where a value is never changed or dropped. Functions follow Spark.
	exact         bool
	mode          string
	corruptColumn string

	primitivesAsString, prefersDecimal, inferTimestamp, dropFieldIfAllNull bool
}

func newReadOptions(o *sources.Options, exact bool) (*readOptions, error) {
	mode := permissive
	if exact {
		mode = failFast
	}
	r := &readOptions{
		syntax: jsontext.Syntax{
			SingleQuotes: o.Bool("allowSingleQuotes", true),
			Comments:     o.Bool("allowComments", false),
			UnquotedKeys: o.Bool("allowUnquotedFieldNames", false),
			LeadingZeros: o.Bool("allowNumericLeadingZeros", false),
			AnyEscape:    o.Bool("allowBackslashEscapingAnyCharacter", false),
			ControlChars: o.Bool("allowUnquotedControlChars", false),
			NonFinite:    o.Bool("allowNonNumericNumbers", true),
		},
		exact:              exact,
		mode:               o.Choice("mode", mode, failFast, permissive, dropMalformed),
		corruptColumn:      o.String("columnNameOfCorruptRecord", "_corrupt_record"),
		primitivesAsString: o.Bool("primitivesAsString", false),
		prefersDecimal:     o.Bool("prefersDecimal", false),
		inferTimestamp:     o.Bool("inferTimestamp", false),
		dropFieldIfAllNull: o.Bool("dropFieldIfAllNull", false),
	}
	// Inference sees every record, which is at least the share that any ratio asks for.
	if ratio, err := strconv.ParseFloat(o.String("samplingRatio", "1"), 64); err != nil || !(ratio > 0) {
		o.Reject("samplingRatio", "a number above 0")
	}
	var err error
	if r.notation, err = readNotation(o, datetime.ParsePattern); err != nil {
		return nil, err
	}
	return r, o.Err()
}
