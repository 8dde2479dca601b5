package mover

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"ccs/backup"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// Rename plans what /rename does. It only appends to the transcript, so the session may be running.
func (p *Plan) Rename(s *sessions.Session, typed string) error {
	if utf8.RuneCountInString(typed) > sessions.MaxCustomTitle {
		return fmt.Errorf("the title is longer than %d characters", sessions.MaxCustomTitle)
	}
	title := text.OneLine(typed, sessions.MaxCustomTitle)
	if title == "" {
		return errors.New("the title is empty")
	}
	p.Action = backup.Rename
	p.begin(s, &backup.Location{Folder: s.Folder, Dir: s.Dir, Title: title})
	if s.Origin == sessions.PromptsOnly {
		return errors.New("only the session's prompts are left, so there is nothing to put a title on")
	}
	if err := p.follow(s.ID, *p.Sessions[0].After, nil); err != nil || !s.IsLive() {
		return err
	}
	if s.Running != nil {
		p.note("the running session's prompt box keeps its old name; the picker shows the new one")
	}
	file, former := claude.PlaceOf(s).Sidecar()+"/"+claude.TitleFile, s.Facts.CustomTitle
	if !s.Facts.Titled {
		former = claude.ReadTitleFile(s.Source, file)
	}
	if _, err := p.put(file, claude.TitleFileContent(title, p.CreatedAt)); err != nil {
		return err
	}
	return p.planAppend(s.Transcript(), claude.Titled(s.ID, title, title), claude.Titled(s.ID, former, s.Facts.AgentName))
}
