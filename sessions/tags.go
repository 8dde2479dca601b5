package sessions

// The tags that ccs gives by itself. All but the last say why a session was saved.
const (
	TagSnapshot    = "snapshot"
	TagImported    = "imported"
	TagPreCompact  = "pre-compact"
	TagPreClear    = "pre-clear"
	TagNoAISummary = "no-ai-summary"
)

// IsOwnTag tells ccs's tags from the user's.
func IsOwnTag(tag string) bool {
	return tag == TagSnapshot || tag == TagImported || tag == TagPreCompact || tag == TagPreClear || tag == TagNoAISummary
}
