package repl

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gosql/gosql/cmd/gosql/internal/display"
)

// keywords are those worth showing and completing. The parser reserves none, so it has no such list.
var keywords = sync.OnceValue(func() []string {
	return strings.Fields(`ALL ALTER ANALYZE AND ANTI AS ASC BETWEEN BIGINT BOOLEAN BY CACHE CASE CAST CLEAR CLUSTER COLUMNS COPY
		CREATE CROSS CUBE CURRENT DATABASE DATABASES DATE DECIMAL DECLARE DESC DESCRIBE DISTINCT DISTRIBUTE DOUBLE DROP ELSE END
		EXCEPT EXISTS EXPLAIN EXTENDED FALSE FILTER FOLLOWING FROM FULL FUNCTION FUNCTIONS GROUP GROUPING HAVING IF ILIKE IN INNER
		INSERT INT INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT LOCATION NATURAL NOT NULL NULLS OFFSET ON OPTIONS OR
		ORDER OUTER OVER OVERWRITE PARTITION PARTITIONED PIVOT PRECEDING QUALIFY RECURSIVE REFRESH REPLACE RESET RIGHT RLIKE ROLLUP
		ROW ROWS SELECT SEMI SET SETS SHOW SORT STRING SUMMARIZE TABLE TABLES TABLESAMPLE TEMPORARY THEN TIMESTAMP TO TRUE TRUNCATE
		UNBOUNDED UNCACHE UNION UNPIVOT USE USING VALUES VIEW VIEWS WHEN WHERE WINDOW WITH`)
})

// lexeme matches the pieces of text that is still being typed, which the parser's lexer would refuse.
var lexeme = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(?:\*/|$)|'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|` +
		"(?:[\\pL\\pN_.]|`[^`]*`?)+" + `|\s+|.`)
})

func lexemes(text string) []string {
	return lexeme().FindAllString(text, -1)
}

func isComment(piece string) bool {
	return strings.HasPrefix(piece, "--") || strings.HasPrefix(piece, "/*")
}

func isString(piece string) bool {
	return piece[0] == '\'' || piece[0] == '"'
}

func isKeyword(piece string) bool {
	_, found := slices.BinarySearch(keywords(), strings.ToUpper(piece))
	return found
}

func highlight(s display.Screen, text string) string {
	if isCommand(text) {
		return text
	}
	var out strings.Builder
	pieces := lexemes(text)
	for i, piece := range pieces {
		var style display.Style
		switch {
		case isComment(piece):
			style = display.Dim
		case isString(piece):
			style = display.Green
		case isKeyword(piece):
			style = display.Magenta
		case strings.Trim(piece, "0123456789.") == "":
			style = display.Yellow
		case i+1 < len(pieces) && pieces[i+1] == "(" && isName(piece):
			style = display.Blue
		}
		for line := range strings.Lines(piece) {
			bare := strings.TrimSuffix(line, "\n")
			out.WriteString(s.Paint(style, bare) + line[len(bare):])
		}
	}
	return out.String()
}
