package tui

import (
	"context"
	"errors"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/render"
	"ccs/mover"
)

const (
	maxSuggestions = 6
	// nonePicked is the value of prompt.picked while no suggestion is highlighted.
	nonePicked = -1
)

// prompt is a dialog that asks for one line. While that is typed, it can show suggestions, and what the answer would do.
type prompt struct {
	env
	heading, intro string
	// verb says what enter does, for the status line.
	verb  string
	input textField
	// suggest and dryRun run in the background, so they may use the disk. Either can be nil.
	suggest    func(typed string) []suggestion
	dryRun     func(ctx context.Context, answer string) (outcome []string, err error)
	submit     func(answer string) effect
	allowEmpty bool

	request     latestRequest
	suggestions []suggestion
	// suggestionsReady is set once the suggestions are those for the current text.
	suggestionsReady bool
	// tabPending is set if tab was pressed before the suggestions were ready.
	tabPending bool
	// picked is the index of the highlighted suggestion.
	picked     int
	lastDryRun dryRunMsg
}

type suggestion struct{ value, note string }

// promptRequest says which request of which prompt a message answers.
type promptRequest struct {
	prompt *prompt
	number int
}

type suggestionsMsg struct {
	request     promptRequest
	suggestions []suggestion
}

type dryRunMsg struct {
	request promptRequest
	outcome []string
	err     error
}

func (p *prompt) currentRequest() promptRequest {
	return promptRequest{prompt: p, number: p.request.number}
}

func (p *prompt) title() string { return p.heading }

func (p *prompt) hints() []key.Binding {
	var hints []key.Binding
	if p.suggest != nil {
		hints = []key.Binding{keys.complete, bind("↑↓", "pick")}
	}
	return append(hints, withHelp(keys.accept, p.verb), withHelp(keys.back, "cancel"))
}

func (p *prompt) update(msg tea.Msg, f frame) effect {
	switch msg := msg.(type) {
	case openedMsg:
		return p.textChanged()
	case suggestionsMsg:
		if msg.request != p.currentRequest() {
			return effect{}
		}
		p.suggestions = msg.suggestions
		p.suggestionsReady = true
		if p.tabPending {
			return p.complete()
		}
	case dryRunMsg:
		if msg.request == p.currentRequest() {
			p.lastDryRun = msg
		}
	case tea.MouseClickMsg:
		if index := msg.Y - len(p.introAndInput(f)); index >= 0 && index < len(p.suggestions) {
			p.picked = index
			return p.complete()
		}
	case tea.KeyPressMsg, tea.PasteMsg:
		return p.handleKey(msg)
	}
	return effect{}
}

func (p *prompt) handleKey(msg tea.Msg) effect {
	switch {
	case pressed(msg, keys.back):
		p.request.abandon()
		return effect{close: true}
	case pressed(msg, keys.accept) && (p.answer() != "" || p.allowEmpty):
		return p.accept()
	case pressed(msg, keys.complete):
		return p.complete()
	case pressed(msg, keys.nextSuggestion):
		p.picked = min(p.picked+1, len(p.suggestions)-1)
		return p.refresh()
	case pressed(msg, keys.previousSuggestion):
		p.picked = max(p.picked-1, nonePicked)
		return p.refresh()
	}
	if changed := p.input.edit(msg); changed {
		return p.textChanged()
	}
	return effect{}
}

// accept submits the answer and closes the dialog. If the answer's dry run failed, it repeats that instead,
// since the cause may have passed.
func (p *prompt) accept() effect {
	err := p.lastDryRun.err
	failed := err != nil && p.lastDryRun.request == p.currentRequest()
	// Running sessions are no reason to stop here, because the change itself offers to leave them out.
	if failed && !errors.As(err, new(*mover.RunningError)) {
		return p.refresh()
	}
	p.request.abandon()
	e := p.submit(p.answer())
	e.close = true
	return e
}

// answer is the highlighted suggestion, or else the typed text.
func (p *prompt) answer() string {
	if p.picked != nonePicked && p.picked < len(p.suggestions) {
		return p.suggestions[p.picked].value
	}
	return p.input.Value()
}

// complete fills the field in from the suggestions, as tab does in a shell. If they are not ready, it happens when they are.
func (p *prompt) complete() effect {
	p.tabPending = p.suggest != nil && !p.suggestionsReady
	if p.tabPending || len(p.suggestions) == 0 {
		return effect{}
	}
	if p.picked == nonePicked {
		p.input.set(completion(p.input.Value(), p.suggestions))
	} else {
		p.input.set(p.suggestions[p.picked].value)
	}
	return p.textChanged()
}

// completion extends typed as far as all the suggestions that start with it agree. If that adds nothing, it returns the first one.
func completion(typed string, suggestions []suggestion) string {
	first := suggestions[0].value
	if !strings.HasPrefix(first, typed) {
		return first
	}
	common := []rune(first)
	for _, s := range suggestions {
		if !strings.HasPrefix(s.value, typed) {
			continue
		}
		for !strings.HasPrefix(s.value, string(common)) {
			common = common[:len(common)-1]
		}
	}
	if string(common) == typed {
		return first
	}
	return string(common)
}

func (p *prompt) textChanged() effect {
	p.picked = nonePicked
	p.suggestionsReady = false
	p.tabPending = false
	return p.refresh()
}

// refresh starts to fetch the suggestions and the dry run for the current answer, and cancels the work for the last one.
func (p *prompt) refresh() effect {
	ctx, _ := p.request.start(p.ctx)
	request := p.currentRequest()
	typed := p.input.Value()
	answer := p.answer()

	var cmds []tea.Cmd
	if p.suggest != nil && !p.suggestionsReady {
		cmds = append(cmds, func() tea.Msg {
			found := p.suggest(typed)
			return suggestionsMsg{request: request, suggestions: found[:min(len(found), maxSuggestions)]}
		})
	}
	if answer == "" {
		p.lastDryRun = dryRunMsg{}
	} else if p.dryRun != nil {
		cmds = append(cmds, afterDelay(ctx, dryRunDelay, func() tea.Msg {
			outcome, err := p.dryRun(ctx, answer)
			return dryRunMsg{request: request, outcome: outcome, err: err}
		}))
	}
	return effect{cmd: tea.Batch(cmds...)}
}

// introAndInput returns the lines above the suggestions. A short window goes without the intro.
func (p *prompt) introAndInput(f frame) (lines []string) {
	const heightForIntro = 9
	if p.intro != "" && f.height >= heightForIntro {
		lines = append(wrapped(p.intro, f.Muted, f.width), "")
	}
	return append(lines, f.Accent.Render("› ")+p.input.view(f.width-2, f))
}

// dryRunLines says what the answer would do, or why it would fail.
func (p *prompt) dryRunLines(f frame) (lines []string) {
	if p.lastDryRun.err != nil {
		lines = wrapped(p.lastDryRun.err.Error(), f.Warning, f.width)
	}
	for _, sentence := range p.lastDryRun.outcome {
		lines = append(lines, render.Indent(wrapped(sentence, f.Plain, f.width-2), f.Good.Render("• "), "  ")...)
	}
	return lines
}

func (p *prompt) view(f frame) []string {
	lines := p.introAndInput(f)
	dryRun := p.dryRunLines(f)

	pageSize := max(f.height-len(lines)-len(dryRun)-1, 2)
	var position cursor
	position.moveTo(p.picked, len(p.suggestions), pageSize)
	for i := range position.visibleRows(len(p.suggestions), pageSize) {
		note := " " + f.Muted.Render(p.suggestions[i].note)
		value := " " + render.CutLeft(render.Line(p.suggestions[i].value), f.width-2-render.Width(note))
		lines = append(lines, listRow(spread(value, note, f.width-1), i == p.picked, f))
	}
	if len(dryRun) > 0 {
		lines = append(lines, "")
		lines = append(lines, dryRun...)
	}
	return lines
}
