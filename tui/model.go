package tui

import (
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
	ctx    context.Context
	cancel context.CancelFunc
	// screen is the whole terminal. Layers get all but its last line.
	screen frame
	// layers is a stack, with the browser at the bottom.
	layers  []layer
	watcher *watcher
	waiting waitingSessions

	// task is nil when none is running.
	task          *runningTask
	taskGoroutine sync.WaitGroup
	notice        string
	noticeTime    time.Time
	// chosen is the command to run once the app has quit.
	chosen *launch.Command
	// firstPlace, if set, is where the reader opens at the start.
	firstPlace *app.Place
}

func newModel(ctx context.Context, a *app.App, caller app.Caller, mode Mode) *model {
	ctx, cancel := context.WithCancel(ctx)
	e := env{ctx: ctx, app: a, caller: caller, mode: mode, launching: new(sync.Mutex)}
	return &model{
		ctx:     ctx,
		cancel:  cancel,
		watcher: startWatcher(e),
		layers:  []layer{newBrowser(e)},
		screen:  frame{Theme: render.BasicTheme()},
	}
}

// stop cancels all background work, and waits for a change that is under way to roll back.
func (m *model) stop() {
	m.cancel()
	m.taskGoroutine.Wait()
	m.layers[0].(*browser).saveView()
}

// frame returns the screen without the status line.
func (m *model) frame() frame {
	f := m.screen
	f.height = max(f.height-1, 0)
	f.now = time.Now()
	return f
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd {
	if m.firstPlace != nil {
		// The user has come to read, so nothing is offered unasked.
		m.browser().keyPressed = true
		return tea.Batch(tea.RequestBackgroundColor, m.watcher.awaitSessions)
	}
	return tea.Batch(tea.RequestBackgroundColor, m.watcher.awaitSessions, inBackground(m.browser().offerAtStart).cmd)
}

// openFirstPlace opens the reader that the app was started for, if it was. That needs the size of the screen.
func (m *model) openFirstPlace() tea.Cmd {
	if m.firstPlace == nil {
		return nil
	}
	reader := m.browser().readerFor(m.firstPlace.Conversation.Session, row{})
	reader.start = m.firstPlace
	m.firstPlace = nil
	return m.apply(nil, effect{open: reader})
}

// Update implements tea.Model. It only routes messages.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.screen.width, m.screen.height = msg.Width, msg.Height
		return m, tea.Batch(m.broadcast(resizedMsg{}), m.openFirstPlace())
	case tea.BackgroundColorMsg:
		theme := render.NewTheme(msg.IsDark())
		theme.Colorless = m.screen.Colorless
		m.screen.Theme = theme
		return m, m.broadcast(resizedMsg{})
	case tea.KeyPressMsg:
		return m, m.handleKey(msg)
	case tea.PasteMsg, tea.MouseWheelMsg:
		return m, m.sendToTop(msg)
	case tea.MouseClickMsg:
		return m, m.handleClick(msg)
	case effect:
		return m, m.apply(nil, msg)
	case sessionsLoadedMsg:
		return m, tea.Batch(m.broadcast(msg), m.waiting.receive(msg), m.watcher.awaitSessions)
	case redrawMsg:
		return m, m.watcher.awaitSessions
	case taskTickMsg:
		return m, m.nextTaskTick()
	case taskFinishedMsg:
		return m, m.finishTask(msg.result)
	}
	return m, m.broadcast(msg)
}

// handleKey takes the keys that work everywhere, and gives the others to the top layer.
func (m *model) handleKey(msg tea.KeyPressMsg) tea.Cmd {
	m.notice = ""
	switch {
	case key.Matches(msg, keys.interrupt) && m.task != nil:
		m.task.cancel()
		return nil
	case key.Matches(msg, keys.interrupt):
		return tea.Quit
	case key.Matches(msg, keys.suspend):
		return tea.Suspend
	case key.Matches(msg, keys.goToWaiting):
		return m.apply(nil, m.waiting.goToNext(m.watcher.env))
	}
	return m.sendToTop(msg)
}

// handleClick gives a click to the top layer. A dialog gets a position relative to its content, and a click outside it closes it.
func (m *model) handleClick(msg tea.MouseClickMsg) tea.Cmd {
	d, isDialog := m.top().(dialog)
	if !isDialog {
		return m.sendToTop(msg)
	}
	_, area := drawDialog(d, m.frame())
	if !area.contains(msg.X, msg.Y) {
		return m.apply(d, effect{close: true})
	}
	msg.X -= area.x + dialogInset
	msg.Y -= area.y + borderWidth
	return m.sendToTop(msg)
}

func (m *model) browser() *browser { return m.layers[0].(*browser) }

func (m *model) top() layer { return m.layers[len(m.layers)-1] }

func (m *model) sendToTop(msg tea.Msg) tea.Cmd { return m.send(m.top(), msg) }

// send gives a message to a layer, and applies the effect that comes back.
func (m *model) send(to layer, msg tea.Msg) tea.Cmd {
	f := m.frame()
	if _, isDialog := to.(dialog); isDialog {
		f = dialogFrame(f)
	}
	return m.apply(to, to.update(msg, f))
}

// broadcast sends a message to every layer.
func (m *model) broadcast(msg tea.Msg) tea.Cmd {
	var cmds []tea.Cmd
	for _, l := range slices.Clone(m.layers) { // A layer's effect can change the stack.
		cmds = append(cmds, m.send(l, msg))
	}
	return tea.Batch(cmds...)
}

// apply carries out an effect. from is the layer that asked for it, or nil if it came from a command.
func (m *model) apply(from layer, e effect) tea.Cmd {
	cmds := []tea.Cmd{e.cmd}
	if e.close {
		m.layers = slices.DeleteFunc(m.layers, func(l layer) bool { return l == from })
	}
	if e.buildLayer != nil {
		e.open = e.buildLayer()
	}
	if e.err != nil {
		e.open = newMessage("That did not work", e.err.Error())
		e.notice = ""
	}
	if e.open != nil {
		m.layers = append(m.layers, e.open)
		cmds = append(cmds, m.send(e.open, openedMsg{}))
	}
	if e.notice != "" {
		m.notice = e.notice
		m.noticeTime = time.Now()
	}
	for _, msg := range e.replay {
		cmds = append(cmds, m.sendToTop(msg))
	}
	if e.resume != nil {
		cmds = append(cmds, m.apply(nil, m.browser().resumeOrFollow(e.resume)))
	}
	if e.rescan {
		m.watcher.rescan()
	}

	// Another task, or leaving the app, has to wait for the running task.
	leaves := e.quit || e.launch != nil
	if m.task != nil && (e.task != nil || leaves) {
		m.task.queued = append(m.task.queued, effect{task: e.task, quit: e.quit, launch: e.launch})
		return tea.Batch(cmds...)
	}
	if e.task != nil {
		cmds = append(cmds, m.startTask(e.task))
	}
	if e.launch != nil {
		m.chosen = e.launch
	}
	if leaves {
		return tea.Quit
	}
	return tea.Batch(cmds...)
}

// View implements tea.Model.
func (m *model) View() tea.View {
	view := tea.NewView(m.draw())
	view.AltScreen = true
	view.MouseMode = tea.MouseModeCellMotion
	return view
}

// draw returns the topmost screen, the top dialog over it if there is one, and the status line.
func (m *model) draw() string {
	f := m.frame()
	if m.screen.width < minWidth || m.screen.height < minHeight {
		return render.Cut("Window too small", f.width)
	}
	var lines []string
	for _, l := range slices.Backward(m.layers) {
		if _, isDialog := l.(dialog); !isDialog {
			lines = padLines(l.view(f), f.height)
			break
		}
	}
	if d, isDialog := m.top().(dialog); isDialog {
		dialogLines, area := drawDialog(d, f)
		overlay(lines, dialogLines, area, f)
	}
	lines = append(lines, m.statusLine(f))
	return strings.Join(lines, "\n")
}

// statusLine shows the running task, or else a recent notice, or else the top layer's keys.
func (m *model) statusLine(f frame) string {
	if m.task != nil && f.now.Sub(m.task.started) >= progressDelay {
		return render.Cut(" "+m.task.status(f), f.width)
	}
	if m.notice != "" && f.now.Sub(m.noticeTime) < noticeDuration {
		return render.Cut(" "+f.Good.Render(render.Line(m.notice)), f.width)
	}
	reminder := m.waiting.reminder(f)
	f.width -= render.Width(reminder)
	return reminder + hintLine(m.top().hints(), f)
}
