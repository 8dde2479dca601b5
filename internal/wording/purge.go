package wording

import (
	"fmt"
	"strings"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/render"
)

// PurgeObject names what a purge erases.
func PurgeObject(purge *app.PurgePlan) string {
	var parts []string
	if len(purge.Backups) > 0 {
		bytes := backup.Log{Changes: purge.Backups}.Bytes()
		parts = append(parts, fmt.Sprintf("%s (%s)", render.Count(len(purge.Backups), "backup"), render.Size(bytes)))
	}
	if len(purge.Damaged) > 0 {
		parts = append(parts, render.Count(len(purge.Damaged), "unreadable backup"))
	}
	if len(purge.Sessions) == 1 {
		parts = append(parts, "the deleted session “"+render.Line(purge.Sessions[0].Latest().Title)+"”")
	} else if len(purge.Sessions) > 1 {
		parts = append(parts, render.Count(len(purge.Sessions), "deleted session"))
	}
	return strings.Join(parts, " and ")
}

// PurgeOutcome says what a purge that succeeded has done.
func PurgeOutcome(purge *app.PurgePlan) string {
	if len(purge.Remaining) == 0 {
		return "Erased " + PurgeObject(purge)
	}
	return fmt.Sprintf("Erased %s, except in %s, as named", PurgeObject(purge), render.Count(len(purge.Remaining), "place"))
}

// PurgeWarnings names the forks, files and remotes that still hold some of the text, and what loses its last copy unasked.
func PurgeWarnings(purge *app.PurgePlan) []string {
	var lines []string
	for _, fork := range purge.Forks {
		kind := "fork"
		if fork.Deleted {
			kind = "deleted fork"
		}
		lines = append(lines, fmt.Sprintf("The %s “%s” (%s) still holds some of the text.", kind, render.Line(fork.Title), fork.ID))
	}
	for _, remainder := range purge.Remaining {
		lines = append(lines, render.Path(remainder.Path)+" "+remainder.Reason+".")
	}
	for _, expired := range purge.Expired {
		title := render.Line(expired.Latest().Title)
		lines = append(lines, fmt.Sprintf("“%s” (%s) has no transcript left outside the backups.", title, expired.ID))
	}
	for _, s := range purge.Incomplete {
		title := render.Line(s.Title)
		lines = append(lines, fmt.Sprintf("Part of “%s” is only in the backups. To keep it, run `ccs restore %s` first.", title, s.ID))
	}
	if purge.Remotes == 1 {
		lines = append(lines, "The sync remote has a copy, which the next `ccs sync` erases too.")
	} else if purge.Remotes > 1 {
		lines = append(lines, fmt.Sprintf("%d sync remotes have a copy. The next `ccs sync` with each erases it there too.", purge.Remotes))
	}
	return lines
}
