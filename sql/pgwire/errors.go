package pgwire

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql/internal/pgconfig"
)

// The classes that this package raises in several places.
const (
	syntaxError   = "PARSE_SYNTAX_ERROR"
	canceled      = "OPERATION_CANCELED"
	changedResult = "RESULT_TYPE_CHANGED"
	noTransaction = "NO_ACTIVE_TRANSACTION"
	badCopyData   = "MALFORMED_RECORD_IN_PARSING"
)

func violation(format string, args ...any) error {
	return sqlerr.New("PROTOCOL_VIOLATION", format, args...)
}

func asKnown(err error) *sqlerr.Error {
	if known, ok := errors.AsType[*sqlerr.Error](err); ok {
		return known
	}
	return sqlerr.New("IO_ERROR", "%w", err)
}

// within says where in a client's data an error is.
func within(err error, place string) error {
	placed := *asKnown(err)
	placed.Msg = place + ": " + placed.Msg
	return &placed
}

func (c *conn) describeError(err error, severity string) *pgproto3.ErrorResponse {
	known := asKnown(err)
	response := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: sqlState(underlying(known).Class),
		Message: withoutNUL("[" + string(known.Class) + "] " + known.Msg), Hint: withoutNUL(known.Hint),
	}
	// A place in the text of a view is none in the client's.
	if source := known.Pos.Source; source != nil && source.Text != "" && strings.HasPrefix(c.text, source.Text) {
		response.Position = int32(utf8.RuneCountInString(source.Text[:known.Pos.Start]) + 1)
	}
	if known.Class == changedResult {
		response.Message, response.Routine = known.Msg, "RevalidateCachedQuery" // which drivers look for
	}
	return response
}

func (c *conn) warn(code, message string) {
	if pgconfig.Find(pgconfig.MinMessages).Value(c.settings().from) != "error" {
		c.out.send(&pgproto3.NoticeResponse{Severity: "WARNING", SeverityUnlocalized: "WARNING", Code: code, Message: message})
	}
}

// underlying returns the cause of an error that only says where another happened.
func underlying(err *sqlerr.Error) *sqlerr.Error {
	switch sqlerr.ClassOf(err) {
	case "FAILED_READ_FILE", "TASK_FAILED", "TASK_WRITE_FAILED", "INVALID_INLINE_TABLE":
		if cause, ok := errors.AsType[*sqlerr.Error](err.Cause); ok {
			return underlying(cause)
		}
	}
	return err
}

// sqlState returns the code that PostgreSQL has for a kind of error.
func sqlState(class sqlerr.Class) string {
	main, _, _ := strings.Cut(string(class), ".")
	for _, name := range []string{string(class), main} {
		if state, ok := states()[name]; ok {
			return state
		}
	}
	words := strings.Split(main, "_")
	switch {
	case slices.Contains(words, "UNSUPPORTED") || slices.Contains(words, "SUPPORTED"):
		return "0A000"
	case slices.Contains(words, "OVERFLOW"):
		return "22003"
	}
	return "42000"
}

var states = sync.OnceValue(func() map[string]string {
	byClass := map[string]string{}
	for state, classes := range map[string]string{
		"08P01": "PROTOCOL_VIOLATION",
		"0A000": changedResult,
		"21000": "SCALAR_SUBQUERY_TOO_MANY_ROWS ROW_SUBQUERY_TOO_MANY_ROWS",
		"22001": "EXCEED_LIMIT_LENGTH",
		"22003": "NUMERIC_VALUE_OUT_OF_RANGE NUMERIC_OUT_OF_SUPPORTED_RANGE INVALID_NUMERIC_LITERAL_RANGE DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION ARITHMETIC_EXCEPTION",
		"22004": "NULL_MAP_KEY",
		"22007": "CANNOT_PARSE_TIMESTAMP CANNOT_PARSE_INTERVAL INVALID_DATETIME_PATTERN INVALID_INTERVAL_FORMAT INVALID_TYPED_LITERAL",
		"22008": "DATETIME_OVERFLOW DATETIME_FIELD_OUT_OF_BOUNDS INTERVAL_ARITHMETIC_OVERFLOW INVALID_FRACTION_OF_SECOND",
		"22012": "DIVIDE_BY_ZERO REMAINDER_BY_ZERO INTERVAL_DIVIDED_BY_ZERO",
		"22021": "INVALID_UTF8_STRING MALFORMED_CHARACTER_CODING",
		"22023": "INVALID_CONF_VALUE INVALID_PARAMETER_VALUE INVALID_OPTIONS INVALID_TIMEZONE INVALID_EXTRACT_FIELD INVALID_FORMAT INVALID_URL DUPLICATED_MAP_KEY",
		"2202E": "INVALID_ARRAY_INDEX INVALID_ARRAY_INDEX_IN_ELEMENT_AT INVALID_INDEX_OF_ZERO",
		"2201W": "INVALID_LIMIT_LIKE_EXPRESSION",
		"22P02": "CAST_INVALID_INPUT CONVERSION_INVALID_INPUT INVALID_VARIANT_CAST",
		"22P04": badCopyData,
		"23502": "NOT_NULL_ASSERT_VIOLATION",
		"25001": "ACTIVE_TRANSACTION",
		"25006": "READ_ONLY",
		"25P01": noTransaction,
		"25P02": "FAILED_TRANSACTION",
		"25P03": "IDLE_IN_TRANSACTION",
		"26000": "PREPARED_STATEMENT_NOT_FOUND",
		"28000": "LOGIN_REFUSED",
		"28P01": "INVALID_PASSWORD",
		"2BP01": "SCHEMA_NOT_EMPTY",
		"34000": "CURSOR_NOT_FOUND",
		"3B001": "SAVEPOINT_NOT_FOUND",
		"3D000": "CATALOG_NOT_FOUND",
		"3F000": "SCHEMA_NOT_FOUND",
		"40001": "CONCURRENT_WRITE CONCURRENT_COMMIT",
		"40003": "COMMIT_INCOMPLETE",
		"42501": "INSUFFICIENT_PERMISSIONS",
		"42601": syntaxError + " PARSE_EMPTY_STATEMENT INVALID_SQL_SYNTAX INVALID_SET_SYNTAX UNCLOSED_BRACKETED_COMMENT TRAILING_COMMA_IN_SELECT" +
			" INVALID_IDENTIFIER INSERT_COLUMN_ARITY_MISMATCH NUM_COLUMNS_MISMATCH DUPLICATE_CLAUSES",
		"42602": "INVALID_SCHEMA_OR_RELATION_NAME",
		"42701": "COLUMN_ALREADY_EXISTS",
		"42702": "AMBIGUOUS_REFERENCE AMBIGUOUS_COLUMN_REFERENCE AMBIGUOUS_REFERENCE_TO_FIELDS AMBIGUOUS_LATERAL_COLUMN_ALIAS",
		"42703": "UNRESOLVED_COLUMN FIELD_NOT_FOUND UNRESOLVED_USING_COLUMN_FOR_JOIN UNRESOLVED_COLUMN_AMONG_FIELD_NAMES COLUMN_NOT_DEFINED_IN_TABLE",
		"42704": "SQL_CONF_NOT_FOUND UNSUPPORTED_DATATYPE DATA_SOURCE_NOT_FOUND VARIABLE_NOT_FOUND UNRESOLVED_VARIABLE",
		"42712": "DUPLICATED_CTE_NAMES",
		"42723": "ROUTINE_ALREADY_EXISTS",
		"42803": "MISSING_AGGREGATION MISSING_GROUP_BY NESTED_AGGREGATE_FUNCTION GROUP_BY_AGGREGATE GROUP_BY_POS_AGGREGATE INVALID_WHERE_CONDITION",
		"42804": "DATATYPE_MISMATCH INCOMPATIBLE_COLUMN_TYPE INCOMPATIBLE_DATA_FOR_TABLE JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE",
		"42809": "WRONG_COMMAND_FOR_OBJECT_TYPE EXPECT_TABLE_NOT_VIEW EXPECT_VIEW_NOT_TABLE",
		"42846": "DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION",
		"42883": "UNRESOLVED_ROUTINE ROUTINE_NOT_FOUND WRONG_NUM_ARGS UNRESOLVABLE_TABLE_VALUED_FUNCTION DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES",
		"42P01": "TABLE_OR_VIEW_NOT_FOUND",
		"42P02": "UNBOUND_SQL_PARAMETER",
		"42P03": "CURSOR_ALREADY_EXISTS",
		"42P05": "PREPARED_STATEMENT_ALREADY_EXISTS",
		"42P06": "SCHEMA_ALREADY_EXISTS",
		"42P07": "TABLE_OR_VIEW_ALREADY_EXISTS TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",
		"42P10": "ORDER_BY_POS_OUT_OF_RANGE GROUP_BY_POS_OUT_OF_RANGE",
		"53200": "UNABLE_TO_ACQUIRE_MEMORY",
		"53300": "TOO_MANY_CONNECTIONS",
		"54000": "LIMIT_EXCEEDED RECURSION_LEVEL_LIMIT_EXCEEDED RECURSION_ROW_LIMIT_EXCEEDED",
		"55P02": "CANNOT_MODIFY_CONFIG",
		"57014": canceled + " STATEMENT_TIMEOUT",
		"57P01": "SERVER_SHUTDOWN CONTEXT_CLOSED",
		"58030": "IO_ERROR FAILED_READ_FILE TASK_WRITE_FAILED SPILL_FAILED WAREHOUSE_UNAVAILABLE UNABLE_TO_DELETE_FILES",
		"58P01": "PATH_NOT_FOUND FAILED_READ_FILE.FILE_NOT_EXIST",
		"58P02": "PATH_ALREADY_EXISTS LOCATION_ALREADY_EXISTS",
		"P0001": "USER_RAISED_EXCEPTION",
		"XX000": "INTERNAL_ERROR TASK_FAILED",
		"XX001": "CORRUPTED_METADATA",
	} {
		for class := range strings.FieldsSeq(classes) {
			byClass[class] = state
		}
	}
	return byClass
})
