// Package redact masks API keys, tokens, passwords and private keys in text.
package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mask stands in for a secret.
const Mask = "[REDACTED]"

// rule is a pattern that is tried only where one of its hints is, since a search
// with the pattern itself would be many times slower.
type rule struct {
	hints []string
	// The pattern is anchored at the hint. Its group, if it has one, is the secret; otherwise all of it is.
	pattern *regexp.Regexp
	// midWord allows the hint inside a longer name.
	midWord bool
	// doubt, if set, rules a match out.
	doubt func(secret string) bool
}

var rules = sync.OnceValue(func() []rule {
	at := func(hints, pattern string) rule {
		return rule{hints: strings.Fields(hints), pattern: regexp.MustCompile(`^(?:` + pattern + `)`)}
	}
	key := at("sk-", `sk-(?:ant-[\w-]{8,}|[\w-]{20,})`)
	key.doubt = func(secret string) bool {
		return !strings.HasPrefix(secret, "sk-ant-") && !hasDigit(secret) && strings.Count(secret, "-") > 3
	}
	header := at("bearer basic", `(?i:bearer|basic)\s+([\w.~+/=-]{16,})`)
	header.doubt = func(secret string) bool { return !hasDigit(secret) && strings.ToLower(secret[1:]) == secret[1:] }
	url := at("://", `://[^\s:/@]{0,100}:([^\s/@]{3,200})@`)
	url.midWord, url.doubt = true, isPlaceholder
	assignment := at("key secret token passw pwd credential",
		`(?i:key|secret(?:_key_base)?|token|passw(?:or)?d|pwd|credentials?)`+
			`\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*\\?["']?([^\s"'\\,;&<>`+"`"+`]{8,})`)
	assignment.midWord, assignment.doubt = true, isNotALiteral
	password := at("passw secret", `(?:PASSW(?:OR)?D=|SECRET=|(?i:passw(?:or)?d|secret)["']?[ \t]*[:=][ \t]*["'])([^\s"'\\]{4,})`)
	password.midWord, password.doubt = true, isPlaceholder
	private := at("-----begin", `-----BEGIN[A-Z ]* PRIVATE KEY(?: BLOCK)?-----(?s:.*?-----END[A-Z ]* PRIVATE KEY(?: BLOCK)?-----|.*)`)
	private.midWord = true
	return []rule{
		key, header, url, assignment, password, private,
		at("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- npm_ hf_ pypi- whsec_ dop_v1_ shpat_ gsk_ xai-",
			`(?:gh[pousr]_|npm_|hf_|whsec_|dop_v1_|shpat_|gsk_|xai-)[A-Za-z0-9]{20,}|(?:github_pat_|glpat-|pypi-Ag)[\w-]{20,}`),
		at("k_live_ k_test_", `k_(?:live|test)_([A-Za-z0-9]{16,})`).inWords(),
		at("xox xapp-", `(?:xox[abeprs]|xapp)-[\w-]{10,}`),
		at("hooks.slack.com", `hooks\.slack\.com/services/([\w/]{20,})`),
		at("akia asia", `A[KS]IA[A-Z0-9]{16}\b`),
		at("aiza ya29.", `AIza[\w-]{30,}|ya29\.[\w.-]{20,}`),
		at("sg.", `SG\.[\w-]{16,}\.[\w-]{16,}`),
		at("eyj", `eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`),
	}
})

func (r rule) inWords() rule {
	r.midWord = true
	return r
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isPlaceholder(secret string) bool { return strings.ContainsAny(secret[:1], "$<{%*[") }

// isNotALiteral takes `token = getToken()` and `key: some.name` for code.
func isNotALiteral(secret string) bool {
	return isPlaceholder(secret) || strings.ContainsAny(secret, "([{") || !hasDigit(secret) || strings.Trim(secret, "0123456789.-") == ""
}

// Masker masks secrets, and counts them. A nil Masker leaves text as it is.
type Masker struct{ Count int }

// Mask returns text with its secrets replaced.
func (m *Masker) Mask(text string) string {
	if m == nil {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, secret := range find(text) {
		if secret[0] >= done {
			masked.WriteString(text[done:secret[0]])
			masked.WriteString(Mask)
			m.Count++
		}
		done = max(done, secret[1])
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}

// MaskValue masks a value whose key may say that it is a secret.
func (m *Masker) MaskValue(key, value string) string {
	if m == nil {
		return value
	}
	prefix := strings.Map(func(r rune) rune {
		if r < 'A' || r > 'z' {
			return -1
		}
		return r
	}, key[max(0, len(key)-12):]) + `="`
	return strings.TrimPrefix(m.Mask(prefix+value), prefix)
}

func find(text string) (secrets [][2]int) {
	lower := lowerASCII(text)
	for _, r := range rules() {
		for _, hint := range r.hints {
			for from := 0; ; {
				at := strings.Index(lower[from:], hint)
				if at < 0 {
					break
				}
				secret, end := r.matchAt(text, from+at)
				from = max(end, from+at+len(hint))
				if secret[1] > 0 {
					secrets = append(secrets, secret)
				}
			}
		}
	}
	slices.SortFunc(secrets, func(a, b [2]int) int { return a[0] - b[0] })
	return secrets
}

// matchAt returns the secret that starts with the hint at an offset, if any, and where to look on from.
func (r rule) matchAt(text string, at int) (secret [2]int, end int) {
	afterEscape := at > 1 && text[at-2] == '\\'
	if !r.midWord && at > 0 && !afterEscape && isAlphanumeric(text[at-1]) {
		return secret, at
	}
	match := r.pattern.FindStringSubmatchIndex(text[at:])
	if match == nil {
		return secret, at
	}
	found := [2]int{at + match[len(match)-2], at + match[len(match)-1]}
	if r.doubt != nil && r.doubt(text[found[0]:found[1]]) {
		return secret, found[1] - min(found[1]-found[0], 256) // A real one may follow within it.
	}
	return found, found[1]
}

func isAlphanumeric(c byte) bool { return c >= '0' && c <= '9' || c|' ' >= 'a' && c|' ' <= 'z' }

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	var lower strings.Builder
	lower.Grow(len(text))
	for _, c := range []byte(text) {
		if c >= 'A' && c <= 'Z' {
			c |= ' '
		}
		lower.WriteByte(c)
	}
	return lower.String()
}

// Secret is the place of a secret in a text.
type Secret struct {
	Start, End int
	// Kind says in a few words what it is, such as "GitHub token" or "password".
	Kind string
	// Sure is set where the value's own shape shows it to be a secret, and not only the words around it.
	Sure bool
}

// Find returns the secrets of a text in order. They do not overlap.
func Find(text string) (secrets []Secret) {
	for _, found := range find(text) {
		if last := len(secrets) - 1; last >= 0 && found[0] < secrets[last].End {
			secrets[last].End = max(secrets[last].End, found[1])
			continue
		}
		secrets = append(secrets, Secret{Start: found[0], End: found[1], Kind: "secret"})
	}
	return secrets
}

// FindInValue is Find for a value whose name may say that all of it is a secret, such as a field of a tool's input.
func FindInValue(name, value string) []Secret {
	if value != Mask && new(Masker).MaskValue(name, value) == Mask {
		return []Secret{{End: len(value), Kind: "secret"}}
	}
	return Find(value)
}
