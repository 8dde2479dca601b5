package mover

// Scrubbing says what a scrub changes, and what it leaves. It never holds the text.
type Scrubbing struct {
	// Sessions are those whose live files or saved copy change.
	Sessions []ScrubbedSession `json:"sessions"`
	// Files names the files that hold the text and are replaced, relative to the data dir.
	Files []string `json:"files"`
	// Remaining is the copies that stay.
	Remaining []Remainder `json:"remaining"`
}

// ScrubbedSession is a session that a scrub changes. Its title has the marker in place of the text.
type ScrubbedSession struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}
