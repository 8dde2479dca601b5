// Package redact finds and masks API keys, tokens, passwords and private keys in text.
//
// The rules are in rules.go and vendors.go. One pass over a text looks for their hints, and a rule reads only what is near its hint.
// No rule uses a regular expression: compiling them would take longer than most exports do.
package redact

import (
	"slices"
	"strings"
	"sync"
)

// Secret is the place of a secret in a text.
type Secret struct {
	Start, End int
	// Kind says in a few words what it is, such as "GitHub token" or "password".
	Kind string
	// Sure is set where the value's own shape shows it to be a secret, and not only the words around it.
	Sure bool
}

// Find returns the secrets of a text in order. They do not overlap. It takes time in proportion to the text's length.
func Find(text string) []Secret {
	index := hints()
	first := index.next(text, 0)
	if first < 0 {
		return nil // Most short texts end here, and need no scanner.
	}
	s := scanners.Get().(*scanner)
	s.text = text
	for at := first; at >= 0; at = index.next(text, at+1) {
		for _, h := range index.groups[index.groupOf[slotAt(text, at)]] {
			if at >= s.resume[h.rule] && hasPrefixFold(text[at:], h.text) {
				s.rule = h.rule
				h.read(s, at, at+len(h.text))
			}
		}
	}
	found := s.found
	*s = scanner{}
	scanners.Put(s)
	return merge(found)
}

// scanners spares each of millions of texts an allocation.
var scanners = sync.Pool{New: func() any { return new(scanner) }}

// FindInValue is Find for a value whose name may say that all of it is a secret, such as a field of a tool's input.
func FindInValue(name, value string) []Secret {
	secrets := Find(value)
	meaning := readName(name[max(0, len(name)-longestName):])
	if meaning.level == notSecret || strings.Contains(value, "\n") || !meaning.accepts(literal{text: value, quoted: true}) {
		return secrets
	}
	return merge(append(secrets, Secret{End: len(value), Kind: meaning.kind}))
}

// NamesSecret reports whether FindInValue can find more under a name than Find does.
func NamesSecret(name string) bool {
	return readName(name[max(0, len(name)-longestName):]).level != notSecret
}

// merge sorts secrets, and joins those that overlap. A sure one gives the joined one its kind.
func merge(secrets []Secret) []Secret {
	slices.SortStableFunc(secrets, func(a, b Secret) int { return a.Start - b.Start })
	merged := secrets[:0]
	for _, secret := range secrets {
		if len(merged) == 0 || secret.Start >= merged[len(merged)-1].End {
			merged = append(merged, secret)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, secret.End)
		if secret.Sure && !last.Sure {
			last.Kind = secret.Kind
			last.Sure = true
		}
	}
	return merged
}

// scanner is one search of one text.
type scanner struct {
	text  string
	found []Secret
	// rule is the number of the rule that is being tried, and resume says from where on each rule is tried again.
	rule   int
	resume [mostRules]int
}

const mostRules = 24

func (s *scanner) add(value literal, kind string) {
	s.found = append(s.found, Secret{Start: value.start, End: value.end(), Kind: kind})
}

func (s *scanner) addSure(start, end int, kind string) {
	s.found = append(s.found, Secret{Start: start, End: end, Kind: kind, Sure: true})
}

// skipTo keeps the current rule from trying its hints before an offset.
func (s *scanner) skipTo(offset int) { s.resume[s.rule] = max(s.resume[s.rule], offset) }

// hasRead is called after a read of any length. Without it, a long word full of hints would be read once for each of them.
func (s *scanner) hasRead(end int) {
	const mostReadAgain = 256
	s.skipTo(end - mostReadAgain)
}

// hint is a text of three bytes or more at which a rule is tried, in any letter case.
type hint struct {
	text string
	rule int
	read func(s *scanner, start, end int)
}

// hintIndex groups the hints by a hash of their first three bytes. Group 0 is empty.
type hintIndex struct {
	groupOf [1 << slotBits]uint8
	groups  [][]hint
}

const slotBits = 15

var hints = sync.OnceValue(func() *hintIndex {
	index := &hintIndex{groups: make([][]hint, 1, 256)}
	all := rules()
	for number, r := range all {
		for _, text := range r.hints {
			index.add(hint{text: text, rule: number, read: r.read})
		}
	}
	for _, v := range vendors() {
		for prefix := range strings.FieldsSeq(v.prefixes) {
			index.add(hint{text: prefix, rule: len(all), read: v.reader(prefix)})
		}
	}
	return index
})

func (x *hintIndex) add(h hint) {
	group := &x.groupOf[slotAt(h.text, 0)]
	if *group == 0 {
		*group = uint8(len(x.groups))
		x.groups = append(x.groups, nil)
	}
	x.groups[*group] = append(x.groups[*group], h)
}

// slot hashes the three lowest bytes of a number, whatever their letter case.
func slot(bytes uint32) uint32 { return (bytes | 0x202020) * 0x9E377900 >> (32 - slotBits) }

func slotAt(text string, at int) uint32 {
	return slot(uint32(text[at]) | uint32(text[at+1])<<8 | uint32(text[at+2])<<16)
}

// next returns the first offset at which a hint may start, or -1. Nearly all the time of a search is spent here.
func (x *hintIndex) next(text string, at int) int {
	groupOf := &x.groupOf
	for ; at+8 <= len(text); at += 6 {
		b := text[at : at+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		if groupOf[slot(uint32(word))]|groupOf[slot(uint32(word>>8))]|groupOf[slot(uint32(word>>16))]|
			groupOf[slot(uint32(word>>24))]|groupOf[slot(uint32(word>>32))]|groupOf[slot(uint32(word>>40))] != 0 {
			break
		}
	}
	for ; at+3 <= len(text); at++ {
		if groupOf[slotAt(text, at)] != 0 {
			return at
		}
	}
	return -1
}
