package tui

import (
	"context"
	"errors"
	"strings"
	"time"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/render"
	"ccs/mover"
)

const mostSuggestions = 6

// field is one line of typed text.
type field struct{ textinput.Model }

func newField(value, placeholder string) field {
	f := field{textinput.New()}
	f.Prompt, f.Placeholder, f.CharLimit = "", placeholder, 4096
	f.KeyMap.Paste.SetEnabled(false) // It would read the clipboard of the wrong machine over SSH.
	f.SetStyles(textinput.Styles{})
	f.set(value)
	f.Focus()
	return f
}

func (f *field) set(value string) {
	f.SetValue(value)
	f.CursorEnd()
}

// edit reports whether msg changed the text.
func (f *field) edit(msg tea.Msg) bool {
	before := f.Value()
	switch msg.(type) {
	case tea.KeyPressMsg, tea.PasteMsg:
		f.Model, _ = f.Update(msg) // Its only command blinks the cursor.
	}
	return f.Value() != before
}

// view scrolls by cells, where textinput would scroll by characters and overflow with wide ones.
func (f *field) view(width int, fr frame) string {
	text := []rune(f.Value())
	before, under, after := render.Line(string(text[:f.Position()])), " ", ""
	if rest := text[f.Position():]; len(rest) > 0 {
		under, after = render.Line(string(rest[:1])), render.Line(string(rest[1:]))
	}
	if len(text) == 0 {
		after = fr.Muted.Render(f.Placeholder)
	}
	return render.Cut(render.CutLeft(before, width-3)+fr.Plain.Reverse(true).Render(under)+after, width)
}

// prompt is a dialog that asks for one line, with suggestions and a forecast of what it would do.
type prompt struct {
	env
	name, intro, verb string
	field
	// suggest and forecast may use the disk. Either can be nil.
	suggest       func(typed string) []suggestion
	forecast      func(ctx context.Context, typed string) ([]string, error)
	submit        func(typed string) effect
	emptyIsAnswer bool

	suggestions []suggestion
	// picked is the highlighted suggestion, or -1.
	picked     int
	outlook    promptForecastMsg
	generation int
	cancel     context.CancelFunc
	// completing is set while a tab waits for the suggestions.
	completing, suggested bool
}

type suggestion struct{ value, note string }

// promptReply says which text of which prompt a message answers.
type promptReply struct {
	to         *prompt
	generation int
}

type promptSuggestedMsg struct {
	promptReply
	suggestions []suggestion
}

type promptForecastMsg struct {
	promptReply
	lines []string
	err   error
}

func (p *prompt) title() string { return p.name }

func (p *prompt) hints() []key.Binding {
	hints := []key.Binding{as(keys.accept, p.verb), as(keys.back, "cancel")}
	if p.suggest != nil {
		hints = append([]key.Binding{keys.complete, bind("↑↓", "pick")}, hints...)
	}
	return hints
}

func (p *prompt) update(msg tea.Msg, f frame) effect {
	current := promptReply{p, p.generation}
	switch msg := msg.(type) {
	case openedMsg:
		return p.changed()
	case promptSuggestedMsg:
		if msg.promptReply == current {
			if p.suggestions, p.suggested = msg.suggestions, true; p.completing {
				return p.complete()
			}
		}
	case promptForecastMsg:
		if msg.promptReply == current {
			p.outlook = msg
		}
	case tea.MouseClickMsg:
		if row := msg.Y - len(p.head(f)); row >= 0 && row < len(p.suggestions) {
			p.picked = row
			return p.complete()
		}
	case tea.KeyPressMsg, tea.PasteMsg:
		return p.press(msg)
	}
	return effect{}
}

func (p *prompt) press(msg tea.Msg) effect {
	switch {
	case pressed(msg, keys.back):
		p.cancel()
		return effect{close: true}
	case pressed(msg, keys.accept) && (p.answer() != "" || p.emptyIsAnswer):
		if p.outlook.err != nil && p.outlook.generation == p.generation && !errors.As(p.outlook.err, new(*mover.RunningError)) {
			return p.look() // It says why not. The cause may have passed, so it looks again.
		}
		p.cancel()
		e := p.submit(p.answer())
		e.close = true
		return e
	case pressed(msg, keys.complete):
		return p.complete()
	case pressed(msg, bind("down", "", "down", "ctrl+n")):
		p.picked = min(p.picked+1, len(p.suggestions)-1)
		return p.look()
	case pressed(msg, bind("up", "", "up", "ctrl+p")):
		p.picked = max(p.picked-1, -1)
		return p.look()
	case p.edit(msg):
		return p.changed()
	}
	return effect{}
}

func (p *prompt) answer() string {
	if p.picked >= 0 && p.picked < len(p.suggestions) {
		return p.suggestions[p.picked].value
	}
	return p.Value()
}

// complete takes the picked suggestion, else what all have in common, else the first.
func (p *prompt) complete() effect {
	if p.completing = !p.suggested && p.suggest != nil; p.completing || len(p.suggestions) == 0 {
		return effect{}
	}
	value := p.suggestions[max(p.picked, 0)].value
	if p.picked < 0 && strings.HasPrefix(value, p.Value()) {
		common := []rune(value)
		for _, s := range p.suggestions {
			for strings.HasPrefix(s.value, p.Value()) && !strings.HasPrefix(s.value, string(common)) {
				common = common[:len(common)-1]
			}
		}
		if string(common) != p.Value() {
			value = string(common)
		}
	}
	p.set(value)
	return p.changed()
}

func (p *prompt) changed() effect {
	p.picked, p.suggested, p.completing = -1, false, false
	return p.look()
}

// look starts the work for the current answer, and drops that for the last.
func (p *prompt) look() effect {
	if p.cancel != nil {
		p.cancel()
	}
	p.generation++
	var ctx context.Context
	ctx, p.cancel = context.WithCancel(p.ctx)
	reply, typed, answer := promptReply{p, p.generation}, p.Value(), p.answer()
	var cmds []tea.Cmd
	if p.suggest != nil && !p.suggested {
		cmds = append(cmds, func() tea.Msg {
			found := p.suggest(typed)
			return promptSuggestedMsg{reply, found[:min(len(found), mostSuggestions)]}
		})
	}
	if answer == "" {
		p.outlook = promptForecastMsg{}
	} else if p.forecast != nil {
		cmds = append(cmds, tea.Tick(typingPause, func(time.Time) tea.Msg {
			if ctx.Err() != nil {
				return nil
			}
			lines, err := p.forecast(ctx, answer)
			return promptForecastMsg{reply, lines, err}
		}))
	}
	return effect{cmd: tea.Batch(cmds...)}
}

// head is the lines above the suggestions.
func (p *prompt) head(f frame) (lines []string) {
	if p.intro != "" && f.height > 8 {
		lines = append(wrapped(p.intro, f.Muted, f.width), "")
	}
	return append(lines, f.Accent.Render("› ")+p.field.view(f.width-2, f))
}

func (p *prompt) view(f frame) []string {
	var outlook []string
	if p.outlook.err != nil {
		outlook = wrapped(p.outlook.err.Error(), f.Warning, f.width)
	}
	for _, line := range p.outlook.lines {
		outlook = append(outlook, render.Indent(wrapped(line, f.Plain, f.width-2), f.Good.Render("• "), "  ")...)
	}
	lines := p.head(f)
	room := max(f.height-len(lines)-len(outlook)-1, 2)
	var list cursor
	list.place(p.picked, len(p.suggestions), room)
	for i := range list.visible(len(p.suggestions), room) {
		s := p.suggestions[i]
		note := " " + f.Muted.Render(s.note)
		lines = append(lines, cursorRow(spread(" "+render.CutLeft(render.Line(s.value), f.width-2-render.Width(note)), note, f.width-1), i == p.picked, f))
	}
	if len(outlook) > 0 {
		lines = append(append(lines, ""), outlook...)
	}
	return lines
}
