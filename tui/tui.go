// Package tui is the three-pane terminal app. A root model routes messages to a stack of layers, which are screens and dialogs.
// Nothing touches the disk in Update or View: that work runs as commands.
package tui

import (
	"context"
	"errors"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"ccs/internal/app"
	"ccs/internal/launch"
)

// These are the app's delays and limits.
const (
	framesPerSecond = 120

	// Work that ends sooner than progressDelay shows no progress. After that, it is redrawn at each progressInterval.
	progressDelay    = 200 * time.Millisecond
	progressInterval = 80 * time.Millisecond
	noticeDuration   = 8 * time.Second

	// While nothing changes, the screen is drawn at each redrawInterval, so that ages go on and notices end.
	redrawInterval = 5 * time.Second

	// A prompt's dry run starts after the typing has stopped for dryRunDelay, and a full-text search after searchDelay.
	dryRunDelay = 120 * time.Millisecond
	searchDelay = 40 * time.Millisecond
	maxHits     = 60

	doubleClickTime = 400 * time.Millisecond
	wheelLines      = 3

	minWidth  = 30
	minHeight = 8
)

// Mode says whether the app's sessions can be resumed.
type Mode int

const (
	// Real sessions open in tmux while the app goes on or, outside tmux, once it has quit.
	Real Mode = iota
	// Demo sessions are samples, for which the app starts nothing.
	Demo
)

// Run shows the app until the user leaves it, and then restores the terminal.
// It returns the command that the user chose to run, if any.
func Run(ctx context.Context, a *app.App, caller app.Caller, mode Mode) (*launch.Command, error) {
	return run(ctx, newModel(ctx, a, caller, mode))
}

// RunAt is Run with the reader open at a place. Leaving the reader shows the list.
func RunAt(ctx context.Context, a *app.App, caller app.Caller, place app.Place) (*launch.Command, error) {
	m := newModel(ctx, a, caller, Real)
	m.firstPlace = &place
	return run(ctx, m)
}

func run(ctx context.Context, m *model) (*launch.Command, error) {
	profile := colorprofile.Env(os.Environ())
	m.screen.Colorless = profile < colorprofile.ANSI
	program := tea.NewProgram(m,
		tea.WithContext(ctx),
		tea.WithFPS(framesPerSecond),
		tea.WithoutSignalHandler(),
		tea.WithColorProfile(profile),
	)
	_, err := program.Run()
	m.stop()
	if errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		err = ctx.Err()
	}
	return m.chosen, err
}
