package cli

import (
	"context"

	"ccs/backup"
	"ccs/internal/render"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// The names in this file are a contract with scripts: docs/json.md describes them.

const jsonVersion = 1

type sessionJSON = render.SessionJSON

func (c *cli) sessionJSON(s *sessions.Session) sessionJSON { return render.JSON(c.app.Home, s) }

// each maps a list, and never gives nil, so that an empty list prints as [].
func each[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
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
				ID: record.ID, Folder: at.Folder, Format: claude.Format, Title: at.Title, Dir: at.Dir, Facts: &sessions.Facts{}, LastActiveAt: m.CreatedAt,
			})
			absent.Exists = new(false)
			return absent
		})
		return j
	}), err
}
