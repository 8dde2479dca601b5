package sessions

// ContextUse says how full the model's context was at a session's latest reply, or after a later compaction.
type ContextUse struct {
	// Tokens is 0 if the transcript does not say.
	Tokens int64
	// Window is how many tokens fit.
	Window int64
}

// IsKnown reports whether the transcript says how full the context is.
func (c ContextUse) IsKnown() bool { return c.Tokens > 0 && c.Window > 0 }

// Percent is the share of the window that is in use, from 0 to 100.
func (c ContextUse) Percent() int {
	if !c.IsKnown() {
		return 0
	}
	return int(min(100, (100*c.Tokens+c.Window/2)/c.Window))
}
