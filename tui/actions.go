package tui

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/sessions"
)

// act handles the keys that do something, as opposed to those that move about.
func (b *browser) act(msg tea.Msg) effect {
	switch {
	case pressed(msg, keys.quit):
		return effect{quit: true}
	case pressed(msg, keys.help):
		return effect{open: newHelp()}
	case pressed(msg, keys.rescan):
		return effect{rescan: true, notice: "Rescanned"}
	case pressed(msg, keys.undo):
		return effect{task: b.undoTask("")}
	case b.list.current().Session == nil:
		return effect{}
	case pressed(msg, keys.accept):
		return b.openMenu()
	case pressed(msg, keys.resumeUnchecked): // Too risky for one key outside the menu.
		return effect{}
	}
	for _, c := range b.choices() {
		if pressed(msg, c.key) {
			return c.do()
		}
	}
	return effect{}
}

func (b *browser) openMenu() effect {
	return effect{open: &menu{name: render.Line(b.list.current().Title), choices: b.choices()}}
}

// choices is what can be done to the current session.
func (b *browser) choices() []choice {
	s := b.list.current().Session
	return []choice{
		{keys.resume, "Resume", func() effect { return b.resume(s) }},
		{keys.resumeUnchecked, "Resume with " + launch.SkipPermissions, func() effect { return b.resume(s, launch.SkipPermissions) }},
		{keys.move, "Move to another directory…", func() effect { return effect{open: b.movePrompt([]*sessions.Session{s})} }},
		{keys.copyCommand, "Copy the resume command", func() effect { return copyText(b.app.ResumeCommand(s).String()) }},
	}
}

func (e env) undoTask(backup string) *task {
	return changeTask("Undoing", func(ctx context.Context, how app.How) (*app.Change, error) { return e.app.Undo(ctx, backup, how) })
}

// copyText goes through the terminal, which works over SSH, and through the local clipboards.
func copyText(text string) effect {
	return effect{notice: "Copied: " + sessions.OneLine(text, 400), cmd: tea.Batch(tea.SetClipboard(text), func() tea.Msg {
		launch.Copy(text)
		return nil
	})}
}

// resume leaves the app for the client. If the directory is gone, it offers to move the session first.
func (b *browser) resume(s *sessions.Session, extra ...string) effect {
	move := b.movePrompt([]*sessions.Session{s})
	move.intro, move.verb = render.Path(s.Dir)+" no longer exists. Where is it now?", "move and resume"
	move.submit = func(to string) effect {
		return effect{task: &task{"Moving", func(ctx context.Context, how app.How) effect {
			if _, err := b.app.Move(ctx, []string{b.app.Ref(s)}, to, how); err != nil {
				return effect{err: err}
			}
			return b.launch(ctx, s.ID, extra)
		}}}
	}
	return later(func() effect {
		e := b.launch(b.ctx, b.app.Ref(s), extra)
		if errors.Is(e.err, launch.ErrDirGone) {
			return effect{open: move}
		}
		return e
	})
}

func (e env) launch(ctx context.Context, ref string, extra []string) effect {
	s, err := e.app.Find(ctx, ref)
	if err != nil {
		return effect{err: err}
	}
	command := e.app.ResumeCommand(s, extra...)
	if _, err := command.Program(); err != nil {
		return effect{err: err}
	}
	return effect{launch: &command}
}

func (b *browser) movePrompt(list []*sessions.Session) *prompt {
	refs := b.app.Refs(list)
	p := b.directoryPrompt("Move "+describe(list), "move", list[0].Dir, func(ctx context.Context, to string, how app.How) (*app.Change, error) {
		return b.app.Move(ctx, refs, to, how)
	})
	if len(list) == 1 {
		p.intro = "From " + render.Path(list[0].Dir) + " to:"
	}
	return p
}

// typedChange makes a change from what was typed into a prompt.
type typedChange func(ctx context.Context, typed string, how app.How) (*app.Change, error)

// changePrompt forecasts a change with a dry run while its argument is being typed.
func (e env) changePrompt(title, verb string, input field, do typedChange) *prompt {
	return &prompt{
		env: e, name: title, verb: verb, field: input,
		forecast: func(ctx context.Context, typed string) ([]string, error) {
			change, err := do(ctx, typed, app.How{DryRun: true})
			if err != nil {
				return nil, err
			}
			return append([]string{change.Headline()}, change.Details()...), nil
		},
		submit: func(typed string) effect {
			return effect{task: changeTask("Working", func(ctx context.Context, how app.How) (*app.Change, error) { return do(ctx, typed, how) })}
		},
	}
}

func (b *browser) directoryPrompt(title, verb, except string, do typedChange) *prompt {
	p := b.changePrompt(title, verb, newField("", "a directory; ~ and relative paths work"), do)
	p.suggest = directorySuggester(b.data.here, b.data.projects, except)
	return p
}

func describe(list []*sessions.Session) string {
	if len(list) == 1 {
		return fmt.Sprintf("“%s”", render.Cut(render.Line(list[0].Title), 50))
	}
	return render.Count(len(list), "session")
}
