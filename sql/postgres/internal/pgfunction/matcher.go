package pgfunction

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A matcher is a compiled pattern.
type matcher struct {
	// native is nil if the pattern has a word boundary.
	native *regexp.Regexp
	// following matches the pattern after the first character of a text.
	following *regexp.Regexp
	// own is set if native would not find the matches that PostgreSQL finds.
	own *automaton
}

func newMatcher(source string, tree *syntax.Regexp) (m *matcher, err error) {
	m = &matcher{}
	bounded := within(tree, isBoundary)
	if !bounded {
		if m.native, err = regexp.Compile(source); err != nil {
			return nil, err
		}
		m.native.Longest()
	}
	ambiguous := tree.MaxCap() > 0 && within(tree, func(re *syntax.Regexp) bool {
		return re.Op == syntax.OpAlternate || re.Flags&syntax.NonGreedy != 0 || repeatsGroup(re)
	})
	if bounded || ambiguous || preference(tree) == lazy {
		m.own, err = newAutomaton(tree)
	} else {
		m.following, err = regexp.Compile(`\A(?s:.)(?:` + source + ")")
	}
	return m, err
}

// within reports whether test holds for re or a part of it.
func within(re *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	return test(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return within(sub, test) })
}

func (m *matcher) test(text string) bool {
	if m.native != nil {
		return m.native.MatchString(text)
	}
	return m.first(text) != nil
}

// first returns the offsets of the first match and of its groups, or nil.
func (m *matcher) first(text string) []int {
	if m.own != nil {
		return m.own.find(text, 0)
	}
	return m.native.FindStringSubmatchIndex(text)
}

// matches finds the first match, or with a limit of -1 all.
func (m *matcher) matches(text string, limit int) (all [][]int) {
	if m.own == nil {
		return m.nativeMatches(text, limit)
	}
	for from := 0; from <= len(text) && len(all) != limit; {
		match := m.own.find(text, from)
		if match == nil {
			break
		}
		all = append(all, match)
		from = match[1]
		if from == match[0] {
			_, size := utf8.DecodeRuneInString(text[from:])
			from += max(size, 1)
		}
	}
	return all
}

// nativeMatches adds each empty match right after another, which PostgreSQL counts and Go does not.
func (m *matcher) nativeMatches(text string, limit int) [][]int {
	found := m.native.FindAllStringSubmatchIndex(text, limit)
	if limit > 0 {
		return found
	}
	var all [][]int
	for i, match := range found {
		all = append(all, match)
		end := match[1]
		if end == match[0] || i+1 < len(found) && found[i+1][0] == end {
			continue
		}
		_, size := utf8.DecodeLastRuneInString(text[:end])
		empty := m.following.FindStringSubmatchIndex(text[end-size:])
		if empty == nil || empty[1] != size {
			continue
		}
		for k := range empty {
			if empty[k] >= 0 {
				empty[k] = end
			}
		}
		all = append(all, empty)
	}
	return all
}
