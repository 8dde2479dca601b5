package tui

import (
	"context"
	"errors"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

// carryMenu offers the agents in which a conversation can go on as a copy.
func (b *browser) carryMenu(s *sessions.Session) *menu {
	m := &menu{heading: "Continue " + describeSessions(s) + " in"}
	for _, client := range app.Clients() {
		agent := client.Name()
		if !app.NeedsCopy(s, agent, "") && !errors.Is(b.app.CheckDir(s), sessions.ErrBoundToDir) {
			continue
		}
		choose := func() effect {
			if launch.CheckDir(s.Dir) != nil {
				return effect{open: b.carryDirPrompt(s, agent)}
			}
			return b.askToCarry(s, agent, "")
		}
		m.choices = append(m.choices, choice{key: numberKey(len(m.choices)), label: client.Label(), do: choose})
	}
	return m
}

// carryDirPrompt asks where the copy of a session is to go on, when the session's own directory is gone.
func (b *browser) carryDirPrompt(s *sessions.Session, agent string) *prompt {
	p := b.directoryPrompt("Continue "+describeSessions(s), "go on there", s.Dir, nil)
	p.intro = render.Path(s.Dir) + " no longer exists. Where is it now?"
	p.dryRun = nil
	p.submit = func(to string) effect { return b.askToCarry(s, agent, to) }
	return p
}

// askToCarry says what would go to which provider and, if the user agrees, writes the copy and starts its client.
func (e env) askToCarry(s *sessions.Session, agent, typedDir string) effect {
	return inBackground(func() effect {
		dir, err := e.caller.DirToResumeIn(typedDir)
		if err != nil {
			return effect{err: err}
		}
		resume := app.ResumeOptions{To: dir}
		planned, err := e.app.Carry(e.ctx, s, agent, resume, app.ChangeOptions{DryRun: true})
		if err != nil {
			return effect{err: err}
		}
		if obstacles := planned.Command.Notes; len(obstacles) > 0 {
			return effect{err: errors.New(obstacles[0])}
		}
		if e.mode == Demo { // The copy would land among the user's real sessions.
			return effect{notice: "The demo writes no session of another agent"}
		}
		carry := func(ctx context.Context, options app.ChangeOptions) effect {
			carried, err := e.app.Carry(ctx, s, agent, resume, options)
			if err != nil {
				return effect{err: err}
			}
			return e.start(carried.Command)
		}
		action := "Continue in " + planned.Client.Label()
		return confirm(action+"?", wording.Carry(s, planned), action, func() effect { return runTask("Copying", carry) })
	})
}
