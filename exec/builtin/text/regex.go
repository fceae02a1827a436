package text

import (
	"cmp"
	"strings"
	"unicode/utf16"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/javaregex"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

func regexFunctions() []function.Def {
	str := types.String
	list := types.Array(types.String)
	return []function.Def{{
		Name: "rlike", Aliases: []string{"regexp", "regexp_like"}, Usage: "rlike(str, regexp)",
		Doc:      "Tests whether a regular expression, in Java's syntax, matches anywhere in str. Also written str RLIKE regexp.",
		Examples: function.Shows("'order 66' RLIKE '[0-9]+$'", "true"),
		Bind:     signature(types.Boolean, 2, str, str), Compile: compileRlike,
	}, {
		Name: "regexp_count", Usage: "regexp_count(str, regexp)",
		Doc:      "Returns the number of matches of regexp in str.",
		Examples: function.Shows("regexp_count('a1 b22 c', '[0-9]+')", "2"),
		Bind:     signature(types.Int, 2, str, str), Compile: matching(countMatches),
	}, {
		Name: "regexp_instr", Usage: "regexp_instr(str, regexp[, group])",
		Doc: "Returns the position of the first match of regexp in str, from 1, or 0 if there is none. " +
			"As in Spark, it is the position of the whole match, whatever group is.",
		Examples: function.Shows("regexp_instr('ab12', '[0-9]')", "3"),
		Bind:     signature(types.Int, 2, str, str, types.Int),
		Compile:  matching(locateMatch),
	}, {
		Name: "regexp_extract", Usage: "regexp_extract(str, regexp[, group])",
		Doc:      "Returns a group, 1 by default, of the first match of regexp in str, or the empty string. Group 0 is the whole match.",
		Examples: function.Shows("regexp_extract('id=42;', '([a-z]+)=([0-9]+)', 2)", "42"),
		Bind:     signature(str, 2, str, str, types.Int), Compile: matching(extractFirst),
	}, {
		Name: "regexp_substr", Usage: "regexp_substr(str, regexp)",
		Doc:      "Returns the first match of regexp in str, or NULL if there is none or it is empty.",
		Examples: function.Shows("regexp_substr('id=42;', '[0-9]+')", "42"),
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(2, 2)
			return b.Apply("nullif", b.Apply("regexp_extract", b.Args[0], b.Args[1], expr.Int(types.Int, 0)), expr.Text("")), nil
		},
	}, {
		Name: "regexp_extract_all", Usage: "regexp_extract_all(str, regexp[, group])",
		Doc:      "Returns a group, 1 by default, of every match of regexp in str.",
		Examples: function.Shows("regexp_extract_all('a=1, b=2', '(.)=')", `["a","b"]`),
		Bind:     signature(list, 2, str, str, types.Int), Compile: matching(extractAll),
	}, {
		Name: "regexp_replace", Usage: "regexp_replace(str, regexp, replacement[, start])",
		Doc: "Replaces every match of regexp in str from position start. In replacement, $1 and ${name} stand for groups, " +
			"and a backslash makes the next character literal.",
		Examples: function.Shows("regexp_replace('9 May', '([0-9]+) (.*)', '$2 $1')", "May 9"),
		Bind:     bindRegexpReplace, Compile: matching(replaceMatches),
	}, {
		Name: "split", Usage: "split(str, regexp[, limit])",
		Doc:      "Splits str at each match of regexp, into at most limit parts if that is positive.",
		Examples: function.Shows("split('a, b,c', ', *')", `["a","b","c"]`),
		Bind:     signature(list, 2, str, str, types.Int), Compile: matching(split),
	}}
}

func compileRlike(*function.Site) (function.Kernel, error) {
	compile := function.Remembered(javaregex.Compile)
	var f finder
	return func(out *columnar.Vector, args []*columnar.Vector) error {
		return function.EachRun(out, args[1], func(pattern string, from, to int) error {
			re, err := compile(pattern)
			if err != nil {
				return err
			}
			b := batchOf(out, args[0], from, to)
			f.mark(b, re.Required)
			if re.Literal {
				return nil
			}
			for i, possible := range b.flags {
				if possible && !out.IsNull(from+i) {
					re.Reset(b.text(i))
					if b.flags[i], err = re.Next(); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}, nil
}

// matching returns the kernel of a function of a string and a regular expression, which has been reset to that string.
func matching(each func(out *columnar.Vector, r row, re *javaregex.Regexp) error) func(*function.Site) (function.Kernel, error) {
	return func(*function.Site) (function.Kernel, error) {
		compile := function.Remembered(javaregex.Compile)
		return func(out *columnar.Vector, args []*columnar.Vector) error {
			return function.EachRun(out, args[1], func(pattern string, from, to int) error {
				re, err := compile(pattern)
				for i := from; i < to && err == nil; i++ {
					if !out.IsNull(i) {
						re.Reset(args[0].Text(i))
						err = each(out, row{args, i}, re)
					}
				}
				return err
			})
		}, nil
	}
}

func countMatches(out *columnar.Vector, r row, re *javaregex.Regexp) error {
	for n := int32(0); ; n++ {
		if found, err := re.Next(); !found {
			columnar.Values[int32](out)[r.i] = n
			return err
		}
	}
}

// locateMatch counts in UTF-16 code units, as Spark does.
func locateMatch(out *columnar.Vector, r row, re *javaregex.Regexp) error {
	found, err := re.Next()
	position := 0
	if found {
		start, _ := re.Group(0)
		position = 1
		for _, c := range r.text(0)[:start] {
			position += utf16.RuneLen(c)
		}
	}
	columnar.Values[int32](out)[r.i] = int32(position)
	return err
}

// partOf returns the span of the bytes [from, to) of the row's first argument, and makes out share its heap.
func (r row) partOf(out *columnar.Vector, from, to int) columnar.Span {
	out.ShareHeap(r.args[0].Heap())
	return columnar.MakeSpan(r.args[0].Span(r.i).Start()+from, to-from)
}

// nextGroup finds the next match, and returns the group of it that the third argument asks for.
func nextGroup(out *columnar.Vector, r row, re *javaregex.Regexp) (span columnar.Span, found bool, err error) {
	if found, err = re.Next(); !found {
		return 0, false, err
	}
	group := r.intOr(2, 1)
	if group < 0 || group > re.Groups {
		return 0, false, sqlerr.New("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", "%q has groups 0 to %d, and no group %d", r.text(1), re.Groups, group)
	}
	from, to := re.Group(group)
	return r.partOf(out, from, to), true, nil
}

func extractFirst(out *columnar.Vector, r row, re *javaregex.Regexp) (err error) {
	columnar.Values[columnar.Span](out)[r.i], _, err = nextGroup(out, r, re)
	return err
}

func extractAll(out *columnar.Vector, r row, re *javaregex.Regexp) error {
	elements := out.Children[0]
	for start := elements.Len(); ; {
		span, found, err := nextGroup(elements, r, re)
		if !found {
			out.SetList(r.i, start)
			return err
		}
		columnar.Append(elements, span)
	}
}

func split(out *columnar.Vector, r row, re *javaregex.Regexp) error {
	elements := out.Children[0]
	size := len(r.text(0))
	limit := r.intOr(2, 0)
	start := elements.Len()
	at := 0
	for limit <= 0 || elements.Len()-start < limit-1 {
		found, err := re.Next()
		if err != nil {
			return err
		}
		from, to := re.Group(0)
		if !found || from == size && r.text(1) == "" {
			break
		}
		if to > 0 { // an empty match at the start makes no part
			columnar.Append(elements, r.partOf(elements, at, from))
			at = to
		}
	}
	columnar.Append(elements, r.partOf(elements, at, size))
	out.SetList(r.i, start)
	return nil
}

func bindRegexpReplace(b *function.Binder) (expr.Expr, error) {
	if len(b.Args) == 4 {
		b.Expect(3, types.Int)
		if start := b.Constant(3); !start.Null && start.Int < 1 {
			b.Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "the start must be 1 or more, but is %d", start.Int)
		}
	}
	return signature(types.String, 3, types.String, types.String, types.String, types.Int)(b)
}

func replaceMatches(out *columnar.Vector, r row, re *javaregex.Regexp) error {
	text := r.text(0)
	dst := out.Heap()
	if start := r.intOr(3, 1); start > 1 {
		skipped := inChars.skip(text, start-1)
		if skipped == len(text) {
			out.SetText(r.i, text)
			return nil
		}
		dst = append(dst, text[:skipped]...)
		text = text[skipped:]
		re.Reset(text)
	}
	for at := 0; ; {
		found, err := re.Next()
		if !found {
			out.SetAppended(r.i, append(dst, text[at:]...))
			return err
		}
		from, to := re.Group(0)
		if dst, found = appendReplacement(append(dst, text[at:from]...), r.text(2), text, re); !found {
			return sqlerr.New("INVALID_REGEXP_REPLACE", "the replacement %q ends in a backslash, or has a $ that names no group of %q", r.text(2), r.text(1))
		}
		at = to
		if len(dst)-len(out.Heap()) > columnar.MaxLength {
			return columnar.CheckLength(int64(len(dst) - len(out.Heap())))
		}
	}
}

func appendReplacement(dst []byte, replacement, text string, re *javaregex.Regexp) ([]byte, bool) {
	for replacement != "" {
		c, rest := replacement[0], replacement[1:]
		switch {
		case c != '\\' && c != '$':
			dst = append(dst, c)
			replacement = rest
		case rest == "":
			return nil, false
		case c == '\\':
			dst = append(dst, rest[0])
			replacement = rest[1:]
		default:
			var group int
			if group, replacement = cutGroup(rest, re); group < 0 {
				return nil, false
			}
			from, to := re.Group(group)
			dst = append(dst, text[from:to]...)
		}
	}
	return dst, true
}

// cutGroup reads what follows a $: a name in braces, or as many digits as number a group. It returns -1 for neither.
func cutGroup(text string, re *javaregex.Regexp) (group int, rest string) {
	if text[0] == '{' {
		name, rest, closed := strings.Cut(text[1:], "}")
		return cmp.Or(re.GroupNamed(name)*simd.Bit(closed), -1), rest
	}
	for group = -1; text != "" && text[0]-'0' <= 9; text = text[1:] {
		longer := max(group, 0)*10 + int(text[0]-'0')
		if longer > re.Groups {
			break
		}
		group = longer
	}
	return group, text
}
