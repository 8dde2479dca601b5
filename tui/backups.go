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

// backupsScreen lists the changes that ccs has made, to undo any of them or to erase their backups.
type backupsScreen struct {
	env
	log    backup.Log
	loaded bool
	cursor cursor
}

type (
	backupsLoadedMsg struct{ log backup.Log }
	backupsErasedMsg struct{}
)

func (s *backupsScreen) hints() []key.Binding {
	if len(s.log.Changes) == 0 {
		return []key.Binding{keys.back}
	}
	return []key.Binding{bind("enter/u", "undo"), keys.eraseBackup, keys.eraseOldBackups, keys.back}
}

// load is the command that reads the list.
func (s *backupsScreen) load() tea.Msg {
	log, err := s.app.Backups()
	if err != nil {
		return effect{err: err}
	}
	return backupsLoadedMsg{log: log}
}

func (s *backupsScreen) update(msg tea.Msg, f frame) effect {
	switch msg := msg.(type) {
	case openedMsg, changedMsg, backupsErasedMsg:
		return effect{cmd: s.load}
	case backupsLoadedMsg:
		s.log = msg.log
		s.loaded = true
	case tea.MouseClickMsg:
		s.cursor.index = s.cursor.top + msg.Y - borderWidth
	}
	s.cursor.handleMovement(msg, len(s.log.Changes), f.insideBorder().height)
	if pressed(msg, keys.back, keys.quit, keys.backups) {
		return effect{close: true}
	}
	if len(s.log.Changes) == 0 {
		return effect{}
	}
	current := s.log.Changes[s.cursor.index]
	switch {
	case pressed(msg, keys.accept, keys.undo):
		return s.undo(current.ID)
	case pressed(msg, keys.eraseBackup):
		return s.askToErase(time.Time{}, current.ID)
	case pressed(msg, keys.eraseOldBackups):
		return effect{open: s.eraseOldMenu()}
	}
	return effect{}
}

func (s *backupsScreen) eraseOldMenu() *menu {
	olderThan := func(days int) func() effect {
		return func() effect { return s.askToErase(time.Now().AddDate(0, 0, -days), "") }
	}
	return &menu{heading: "Erase backups", choices: []choice{
		{label: "Older than 30 days…", do: olderThan(30)},
		{label: "Older than 7 days…", do: olderThan(7)},
		{label: "All…", do: olderThan(-1)}, // Every backup is from before tomorrow.
	}}
}

// askToErase offers to erase the backup with the given id or, if that is empty, all backups from before a time.
func (s *backupsScreen) askToErase(before time.Time, id string) effect {
	return inBackground(func() effect {
		purge, err := s.app.PlanBackupPurge(s.ctx, before, id)
		if err != nil {
			return effect{err: err}
		}
		if purge.Empty() {
			return effect{notice: "No backup is that old"}
		}
		erase := func(ctx context.Context, _ app.ChangeOptions) effect {
			err := s.app.Purge(ctx, purge)
			return effect{err: err, notice: wording.PurgeOutcome(purge), cmd: func() tea.Msg { return backupsErasedMsg{} }}
		}
		lines := []string{"This erases " + wording.PurgeObject(purge) + ", and cannot be undone."}
		lines = append(lines, wording.PurgeWarnings(purge)...)
		return confirm("Erase for good?", strings.Join(lines, "\n"), "Erase", func() effect { return runTask("Erasing", erase) })
	})
}

func (s *backupsScreen) view(f frame) []string {
	inner := f.insideBorder()
	var lines []string
	for i := range s.cursor.visibleRows(len(s.log.Changes), inner.height) {
		lines = append(lines, s.drawRow(i, inner))
	}
	if s.loaded && len(lines) == 0 {
		lines = paragraph("\nNo backups. Every change that ccs makes will be listed here.", f.Muted, inner.width)
	}
	footer := render.Count(len(s.log.Changes), "backup") + ", " + render.Size(s.log.Bytes())
	if len(s.log.Problems) > 0 {
		footer += fmt.Sprintf(", %d unreadable", len(s.log.Problems))
	}
	return box{title: "Backups", footer: footer, focused: true}.draw(lines, f)
}

func (s *backupsScreen) drawRow(index int, f frame) string {
	change := s.log.Changes[index]
	isCurrent := index == s.cursor.index
	description := wording.LoggedChange(change.Manifest)
	styled := f.Plain.Bold(isCurrent).Render(description)
	if change.UndoneBy != nil {
		styled = f.Muted.Render("(undone) " + description)
	} else if change.PassedOver {
		styled = f.Muted.Render("(passed over) ") + styled
	}
	age := f.Muted.Render(render.Right(render.Age(change.CreatedAt, f.now), 4)) + "  "
	size := " " + f.Muted.Render(render.Size(change.Bytes())) + " "
	return listRow(spread(age+styled, size, f.width-1), isCurrent, f)
}
