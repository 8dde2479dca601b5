package tui

import (
	"cmp"
	"context"
	"fmt"

	"ccs/internal/app"
	"ccs/internal/relink"
	"ccs/internal/render"
)

// orphansHereMsg lists the projects whose directory is gone, and which the current directory looks like.
type orphansHereMsg []*relink.Orphan

func (b *browser) askToMoveCurrentProject() effect {
	project := b.projects.current()
	if project == nil || project.Dir == "" {
		return effect{notice: "Pick a project to move, or select sessions with space"}
	}
	return effect{open: b.moveProjectPrompt(project.Dir)}
}

func (b *browser) moveProjectPrompt(from string) *prompt {
	move := func(ctx context.Context, to string, options app.ChangeOptions) (*app.Change, error) {
		return b.app.MoveProjects(ctx, b.caller, []app.ProjectMove{{From: from, To: to}}, options)
	}
	p := b.directoryPrompt("Move the project "+render.Path(from), "move", from, move)
	p.intro = "Its sessions, those of its subdirectories, its memory and its prompt history go to:"
	// The function above serves only the dry run, since the real move has a question to ask first.
	p.submit = func(to string) effect { return b.moveProject(app.ProjectMove{From: from, To: to}) }
	return p
}

// moveProject moves a project. If the client has settings for it, it first offers to copy them.
func (e env) moveProject(move app.ProjectMove) effect {
	withSettings := move
	withSettings.Settings = true
	return inBackground(func() effect {
		if !e.app.HasSettings(e.caller, move) {
			return e.startProjectMove(move)
		}
		return effect{open: &menu{
			heading: "Copy the project's settings?",
			intro:   "Claude Code keeps trust, allowed tools and MCP servers for each directory.",
			choices: []choice{
				{key: bind("n", ""), label: "Move without them", do: func() effect { return e.startProjectMove(move) }},
				{key: bind("y", ""), label: "Move, and copy them", do: func() effect { return e.startProjectMove(withSettings) }},
			},
		}}
	})
}

func (e env) startProjectMove(move app.ProjectMove) effect {
	return runChange("Moving", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
		return e.app.MoveProjects(ctx, e.caller, []app.ProjectMove{move}, options)
	})
}

// findMissingDirectories looks for the current project's directory if that is missing, and otherwise for all that are.
func (b *browser) findMissingDirectories() effect {
	onlyDir := ""
	if project := b.projects.current(); project != nil && !project.Exists {
		onlyDir = project.Dir
	}
	return runTask("Looking for missing directories", func(ctx context.Context, _ app.ChangeOptions) effect {
		orphans, err := b.app.Orphans(ctx, b.caller, onlyDir)
		if err != nil {
			return effect{err: err}
		}
		if len(orphans) == 0 {
			return effect{notice: cmp.Or(b.app.LeftOutOfRelink(ctx), "Every session's directory exists")}
		}
		return effect{open: b.orphansMenu(orphans)}
	})
}

// orphansMenu asks which missing directory to relink. With only one, it goes straight to that one's candidates.
func (b *browser) orphansMenu(orphans []*relink.Orphan) *menu {
	const pathWidth = 32
	if len(orphans) == 1 {
		return b.candidatesMenu(orphans[0])
	}
	m := &menu{heading: "Missing directories"}
	for i, orphan := range orphans {
		found := render.Count(len(orphan.Candidates), "candidate")
		if best := orphan.Best(); best != nil {
			found = render.Path(best.Dir)
		} else if len(orphan.Candidates) == 0 {
			found = "not found"
		}
		m.choices = append(m.choices, choice{
			key:   numberKey(i),
			label: render.CutLeft(render.Path(orphan.Dir), pathWidth) + " → " + render.CutLeft(found, pathWidth),
			do:    func() effect { return effect{open: b.candidatesMenu(orphan)} },
		})
	}
	return m
}

// candidatesMenu asks where a missing directory went. The cursor starts on the best candidate if one clearly is the best,
// and otherwise on the choice to type the directory.
func (b *browser) candidatesMenu(orphan *relink.Orphan) *menu {
	const pathWidth = 56
	m := &menu{
		heading: "Where did it go?",
		intro:   fmt.Sprintf("%s no longer exists, and has %s.\n", render.Path(orphan.Dir), render.Count(len(orphan.Sessions), "session")),
	}
	for i, candidate := range orphan.Candidates {
		m.intro += fmt.Sprintf("\n%d. %s %s.", i+1, render.Path(candidate.Dir), candidate.Evidence())
		m.choices = append(m.choices, choice{
			key:   numberKey(i),
			label: "Move to " + render.CutLeft(render.Path(candidate.Dir), pathWidth),
			do:    func() effect { return b.moveProject(app.ProjectMove{From: orphan.Dir, To: candidate.Dir}) },
		})
	}
	if len(orphan.Candidates) == 0 {
		m.intro += "\nNo directory nearby has its files or branches."
	}
	m.choices = append(m.choices, choice{
		key:   keys.move,
		label: "Type the directory…",
		do:    func() effect { return effect{open: b.moveProjectPrompt(orphan.Dir)} },
	})
	if orphan.Best() == nil {
		m.cursor.index = len(m.choices) - 1
	}
	return m
}

// offerRelink says that the current directory seems to be a renamed project. It interrupts with a dialog only if the directory
// has no sessions of its own, and no key has been pressed yet.
func (b *browser) offerRelink(orphans orphansHereMsg) effect {
	if len(orphans) == 0 {
		return effect{}
	}
	if _, hasSessions := b.projects.names[b.data.currentDir]; hasSessions || b.keyPressed {
		return effect{notice: "L relinks · This directory looks like " + render.Path(orphans[0].Dir) + ", which is gone"}
	}
	m := b.orphansMenu(orphans)
	m.heading = "Was this directory renamed?"
	return effect{open: m}
}
