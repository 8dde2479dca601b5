// Package doctor looks for what is wrong in a data dir, and says how to fix it. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/relink"
	"ccs/internal/render"
	"ccs/internal/setup"
	"ccs/internal/shell"
	"ccs/internal/text"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Kind names a kind of finding.
type Kind string

// The kinds.
const (
	Unfinished        Kind = "unfinished-change"
	Twins             Kind = "duplicate-id"
	Orphan            Kind = "missing-directory"
	DamagedArchive    Kind = "damaged-archive"
	DamagedTranscript Kind = "rejected-transcript"
	UnknownFile       Kind = "unknown-file"
	Unreadable        Kind = "unreadable"
	Settings          Kind = "settings"
	Hooks             Kind = "hooks"
)

const repairCommand = "ccs doctor --repair"

// Finding is one thing that is wrong.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
	// Repairable findings are mended by --repair.
	Repairable bool `json:"repairable"`

	Session *sessions.Session `json:"-"`
	Damage  claude.Damage     `json:"-"`
}

func named(s *sessions.Session) string {
	return fmt.Sprintf("“%s” (%s)", text.OneLine(s.Title, 60), s.ID)
}

// Examine runs every check.
func Examine(ctx context.Context, engine *mover.Engine, snapshot catalog.Snapshot) (findings []Finding) {
	if pending := engine.Interrupted(ctx); pending != "" {
		findings = append(findings, Finding{Kind: Unfinished, Problem: "the change " + pending + " was interrupted", Fix: repairCommand, Repairable: true})
	}
	log, err := engine.Backups().Log()
	for _, problem := range slices.Concat(snapshot.Problems, log.Problems, []error{err}) {
		if problem != nil && !isDamagedManifest(engine.Home, snapshot, problem) {
			findings = append(findings, Finding{Kind: Unreadable, Problem: problem.Error(), Fix: "make it readable, or move it out of the data dir"})
		}
	}
	for _, p := range setup.CheckWithClient(ctx, engine.Home).Problems {
		findings = append(findings, Finding{Kind: Hooks, Problem: p.What, Fix: p.Fix})
	}
	return slices.Concat(findings, settings(engine.Home), twins(engine.Home, snapshot.Sessions), orphans(snapshot.Sessions),
		Archive(ctx, engine.Archive(), snapshot), Transcripts(ctx, engine.Home, snapshot.Sessions))
}

func settings(home claude.Home) (findings []Finding) {
	c, err := config.Load(home)
	if err != nil {
		return []Finding{{Kind: Settings, Problem: err.Error(), Fix: "correct that line; `ccs settings` sets one"}}
	}
	for _, key := range c.Unknown {
		findings = append(findings, Finding{Kind: Settings, Problem: fmt.Sprintf("%s has the unknown setting %q", home.Path(config.File), key), Fix: "remove it; `ccs settings` lists the settings"})
	}
	return findings
}

func twins(home claude.Home, list []*sessions.Session) (findings []Finding) {
	first := map[string]*sessions.Session{}
	for _, s := range list {
		other := first[s.ID]
		if other == nil {
			first[s.ID] = s
			continue
		}
		if s.Bytes > other.Bytes {
			s, other = other, s
		}
		smaller, _ := claude.KeysIn(home, s.Transcript()) // An unreadable one has a finding of its own.
		larger, _ := claude.KeysIn(home, other.Transcript())
		path := home.Path(s.Transcript())
		fix := shell.Join("ccs", "delete", path) + " (the other has all its messages)"
		if !larger.Covers(smaller) {
			fix = shell.Join("ccs", "fork", path) + " && " + shell.Join("ccs", "delete", path) + " (each has messages of its own)"
		}
		findings = append(findings, Finding{Kind: Twins, Session: s, Fix: fix, Problem: fmt.Sprintf("%s is in two folders, %s and %s", named(other), other.Folder, s.Folder)})
	}
	return findings
}

func orphans(list []*sessions.Session) (findings []Finding) {
	for _, o := range relink.Orphans(catalog.Projects(list)) {
		findings = append(findings, Finding{
			Kind: Orphan, Problem: fmt.Sprintf("%s no longer exists, and has %s", o.Dir, render.Count(len(o.Sessions), "session")), Fix: shell.Join("ccs", "relink", o.Dir),
		})
	}
	return findings
}

// eachSession runs a check on all cores.
func eachSession(ctx context.Context, list []*sessions.Session, check func(*sessions.Session) []Finding) []Finding {
	found := make([][]Finding, len(list))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range list {
		group.Go(func() error {
			if ctx.Err() == nil {
				found[i] = check(s)
			}
			return nil
		})
	}
	_ = group.Wait()
	return slices.Concat(found...)
}

// Transcripts finds the live transcripts that fail to resume.
func Transcripts(ctx context.Context, home claude.Home, list []*sessions.Session) []Finding {
	return eachSession(ctx, list, func(s *sessions.Session) []Finding { return transcript(home, s) })
}

func transcript(home claude.Home, s *sessions.Session) []Finding {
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
		return []Finding{{Kind: Unreadable, Session: s, Problem: named(s) + ": " + err.Error(), Fix: "make it readable, or `ccs delete " + s.ID + "`"}}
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
	return []Finding{{
		Kind: DamagedTranscript, Session: s, Damage: damage, Fix: repairCommand, Repairable: true,
		Problem: named(s) + " fails to resume: it has " + strings.Join(flaws, " and "),
	}}
}
