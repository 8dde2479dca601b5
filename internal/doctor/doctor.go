// Package doctor looks for what is wrong in a data dir, and says how to fix it. It changes nothing.
package doctor

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"ccs/backup"
	"ccs/internal/catalog"
	"ccs/internal/config"
	"ccs/internal/disk"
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
	DuplicateID       Kind = "duplicate-id"
	Orphan            Kind = "missing-directory"
	DamagedArchive    Kind = "damaged-archive"
	DamagedTranscript Kind = "rejected-transcript"
	LostHistory       Kind = "lost-history"
	UnknownFile       Kind = "unknown-file"
	Unreadable        Kind = "unreadable"
	Settings          Kind = "settings"
	Hooks             Kind = "hooks"
)

const (
	repairCommand  = "ccs doctor --repair"
	maxTitleLength = 60
)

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

// repairable returns a finding that --repair mends.
func repairable(kind Kind, s *sessions.Session, problem string) Finding {
	return Finding{Kind: kind, Session: s, Problem: problem, Fix: repairCommand, Repairable: true}
}

// describe names a session by its title and ID.
func describe(s *sessions.Session) string {
	return fmt.Sprintf("“%s” (%s)", text.OneLine(s.Title, maxTitleLength), s.ID)
}

// Report is what an examination found.
type Report struct {
	Findings     []Finding
	UnknownKinds []UnknownKind
}

// Examine runs every check.
func Examine(ctx context.Context, engine *mover.Engine, snapshot catalog.Snapshot) Report {
	var findings []Finding
	if change := engine.Interrupted(ctx); change != "" {
		findings = append(findings, repairable(Unfinished, nil, "the change "+change+" was interrupted"))
	}
	findings = append(findings, checkReadable(engine, snapshot)...)
	for _, problem := range setup.CheckWithClient(ctx, engine.Home).Problems {
		findings = append(findings, Finding{Kind: Hooks, Problem: problem.What, Fix: problem.Fix})
	}
	findings = append(findings, checkSettings(engine.Home)...)
	findings = append(findings, checkDuplicates(engine.Home, sessions.Alterable(snapshot.Sessions))...)
	findings = append(findings, checkDirectories(snapshot.Sessions)...)
	findings = append(findings, Archive(ctx, engine.Archive(), snapshot)...)
	report := Transcripts(ctx, engine.Home, snapshot.Sessions)
	report.Findings = append(findings, report.Findings...)
	return report
}

// checkReadable reports the files that could not be read while listing the sessions and the backups.
func checkReadable(engine *mover.Engine, snapshot catalog.Snapshot) (findings []Finding) {
	const fix = "make it readable, or move it out of the data dir"
	log, err := engine.Backups().Log()
	for _, problem := range slices.Concat(snapshot.Problems, []error{err}) {
		if problem != nil && !isDamagedManifest(engine.Home, snapshot, problem) {
			findings = append(findings, Finding{Kind: Unreadable, Problem: problem.Error(), Fix: fix})
		}
	}
	for _, damaged := range log.Damaged {
		finding := Finding{Kind: Unreadable, Problem: damaged.Error(), Fix: fix}
		// The originals are laid out as a data dir is.
		if originals := engine.Home.Path(backup.OriginalsName(damaged.ID)); disk.IsDir(originals) {
			finding.Fix += "; `ccs import " + shell.Quote(originals) + "` brings back the sessions that it holds"
		}
		findings = append(findings, finding)
	}
	return findings
}

// checkSettings reports an error in ccs's settings, or else the keys that it does not know.
func checkSettings(home claude.Home) (findings []Finding) {
	settings, err := config.Load(home)
	if err != nil {
		return []Finding{{Kind: Settings, Problem: err.Error(), Fix: "correct that line; `ccs settings` sets one"}}
	}
	for _, key := range settings.Unknown {
		findings = append(findings, Finding{
			Kind:    Settings,
			Problem: fmt.Sprintf("%s has the unknown setting %q", home.Path(config.File), key),
			Fix:     "remove it; `ccs settings` lists the settings",
		})
	}
	return findings
}

// checkDuplicates reports the session IDs that are in more than one folder.
func checkDuplicates(home claude.Home, list []*sessions.Session) (findings []Finding) {
	firstByID := map[string]*sessions.Session{}
	for _, s := range list {
		first := firstByID[s.ID]
		switch {
		case first == nil:
			firstByID[s.ID] = s
		case s.Bytes > first.Bytes:
			findings = append(findings, duplicateFinding(home, first, s))
		default:
			findings = append(findings, duplicateFinding(home, s, first))
		}
	}
	return findings
}

// duplicateFinding advises deleting the smaller of two copies, and forking it first if it has messages that the larger lacks.
func duplicateFinding(home claude.Home, smaller, larger *sessions.Session) Finding {
	smallerKeys, _ := claude.KeysIn(home, smaller.Transcript()) // An unreadable transcript has a finding of its own.
	largerKeys, _ := claude.KeysIn(home, larger.Transcript())
	path := home.Path(smaller.Transcript())
	deleteCommand := shell.Join("ccs", "delete", path)
	fix := deleteCommand + " (the other has all its messages)"
	if !largerKeys.Covers(smallerKeys) {
		fix = shell.Join("ccs", "fork", path) + " && " + deleteCommand + " (each has messages of its own)"
	}
	problem := fmt.Sprintf("%s is in two folders, %s and %s", describe(larger), larger.Folder, smaller.Folder)
	return Finding{Kind: DuplicateID, Session: smaller, Problem: problem, Fix: fix}
}

// checkDirectories reports the project directories that no longer exist.
func checkDirectories(list []*sessions.Session) (findings []Finding) {
	for _, orphan := range relink.Orphans(catalog.Projects(list)) {
		findings = append(findings, Finding{
			Kind:    Orphan,
			Problem: fmt.Sprintf("%s no longer exists, and has %s", orphan.Dir, render.Count(len(orphan.Sessions), "session")),
			Fix:     shell.Join("ccs", "relink", orphan.Dir),
		})
	}
	return findings
}

// eachSession checks the sessions on all cores, and returns the findings in the sessions' order.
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
