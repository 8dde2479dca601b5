package tui

import (
	"context"
	"fmt"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
)

// backupsScreen lists the changes, to undo any of them or to free their room.
type backupsScreen struct {
	env
	log    backup.Log
	loaded bool
	cursor
}

type (
	backupsLoadedMsg backup.Log
	purgedMsg        struct{}
)

var (
	eraseOne = bind("x", "erase")
	eraseOld = bind("X", "free room")
)

func (s *backupsScreen) hints() []key.Binding {
	return []key.Binding{bind("enter/u", "undo"), eraseOne, eraseOld, as(keys.back, "back")}
}

func (s *backupsScreen) update(msg tea.Msg, f frame) effect {
	switch msg := msg.(type) {
	case openedMsg, changedMsg, purgedMsg:
		return effect{cmd: func() tea.Msg {
			log, err := s.app.Backups()
			if err != nil {
				return effect{err: err}
			}
			return backupsLoadedMsg(log)
		}}
	case backupsLoadedMsg:
		s.log, s.loaded = backup.Log(msg), true
	case tea.MouseClickMsg:
		s.at = s.top + msg.Y - 1
	}
	switch s.follow(msg, len(s.log.Changes), f.height-2); {
	case pressed(msg, keys.back, keys.quit, keys.backups):
		return effect{close: true}
	case len(s.log.Changes) == 0:
	case pressed(msg, keys.accept, keys.undo):
		return effect{task: s.undoTask(s.log.Changes[s.at].ID)}
	case pressed(msg, eraseOne):
		return s.erase(time.Time{}, s.log.Changes[s.at].ID)
	case pressed(msg, eraseOld):
		older := func(label string, days int) choice {
			return choice{label: label, do: func() effect { return s.erase(time.Now().AddDate(0, 0, -days), "") }}
		}
		return effect{open: &menu{name: "Erase backups", choices: []choice{older("Older than 30 days…", 30), older("Older than 7 days…", 7), older("All…", -1)}}}
	}
	return effect{}
}

func (s *backupsScreen) erase(before time.Time, id string) effect {
	return later(func() effect {
		purge, err := s.app.PlanBackupPurge(s.ctx, before, id)
		if err != nil || purge.Empty() {
			return effect{err: err, notice: "No backup is that old"}
		}
		text := strings.Join(append([]string{"This erases " + wording.PurgeObject(purge) + ", and cannot be undone."}, wording.PurgeWarnings(purge)...), "\n")
		return confirm("Erase for good?", text, "Erase", func() effect {
			return effect{task: &task{"Erasing", func(ctx context.Context, _ app.ChangeOptions) effect {
				err := s.app.Purge(ctx, purge)
				return effect{err: err, notice: wording.PurgeOutcome(purge), cmd: func() tea.Msg { return purgedMsg{} }}
			}}}
		})
	})
}

func (s *backupsScreen) view(f frame) []string {
	inner := rect{width: f.width, height: f.height}.inside(f)
	var lines []string
	for i := range s.visible(len(s.log.Changes), inner.height) {
		change := s.log.Changes[i]
		what := f.Plain.Bold(i == s.at).Render(wording.LoggedChange(change.Manifest))
		if change.UndoneBy != nil {
			what = f.Muted.Render("(undone) " + wording.LoggedChange(change.Manifest))
		} else if change.PassedOver {
			what = f.Muted.Render("(passed over) ") + what
		}
		age := f.Muted.Render(render.Right(render.Age(change.CreatedAt, f.now), 4)) + "  "
		lines = append(lines, cursorRow(spread(age+what, " "+f.Muted.Render(render.Size(change.Bytes()))+" ", inner.width-1), i == s.at, inner))
	}
	if s.loaded && len(lines) == 0 {
		lines = paragraph("\nNo backups. Every change that ccs makes will be listed here.", f.Muted, inner.width)
	}
	footer := fmt.Sprintf("%s, %s", render.Count(len(s.log.Changes), "backup"), render.Size(s.log.Bytes()))
	if len(s.log.Problems) > 0 {
		footer += fmt.Sprintf(", %d unreadable", len(s.log.Problems))
	}
	return box{"Backups", footer, true}.draw(lines, f.width, f.height, f)
}
