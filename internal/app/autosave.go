package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"ccs/internal/archive"
	"ccs/internal/gitdir"
	"ccs/internal/launch"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions"
)

// Nobody waits for an automatic save, so it can outwait a long import.
var unattended = ChangeOptions{Patience: 10 * time.Minute}

// Checkpoint records where a session runs and, if auto-save is on, saves it. It is nil for one that is gone or empty.
func (a *App) Checkpoint(ctx context.Context, id, transcript, dir, tag string) (s *sessions.Session, err error) {
	// A first reading of the data dir can take seconds, which are better spent outside the lock.
	if s, err = a.findOwn(ctx, id, transcript); s == nil {
		return nil, err
	}
	err = a.locked(ctx, unattended, func(engine *mover.Engine) error {
		if s, err = a.findOwn(ctx, id, transcript); s == nil {
			return err
		}
		git, pane := gitdir.Describe(dir), launch.OwnPane()
		noteErr := notes.Update(engine.FS, a.Home, s.ID, func(n *notes.Notes) {
			if pane.ID != "" {
				n.TmuxPane, n.TmuxSocket = pane.ID, pane.Socket
			}
			if git.Repo != "" {
				n.Repo, n.Branch, n.Worktree = git.Repo, cmp.Or(git.Branch, n.Branch), git.Worktree
			}
		})
		settings, err := a.Settings()
		// Settings that cannot be read may well say to save, but what they say of retention is unknown.
		if err != nil {
			return errors.Join(err, engine.Archiving(func(store archive.Store) error {
				report, err := store.Save(ctx, []*sessions.Session{s}, archive.Request{Tag: tag})
				return errors.Join(append(report.Problems, err)...)
			}))
		}
		if due, _ := a.worthSaving([]*sessions.Session{s}); settings.AutoSave {
			_, err = a.save(ctx, engine, due, archive.Request{Tag: tag}, unattended)
		}
		return errors.Join(noteErr, err)
	})
	if s != nil {
		_, _ = a.Summary(s) // The next session's start then finds it in the cache.
	}
	return s, err
}

// findOwn goes by the id if the session has been moved since the hook fired.
func (a *App) findOwn(ctx context.Context, id, transcript string) (*sessions.Session, error) {
	s, err := a.FindByKey(ctx, sessions.Key{Folder: filepath.Base(filepath.Dir(transcript)), ID: id})
	if s != nil && (!s.IsLive() || s.Empty()) {
		return nil, nil
	}
	return s, err
}

// WrapUp follows a session's end with a summary, if the settings ask for one.
func (a *App) WrapUp(ctx context.Context, s *sessions.Session) (failure error) {
	settings, _ := a.Settings() // The checkpoint reports broken settings.
	// Scripts can run thousands of sessions, and each summary costs money.
	if !bool(settings.AISummaries) || s.Facts.SDK {
		return nil
	}
	err := a.Summarize(ctx, SummarizeRequest{Sessions: NeedSummaries([]*sessions.Session{s}), Report: func(done SummaryResult) { failure = done.Failure }})
	return errors.Join(err, failure)
}
