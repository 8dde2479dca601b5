// Package tui is the three-pane terminal app. A root model routes to a stack of layers, one file each.
// Nothing touches the disk in Update or View: that work runs as commands.
package tui

import (
	"context"
	"errors"
	"os"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
)

// Delays and limits.
const (
	framesPerSecond = 120
	// Work that ends sooner than this shows no progress.
	progressAfter = 200 * time.Millisecond
	progressEvery = 80 * time.Millisecond
	noticeFor     = 8 * time.Second
	// The disk is checked this often, and never for more than a small share of the time.
	pollEvery, pollShare = time.Second, 30
	// A typed path is planned for once it has stood still this long.
	typingPause = 120 * time.Millisecond
	// A full-text search starts after a shorter pause, and shows this many hits.
	searchPause, mostHits = 40 * time.Millisecond, 60
	doubleClick           = 400 * time.Millisecond
	wheelLines            = 3
	leastWidth, leastRows = 30, 8
)

// Run shows the app until the user leaves it. It returns the command that they chose to run, if any,
// with the terminal restored.
func Run(ctx context.Context, a *app.App, caller app.Caller) (*launch.Command, error) {
	m := newModel(ctx, a, caller)
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler(),
		tea.WithColorProfile(colorprofile.Env(os.Environ())))
	_, err := program.Run()
	m.stop()
	if errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		err = ctx.Err()
	}
	return m.chosen, err
}

// env is what layers start their commands with.
type env struct {
	ctx context.Context
	app *app.App
	// caller is the terminal and the directory in which the app was started.
	caller app.Caller
}

// frame is the room that a layer has, and how to draw in it.
type frame struct {
	*render.Theme
	width, height int
	now           time.Time
}

// layer is a screen or a dialog. The top one gets the keys and the mouse, and all get the other messages.
type layer interface {
	update(tea.Msg, frame) effect
	// view returns at most frame.height lines.
	view(frame) []string
	hints() []key.Binding
}

// dialog is a layer that floats over the screen below it.
type dialog interface {
	layer
	title() string
}

// effect is what a layer asks of the root.
type effect struct {
	cmd tea.Cmd
	// close removes the layer, before open adds another.
	close bool
	open  layer
	// build makes the layer to open, for a command that must not read the other layers itself.
	build func() layer
	task  *task
	// notice goes to the status line, and err to a dialog.
	notice string
	err    error
	rescan bool
	quit   bool
	launch *launch.Command
	// replay is keys that were typed ahead of what they act on.
	replay []tea.Msg
}

// Any command can return an effect as its message, which the root then applies.
func later(work func() effect) effect { return effect{cmd: func() tea.Msg { return work() }} }

// openedMsg is the first message that a layer gets.
type openedMsg struct{}

// resizedMsg says that the frame's size or theme changed.
type resizedMsg struct{}
