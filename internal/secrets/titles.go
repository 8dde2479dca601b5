package secrets

import (
	"context"
	"strings"

	"ccs/internal/redact"
	"ccs/internal/text"
)

// maskTitles masks the titles of sessions. That takes the values, so the results are cached.
func (s *Scan) maskTitles(ctx context.Context, targets []*target, known map[string]finding) {
	all := make(map[string]bool, len(known))
	var knownKey uint64
	for hash := range known {
		all[hash] = true
		knownKey += text.Hash(hash)
	}
	var values map[string]string
	for _, t := range targets {
		key := knownKey + text.Hash(t.Title)
		if t.scanned.titleKey == key {
			continue
		}
		if values == nil {
			values = s.readBack(ctx, all)
		}
		s.changed = true
		t.scanned.maskedTitle = maskTitle(t.Title, values)
		t.scanned.titleKey = key
		for hash := range t.hashes() {
			if values[hash] == "" {
				// Without one of the session's own values, the title cannot be shown to be free of it.
				t.scanned.maskedTitle = redact.Mask
				t.scanned.titleKey = 0
			}
		}
	}
}

// maskTitle hides the values in a title, and whatever else the rules find. A title that was cut short can end in a part of a value.
func maskTitle(title string, values map[string]string) string {
	hidden := make([]bool, len(title))
	hide := func(start, end int) {
		for i := start; i < end; i++ {
			hidden[i] = true
		}
	}
	for _, found := range redact.Find(title) {
		hide(found.Start, found.End)
	}
	uncut, wasCut := strings.CutSuffix(title, "…")
	for _, value := range values {
		value = strings.Join(strings.Fields(value), " ") // So it is in a title.
		for start := range len(uncut) {
			rest := uncut[start:]
			if strings.HasPrefix(rest, value) {
				hide(start, start+len(value))
			} else if isStartOf(value, rest, wasCut) && !isWordByte(uncut, start-1) {
				hide(start, len(uncut))
			}
		}
	}
	var masked strings.Builder
	for i := range len(title) {
		if !hidden[i] {
			masked.WriteByte(title[i])
		} else if i == 0 || !hidden[i-1] {
			masked.WriteString(redact.Mask)
		}
	}
	return masked.String()
}

// isStartOf reports whether the end of a title is the start of a value. Where no cut is marked, a few letters are only chance.
func isStartOf(value, end string, wasCut bool) bool {
	const shortestUnmarked = 8
	return strings.HasPrefix(value, end) && (wasCut || len(end) >= shortestUnmarked)
}
