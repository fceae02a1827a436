package sqlerr

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// secrets match the ways that SQL text gives a password or a key. The group is the secret.
var secrets = sync.OnceValue(func() []*regexp.Regexp {
	const name = `(?:password|secret[._]?(?:access[._]?)?key|session[._]?token|jaas\.config|keystore\.key)`
	// An option's name is in quotes or bare. Its value is strings, the last of which may lack its end.
	const option = `(?:'[\w.]*` + name + `'|"[\w.]*` + name + `"|` + name + "`?)"
	const value = `((?:r?(?:'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?)\s*)+)`
	return []*regexp.Regexp{
		regexp.MustCompile(`(?is)(?:[(,]|\bset\s)\s*(?:--[^\n]*\n\s*)*[\w.` + "`" + `]*` + option + `\s*(?:=>?|:)?\s*` + value),
		regexp.MustCompile(`(?i)(?:[(,]|\bset\s)\s*[\w.]*` + name + `\s*=\s*([^\s'"][^;\n]*)`),
		regexp.MustCompile(`(?i)[?&;]\w*password=([^'"]*)`),
		regexp.MustCompile(`(?i)[(,]\s*password\s+(\d[^\s,)]*)`),
		regexp.MustCompile(`://[^/:'"\s]*:([^'"\s]*)@`),
	}
})

// Redact returns SQL text with a star for each byte of the passwords and keys that it gives.
func Redact(text string) string {
	lower := strings.ToLower(text)
	if !slices.ContainsFunc([]string{"password", "secret", "token", "jaas", "keystore", "://"}, func(sign string) bool { return strings.Contains(lower, sign) }) {
		return text
	}
	masked := []byte(text)
	for _, secret := range secrets() {
		for _, match := range secret.FindAllStringSubmatchIndex(text, -1) {
			for i := match[2]; i < match[3]; i++ {
				if masked[i] != '\n' {
					masked[i] = '*'
				}
			}
		}
	}
	return string(masked)
}

var urls = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://\S+`) })

// redactURLs is like [Redact] for the URLs within prose.
func redactURLs(text string) string {
	if !strings.Contains(text, "://") {
		return text
	}
	return urls().ReplaceAllStringFunc(text, Redact)
}
