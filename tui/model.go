package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
)

// model is the root: it owns the layers, the status line and the one running task.
type model struct {
	env
	cancel context.CancelFunc
	// screen is the whole terminal. Layers get all but its last line.
	screen frame
	layers []layer
	feed   *feed

	task     *runningTask
	tasks    sync.WaitGroup
	notice   string
	noticeAt time.Time
	chosen   *launch.Command
}

func newModel(ctx context.Context, a *app.App, caller app.Caller) *model {
	ctx, cancel := context.WithCancel(ctx)
	e := env{ctx: ctx, app: a, caller: caller}
	return &model{env: e, cancel: cancel, feed: startFeed(e), layers: []layer{newBrowser(e)}, screen: frame{Theme: render.BasicTheme()}}
}

// stop waits for a change under way to roll back.
func (m *model) stop() {
	m.cancel()
	m.tasks.Wait()
}

func (m *model) frame() frame {
	f := m.screen
	f.height, f.now = max(f.height-1, 0), time.Now()
	return f
}

func (m *model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.feed.next) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.screen.width, m.screen.height = msg.Width, msg.Height
		return m, m.broadcast(resizedMsg{})
	case tea.BackgroundColorMsg:
		m.screen.Theme = render.NewTheme(msg.IsDark())
		return m, m.broadcast(resizedMsg{})
	case tea.KeyPressMsg:
		return m, m.press(msg)
	case tea.PasteMsg, tea.MouseWheelMsg:
		return m, m.toTop(msg)
	case tea.MouseClickMsg:
		return m, m.click(msg)
	case effect:
		return m, m.apply(nil, msg)
	case sessionsLoadedMsg:
		return m, tea.Batch(m.broadcast(msg), m.feed.next)
	case taskTickMsg:
		return m, m.task.tick()
	case taskFinishedMsg:
		return m, m.finishTask(msg)
	}
	return m, m.broadcast(msg)
}

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	m.notice = ""
	switch {
	case key.Matches(msg, keys.interrupt) && m.task != nil:
		m.task.cancel()
		return nil
	case key.Matches(msg, keys.interrupt):
		return tea.Quit
	case key.Matches(msg, keys.suspend):
		return tea.Suspend
	}
	return m.toTop(msg)
}

// click gives a dialog the position inside it. A click beside it closes it.
func (m *model) click(msg tea.MouseClickMsg) tea.Cmd {
	if d, ok := m.top().(dialog); ok {
		lines, x, y := placeDialog(d, m.frame())
		msg.X, msg.Y = msg.X-x, msg.Y-y
		if msg.X < 0 || msg.Y < 0 || msg.Y >= len(lines) || msg.X >= render.Width(lines[0]) {
			return m.apply(d, effect{close: true})
		}
		msg.X, msg.Y = msg.X-2, msg.Y-1
	}
	return m.toTop(msg)
}

func (m *model) top() layer { return m.layers[len(m.layers)-1] }

func (m *model) toTop(msg tea.Msg) tea.Cmd { return m.send(m.top(), msg) }

func (m *model) send(l layer, msg tea.Msg) tea.Cmd {
	f := m.frame()
	if _, floats := l.(dialog); floats {
		f = dialogFrame(f)
	}
	return m.apply(l, l.update(msg, f))
}

func (m *model) broadcast(msg tea.Msg) tea.Cmd {
	var cmds []tea.Cmd
	for _, l := range slices.Clone(m.layers) {
		cmds = append(cmds, m.send(l, msg))
	}
	return tea.Batch(cmds...)
}

func (m *model) apply(from layer, e effect) tea.Cmd {
	cmds := []tea.Cmd{e.cmd}
	if e.close {
		m.layers = slices.DeleteFunc(m.layers, func(l layer) bool { return l == from })
	}
	if e.build != nil {
		e.open = e.build()
	}
	if e.err != nil {
		e.open, e.notice = newMessage("That did not work", e.err.Error()), ""
	}
	if e.open != nil {
		m.layers = append(m.layers, e.open)
		cmds = append(cmds, m.send(e.open, openedMsg{}))
	}
	if e.notice != "" {
		m.notice, m.noticeAt = e.notice, time.Now()
	}
	for _, msg := range e.replay {
		cmds = append(cmds, m.toTop(msg))
	}
	if e.rescan {
		m.feed.rescan()
	}
	if m.task != nil && (e.task != nil || e.quit || e.launch != nil) {
		m.task.waiting = append(m.task.waiting, effect{task: e.task, quit: e.quit, launch: e.launch})
		return tea.Batch(cmds...)
	}
	if e.task != nil {
		cmds = append(cmds, m.startTask(e.task))
	}
	if m.chosen = cmp.Or(e.launch, m.chosen); e.quit || e.launch != nil {
		return tea.Quit
	}
	return tea.Batch(cmds...)
}

func (m *model) View() tea.View {
	view := tea.NewView(m.draw())
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}

func (m *model) draw() string {
	f := m.frame()
	if m.screen.width < leastWidth || m.screen.height < leastRows {
		return render.Cut("Window too small", f.width)
	}
	var lines []string
	for _, l := range slices.Backward(m.layers) {
		if _, floats := l.(dialog); !floats {
			lines = padLines(l.view(f), f.height)
			break
		}
	}
	if d, ok := m.top().(dialog); ok {
		box, x, y := placeDialog(d, f)
		overlay(lines, box, x, y, f)
	}
	return strings.Join(append(lines, m.statusLine(f)), "\n")
}

func (m *model) statusLine(f frame) string {
	if m.task != nil && f.now.Sub(m.task.started) >= progressAfter {
		return render.Cut(" "+m.task.status(f), f.width)
	}
	if m.notice != "" && f.now.Sub(m.noticeAt) < noticeFor {
		return render.Cut(" "+f.Good.Render(render.Line(m.notice)), f.width)
	}
	return hintLine(m.top().hints(), f)
}
