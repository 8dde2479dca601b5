package tui

import (
	"context"
	"sync"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/sessions"
)

// env is what every layer needs to call the app.
type env struct {
	ctx context.Context
	app *app.App
	// caller is the terminal and the directory in which the app was started.
	caller app.Caller
	mode   Mode
	// launching is held while a session is being opened.
	launching *sync.Mutex
}

// frame is the space that a layer has to draw in, with the theme and the time to draw with.
type frame struct {
	*render.Theme
	width, height int
	now           time.Time
}

// layer is a screen or a dialog. The top layer gets the keys and the mouse, and every layer gets the other messages.
type layer interface {
	update(tea.Msg, frame) effect
	// view returns at most frame.height lines.
	view(frame) []string
	// hints returns the keys to show in the status line.
	hints() []key.Binding
}

// dialog is a layer that floats over the screen below it.
type dialog interface {
	layer
	title() string
}

// effect is what a layer asks the root model to do. The zero value asks for nothing.
// A command can also return an effect as its message.
type effect struct {
	cmd tea.Cmd
	// close removes the layer that asked. That happens before open adds another.
	close bool
	open  layer
	// buildLayer makes the layer to open. A command uses it in place of open if making the layer reads another layer's state,
	// which is safe only in Update.
	buildLayer func() layer
	task       *task
	// notice goes to the status line.
	notice string
	// err is shown in a dialog, in place of open and notice.
	err    error
	rescan bool
	quit   bool
	// launch quits the app, and has its caller run this command.
	launch *launch.Command
	// resume has the browser resume a session, for a layer above it.
	resume *sessions.Session
	// replay holds keys that were typed ahead, which the top layer now gets.
	replay []tea.Msg
}

// inBackground runs work as a command, so it may use the disk. The effect that work returns is applied when it is done.
func inBackground(work func() effect) effect {
	return effect{cmd: func() tea.Msg { return work() }}
}

// openedMsg is the first message that a layer gets.
type openedMsg struct{}

// resizedMsg says that the frame's size or theme changed.
type resizedMsg struct{}
