package sessions

// Provenance is a Format that can tell what in a transcript is not the session's own work.
type Provenance interface {
	// IsInherited reports whether a line says that it was copied from another session.
	IsInherited(line string) bool
	// Overwritten returns what a file held before an edit, if the line of the edit's result has that.
	Overwritten(resultLine string) string
}

// Heir is a Format whose forks start with their parent's lines, which have no mark of that and may have the fork's time.
type Heir interface {
	// InheritedBytes is how much of the start of a transcript is another session's.
	InheritedBytes(facts *Facts) int64
}
