package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/render"
	"ccs/internal/wording"
)

// settingsScreen lists the settings, to change them, and says what the archive holds.
type settingsScreen struct {
	env
	settings []config.Setting
	// status describes the archive, or what could not be read.
	status string
	cursor cursor
}

type settingsLoadedMsg struct {
	settings []config.Setting
	status   string
}

func (s *settingsScreen) hints() []key.Binding {
	return []key.Binding{bind("↑↓", "pick"), withHelp(keys.accept, "change"), withHelp(keys.back, "back")}
}

// load is the command that reads the settings. They are listed even after an error, since changing one may be the cure.
func (s *settingsScreen) load() tea.Msg {
	settings, settingsErr := s.app.Settings()
	storage, storageErr := s.app.Storage(s.ctx)
	if err := errors.Join(settingsErr, storageErr); err != nil {
		return settingsLoadedMsg{settings: settings.Settings(), status: err.Error()}
	}
	return settingsLoadedMsg{settings: settings.Settings(), status: wording.Storage(storage)}
}

// pageSize is how many settings show at once.
func (s *settingsScreen) pageSize(f frame) int {
	const linesForBorderAndText, minRows = 8, 3
	return max(min(len(s.settings), f.height-linesForBorderAndText), minRows)
}

func (s *settingsScreen) update(msg tea.Msg, f frame) effect {
	switch msg := msg.(type) {
	case openedMsg:
		return effect{cmd: s.load}
	case settingsLoadedMsg:
		s.settings = msg.settings
		s.status = msg.status
	case tea.MouseClickMsg:
		index := s.cursor.top + msg.Y - borderWidth
		if index >= 0 && index < min(len(s.settings), s.cursor.top+s.pageSize(f)) {
			s.cursor.index = index
			return s.edit(s.settings[index])
		}
	}
	s.cursor.handleMovement(msg, len(s.settings), s.pageSize(f))
	if pressed(msg, keys.accept, keys.toggle) && len(s.settings) > 0 {
		return s.edit(s.settings[s.cursor.index])
	}
	return effect{close: pressed(msg, keys.back, keys.quit, keys.settings)}
}

// edit asks for a setting's new value. A setting with just two values goes to the other one at once.
func (s *settingsScreen) edit(setting config.Setting) effect {
	setTo := func(value string) effect { return s.set(app.SettingRequest{Key: setting.Key, Value: value}) }
	current := max(slices.Index(setting.Choices, setting.Value), 0)
	switch len(setting.Choices) {
	case 0:
		return effect{open: &prompt{
			env:        s.env,
			heading:    setting.Key,
			intro:      setting.Help + ".",
			verb:       "set",
			input:      newTextField(setting.Value, ""),
			allowEmpty: true,
			submit:     setTo,
		}}
	case 2:
		return setTo(setting.Choices[1-current])
	}
	m := &menu{heading: setting.Key, intro: setting.Help + ".", cursor: cursor{index: current}}
	for i, value := range setting.Choices {
		m.choices = append(m.choices, choice{key: numberKey(i), label: value, do: func() effect { return setTo(value) }})
	}
	return effect{open: m}
}

// set changes a setting. If the new value would erase something from the archive, it asks first.
func (s *settingsScreen) set(request app.SettingRequest) effect {
	return runTask("Saving", func(ctx context.Context, options app.ChangeOptions) effect {
		result, err := s.app.Set(ctx, request, options)
		if errors.As(err, new(*app.WouldDropError)) {
			request.AllowErasing = true
			question := "This erases " + wording.Dropped(result.Dropped) + ", for good. Pinned sessions stay."
			return confirm("Erase from the archive?", question, "Erase them", func() effect { return s.set(request) })
		}
		return effect{err: err, cmd: s.load}
	})
}

func (s *settingsScreen) view(f frame) []string {
	const nameWidth = 23
	inner := f.insideBorder()
	var lines []string
	for i := range s.cursor.visibleRows(len(s.settings), s.pageSize(f)) {
		isCurrent := i == s.cursor.index
		name := f.Plain.Bold(isCurrent).Render(render.Line(s.settings[i].Key))
		value := f.Accent.Render(render.Line(s.settings[i].Value))
		lines = append(lines, listRow(" "+render.Fit(name, nameWidth)+value, isCurrent, inner))
	}
	if len(s.settings) > 0 {
		lines = append(lines, paragraph("\n"+s.settings[s.cursor.index].Help+".", f.Plain, inner.width)...)
		lines = append(lines, paragraph("\n"+s.status, f.Muted, inner.width)...)
	}
	footer := ""
	if s.pageSize(f) < len(s.settings) {
		footer = fmt.Sprintf("%d of %d", s.cursor.index+1, len(s.settings))
	}
	return box{title: "Settings", footer: footer, focused: true}.draw(lines, f)
}
