package sessions

import (
	"slices"
	"strings"
)

// HasTag reports whether a session answers to a tag. Besides its own tags, it answers to "pinned" if it is pinned,
// to the name of its origin if it is not live, and to TagNoAISummary if no model has summarised it.
func (s *Session) HasTag(tag string) bool {
	if tag == TagNoAISummary && s.Summarized == 0 {
		return true
	}
	return s.anyTag(func(candidate string) bool { return candidate == tag })
}

// HasTagStarting is HasTag for a tag that is still being typed. Nearly every session answers to TagNoAISummary,
// so that counts only once it is typed in full.
func (s *Session) HasTagStarting(prefix string) bool {
	return s.HasTag(prefix) || s.anyTag(func(candidate string) bool { return strings.HasPrefix(candidate, prefix) })
}

func (s *Session) anyTag(matches func(string) bool) bool {
	return slices.ContainsFunc(s.Tags, matches) || s.Pinned && matches("pinned") || !s.IsLive() && matches(s.Origin.String())
}
