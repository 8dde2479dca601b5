package sessions

import "strings"

// Speaker is the name over the session's replies: the first word of its agent's label, such as "Claude".
func (s *Session) Speaker() string {
	name, _, _ := strings.Cut(s.Format.Label(), " ")
	return name
}

// OtherAgent is the label of the session's agent, and is empty for Claude Code, which goes without saying.
func (s *Session) OtherAgent() string {
	if !s.IsReadOnly() {
		return ""
	}
	return s.Format.Label()
}
