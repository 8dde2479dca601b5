package cli

import (
	"context"

	"ccs/internal/app"
	"ccs/sessions/claude"

	"ccs/backup"
	"ccs/internal/render"
	"ccs/sessions"
)

// The names in this file are a contract with scripts: docs/json.md describes them.

const jsonVersion = 1

type sessionJSON = render.SessionJSON

func (c *cli) sessionJSON(s *sessions.Session) sessionJSON {
	return render.JSON(c.app.Home, s, c.costOf(s))
}

// costOf prices a session. The settings are read once, and a command goes on even if they cannot be.
func (c *cli) costOf(s *sessions.Session) sessions.Cost {
	if c.rates == nil {
		rates, err := c.app.Rates()
		if err != nil {
			c.note("ccs: costs are at list prices: %s", err)
		}
		c.rates = &rates
	}
	return c.rates.Cost(s.Spend...)
}

// alterableAgent is the agent of every session that a scrub, a purge or a sync changes. Their results do not record it.
func alterableAgent() string { return claude.Format.Name() }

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
	Backup   string           `json:"backup"`
	DryRun   bool             `json:"dryRun"`
	Sessions []sessionJSON    `json:"sessions"`
	Restore  string           `json:"restore,omitempty"`
	Undoes   string           `json:"undoes,omitempty"`
	Notes    []string         `json:"notes,omitempty"`
	Slim     *claude.Slimming `json:"slim,omitempty"`
}

// changesJSON describes changes, each with its sessions as they are now.
func (c *cli) changesJSON(ctx context.Context, changes ...*backup.Manifest) ([]changeJSON, error) {
	changed, err := c.app.SessionsOf(ctx, changes...)
	return each(changes, func(m *backup.Manifest) changeJSON {
		described := changeJSON{Action: m.Action, DryRun: m.State != backup.Done, Undoes: m.Undoes}
		if m.ID != "" {
			described.Backup = c.app.Home.Path(backup.Dir, m.ID)
			if m.Action != backup.Scrub {
				described.Restore = backup.UndoCommand(c.app.Home, m.ID)
			}
		}
		described.Sessions = each(m.Sessions, func(record backup.Session) sessionJSON {
			s, exists := changed.Find(m, record)
			session := c.sessionJSON(s)
			if !exists {
				session.Exists = new(false)
			}
			return session
		})
		return described
	}), err
}

// plainChange describes a change that needs no backup.
func (c *cli) plainChange(action string, options app.ChangeOptions, list []*sessions.Session) changeJSON {
	return changeJSON{Action: backup.Action(action), DryRun: options.DryRun, Sessions: each(list, c.sessionJSON)}
}

// orEmpty never gives nil, so that an empty list prints as [].
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }
