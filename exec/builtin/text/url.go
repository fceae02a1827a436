package text

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
)

func urlFunctions() []function.Def {
	str := types.String
	parse := function.Def{
		Name: "parse_url", Usage: "parse_url(url, part[, key])",
		Doc: "Returns the PROTOCOL, AUTHORITY, USERINFO, HOST, FILE, PATH, QUERY or REF of url, or with QUERY and a key, that " +
			"parameter. A missing part is NULL. A malformed URL is an error, or NULL with ANSI mode off.",
		Examples: function.Shows("parse_url('https://example.com/a?x=1&y=2', 'QUERY', 'y')", "2"),
		Bind:     signature(str, 2, str, str, str), Compile: compileParseURL,
	}
	decode := function.Def{
		Name: "url_decode", Usage: "url_decode(str)",
		Doc:      "Undoes url_encode.",
		Examples: function.Shows("url_decode('caf%C3%A9+noir')", "café noir"),
		Bind:     signature(str, 1, str),
		Compile:  building(urlDecode),
	}
	return []function.Def{
		parse, function.TryForm(parse, "try_parse_url('not a url', 'HOST')"),
		decode, function.TryForm(decode, "try_url_decode('100%')"),
		{
			Name: "url_encode", Usage: "url_encode(str)",
			Doc:      "Writes str as application/x-www-form-urlencoded does.",
			Examples: function.Shows("url_encode('café noir')", "caf%C3%A9+noir"),
			Bind:     signature(str, 1, str), Compile: building(urlEncode),
		},
	}
}

func isLetter(c byte) bool {
	return c|0x20-'a' < 26
}

func isDigit(c byte) bool {
	return c-'0' <= 9
}

func isHex(c byte) bool {
	return isDigit(c) || c|0x20-'a' < 6
}

// urlEncode differs from Go's url.QueryEscape in * and ~.
func urlEncode(dst []byte, r row) ([]byte, error) {
	const digits = "0123456789ABCDEF"
	for _, c := range r.bytes(0) {
		switch {
		case isLetter(c) || isDigit(c) || c == '.' || c == '-' || c == '*' || c == '_':
			dst = append(dst, c)
		case c == ' ':
			dst = append(dst, '+')
		default:
			dst = append(dst, '%', digits[c>>4], digits[c&15])
		}
	}
	return dst, nil
}

// urlDecode does what Go's url.QueryUnescape does, without making a string for each row.
func urlDecode(dst []byte, r row) ([]byte, error) {
	nibble := func(c byte) byte { return c&15 + c>>6*9 }
	text := r.bytes(0)
	start := len(dst)
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch c {
		case '+':
			c = ' '
		case '%':
			if i+2 >= len(text) || !isHex(text[i+1]) || !isHex(text[i+2]) {
				return nil, sqlerr.New("CANNOT_DECODE_URL", "%q has a %% without two hexadecimal digits", text)
			}
			c = nibble(text[i+1])<<4 | nibble(text[i+2])
			i += 2
		}
		dst = append(dst, c)
	}
	if !utf8.Valid(dst[start:]) {
		dst = appendValid(dst[:start], string(dst[start:]))
	}
	return dst, nil
}

// A uri is a URL split as java.net.URI splits it, with nothing decoded. A missing part is empty, or has no flag.
type uri struct {
	scheme, authority, file, path, query, fragment string
	hierarchical, hasQuery, hasFragment            bool
}

// onlyOf reports whether text is ASCII letters, digits and the other characters.
func onlyOf(text, others string) bool {
	for i := range len(text) {
		if c := text[i]; !isLetter(c) && !isDigit(c) && strings.IndexByte(others, c) < 0 {
			return false
		}
	}
	return true
}

func hasURICharacters(text string) bool {
	for i, c := range text {
		switch c {
		case '"', '<', '>', '\\', '^', '`', '{', '|', '}':
			return false
		case '%':
			if i+2 >= len(text) || !isHex(text[i+1]) || !isHex(text[i+2]) {
				return false
			}
		default:
			if c <= ' ' || c >= unicode.MaxASCII && (unicode.IsControl(c) || unicode.Is(unicode.Z, c)) {
				return false
			}
		}
	}
	return true
}

func parseURI(text string) (u uri, ok bool) {
	rest := text
	rest, u.fragment, u.hasFragment = strings.Cut(rest, "#")
	if !hasURICharacters(text) || strings.Contains(u.fragment, "#") {
		return u, false
	}
	if at := strings.IndexAny(rest, ":/?"); at >= 0 && rest[at] == ':' {
		u.scheme, rest = rest[:at], rest[at+1:]
		if at == 0 || !isLetter(u.scheme[0]) || !onlyOf(u.scheme, "+-.") || rest == "" {
			return u, false
		}
		if rest[0] != '/' {
			return u, true
		}
	}
	if after, found := strings.CutPrefix(rest, "//"); found {
		end := strings.IndexAny(after, "/?")
		if end < 0 {
			end = len(after)
		}
		u.authority, rest = after[:end], after[end:]
		if after == "" && !u.hasFragment {
			return u, false
		}
	}
	u.file, u.hierarchical = rest, true
	u.path, u.query, u.hasQuery = strings.Cut(rest, "?")
	if strings.ContainsAny(u.authority, "[]") {
		if _, host, _ := u.server(); host == "" {
			return u, false
		}
	}
	return u, !strings.ContainsAny(u.path, "[]")
}

// server splits the authority. There is no host, and no user, unless it has the form of a server's.
func (u *uri) server() (user, host string, hasUser bool) {
	if user, host, hasUser = strings.Cut(u.authority, "@"); !hasUser {
		host = user
	}
	if at := strings.LastIndexByte(host, ':'); at >= 0 && strings.Trim(host[at+1:], "0123456789") == "" {
		host = host[:at]
	}
	if !isHost(host) {
		return "", "", false
	}
	return user, host, hasUser
}

func isHost(host string) bool {
	if inner, bracketed := strings.CutPrefix(host, "["); bracketed {
		address, err := netip.ParseAddr(strings.TrimSuffix(inner, "]"))
		return err == nil && address.Is6() && strings.HasSuffix(inner, "]")
	}
	labels, octets, last := 0, 0, ""
	for label := range strings.SplitSeq(strings.TrimSuffix(host, "."), ".") {
		if label == "" || label[0] == '-' || label[len(label)-1] == '-' || !onlyOf(label, "-") {
			return false
		}
		labels, last = labels+1, label
		if isDigit(label[0]) {
			_, err := strconv.ParseUint(label, 10, 8)
			octets += simd.Bit(err == nil)
		}
	}
	return labels == 1 || isLetter(last[0]) || labels == 4 && octets == 4
}

func (u *uri) part(name string) (string, bool) {
	switch name {
	case "PROTOCOL":
		return u.scheme, u.scheme != ""
	case "AUTHORITY":
		return u.authority, u.authority != ""
	case "USERINFO":
		user, _, hasUser := u.server()
		return user, hasUser
	case "HOST":
		_, host, _ := u.server()
		return host, host != ""
	case "FILE":
		return u.file, u.hierarchical
	case "PATH":
		return u.path, u.hierarchical
	case "QUERY":
		return u.query, u.hasQuery
	case "REF":
		return u.fragment, u.hasFragment
	}
	return "", false
}

func (u *uri) parameter(key string) (string, bool) {
	for pair := range strings.SplitSeq(u.query, "&") {
		if rest, found := strings.CutPrefix(pair, key); found && strings.HasPrefix(rest, "=") {
			return rest[1:], true
		}
	}
	return "", false
}

func compileParseURL(site *function.Site) (function.Kernel, error) {
	return building(func(dst []byte, r row) ([]byte, error) {
		if len(r.args) > 2 && r.text(1) != "QUERY" {
			return nil, errNull
		}
		u, valid := parseURI(r.text(0))
		if !valid && site.Mode == expr.ANSI {
			return nil, sqlerr.New("INVALID_URL", "%q is not a valid URL", r.text(0)).WithHint("try_parse_url returns NULL instead")
		}
		part, found := u.part(r.text(1))
		if len(r.args) > 2 {
			part, found = u.parameter(r.text(2))
		}
		if !valid || !found {
			return nil, errNull
		}
		return append(dst, part...), nil
	})(site)
}
