package tui

import (
	"context"
	"errors"
	"strings"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/sessions"
)

// offerReopen asks whether to bring back the sessions that were left open, once for each loss. It must run in the background.
func (e env) offerReopen() effect {
	const mostTitles = 6
	leftOpen, _ := e.app.OfferReopen(e.ctx) // Nobody asked for this, and `ccs reopen` reports the error.
	if len(leftOpen) == 0 {
		return effect{}
	}
	lines := []string{"Open before a reboot, a crash or a lost terminal:", ""}
	for _, opening := range leftOpen[:min(len(leftOpen), mostTitles)] {
		lines = append(lines, describeSessions(opening.Session)+" in "+render.Line(opening.Session.Repository().Name))
	}
	if len(leftOpen) > mostTitles {
		lines = append(lines, "and "+render.Count(len(leftOpen)-mostTitles, "other"))
	}
	forget := func() effect {
		_, err := e.app.ForgetLeftOpen(e.ctx)
		return effect{err: err}
	}
	return effect{open: &menu{
		heading: "Reopen " + render.Count(len(leftOpen), "session") + "?",
		intro:   strings.Join(lines, "\n"),
		// The offer comes unasked, so a key that was meant for the list must do no harm.
		choices: []choice{
			{key: bind("n", ""), label: "Not now; `ccs reopen` does it later", do: func() effect { return effect{} }},
			{key: bind("y", ""), label: "Reopen", do: func() effect { return e.openSeveral(e.app.Reopen) }},
			{label: "Forget them, and leave them closed", do: func() effect { return inBackground(forget) }},
		},
	}}
}

// resumeAll opens each session in a tmux window.
func (e env) resumeAll(list []*sessions.Session) effect {
	if e.mode == Demo {
		return effect{notice: "With real sessions, each would now open in a tmux window"}
	}
	return e.openSeveral(func(ctx context.Context) ([]app.Opening, error) {
		return e.app.ResumeAll(ctx, list, app.ResumeOptions{})
	})
}

// openSeveral runs open as a task. Inside tmux the app stays in view, and outside it the terminal goes to the first window.
func (e env) openSeveral(open func(context.Context) ([]app.Opening, error)) effect {
	return runTask("Opening", func(ctx context.Context, _ app.ChangeOptions) effect {
		openings, err := open(ctx)
		if err != nil {
			return effect{err: err}
		}
		var commands, failures, notes []string
		for _, opening := range openings {
			if opening.Err != nil {
				failures = append(failures, describeSessions(opening.Session)+": "+opening.Err.Error())
				continue
			}
			commands = append(commands, opening.Command.String())
			notes = append(notes, opening.Command.Notes...)
		}
		first := app.FirstPane(openings)
		opened := "Open in tmux: " + render.Count(len(commands), "session")
		switch {
		case first == nil && len(commands) > 0:
			lines := strings.Join(commands, "\n")
			message := newMessage("Without tmux, run each in a terminal", strings.Join(append(commands, failures...), "\n\n"))
			return effect{open: message, cmd: copyText(lines).cmd, notice: "The commands are copied"}
		case len(failures) > 0:
			return effect{err: errors.New(opened + ". These are not:\n" + strings.Join(failures, "\n"))}
		case first != nil && !launch.InTmux():
			return effect{launch: &launch.Command{Pane: first, Notes: notes}}
		case len(notes) > 0:
			return effect{open: newMessage(opened, strings.Join(notes, "\n"))}
		}
		return effect{notice: opened}
	})
}
