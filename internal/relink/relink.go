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
	// Only the newest sessions are compared with a directory, since they say most about how its files are now.
	maxSessionsCompared = 20
	maxCandidates       = 5
	maxBranchesShown    = 3
)

// commonBranches are in so many repositories that they are no evidence.
var commonBranches = []string{"main", "master", "develop", "dev", "trunk", "gh-pages"}

// Orphan is a missing directory, with the sessions in it and below it.
type Orphan struct {
	Dir      string
	Sessions []*sessions.Session
	// Candidates is ordered by evidence, strongest first.
	Candidates []Candidate

	// footprint is the files and branches that the sessions used. Consider loads it.
	footprint sessions.Footprint
}

// Candidate is a directory that may be the orphan's new place.
type Candidate struct {
	Dir string
	sessions.Match
	// Branches are the sessions' branches that it has, other than the ones that every repository has.
	Branches []string
	// gitEvidence is set for a checkout of the repository whose worktree the orphan was. It says which one this is.
	gitEvidence string
}

// score weighs the evidence. A file with the same content, or a branch, counts for more than a file that is merely there.
func (c Candidate) score() int { return 2*c.Same + c.Present + 2*len(c.Branches) }

// Strong reports whether the evidence is too good to be chance.
func (c Candidate) Strong() bool {
	if c.gitEvidence != "" {
		return true
	}
	if c.Files == 0 {
		return len(c.Branches) > 0
	}
	return c.Convincing() && (c.Same > 0 || c.Present > 1 || len(c.Branches) > 0)
}

// Evidence says why it is a candidate.
func (c Candidate) Evidence() string {
	if c.gitEvidence != "" {
		return c.gitEvidence
	}
	var parts []string
	if c.Present > 0 {
		parts = append(parts, fmt.Sprintf("has %d of the %s that the sessions touched", c.Present, render.Count(c.Files, "file")))
	}
	if c.Same+c.Different > 0 {
		parts = append(parts, fmt.Sprintf("%d with the same content", c.Same))
	}
	if len(c.Branches) > 0 {
		shown := c.Branches[:min(len(c.Branches), maxBranchesShown)]
		parts = append(parts, "has the branch "+render.Line(strings.Join(shown, ", ")))
	}
	return cmp.Or(strings.Join(parts, ", "), "has the same name, and no other evidence")
}

// Best returns the strongest candidate. It is nil if none is strong, or if the first two are equally strong.
func (o *Orphan) Best() *Candidate {
	if len(o.Candidates) == 0 || !o.Candidates[0].Strong() {
		return nil
	}
	isTie := len(o.Candidates) > 1 && strongestFirst(o.Candidates[0], o.Candidates[1]) == 0
	if isTie && o.Candidates[0].gitEvidence == "" {
		return nil
	}
	return &o.Candidates[0]
}

// strongestFirst orders strong candidates before the others, and each group by score.
func strongestFirst(a, b Candidate) int {
	switch {
	case a.Strong() == b.Strong():
		return b.score() - a.score()
	case a.Strong():
		return -1
	}
	return 1
}

// Orphans lists the missing directories, most recently used first. A missing directory inside another counts as part of it.
func Orphans(projects []*catalog.Project) []*Orphan {
	var missing []*catalog.Project
	for _, p := range projects {
		if !p.Exists && p.Dir != "" && slices.ContainsFunc(sessions.Alterable(p.Sessions), (*sessions.Session).HasTranscript) {
			missing = append(missing, p)
		}
	}
	// Shorter paths go first, so that a directory is seen before those inside it.
	slices.SortStableFunc(missing, func(a, b *catalog.Project) int { return len(a.Dir) - len(b.Dir) })
	var orphans []*Orphan
	for _, p := range missing {
		orphan := orphanContaining(orphans, p.Dir)
		if orphan == nil {
			orphan = &Orphan{Dir: p.Dir}
			orphans = append(orphans, orphan)
		}
		orphan.Sessions = append(orphan.Sessions, sessions.Alterable(p.Sessions)...)
	}
	for _, o := range orphans {
		slices.SortStableFunc(o.Sessions, newestFirst)
	}
	slices.SortStableFunc(orphans, func(a, b *Orphan) int { return newestFirst(a.Sessions[0], b.Sessions[0]) })
	return orphans
}

// Stranded lists the read-only sessions of missing directories. Orphans leaves them out, since ccs cannot move them.
func Stranded(projects []*catalog.Project) (stranded []*sessions.Session) {
	for _, p := range projects {
		for _, s := range p.Sessions {
			if !p.Exists && p.Dir != "" && s.IsReadOnly() {
				stranded = append(stranded, s)
			}
		}
	}
	return stranded
}

func newestFirst(a, b *sessions.Session) int { return b.LastActiveAt.Compare(a.LastActiveAt) }

func orphanContaining(orphans []*Orphan, dir string) *Orphan {
	for _, o := range orphans {
		if anypath.Contains(o.Dir, dir) {
			return o
		}
	}
	return nil
}

// Consider compares directories with what the orphan's sessions used, until ctx ends, and leaves the best in Candidates.
func (o *Orphan) Consider(ctx context.Context, dirs []string) {
	o.loadFootprint()
	for _, dir := range dirs {
		if ctx.Err() != nil {
			break
		}
		c := Candidate{Dir: dir, Match: o.footprint.MatchIn(dir, false), Branches: o.branchesIn(dir)}
		hasEvidence := c.Convincing() || c.Same > 0 || len(c.Branches) > 0
		if hasEvidence || anypath.Base(dir) == anypath.Base(o.Dir) {
			o.Candidates = append(o.Candidates, c)
		}
	}
	slices.SortStableFunc(o.Candidates, strongestFirst)
	o.Candidates = o.Candidates[:min(len(o.Candidates), maxCandidates)]
}

func (o *Orphan) loadFootprint() {
	if o.footprint.Files == nil {
		o.footprint = claude.FootprintIn(o.Dir, o.Sessions[:min(len(o.Sessions), maxSessionsCompared)])
	}
}

// branchesIn lists the sessions' branches that a repository at dir has, apart from the common ones.
func (o *Orphan) branchesIn(dir string) []string {
	repo := gitdir.PlaceAt(dir)
	var branches []string
	for _, branch := range o.footprint.Branches {
		if !slices.Contains(commonBranches, branch) && repo.HasBranch(branch) {
			branches = append(branches, branch)
		}
	}
	return branches
}
