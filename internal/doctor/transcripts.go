package doctor

import (
	"context"
	"strings"

	"ccs/internal/render"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Transcripts finds the live transcripts that fail to resume.
func Transcripts(ctx context.Context, home claude.Home, list []*sessions.Session) []Finding {
	return eachSession(ctx, list, func(s *sessions.Session) []Finding { return checkTranscript(home, s) })
}

func checkTranscript(home claude.Home, s *sessions.Session) []Finding {
	if !s.IsLive() {
		return nil
	}
	f, err := home.Open(s.Transcript())
	var damage claude.Damage
	if err == nil {
		defer f.Close()
		damage, err = claude.FindDamage(f)
	}
	if err != nil {
		fix := "make it readable, or `ccs delete " + s.ID + "`"
		return []Finding{{Kind: Unreadable, Session: s, Problem: describe(s) + ": " + err.Error(), Fix: fix}}
	}
	if !damage.Found() {
		return nil
	}
	var flaws []string
	if damage.EmptyTexts > 0 {
		flaws = append(flaws, render.Count(damage.EmptyTexts, "empty text block")+" in tool results")
	}
	if damage.LargeImages > 0 {
		flaws = append(flaws, render.Count(damage.LargeImages, "image")+" over 5 MB")
	}
	finding := repairable(DamagedTranscript, s, describe(s)+" fails to resume: it has "+strings.Join(flaws, " and "))
	finding.Damage = damage
	return []Finding{finding}
}
