// Package relink finds where a directory that no longer exists has gone.
package relink

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ccs/internal/anypath"
	"ccs/internal/catalog"
	"ccs/internal/gitdir"
	"ccs/internal/render"
	"ccs/sessions"
	"ccs/sessions/claude"
)

const (
	// The newest sessions say most about how the files are now.
	sessionsTraced = 20
	mostCandidates = 5
)

// Orphan is a missing directory, with the sessions in it and below it.
type Orphan struct {
	Dir      string
	Sessions []*sessions.Session
	// Candidates is ordered by evidence, strongest first.
	Candidates []Candidate

	footprint sessions.Footprint
}

// Candidate is a directory that may be the orphan's new place.
type Candidate struct {
	Dir string
	sessions.Match
	// Branches are the sessions' branches that it has, other than the ones that every repository has.
	Branches []string
}

func (c Candidate) score() int { return 2*c.Same + c.Present + 2*len(c.Branches) }

// Strong reports evidence that chance would not give.
func (c Candidate) Strong() bool {
	if c.Files == 0 {
		return len(c.Branches) > 0
	}
	return c.Convincing() && (c.Same > 0 || c.Present > 1 || len(c.Branches) > 0)
}

// Evidence says why it is a candidate.
func (c Candidate) Evidence() string {
	var parts []string
	if c.Present > 0 {
		parts = append(parts, fmt.Sprintf("has %d of the %s that the sessions touched", c.Present, render.Count(c.Files, "file")))
	}
	if c.Same+c.Different > 0 {
		parts = append(parts, fmt.Sprintf("%d with the same content", c.Same))
	}
	if len(c.Branches) > 0 {
		parts = append(parts, "has the branch "+render.Line(strings.Join(c.Branches[:min(len(c.Branches), 3)], ", ")))
	}
	return cmp.Or(strings.Join(parts, ", "), "has the same name, and no other evidence")
}

// Best is the one candidate that is strong, and stronger than any other. It is nil between equals.
func (o *Orphan) Best() *Candidate {
	if len(o.Candidates) == 0 || !o.Candidates[0].Strong() ||
		len(o.Candidates) > 1 && o.Candidates[1].Strong() && o.Candidates[1].score() == o.Candidates[0].score() {
		return nil
	}
	return &o.Candidates[0]
}

// Orphans lists the missing directories. One that is inside another goes with it.
func Orphans(projects []*catalog.Project) (orphans []*Orphan) {
	missing := slices.DeleteFunc(slices.Clone(projects), func(p *catalog.Project) bool {
		return p.Exists || p.Dir == "" || !slices.ContainsFunc(p.Sessions, func(s *sessions.Session) bool { return s.HasTranscript() })
	})
	slices.SortStableFunc(missing, func(a, b *catalog.Project) int { return len(a.Dir) - len(b.Dir) })
	for _, p := range missing {
		parent := slices.IndexFunc(orphans, func(o *Orphan) bool { _, inside := anypath.Within(o.Dir, p.Dir); return inside })
		if parent < 0 {
			parent, orphans = len(orphans), append(orphans, &Orphan{Dir: p.Dir})
		}
		orphans[parent].Sessions = append(orphans[parent].Sessions, p.Sessions...)
	}
	for _, o := range orphans {
		slices.SortStableFunc(o.Sessions, func(a, b *sessions.Session) int { return b.LastActiveAt.Compare(a.LastActiveAt) })
	}
	slices.SortStableFunc(orphans, func(a, b *Orphan) int { return b.Sessions[0].LastActiveAt.Compare(a.Sessions[0].LastActiveAt) })
	return orphans
}

// Consider weighs directories as the orphan's new place, until ctx ends.
func (o *Orphan) Consider(ctx context.Context, dirs []string) {
	if o.footprint.Files == nil {
		o.footprint = claude.FootprintIn(o.Dir, o.Sessions[:min(len(o.Sessions), sessionsTraced)])
	}
	for _, dir := range dirs {
		if ctx.Err() != nil {
			break
		}
		c := Candidate{Dir: dir, Match: o.footprint.MatchIn(dir, false)}
		if repo := gitdir.At(dir); repo.Root != "" {
			for _, branch := range o.footprint.Branches {
				if !slices.Contains([]string{"main", "master", "develop", "dev", "trunk", "gh-pages"}, branch) && repo.HasBranch(branch) {
					c.Branches = append(c.Branches, branch)
				}
			}
		}
		if c.Convincing() || c.Same > 0 || len(c.Branches) > 0 || anypath.Base(dir) == anypath.Base(o.Dir) {
			o.Candidates = append(o.Candidates, c)
		}
	}
	rank := func(c Candidate) int {
		if c.Strong() {
			return c.score() + 1<<20
		}
		return c.score()
	}
	slices.SortStableFunc(o.Candidates, func(a, b Candidate) int { return rank(b) - rank(a) })
	o.Candidates = o.Candidates[:min(len(o.Candidates), mostCandidates)]
}
