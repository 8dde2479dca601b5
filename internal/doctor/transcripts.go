package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"ccs/internal/render"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// UnknownKind is a kind of record or block that ccs does not know. It is no fault, but shows that the client has changed.
type UnknownKind struct {
	claude.KindName
	Count int `json:"count"`
}

// Transcripts finds the live transcripts that fail to resume or that lose history, and counts the unknown kinds in all of them.
func Transcripts(ctx context.Context, home claude.Home, list []*sessions.Session) Report {
	var mutex sync.Mutex
	counts := claude.KindCounts{}
	findings := eachSession(ctx, list, func(s *sessions.Session) []Finding {
		if s.IsReadOnly() && s.Problem != "" {
			fix := "ccs shows what it can read, and never changes " + s.Format.Label() + "'s files"
			return []Finding{{Kind: Unreadable, Session: s, Problem: describe(s) + ": " + s.Problem, Fix: fix}}
		}
		if s.Garbled() {
			problem := describe(s) + " has " + render.Count(s.Facts.Damaged, "damaged line") + ", and no message that can be read"
			fix := "put back a whole copy of the transcript if you have one, or `ccs delete " + s.ID + "`"
			return []Finding{{Kind: Unreadable, Session: s, Problem: problem, Fix: fix}}
		}
		damage, err := findDamage(home, s)
		if err != nil {
			fix := "make it readable, or `ccs delete " + s.ID + "`"
			return []Finding{{Kind: Unreadable, Session: s, Problem: describe(s) + ": " + err.Error(), Fix: fix}}
		}
		mutex.Lock()
		defer mutex.Unlock()
		for kind, count := range damage.UnknownKinds {
			counts[kind] += count
		}
		if !damage.Found() {
			return nil
		}
		return []Finding{damageFinding(s, damage)}
	})
	return Report{Findings: findings, UnknownKinds: mostFrequentFirst(counts)}
}

// Transcript checks what a resume of one session would load. It returns nil if there is nothing to repair.
func Transcript(home claude.Home, s *sessions.Session) (*Finding, error) {
	damage, err := findDamage(home, s)
	if err != nil || !damage.Found() {
		return nil, err
	}
	finding := damageFinding(s, damage)
	return &finding, nil
}

func findDamage(home claude.Home, s *sessions.Session) (claude.Damage, error) {
	if !s.IsLive() || s.IsReadOnly() {
		return claude.Damage{}, nil
	}
	f, err := home.Open(s.Transcript())
	if err != nil {
		return claude.Damage{}, err
	}
	defer f.Close()
	return claude.FindDamage(f)
}

func mostFrequentFirst(counts claude.KindCounts) []UnknownKind {
	kinds := make([]UnknownKind, 0, len(counts))
	for kind, count := range counts {
		kinds = append(kinds, UnknownKind{KindName: kind, Count: count})
	}
	slices.SortFunc(kinds, func(a, b UnknownKind) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
	})
	return kinds
}

func damageFinding(s *sessions.Session, damage claude.Damage) Finding {
	kind := LostHistory
	var problems []string
	if damage.IsRefused() {
		kind = DamagedTranscript
		problems = append(problems, "fails to resume: it has "+describeRefusals(damage))
	}
	if damage.LeftOut > 0 {
		const format = "would resume without %d of its %d messages: it has %s"
		problems = append(problems, fmt.Sprintf(format, damage.LeftOut, damage.Messages, describeBreaks(damage.Breaks)))
	}
	if damage.ExcessImages > 0 {
		const format = "would have its history compacted away: its images pass the API's limit of 32 MB, and a repair cuts the oldest %d"
		problems = append(problems, fmt.Sprintf(format, damage.ExcessImages))
	}
	finding := repairable(kind, s, describe(s)+" "+strings.Join(problems, ". It also "))
	if s.Incomplete && damage.Breaks.MissingParents > 0 {
		// A repair would join the conversation across lines that the archive still has.
		return Finding{Kind: kind, Session: s, Problem: finding.Problem, Fix: "`ccs restore " + s.ID + "`, as `ccs resume` does by itself"}
	}
	finding.Damage = damage
	return finding
}

func describeRefusals(damage claude.Damage) string {
	var causes []string
	causes = appendCount(causes, damage.EmptyTexts, "empty text block", "in tool results")
	causes = appendCount(causes, damage.LargeImages, "image", "over 5 MB")
	causes = appendCount(causes, damage.BadToolIDs, "tool id", "that the API refuses")
	causes = appendCount(causes, damage.HugeOutputs, "tool result", "larger than the context")
	return strings.Join(causes, " and ")
}

func describeBreaks(breaks claude.Breaks) string {
	var causes []string
	causes = appendCount(causes, breaks.MissingParents, "record", "whose parent is missing")
	causes = appendCount(causes, breaks.SideBranches, "turn", "that Claude Code attached to an earlier record")
	if breaks.StaleBookmark {
		causes = append(causes, "an outdated note of where it ends")
	}
	return strings.Join(causes, " and ")
}

func appendCount(causes []string, count int, noun, detail string) []string {
	if count == 0 {
		return causes
	}
	return append(causes, render.Count(count, noun)+" "+detail)
}
