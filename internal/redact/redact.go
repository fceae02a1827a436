// Package redact hides passwords, keys and tokens in text that is shown or kept: statements, plans,
// errors and settings. It knows them by the names that they are given, and by their place in a URL.
package redact

import (
	"regexp"
	"sync"
)

// mask stands for a secret.
const mask = "***"

const (
	word   = `(?:password|passwd|pwd|passphrase|secret|token|credential|authorization|jaas|(?:access|api|account|private|encryption)[._ -]?key)`
	name   = word + `[\w.#-]*`
	quoted = `(?:'(?:[^'\\]|\\.|'')*'?|"(?:[^"\\]|\\.|"")*"?|\$(?:[a-z_]\w*)?\$.*?(?:\$\w*\$|$))`
)

type rule struct {
	pattern     *regexp.Regexp
	replacement string
}

func newRule(pattern, replacement string) rule {
	return rule{regexp.MustCompile(`(?is)` + pattern), replacement}
}

var rules = sync.OnceValue(func() []rule {
	return []rule{
		newRule(`(\bSET\s+(?:(?:LOCAL|SESSION)\s+)?[^\s=;]*`+name+"`?"+`"?(?:\s*=\s*|\s+TO\s+))(?:`+quoted+`|[^;])+`, "${1}"+mask),
		newRule(`(`+name+"[`'\"]?"+`(?:\s*(?:=>|==?|:)\s*|\s+)|`+name+`['"]\s*,\s*|\bIDENTIFIED\s+BY\s+)[re]?`+quoted, "${1}'"+mask+"'"),
		newRule(`((?:`+name+`|[?&](?:sig|key|[\w-]*signature))=)[^\s&;'"]+`, "${1}"+mask),
		newRule(`([(,]\s*\S*?(?:password|passwd|pwd)\S?(?:\s*=\s*|\s+))\d[\w.]*`, "${1}"+mask),
		newRule(`(://[^\s/:@'"]*:)[^\s'"]*@`, "${1}"+mask+"@"),
		newRule(`(\w:)[^\s'"]*(@(?:tcp|unix)\()`, "${1}"+mask+"${2}"),
	}
})

var (
	secretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + word) })
	cipherCall = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)aes_(?:en|de)crypt\s*\(.*`) })
	anyString  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)` + quoted) })
)

// Text returns text with its secrets masked. After the name of a cipher function, every string counts as one.
func Text(text string) string {
	for _, r := range rules() {
		text = r.pattern.ReplaceAllString(text, r.replacement)
	}
	return cipherCall().ReplaceAllStringFunc(text, func(rest string) string {
		return anyString().ReplaceAllString(rest, "'"+mask+"'")
	})
}

// Setting returns what may be shown of the value of a setting.
func Setting(key, value string) string {
	if value != "" && secretName().MatchString(key) {
		return mask
	}
	return Text(value)
}
