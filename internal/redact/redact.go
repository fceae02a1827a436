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

// A secret is named by one of words, or by one of kindsOfKey and then "key".
var (
	words      = []string{"password", "passwd", "pwd", "passphrase", "secret", "token", "credential", "authorization", "jaas"}
	kindsOfKey = []string{"access", "api", "account", "private", "encryption", "keystore"}
)

func wordPattern() string {
	return `(?:` + strings.Join(words, "|") + `|(?:` + strings.Join(kindsOfKey, "|") + `)[._ -]?key)`
}

const (
	quoted = `(?:'(?:[^'\\]|\\.|'')*'?|"(?:[^"\\]|\\.|"")*"?|\$(?:[a-z_]\w*)?\$.*?(?:\$\w*\$|$))`
	// literal is a string in one or more parts.
	literal = `[re]?` + quoted + `(?:\s*r?` + quoted + `)*`
)

// signs are in the text of the secrets that have no such name.
var signs = []string{"aes_", "identified", "sig=", "signature=", "?key=", "&key=", "@tcp(", "@unix("}

// suspect reports whether a rule may match, so that most text needs no regular expression.
func suspect(text string) bool {
	text = strings.ToLower(text)
	for at := strings.LastIndex(text, "key"); at >= 0; at = strings.LastIndex(text[:at], "key") {
		before := strings.TrimRight(text[:at], "._ -")
		if slices.ContainsFunc(kindsOfKey, func(kind string) bool { return strings.HasSuffix(before, kind) }) {
			return true
		}
	}
	has := func(sign string) bool { return strings.Contains(text, sign) }
	return slices.ContainsFunc(words, has) || slices.ContainsFunc(signs, has) || has("://") && has("@")
}

func compile(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?is)` + pattern)
}

// In each of the rules, the only group is the secret.
var rules = sync.OnceValue(func() []*regexp.Regexp {
	name := wordPattern() + `[\w.#-]*`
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
	secretName = sync.OnceValue(func() *regexp.Regexp { return compile(wordPattern()) })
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
