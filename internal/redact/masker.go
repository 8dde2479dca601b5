package redact

import (
	"slices"
	"strings"
)

// Mask stands in for a secret.
const Mask = "[REDACTED]"

// Masker masks secrets, and counts them. Once it has seen a secret, it masks that value wherever else it stands,
// unless it is an ordinary word. A nil Masker leaves text as it is.
type Masker struct {
	Count int
	// known has the values, and byStart describes those that start with the same bytes.
	known   map[string]bool
	byStart map[string]*knownGroup
	// mayStart has the slots of the values' first bytes.
	mayStart *hintIndex
}

type knownGroup struct {
	// lengths are in falling order.
	lengths []int
	first   string
}

// Only a value of such a length is masked in other places. The limits on its length and on its group keep a search linear.
const shortestKnown, longestKnown, mostLengths = 6, 4096, 32

// Mask returns text with its secrets replaced.
func (m *Masker) Mask(text string) string {
	if m == nil {
		return text
	}
	return m.replace(text, Find(text))
}

// MaskValue masks a value whose key may say that it is a secret.
func (m *Masker) MaskValue(key, value string) string {
	if m == nil {
		return value
	}
	return m.replace(value, FindInValue(key, value))
}

// MaskUncounted is Mask for a text that repeats a part of another.
func (m *Masker) MaskUncounted(text string) string {
	if m != nil {
		defer func(count int) { m.Count = count }(m.Count)
	}
	return m.Mask(text)
}

// MayHoldSecret reports whether a text has a word that a Masker would mask there, had it seen it as a secret elsewhere.
func MayHoldSecret(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool { return isDistinctive(strings.Trim(word, `.,:;"'()`)) })
}

// isDistinctive reports whether a value is unlikely to stand anywhere by chance.
func isDistinctive(value string) bool {
	const longestWord, longestName = 14, 20
	if len(value) < shortestKnown || len(value) > longestKnown {
		return false
	}
	return isUnusual(value) || len(value) > longestName || len(value) > longestWord && all(value, isLetter) ||
		len(value) >= 8 && all(value, isDigit)
}

func (m *Masker) learn(text string, secrets []Secret) {
	for _, secret := range secrets {
		m.Know(text[secret.Start:secret.End])
	}
}

// Know has a secret masked wherever it stands, unless it is an ordinary word.
func (m *Masker) Know(value string) {
	if m.known[value] || !isDistinctive(value) {
		return
	}
	if m.known == nil {
		m.known = map[string]bool{}
		m.byStart = map[string]*knownGroup{}
		m.mayStart = &hintIndex{}
	}
	value = strings.Clone(value)
	m.known[value] = true
	m.mayStart.groupOf[slotAt(value, 0)] = 1
	group := m.byStart[value[:shortestKnown]]
	if group == nil {
		group = &knownGroup{first: value}
		m.byStart[value[:shortestKnown]] = group
	}
	at, found := slices.BinarySearchFunc(group.lengths, len(value), func(a, b int) int { return b - a })
	if !found && len(group.lengths) < mostLengths {
		group.lengths = slices.Insert(group.lengths, at, len(value))
	}
}

func (m *Masker) replace(text string, secrets []Secret) string {
	m.learn(text, secrets)
	if m.known != nil {
		secrets = merge(append(secrets, m.findKnown(text)...))
	}
	if len(secrets) == 0 {
		return text
	}
	var masked strings.Builder
	masked.Grow(len(text))
	done := 0
	for _, secret := range secrets {
		masked.WriteString(text[done:secret.Start])
		masked.WriteString(Mask)
		done = secret.End
	}
	masked.WriteString(text[done:])
	m.Count += len(secrets)
	return masked.String()
}

func (m *Masker) findKnown(text string) (secrets []Secret) {
	for at := m.mayStart.next(text, 0); at >= 0 && at+shortestKnown <= len(text); {
		length := m.knownLength(text[at:])
		if length > 0 {
			secrets = append(secrets, Secret{Start: at, End: at + length})
		}
		at = m.mayStart.next(text, at+max(length, 1))
	}
	return secrets
}

// knownLength returns the length of the known value that a text starts with, or 0. The value may be cut off, as in a title.
func (m *Masker) knownLength(text string) int {
	group := m.byStart[text[:shortestKnown]]
	if group == nil {
		return 0
	}
	for _, length := range group.lengths {
		if length <= len(text) && m.known[text[:length]] {
			return length
		}
	}
	start, _, isCut := strings.Cut(text[:min(len(text), len(group.first)+len("…"))], "…")
	if isCut && strings.HasPrefix(group.first, start) {
		return len(start)
	}
	return 0
}
