package cli

import (
	"context"
	"time"

	"ccs/backup"
	"ccs/sessions"
)

// The names in this file are a contract with scripts: docs/json.md describes them.

const jsonVersion = 1

type sessionJSON struct {
	ID              string          `json:"id"`
	Title           string          `json:"title"`
	Dir             string          `json:"dir"`
	Path            string          `json:"path"`
	Branch          string          `json:"branch"`
	Repo            string          `json:"repo"`
	Worktree        string          `json:"worktree"`
	StartedAt       time.Time       `json:"startedAt"`
	LastActiveAt    time.Time       `json:"lastActiveAt"`
	DurationSeconds int64           `json:"durationSeconds"`
	Entries         int64           `json:"entries"`
	Prompts         int64           `json:"prompts"`
	Bytes           int64           `json:"bytes"`
	DiskBytes       int64           `json:"diskBytes"`
	Running         bool            `json:"running"`
	Status          string          `json:"status,omitempty"`
	SDK             bool            `json:"sdk"`
	Archived        bool            `json:"archived"`
	Tags            []string        `json:"tags"`
	Tokens          sessions.Tokens `json:"tokens"`
	DamagedLines    int64           `json:"damagedLines,omitempty"`
	Problem         string          `json:"problem,omitempty"`
	// Exists is false for a session of a change that is not there now.
	Exists *bool `json:"exists,omitempty"`
}

func (c *cli) sessionJSON(s *sessions.Session) sessionJSON {
	j := sessionJSON{
		ID: s.ID, Title: s.Title, Dir: s.Dir, Path: c.app.Ref(s), Branch: s.Facts.Branch, Repo: s.Repo, Worktree: s.Worktree,
		StartedAt: jsonTime(s.StartedAt()), LastActiveAt: jsonTime(s.LastActiveAt), DurationSeconds: int64(s.Duration().Seconds()),
		Entries: s.Facts.Entries, Prompts: s.Facts.Prompts, Bytes: s.Bytes, DiskBytes: s.DiskBytes,
		Running: s.Running != nil, SDK: s.Facts.SDK, Tags: []string{}, Tokens: s.Tokens, DamagedLines: s.Facts.Damaged, Problem: s.Problem,
	}
	if s.Running != nil {
		j.Status = s.Running.State()
	}
	return j
}

// jsonTime keeps a wild mtime from making the whole list unprintable.
func jsonTime(at time.Time) time.Time {
	if at = at.UTC(); at.Year() < 0 || at.Year() > 9999 {
		return time.Time{}
	}
	return at
}

// each maps a list, and never gives nil, so that an empty list prints as [].
func each[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

type projectsJSON struct {
	Version   int           `json:"version"`
	ClaudeDir string        `json:"claudeDir"`
	Projects  []projectJSON `json:"projects"`
}

type projectJSON struct {
	Dir      string        `json:"dir"`
	Exists   bool          `json:"exists"`
	Sessions []sessionJSON `json:"sessions"`
}

type changeJSON struct {
	Action backup.Action `json:"action"`
	// Backup is the folder's path, and empty in a dry run.
	Backup   string        `json:"backup"`
	DryRun   bool          `json:"dryRun"`
	Sessions []sessionJSON `json:"sessions"`
	Restore  string        `json:"restore,omitempty"`
	Undoes   string        `json:"undoes,omitempty"`
	Notes    []string      `json:"notes,omitempty"`
}

// changesJSON describes changes, each with its sessions as they are now.
func (c *cli) changesJSON(ctx context.Context, changes ...*backup.Manifest) ([]changeJSON, error) {
	present, err := c.app.Present(ctx, changes...)
	return each(changes, func(m *backup.Manifest) changeJSON {
		j := changeJSON{Action: m.Action, DryRun: m.State != backup.Done, Undoes: m.Undoes}
		if m.ID != "" {
			j.Backup, j.Restore = c.app.Home.Path(backup.Dir, m.ID), backup.UndoCommand(c.app.Home, m.ID)
		}
		j.Sessions = each(m.Sessions, func(record backup.Session) sessionJSON {
			if s := present(record); s != nil {
				return c.sessionJSON(s)
			}
			at := record.Latest()
			absent := c.sessionJSON(&sessions.Session{
				Place: sessions.Place{Folder: at.Folder, ID: record.ID}, Title: at.Title, Dir: at.Dir, Facts: &sessions.Facts{}, LastActiveAt: m.CreatedAt,
			})
			absent.Exists = new(false)
			return absent
		})
		return j
	}), err
}
