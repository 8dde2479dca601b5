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
	if err := s.Allow(sessions.Renaming); err != nil {
		return err
	}
	if utf8.RuneCountInString(typed) > sessions.MaxCustomTitle {
		return fmt.Errorf("the title is longer than %d characters", sessions.MaxCustomTitle)
	}
	title := text.OneLine(typed, sessions.MaxCustomTitle)
	if title == "" {
		return errors.New("the title is empty")
	}
	p.Action = backup.Rename
	location := &backup.Location{Folder: s.Folder, Dir: s.Dir, Title: title}
	p.beginSession(s, location)
	if s.IsLost() {
		return fmt.Errorf("the session's transcript is gone (%s), so there is nothing to put a title on", s.Origin)
	}
	if err := p.updateMetadata(s.ID, *location, nil); err != nil {
		return err
	}
	if !s.IsLive() {
		return nil
	}
	if s.Running != nil {
		p.addNote("the running session's prompt box keeps its old name; the picker shows the new one")
	}
	titleFile := titleFileOf(claude.PlaceOf(s))
	oldTitle := s.Facts.CustomTitle
	if !s.Facts.Titled {
		oldTitle = claude.ReadTitleFile(s.Source, titleFile)
	}
	if _, err := p.putFile(titleFile, claude.TitleFileContent(title, p.CreatedAt)); err != nil {
		return err
	}
	lines := claude.Titled(s.ID, title, title)
	revert := claude.Titled(s.ID, oldTitle, s.Facts.AgentName)
	return p.planAppend(s.Transcript(), lines, revert)
}

// titleFileOf names the file in a session's sidecar that has its title.
func titleFileOf(place claude.Place) string { return place.Sidecar() + "/" + claude.TitleFile }
