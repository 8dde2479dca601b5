package tui

import (
	"cmp"
	"context"
	"errors"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/internal/wording"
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
	case pressed(msg, keys.backups):
		return effect{open: &backupsScreen{env: b.env}}
	case pressed(msg, keys.stats):
		return effect{open: &statsScreen{env: b.env, project: b.projects.current()}}
	case pressed(msg, keys.settings):
		return effect{open: &settingsScreen{env: b.env}}
	case pressed(msg, keys.saveExpiring) && len(b.data.expiring) > 0:
		return b.save(b.data.expiring)
	case pressed(msg, keys.relink):
		return b.relink()
	case pressed(msg, keys.move) && b.focus == projectsPane:
		return b.moveProject()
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
	name := render.Line(b.list.current().Title)
	if selection := b.list.selection(); len(selection) > 0 {
		name = describe(selection)
	}
	return effect{open: &menu{name: name, choices: b.choices()}}
}

// choices is what can be done to the selection or, without one, to the current session.
func (b *browser) choices() []choice {
	r, list := b.list.current(), b.list.selection()
	if len(list) == 0 {
		list = []*sessions.Session{r.Session}
	}
	opens := func(k key.Binding, label string, open func() layer) choice {
		return choice{k, label, func() effect { return effect{open: open()} }}
	}
	move := opens(keys.move, "Move to another directory…", func() layer { return b.movePrompt(list) })
	export := opens(keys.export, "Export…", func() layer { return b.exportMenu(list) })
	remove := choice{keys.remove, "Delete…", func() effect { return b.remove(list) }}
	save := choice{keys.save, "Save to the archive", func() effect { return b.save(list) }}
	tag := opens(keys.tag, "Tag…", func() layer { return b.tagPrompt(list) })
	summarize := choice{keys.summarize, "Summarise with a model", func() effect { return b.summarize(list) }}
	if len(list) > 1 {
		return []choice{move, export, remove, save, tag, b.pinChoice(list), summarize}
	}
	s := list[0]
	if s.Origin == sessions.Archived {
		save = choice{keys.save, "Restore from the archive", func() effect { return b.restore(s) }}
	}
	return []choice{
		{keys.resume, "Resume", func() effect { return b.resume(s) }},
		{keys.resumeUnchecked, "Resume with " + launch.SkipPermissions, func() effect { return b.resume(s, launch.SkipPermissions) }},
		opens(keys.read, "Read", func() layer { return b.reader(s, r) }),
		move,
		opens(keys.fork, "Fork…", func() layer { return b.forkPrompt(s, 0) }),
		opens(keys.rename, "Rename…", func() layer { return b.renamePrompt(s) }),
		export,
		{keys.copyCommand, "Copy the resume command", func() effect { return copyText(b.app.ResumeCommand(s).String()) }},
		remove, save, tag, b.pinChoice(list), summarize,
		{keys.resumeAfresh, "Start afresh from its summary", func() effect { return b.resumeAfresh(s) }},
	}
}

// reader opens at the row's match, if the row is the session's.
func (b *browser) reader(s *sessions.Session, at row) *reader {
	r := newReader(b.env, app.Conversation{Session: s}, func(turn int) layer { return b.forkPrompt(s, turn) })
	switch {
	case at.Session != s || at.match == nil || at.snippet == nil || b.results.Matcher == nil:
	case at.snippet.Readable():
		r.File, r.start, r.find = at.snippet.File, at.snippet.Offset, b.results.Matcher()
	case at.snippet.InSavedOutput():
		r.startOutput, r.find = at.snippet.File, b.results.Matcher()
	}
	return r
}

func (e env) undoTask(backup string) *task {
	return changeTask("Undoing", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
		change, err := e.app.Undo(ctx, backup, options)
		return change, wording.UndoError(err)
	})
}

// copyText goes through the terminal, which works over SSH, and through the local clipboards.
func copyText(content string) effect {
	return effect{notice: "Copied: " + text.OneLine(content, 400), cmd: tea.Batch(tea.SetClipboard(content), func() tea.Msg {
		launch.Copy(content)
		return nil
	})}
}

// resume leaves the app for the client. If the directory is gone, it offers to move the session first.
func (b *browser) resume(s *sessions.Session, extra ...string) effect {
	move := b.movePrompt([]*sessions.Session{s})
	move.intro, move.verb = render.Path(s.Dir)+" no longer exists. Where is it now?", "move and resume"
	move.submit = func(to string) effect {
		return effect{task: &task{"Moving", func(ctx context.Context, options app.ChangeOptions) effect {
			if _, err := b.app.Rehome(ctx, b.caller, s, to, options); err != nil {
				return effect{err: err}
			}
			return b.launch(ctx, s.ID, app.ResumeOptions{Extra: extra, Twice: true})
		}}}
	}
	return later(func() effect {
		e := b.launch(b.ctx, b.app.Ref(s), app.ResumeOptions{Extra: extra})
		if errors.Is(e.err, app.ErrAlreadyOpen) {
			return confirm("Open it twice?", e.err.Error()+". A fork would be safer.", "Open it a second time", func() effect {
				return later(func() effect { return b.launch(b.ctx, b.app.Ref(s), app.ResumeOptions{Extra: extra, Twice: true}) })
			})
		}
		if errors.Is(e.err, launch.ErrDirGone) {
			return effect{open: move}
		}
		return e
	})
}

func (e env) launch(ctx context.Context, ref string, options app.ResumeOptions) effect {
	s, err := e.app.Find(ctx, e.caller, ref)
	if err != nil {
		return effect{err: err}
	}
	command, err := e.app.Resume(ctx, s, options)
	if err != nil {
		return effect{err: err}
	}
	return effect{launch: &command}
}

func (e env) resumeAfresh(s *sessions.Session) effect {
	return later(func() effect {
		earlier, err := e.app.Recap(s)
		command, settingsErr := e.app.FreshCommand(e.caller, s, earlier, nil)
		_, programErr := command.Program()
		if err = cmp.Or(err, settingsErr, programErr); err != nil {
			return effect{err: err}
		}
		return effect{launch: &command}
	})
}
