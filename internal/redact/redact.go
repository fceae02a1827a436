// Package redact hides passwords, keys and tokens in text that is shown or kept: statements, plans,
// errors and settings. It knows them by the names that they are given, and by their place in a URL.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// mask stands for a secret.
const mask = "***"

const (
	word   = `(?:password|passwd|pwd|passphrase|secret|token|credential|authorization|jaas|(?:access|api|account|private|encryption|keystore)[._ -]?key)`
	name   = word + `[\w.#-]*`
	quoted = `(?:'(?:[^'\\]|\\.|'')*'?|"(?:[^"\\]|\\.|"")*"?|\$(?:[a-z_]\w*)?\$.*?(?:\$\w*\$|$))`
	// literal is a string in one or more parts.
	literal = `[re]?` + quoted + `(?:\s*r?` + quoted + `)*`
)

var (
	signs = []string{
		"passw", "pwd", "passphrase", "secret", "token", "credential", "authorization", "jaas", "aes_", "identified",
		"keystore", "sig=", "signature=", "?key=", "&key=", "@tcp(", "@unix(",
	}
	kindsOfKey = []string{"access", "api", "account", "private", "encryption"}
)

// suspect reports whether a rule may match, so that most text needs no regular expression.
func suspect(text string) bool {
	text = strings.ToLower(text)
	for before := range strings.SplitSeq(text[:max(strings.LastIndex(text, "key"), 0)], "key") {
		before = strings.TrimRight(before, "._ -")
		if slices.ContainsFunc(kindsOfKey, func(kind string) bool { return strings.HasSuffix(before, kind) }) {
			return true
		}
	}
	has := func(sign string) bool { return strings.Contains(text, sign) }
	return slices.ContainsFunc(signs, has) || has("://") && has("@")
}

func compile(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?is)` + pattern)
}

// In each of the rules, the only group is the secret.
var rules = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		compile(`\bSET\s+(?:(?:LOCAL|SESSION)\s+)?[^\s=;]*` + name + "`?" + `"?(?:\s*=\s*|\s+TO\s+)((?:` + quoted + `|[^;])+)`),
		compile(`(?:` + name + "[`'\"]?" + `(?:\s*(?:=>|==?|:)\s*|\s+)|` + name + `['"]\s*,\s*|\bIDENTIFIED\s+BY\s+)(` + literal + `)`),
		compile(`[(,]\s*[\w.]*password(` + literal + `)`),
		compile(`(?:` + name + `|[?&](?:sig|key|[\w-]*signature))=([^\s&;'"]+)`),
		compile(`[?&;]\w*password=([^'"\n]+)`),
		compile(`[(,]\s*[\w.]*password\s*=\s*([^\s'"][^;\n]*)`),
		compile(`[(,]\s*\S*?(?:password|passwd|pwd)\S?(?:\s*=\s*|\s+)(\d[^\s,)]*)`),
		compile(`://[^\s/:'"]*:([^\s'"]*)@`),
		compile(`\w:([^\s'"]*)@(?:tcp|unix)\(`),
	}
})

var (
	secretName = sync.OnceValue(func() *regexp.Regexp { return compile(word) })
	cipherCall = sync.OnceValue(func() *regexp.Regexp { return compile(`aes_(?:en|de)crypt\s*\(`) })
	anyString  = sync.OnceValue(func() *regexp.Regexp { return compile(quoted) })
	anyURL     = sync.OnceValue(func() *regexp.Regexp { return compile(`://\S+`) })
)

// secretBytes marks the bytes of text that belong to secrets, or returns nil if it surely has none. After the
// name of a cipher function, every string counts as one.
func secretBytes(text string) []bool {
	if !suspect(text) {
		return nil
	}
	secret := make([]bool, len(text))
	mark := func(from, to int) {
		for i := from; i < to; i++ {
			secret[i] = true
		}
	}
	for _, rule := range rules() {
		for _, match := range rule.FindAllStringSubmatchIndex(text, -1) {
			mark(match[2], match[3])
		}
	}
	if call := cipherCall().FindStringIndex(text); call != nil {
		for _, match := range anyString().FindAllStringIndex(text[call[1]:], -1) {
			mark(call[1]+match[0], call[1]+match[1])
		}
	}
	return secret
}

// Text returns text with one mask in place of each secret.
func Text(text string) string {
	secret := secretBytes(text)
	if secret == nil {
		return text
	}
	var masked strings.Builder
	for i := range len(text) {
		switch {
		case !secret[i]:
			masked.WriteByte(text[i])
		case i > 0 && secret[i-1]:
		case text[i] == '\'' || text[i] == '"':
			masked.WriteString("'" + mask + "'")
		default:
			masked.WriteString(mask)
		}
	}
	return masked.String()
}

// InPlace returns text with a star for each byte of a secret, so that lines and columns stay where they were.
func InPlace(text string) string {
	masked := []byte(text)
	for i, isSecret := range secretBytes(text) {
		if isSecret && masked[i] != '\n' {
			masked[i] = '*'
		}
	}
	return string(masked)
}

// URLs is like [Text] for only the URLs within prose.
func URLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return anyURL().ReplaceAllStringFunc(text, Text)
}

// Setting returns what may be shown of the value of a setting.
func Setting(key, value string) string {
	if value != "" && secretName().MatchString(key) {
		return mask
	}
	return Text(value)
}
