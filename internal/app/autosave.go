package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"ccs/internal/archive"
	"ccs/internal/gitdir"
	"ccs/internal/launch"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// unattended is for work that nobody waits for, which can therefore wait until a long import has finished.
var unattended = ChangeOptions{LockTimeout: 10 * time.Minute}

// Checkpoint records where the calling session runs and, if auto-save is on, saves it under a tag.
// It returns nil if the session is gone or empty.
func (a *App) Checkpoint(ctx context.Context, caller Caller, transcript, tag string) (*sessions.Session, error) {
	// A first reading of the data dir can take seconds, which are better spent outside the lock.
	s, err := a.findCalling(ctx, caller, transcript)
	if s == nil {
		return nil, err
	}
	err = a.locked(ctx, unattended, func(engine *mover.Engine) (err error) {
		s, err = a.findCalling(ctx, caller, transcript)
		if s == nil {
			return err
		}
		noteErr := a.noteSurroundings(engine, s.ID, caller.Dir)
		saveErr := a.autoSave(ctx, engine, s, tag)
		return errors.Join(noteErr, saveErr)
	})
	if s != nil {
		_, _ = a.Summary(s) // The next session's start then finds the summary in the cache.
	}
	return s, err
}

// findCalling returns the caller's session, or nil unless that is live, has something in it and can be saved.
func (a *App) findCalling(ctx context.Context, caller Caller, transcript string) (*sessions.Session, error) {
	s, err := a.findPreferring(ctx, caller.Session, func(s *sessions.Session) bool { return a.isTranscriptOf(s, transcript) })
	if s == nil || !s.IsLive() || !s.HasContent() || s.IsReadOnly() {
		return nil, err
	}
	return s, nil
}

// noteSurroundings stores a session's tmux pane and its git repository and branch in its notes.
func (a *App) noteSurroundings(engine *mover.Engine, id, dir string) error {
	git := gitdir.Describe(dir)
	pane := launch.OwnPane()
	return notes.Update(engine.FS, a.Home, id, func(n *notes.Notes) {
		if pane.ID != "" {
			n.TmuxPane = pane.ID
			n.TmuxSocket = pane.Socket
		}
		if git.Repo != "" {
			n.Repo = git.Repo
			n.Branch = cmp.Or(git.Branch, n.Branch)
			n.Worktree = git.Worktree
			n.Root = git.Root
		}
	})
}

// autoSave saves a session if the settings say to. The caller holds the lock.
func (a *App) autoSave(ctx context.Context, engine *mover.Engine, s *sessions.Session, tag string) error {
	list := []*sessions.Session{s}
	settings, settingsErr := a.Settings()
	if settingsErr != nil {
		// Settings that cannot be read may well say to save, but what they say of retention is unknown.
		slog.Debug("saving without retention, because the settings cannot be read")
		report, err := writeToArchive(ctx, engine, list, archive.Request{Tag: tag})
		return errors.Join(settingsErr, errors.Join(report.Problems...), err)
	}
	if !settings.AutoSave {
		return nil
	}
	list, err := a.worthSaving(list)
	if err != nil {
		return err
	}
	_, err = a.save(ctx, engine, list, tag, unattended)
	return err
}

// AutoSummarize has a model summarise a session that has ended, if the settings ask for that.
func (a *App) AutoSummarize(ctx context.Context, s *sessions.Session) error {
	due := a.summariesDue([]*sessions.Session{s})
	// Scripts can run thousands of sessions, and each summary costs money.
	if len(due) == 0 || s.Facts.SDK {
		return nil
	}
	var failure error
	err := a.Summarize(ctx, SummarizeRequest{Sessions: due, Report: func(result SummaryResult) { failure = result.Failure }})
	return errors.Join(err, failure)
}

// AutoSync syncs if the settings say to.
func (a *App) AutoSync(ctx context.Context) error {
	settings, _ := a.Settings() // Checkpoint reports broken settings.
	if !settings.AutoSync {
		return nil
	}
	_, err := a.Sync(ctx, Caller{}, SyncRequest{}, unattended)
	if errors.Is(err, ErrUnmasked) || errors.Is(err, ErrNoRemote) {
		return fmt.Errorf("auto_sync waits for one `ccs sync` by hand: %w", err)
	}
	return err
}
