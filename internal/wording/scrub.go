package wording

import (
	"ccs/internal/app"
	"ccs/internal/render"
)

// ScrubObject says where a scrub replaces the text, such as "5 files of 2 sessions".
func ScrubObject(s *app.Scrubbed) string {
	files := render.Count(len(s.Files), "file")
	if len(s.Sessions) == 0 {
		return files
	}
	return files + " of " + render.Count(len(s.Sessions), "session")
}

// ScrubOutcome is one sentence on what a scrub did, or would do.
func ScrubOutcome(s *app.Scrubbed) string {
	switch {
	case len(s.Files) == 0 && len(s.Remaining) == 0:
		return "No file in the data dir holds the text"
	case len(s.Files) == 0:
		return "No file that can be scrubbed holds the text"
	case s.DryRun:
		return "Would scrub " + ScrubObject(s)
	}
	return "Scrubbed " + ScrubObject(s)
}

// ScrubWarnings names each copy that a scrub leaves.
func ScrubWarnings(s *app.Scrubbed) (warnings []string) {
	for _, left := range s.Remaining {
		warnings = append(warnings, render.Path(left.Path)+" "+left.Reason+".")
	}
	if s.Synced {
		warnings = append(warnings,
			"The sync remote keeps its copies until the next `ccs sync`. Other machines keep theirs until you scrub there.")
	}
	return warnings
}
