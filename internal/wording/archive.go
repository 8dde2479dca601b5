package wording

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

// SaveCounts says how many sessions a save took, as in "2 new, 1 updated, 0 skipped".
func SaveCounts(result app.SaveResult) string {
	text := fmt.Sprintf("%d new, %d updated, %d skipped", result.New, result.Updated, result.Skipped)
	if result.Failed > 0 {
		text += fmt.Sprintf(", %d failed", result.Failed)
	}
	return text
}

// Dropped names what retention takes out of the archive.
func Dropped(dropped app.Dropped) string {
	var parts []string
	if len(dropped.Transcripts) > 0 {
		var bytes int64
		onlyCopies := 0
		for _, s := range dropped.Transcripts {
			bytes += s.SavedBytes
			if !s.IsLive() {
				onlyCopies++
			}
		}
		count := render.Count(len(dropped.Transcripts), "saved transcript")
		parts = append(parts, fmt.Sprintf("%s (%s), of which Claude Code no longer has %d", count, render.Size(bytes), onlyCopies))
	}
	if len(dropped.Summaries) > 0 {
		parts = append(parts, render.Count(len(dropped.Summaries), "summary"))
	}
	return strings.Join(parts, ", and ")
}

// Storage describes the state of the archive.
func Storage(storage app.Storage) string {
	if storage.Oldest == nil {
		return "The archive is empty; `ccs import` saves every session."
	}
	oldest := storage.Oldest.Local().Format(time.DateOnly)
	return fmt.Sprintf("The archive has %s in %s, of which Claude Code no longer has %d. The oldest is from %s.",
		render.Count(storage.Sessions, "session"), render.Size(storage.Bytes), storage.ArchivedOnly, oldest)
}

// PinWarning says that a pin does not keep another agent's session. It is empty unless the change pins one.
func PinWarning(list []*sessions.Session, change app.LabelChange) string {
	if change.Pin == nil || !*change.Pin || !slices.ContainsFunc(list, (*sessions.Session).IsReadOnly) {
		return ""
	}
	return "A pin does not save another agent's session; export it to keep a copy"
}
