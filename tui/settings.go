package tui

import (
	"context"
	"errors"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/render"
	"ccs/internal/wording"
)

// settingsScreen is a form of the settings, with the archive's state.
type settingsScreen struct {
	env
	settingsLoadedMsg
	cursor
}

type settingsLoadedMsg struct {
	settings []config.Setting
	status   string
}

func (s *settingsScreen) hints() []key.Binding {
	return []key.Binding{bind("↑↓", "pick"), as(keys.accept, "change"), as(keys.back, "back")}
}

func (s *settingsScreen) load() tea.Msg {
	settings, err := s.app.Settings()
	storage, storageErr := s.app.Storage(s.ctx)
	if err = errors.Join(err, storageErr); err != nil {
		return settingsLoadedMsg{settings.Settings(), err.Error()}
	}
	return settingsLoadedMsg{settings.Settings(), wording.Storage(storage)}
}

// rows leaves room for the help and the archive's state.
func (s *settingsScreen) rows(f frame) int { return max(min(len(s.settings), f.height-8), 3) }

func (s *settingsScreen) update(msg tea.Msg, f frame) effect {
	switch msg := msg.(type) {
	case openedMsg:
		return effect{cmd: s.load}
	case settingsLoadedMsg:
		s.settingsLoadedMsg = msg
	case tea.MouseClickMsg:
		if row := s.top + msg.Y - 1; row >= 0 && row < min(len(s.settings), s.top+s.rows(f)) {
			s.at = row
			return s.edit(s.settings[row])
		}
	}
	if s.follow(msg, len(s.settings), s.rows(f)); pressed(msg, keys.accept, keys.toggle) && len(s.settings) > 0 {
		return s.edit(s.settings[s.at])
	}
	return effect{close: pressed(msg, keys.back, keys.quit, keys.settings)}
}

func (s *settingsScreen) edit(setting config.Setting) effect {
	at := slices.Index(setting.Choices, setting.Value)
	switch len(setting.Choices) {
	case 0:
		return effect{open: &prompt{
			env: s.env, name: setting.Key, intro: setting.Help + ".", verb: "set", field: newField(setting.Value, ""), emptyIsAnswer: true,
			submit: func(value string) effect { return s.set(setting.Key, value, false) },
		}}
	case 2:
		return s.set(setting.Key, setting.Choices[1-max(at, 0)], false)
	}
	m := &menu{name: setting.Key, text: setting.Help + ".", cursor: cursor{at: max(at, 0)}}
	for i, value := range setting.Choices {
		m.choices = append(m.choices, choice{digit(i), value, func() effect { return s.set(setting.Key, value, false) }})
	}
	return effect{open: m}
}

func (s *settingsScreen) set(name, value string, agreed bool) effect {
	return effect{task: &task{"Saving", func(ctx context.Context, options app.ChangeOptions) effect {
		result, err := s.app.Set(ctx, app.SettingRequest{Key: name, Value: value, AllowErasing: agreed}, options)
		if errors.As(err, new(*app.WouldDropError)) {
			return confirm("Erase from the archive?", "This erases "+wording.Dropped(result.Dropped)+", for good. Pinned sessions stay.", "Erase them", func() effect {
				return s.set(name, value, true)
			})
		}
		return effect{err: err, cmd: s.load}
	}}}
}

func (s *settingsScreen) view(f frame) []string {
	inner := rect{width: f.width, height: f.height}.inside(f)
	var lines []string
	for i := range s.visible(len(s.settings), s.rows(f)) {
		setting := s.settings[i]
		lines = append(lines, cursorRow(" "+render.Fit(f.Plain.Bold(i == s.at).Render(render.Line(setting.Key)), 23)+f.Accent.Render(render.Line(setting.Value)), i == s.at, inner))
	}
	if len(s.settings) > 0 {
		lines = slices.Concat(lines, paragraph("\n"+s.settings[s.at].Help+".", f.Plain, inner.width), paragraph("\n"+s.status, f.Muted, inner.width))
	}
	return box{title: "Settings", focused: true}.draw(lines, f.width, f.height, f)
}
