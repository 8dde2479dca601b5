package tui

import (
	"slices"

	"ccs/internal/wording"
	"ccs/sessions"
)

// resumeOrFollow resumes a session. If that went on under another id, it says so, and offers the successor.
func (b *browser) resumeOrFollow(s *sessions.Session, clientArgs ...string) effect {
	i := slices.IndexFunc(b.data.Sessions, func(other *sessions.Session) bool { return other.ID == s.ContinuedIn })
	if i < 0 {
		return b.resume(s, clientArgs...)
	}
	successor := b.data.Sessions[i]
	resume := func() effect { return b.resume(successor, clientArgs...) }
	return confirm("It went on elsewhere", wording.ResumesSuccessor(s, successor)+".", "Resume "+successor.ShortID(), resume)
}
