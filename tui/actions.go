package tui

import (
	tea "charm.land/bubbletea/v2"

	"ccs/internal/app"
	"ccs/internal/launch"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions"
)

// handleActionKey takes the browser's keys that do something, as opposed to those that move about.
func (b *browser) handleActionKey(msg tea.Msg) effect {
	switch {
	case pressed(msg, keys.quit):
		return effect{quit: true}
	case pressed(msg, keys.help):
		return effect{open: newHelp()}
	case pressed(msg, keys.rescan):
		return effect{rescan: true, notice: "Rescanned"}
	case pressed(msg, keys.undo):
		return b.undo(latestBackup)
	case pressed(msg, keys.backups):
		return effect{open: &backupsScreen{env: b.env}}
	case pressed(msg, keys.secrets):
		newForkDialog := func(s *sessions.Session, turn int) layer { return b.forkPrompt(s, turn) }
		return effect{open: &secretsScreen{env: b.env, newForkDialog: newForkDialog}}
	case pressed(msg, keys.stats):
		return effect{open: &statsScreen{env: b.env, project: b.projects.current()}}
	case pressed(msg, keys.settings):
		return effect{open: &settingsScreen{env: b.env}}
	case pressed(msg, keys.saveExpiring):
		return b.saveExpiring()
	case pressed(msg, keys.hideProject):
		return b.toggleProjectHidden()
	case pressed(msg, keys.relink):
		return b.findMissingDirectories()
	case pressed(msg, keys.move) && b.focus == projectsPane:
		return b.askToMoveCurrentProject()
	case b.list.current().Session == nil: // The keys below need a session.
		return effect{}
	case pressed(msg, keys.accept):
		return b.openSessionMenu()
	case pressed(msg, keys.resumeUnchecked): // It is too risky for a single key, so it works only in the menu.
		return effect{}
	}
	for _, c := range b.sessionChoices() {
		if pressed(msg, c.key) {
			return c.do()
		}
	}
	return effect{}
}

func (b *browser) openSessionMenu() effect {
	heading := render.Line(b.list.current().Title)
	if selection := b.list.selection(); len(selection) > 0 {
		heading = describeSessions(selection...)
	}
	return effect{open: &menu{heading: heading, choices: available(b.sessionChoices())}}
}

// sessionChoices lists what can be done to the selected sessions or, if there are none, to the current one.
func (b *browser) sessionChoices() []choice {
	current := b.list.current()
	list := b.list.selection()
	if len(list) == 0 {
		list = []*sessions.Session{current.Session}
	}
	move := choice{key: keys.move, label: "Move to another directory…", do: func() effect { return effect{open: b.movePrompt(list)} }}
	export := choice{key: keys.export, label: "Export…", do: func() effect { return effect{open: b.exportMenu(list)} }}
	remove := choice{key: keys.remove, label: "Delete…", do: func() effect { return b.askToDelete(list) }}
	save := choice{key: keys.save, label: "Save to the archive", do: func() effect { return b.save(list) }}
	move = move.altering(list, sessions.Moving)
	remove = remove.altering(list, sessions.Deleting)
	save = save.altering(list, sessions.Saving)
	tag := choice{key: keys.tag, label: "Tag…", do: func() effect { return effect{open: b.tagPrompt(list)} }}
	pin := b.pinChoice(list)
	done := b.doneChoice(list)
	summarize := choice{key: keys.summarize, label: "Summarize with a model", do: func() effect { return b.summarize(list) }}
	if len(list) > 1 {
		resume := choice{key: keys.resume, label: "Resume each in a tmux window", do: func() effect { return b.resumeAll(list) }}
		return []choice{resume, move, export, remove, save, tag, pin, done, summarize}
	}

	s := list[0]
	if s.Origin == sessions.Archived {
		save = choice{key: keys.save, label: "Restore from the archive", do: func() effect { return b.restore(s) }}
	}
	fork := choice{key: keys.fork, label: "Fork…", do: func() effect { return effect{open: b.forkPrompt(s, allTurns)} }}
	rename := choice{key: keys.rename, label: "Rename…", do: func() effect { return effect{open: b.renamePrompt(s)} }}
	resumeUnchecked := func() effect { return b.resumeOrFollow(s, launch.SkipPermissions) }
	copyCommand := func() effect { return copyText(b.app.OfferResume(s).Command) }
	return []choice{
		{key: keys.resume, label: "Resume", do: func() effect { return b.resumeOrFollow(s) }},
		{key: keys.resumeUnchecked, label: "Resume with " + s.Client().Program().SkipPermissions, do: resumeUnchecked},
		{key: keys.read, label: "Read", do: func() effect { return effect{open: b.readerFor(s, current)} }},
		{key: keys.diff, label: "Show its diff", do: func() effect { return effect{open: &diffScreen{env: b.env, session: s}} }},
		move,
		fork.altering(list, sessions.Forking),
		rename.altering(list, sessions.Renaming),
		export,
		{key: keys.copyCommand, label: "Copy the resume command", do: copyCommand},
		remove,
		save,
		tag,
		pin,
		done,
		summarize,
		{key: keys.resumeAfresh, label: "Start afresh from its summary", do: func() effect { return b.resumeAfresh(s) }},
		{label: "Continue in another agent…", do: func() effect { return effect{open: b.carryMenu(s)} }},
	}
}

// readerFor makes a reader for a session. If the current row is that session's and has a full-text match, it opens there.
func (b *browser) readerFor(s *sessions.Session, current row) *reader {
	r := newReader(b.env, app.Conversation{Session: s}, func(turn int) layer { return b.forkPrompt(s, turn) })
	snippet := current.snippet()
	if current.Session != s || snippet == nil || b.search.results.Matcher == nil {
		return r
	}
	if snippet.Readable() || snippet.InSavedOutput() {
		r.find = b.search.results.Matcher()
		// The place is used in the background, so it gets a matcher of its own.
		r.start = new(app.PlaceOf(s, *snippet, b.search.results.Matcher()))
		r.newFinder = b.search.results.Matcher
		r.hit = *snippet
	}
	return r
}

// describeSessions gives the quoted title of one session, or the count of several.
func describeSessions(list ...*sessions.Session) string {
	const maxTitleWidth = 50
	if len(list) == 1 {
		return "“" + render.Cut(render.Line(list[0].Title), maxTitleWidth) + "”"
	}
	return render.Count(len(list), "session")
}

// copyText copies in two ways: through the terminal, which works over SSH, and to this machine's clipboards.
func copyText(content string) effect {
	copyLocally := func() tea.Msg {
		launch.Copy(content)
		return nil
	}
	return effect{notice: "Copied: " + text.OneLine(content, 400), cmd: tea.Batch(tea.SetClipboard(content), copyLocally)}
}
