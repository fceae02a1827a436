package pgfunction

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/sqlerr"
)

const invalidPattern sqlerr.Class = "INVALID_PARAMETER_VALUE.PATTERN"

// Go's expressions are nearer to PostgreSQL's than Java's are: they have POSIX classes and the longest match.
func patterns() []function.Def {
	array := types.Array(types.String)
	return []function.Def{
		matching("~", 0, func(pattern, _ string) (string, string) { return pattern, "" }),
		matching("~*", 0, func(pattern, _ string) (string, string) { return pattern, "i" }),
		matching("regexp_like", 1, func(pattern, flags string) (string, string) { return pattern, flags }),
		matching("similar to", 1, func(pattern, escape string) (string, string) { return similarPattern(pattern, escape), "" }),
		searching("matched part", 2, false, types.String, func(re *matcher, args []columnar.Value, _ int) columnar.Value {
			if groups := groupsOf(args[0].Text, re.first(args[0].Text)); !groups.Null {
				return groups.Elems[0]
			}
			return null
		}),
		ByRow("similar part", stringParams(2), 0, types.String, func(args []columnar.Value) (columnar.Value, error) {
			pattern, err := similarPartPattern(args[0].Text, args[1].Text)
			return columnar.StringValue(pattern), err
		}),
		searching("regexp_match", 2, false, array, func(re *matcher, args []columnar.Value, _ int) columnar.Value {
			return groupsOf(args[0].Text, re.first(args[0].Text))
		}),
		searching("regexp_matches", 2, true, types.Array(array), func(re *matcher, args []columnar.Value, limit int) (all columnar.Value) {
			for _, match := range re.matches(args[0].Text, limit) {
				all.Elems = append(all.Elems, groupsOf(args[0].Text, match))
			}
			return all
		}),
		measuring("regexp_count", types.Int, func(_ string, matches [][]int) columnar.Value {
			return columnar.Value{Int: int64(len(matches))}
		}),
		measuring("regexp_instr", types.Int, func(text string, matches [][]int) columnar.Value {
			if matches == nil {
				return columnar.Value{}
			}
			return columnar.Value{Int: int64(utf8.RuneCountInString(text[:matches[0][0]]) + 1)}
		}),
		measuring("regexp_substr", types.String, func(text string, matches [][]int) columnar.Value {
			if matches == nil {
				return null
			}
			return columnar.StringValue(text[matches[0][0]:matches[0][1]])
		}),
		searching("regexp_replace", 3, true, types.String, replace),
		searching("regexp_split_to_array", 2, false, array, splitAround),
		searching("regexp_split_to_table", 2, false, array, splitAround),
	}
}

// compiler returns a function that compiles a pattern under flags, and remembers the recent ones.
func compiler() func(pattern, flags string) (*matcher, error) {
	compile := function.Remembered(func(key string) (*matcher, error) {
		flags, pattern, _ := strings.Cut(key, "\x00")
		return compilePattern(pattern, flags)
	})
	var lastPattern, lastFlags string
	var last *matcher
	return func(pattern, flags string) (re *matcher, err error) {
		if last == nil || pattern != lastPattern || flags != lastFlags {
			last, err = compile(flags + "\x00" + pattern)
			lastPattern, lastFlags = strings.Clone(pattern), strings.Clone(flags)
		}
		return last, err
	}
}

func compilePattern(pattern, flags string) (*matcher, error) {
	letters, lines := "(?-i)", "(?s)"
	body := pattern
	if start, rest, ok := strings.Cut(pattern, ")"); ok && len(start) > 2 && strings.TrimRight(start, "bceimnpqstwx") == "(?" {
		flags, body = flags+start[2:], rest
	}
	for _, flag := range flags {
		switch flag {
		case 'i':
			letters = "(?i)"
		case 'c':
			letters = "(?-i)"
		case 'n', 'm':
			lines = "(?m)"
		case 's':
			lines = "(?s)"
		default:
			return nil, sqlerr.New(invalidArgument, "the flag %q of a regular expression is not supported here", flag)
		}
	}
	source := letters + lines + translatePattern(body, lines == "(?m)")
	tree, err := syntax.Parse(source, syntax.Perl)
	if cause, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, sqlerr.New(invalidPattern, "%.200q is not a regular expression that gosql supports: %s%s", pattern,
			cause.Code, expr.TextIf(strings.Contains(pattern, cause.Expr), ": `"+cause.Expr+"`"))
	}
	m, err := newMatcher(source, tree)
	if err != nil {
		return nil, sqlerr.New(invalidPattern, "%.200q is not a regular expression that gosql supports", pattern)
	}
	return m, nil
}

// similarPattern returns the regular expression for a pattern of SIMILAR TO.
func similarPattern(pattern, escape string) string {
	return "^(?:" + strings.Join(similarParts(pattern, escape), ")(?:") + ")$"
}

// similarPartPattern returns the regular expression whose group is what a pattern of SIMILAR TO has between its quotes.
func similarPartPattern(pattern, escape string) (string, error) {
	parts := similarParts(pattern, escape)
	if utf8.RuneCountInString(escape) != 1 || len(parts) > 3 {
		return "", sqlerr.New(invalidPattern, "substring takes a pattern with at most two escaped quotes, and then one escape character")
	}
	if len(parts) == 1 {
		return similarPattern(pattern, escape), nil
	}
	return "^(?:" + parts[0] + "){1,1}?(" + parts[1] + "){1,1}(?:" + strings.Join(parts[2:], "") + ")$", nil
}

// similarParts returns the regular expressions for the parts of a pattern of SIMILAR TO, which escaped quotes separate.
func similarParts(pattern, escape string) (parts []string) {
	marker := '\\'
	if escape != "" {
		marker, _ = utf8.DecodeRuneInString(escape)
	}
	var out strings.Builder
	escaped, inClass := false, false
	for _, r := range pattern {
		switch text := string(r); {
		case escaped && r == '"' && !inClass:
			parts = append(parts, out.String())
			out.Reset()
		case escaped && (r >= utf8.RuneSelf || !unicode.IsLetter(r)):
			out.WriteString(regexp.QuoteMeta(text))
		case escaped:
			out.WriteString(`\` + text)
		case r == marker:
		case inClass || r == '[':
			inClass = r != ']'
			out.WriteRune(r)
		case r == '(':
			out.WriteString("(?:")
		case r == '%':
			out.WriteString(".*")
		case r == '_':
			out.WriteByte('.')
		case strings.ContainsRune(`.^$\`, r):
			out.WriteString(`\` + text)
		default:
			out.WriteRune(r)
		}
		escaped = !escaped && r == marker
	}
	return append(parts, out.String())
}

// matching declares a test of a string. spell makes a regular expression and its flags of the other arguments.
func matching(name string, optional int, spell func(pattern, third string) (string, string)) function.Def {
	compile := func(*function.Site) (function.Kernel, error) {
		compile := compiler()
		return function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
			third := ""
			if len(args) == 3 {
				third = args[2].Text(i)
			}
			re, err := compile(spell(args[1].Text(i), third))
			if err == nil {
				columnar.Values[bool](out)[i] = re.test(args[0].Text(i))
			}
			return err
		}), nil
	}
	return function.Def{Name: name, Overloads: []function.Overload{{Params: stringParams(2 + optional), Optional: optional, Result: types.Boolean, Compile: compile}}}
}

// searching declares a function of a string, a pattern and more, whose flags come after the required
// arguments. limit is -1 for all matches, which the flag g asks for if the function is global.
func searching(name string, required int, global bool, result *types.Type, search func(re *matcher, args []columnar.Value, limit int) columnar.Value) function.Def {
	compile := func(*function.Site) (function.Kernel, error) {
		compile := compiler()
		return RowKernel(func(args []columnar.Value) (columnar.Value, error) {
			flags, limit := "", 1
			if len(args) > required {
				flags = args[required].Text
			}
			if global && strings.Contains(flags, "g") {
				flags = strings.ReplaceAll(flags, "g", "")
				limit = -1
			}
			re, err := compile(args[1].Text, flags)
			if err != nil {
				return null, err
			}
			return search(re, args, limit), nil
		}), nil
	}
	return function.Def{Name: name, Overloads: []function.Overload{{Params: stringParams(required + 1), Optional: 1, Result: result, Compile: compile}}}
}

// measuring declares a function of all the matches of a pattern, which takes no further arguments.
func measuring(name string, result *types.Type, measure func(text string, matches [][]int) columnar.Value) function.Def {
	def := searching(name, 2, false, result, func(re *matcher, args []columnar.Value, _ int) columnar.Value {
		return measure(args[0].Text, re.matches(args[0].Text, -1))
	})
	def.Overloads[0].Params = stringParams(2)
	def.Overloads[0].Optional = 0
	return def
}

// groupsOf returns the array of what each group matched, or of the whole match if there are no groups.
func groupsOf(text string, match []int) columnar.Value {
	if match == nil {
		return null
	}
	if len(match) > 2 {
		match = match[2:]
	}
	var groups columnar.Value
	for ; len(match) > 0; match = match[2:] {
		group := null
		if match[0] >= 0 {
			group = columnar.StringValue(text[match[0]:match[1]])
		}
		groups.Elems = append(groups.Elems, group)
	}
	return groups
}

func replace(re *matcher, args []columnar.Value, limit int) columnar.Value {
	text, template, done := args[0].Text, args[2].Text, 0
	var out strings.Builder
	for _, match := range re.matches(text, limit) {
		out.WriteString(text[done:match[0]])
		done = match[1]
		for i := 0; i < len(template); i++ {
			if template[i] != '\\' || i+1 == len(template) || strings.IndexByte(`&123456789\`, template[i+1]) < 0 {
				out.WriteByte(template[i])
				continue
			}
			i++
			if group := 2 * strings.IndexByte("&123456789", template[i]); group < 0 {
				out.WriteByte('\\')
			} else if group < len(match) && match[group] >= 0 {
				out.WriteString(text[match[group]:match[group+1]])
			}
		}
	}
	return columnar.StringValue(out.String() + text[done:])
}

func splitAround(re *matcher, args []columnar.Value, _ int) columnar.Value {
	var parts []string
	text, done := args[0].Text, 0
	for _, match := range re.matches(text, -1) {
		// An empty match does not count at either end, or right after another.
		if match[1] > done && match[0] < len(text) {
			parts = append(parts, text[done:match[0]])
			done = match[1]
		}
	}
	return stringArray(append(parts, text[done:]))
}
