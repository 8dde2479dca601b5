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

// resume opens a session. It asks first if the session is already open, is damaged, or has lost its directory.
func (b *browser) resume(s *sessions.Session, clientArgs ...string) effect {
	// The prompt reads the browser's state, so it cannot be made in the background.
	whereIsItNow := b.moveAndResumePrompt(s, clientArgs)
	resumeAgain := func() effect {
		return b.launchSession(b.ctx, b.app.Ref(s), app.ResumeOptions{Extra: clientArgs, EvenIfRunning: true})
	}
	return inBackground(func() effect {
		e := b.launchSession(b.ctx, b.app.Ref(s), app.ResumeOptions{Extra: clientArgs, OfferRepair: true})
		switch {
		case errors.Is(e.err, app.ErrAlreadyOpen):
			question := e.err.Error() + "."
			if !s.IsReadOnly() {
				question += " A fork would be safer."
			}
			return confirm("Open it twice?", question, "Open it a second time", func() effect { return inBackground(resumeAgain) })
		case errors.Is(e.err, launch.ErrDirGone):
			if checkout := b.app.MainCheckout(s); checkout != "" {
				return effect{open: mainCheckoutMenu(s, checkout, whereIsItNow)}
			}
			return effect{open: whereIsItNow}
		}
		return e
	})
}

// mainCheckoutMenu offers to go on in the repository's main checkout, for a session whose worktree was removed.
func mainCheckoutMenu(s *sessions.Session, checkout string, whereIsItNow *prompt) *menu {
	intro := render.Path(s.Dir) + " no longer exists. Its repository's main checkout is " + render.Path(checkout) + "."
	return &menu{heading: "Resume it in the main checkout?", intro: intro, choices: []choice{
		{key: bind("y", ""), label: "Move it there, and resume", do: func() effect { return whereIsItNow.submit(checkout) }},
		{key: bind("n", ""), label: "Choose another directory…", do: func() effect { return effect{open: whereIsItNow} }},
	}}
}

// moveAndResumePrompt asks where a session's directory has gone, moves the session there, and resumes it.
func (b *browser) moveAndResumePrompt(s *sessions.Session, clientArgs []string) *prompt {
	p := b.movePrompt([]*sessions.Session{s})
	p.intro = render.Path(s.Dir) + " no longer exists. Where is it now?"
	p.verb = "move and resume"
	if s.Client().Program().Relinks {
		p.heading = "Resume " + describeSessions(s)
		p.verb = "resume there"
		p.dryRun = nil // ccs moves nothing: the client notes the new directory.
	}
	p.submit = func(to string) effect {
		return runTask("Moving", func(ctx context.Context, options app.ChangeOptions) effect {
			resume := app.ResumeOptions{Extra: clientArgs, EvenIfRunning: true, OfferRepair: true}
			ready, err := b.app.Redirect(ctx, b.caller, s, to, &resume, options)
			if err != nil {
				return effect{err: err}
			}
			return b.launchSession(ctx, b.app.Ref(ready), resume)
		})
	}
	return p
}

// launchSession resumes a session. It reads the disk, so it must run in the background.
func (e env) launchSession(ctx context.Context, ref string, options app.ResumeOptions) effect {
	// If the key is pressed twice, the second resume must find the window of the first.
	e.launching.Lock()
	defer e.launching.Unlock()
	s, err := e.app.Find(ctx, e.caller, ref)
	if err != nil {
		return effect{err: err}
	}
	command, err := e.app.Resume(ctx, s, options)
	var damage *app.DamageError
	if errors.As(err, &damage) {
		return effect{open: e.repairMenu(damage, options)}
	}
	if err != nil {
		return effect{err: err}
	}
	return e.start(command)
}

// start runs a command. Inside tmux the app goes on, and elsewhere it quits to give up the terminal. It must run in the background.
func (e env) start(command launch.Command) effect {
	hasOwnPane := launch.OwnPane().ID != "" // In a tmux popup it has none, and would cover the client.
	if e.mode == Demo || !hasOwnPane {
		return effect{launch: &command}
	}
	err := command.ShowBeside()
	if err != nil && !errors.Is(err, launch.ErrOutOfSight) {
		return effect{launch: &command} // tmux cannot be reached, so the client gets this terminal.
	}
	notice := "“" + render.Line(command.Title) + "” is open in tmux"
	if len(command.Notes) > 0 { // In the status line they would be gone before the user is back.
		return effect{open: newMessage(notice, strings.Join(command.Notes, "\n")), rescan: true}
	}
	return effect{notice: notice, rescan: true}
}

// repairMenu offers to repair a session before it is resumed.
func (e env) repairMenu(damage *app.DamageError, options app.ResumeOptions) *menu {
	options.OfferRepair = false
	repairAndResume := func() effect {
		return runTask("Repairing", func(ctx context.Context, changeOptions app.ChangeOptions) effect {
			if _, err := e.app.RepairSession(ctx, damage.Ref, changeOptions); err != nil {
				return effect{err: err}
			}
			return e.launchSession(ctx, damage.Ref, options)
		})
	}
	resumeAsItIs := func() effect {
		return inBackground(func() effect { return e.launchSession(e.ctx, damage.Ref, options) })
	}
	return &menu{heading: "Repair it first?", intro: damage.Problem + ". A repair can be undone.", choices: []choice{
		{key: bind("y", ""), label: "Repair and resume", do: repairAndResume},
		{key: bind("n", ""), label: "Resume it as it is", do: resumeAsItIs},
	}}
}

// resumeAfresh opens a new session that starts from a recap of s.
func (e env) resumeAfresh(s *sessions.Session) effect {
	return inBackground(func() effect {
		recap, err := e.app.Recap(e.ctx, s)
		if err != nil {
			return effect{err: err}
		}
		command, err := e.app.FreshCommand(e.caller, s, recap, nil)
		if err != nil {
			return effect{err: err}
		}
		// A missing client is better reported now than after the app has closed.
		if _, err := command.Program(); err != nil {
			return effect{err: err}
		}
		return e.start(command)
	})
}
