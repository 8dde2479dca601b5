package tui

import (
	"context"
	"fmt"
	"strconv"

	"charm.land/bubbles/v2/key"

	"ccs/internal/app"
	"ccs/internal/relink"
	"ccs/internal/render"
)

// orphansHereMsg lists the missing directories that the current one looks like.
type orphansHereMsg []*relink.Orphan

func (b *browser) moveProject() effect {
	project := b.projects.current()
	if project == nil || project.Dir == "" {
		return effect{notice: "Pick a project to move, or select sessions with space"}
	}
	return effect{open: b.projectPrompt(project.Dir)}
}

func (b *browser) projectPrompt(from string) *prompt {
	p := b.directoryPrompt("Move the project "+render.Path(from), "move", from, func(ctx context.Context, to string, options app.ChangeOptions) (*app.Change, error) {
		return b.app.MoveProjects(ctx, b.caller, []app.ProjectMove{{From: from, To: to}}, options)
	})
	p.intro = "Its sessions, those of its subdirectories, its memory and its prompt history go to:"
	p.submit = func(to string) effect { return b.relocate(app.ProjectMove{From: from, To: to}) }
	return p
}

// relocate moves a project, after offering to copy its settings if it has any.
func (e env) relocate(move app.ProjectMove) effect {
	start := func(settings bool) func() effect {
		return func() effect {
			move.Settings = settings
			return effect{task: changeTask("Moving", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
				return e.app.MoveProjects(ctx, e.caller, []app.ProjectMove{move}, options)
			})}
		}
	}
	return later(func() effect {
		if !e.app.HasSettings(e.caller, move) {
			return start(false)()
		}
		return effect{open: &menu{name: "Copy the project's settings?", text: "Claude Code keeps trust, allowed tools and MCP servers for each directory.", choices: []choice{
			{bind("n", ""), "Move without them", start(false)},
			{bind("y", ""), "Move, and copy them", start(true)},
		}}}
	})
}

// relink looks for the current project if it is missing, and otherwise for all that are.
func (b *browser) relink() effect {
	only := ""
	if project := b.projects.current(); project != nil && !project.Exists {
		only = project.Dir
	}
	return effect{task: &task{"Looking for missing directories", func(ctx context.Context, _ app.ChangeOptions) effect {
		orphans, err := b.app.Orphans(ctx, b.caller, only)
		if err != nil || len(orphans) == 0 {
			return effect{err: err, notice: "Every session's directory exists"}
		}
		return effect{open: b.orphansMenu(orphans)}
	}}}
}

func digit(i int) key.Binding {
	if i >= 9 {
		return key.Binding{}
	}
	return bind(strconv.Itoa(i+1), "")
}

func (b *browser) orphansMenu(orphans []*relink.Orphan) *menu {
	if len(orphans) == 1 {
		return b.candidatesMenu(orphans[0])
	}
	m := &menu{name: "Missing directories"}
	for i, o := range orphans {
		found := render.Count(len(o.Candidates), "candidate")
		if best := o.Best(); best != nil {
			found = render.Path(best.Dir)
		} else if len(o.Candidates) == 0 {
			found = "not found"
		}
		m.choices = append(m.choices, choice{digit(i), render.CutLeft(render.Path(o.Dir), 32) + " → " + render.CutLeft(found, 32), func() effect {
			return effect{open: b.candidatesMenu(o)}
		}})
	}
	return m
}

// candidatesMenu puts a clear match first, so that enter takes it. Between equals, enter asks for the directory.
func (b *browser) candidatesMenu(o *relink.Orphan) *menu {
	m := &menu{name: "Where did it go?", text: fmt.Sprintf("%s no longer exists, and has %s.\n", render.Path(o.Dir), render.Count(len(o.Sessions), "session"))}
	for i, c := range o.Candidates {
		m.text += fmt.Sprintf("\n%d. %s %s.", i+1, render.Path(c.Dir), c.Evidence())
		m.choices = append(m.choices, choice{digit(i), "Move to " + render.CutLeft(render.Path(c.Dir), 56), func() effect {
			return b.relocate(app.ProjectMove{From: o.Dir, To: c.Dir})
		}})
	}
	if len(o.Candidates) == 0 {
		m.text += "\nNo directory nearby has its files or branches."
	}
	m.choices = append(m.choices, choice{keys.move, "Type the directory…", func() effect { return effect{open: b.projectPrompt(o.Dir)} }})
	if o.Best() == nil {
		m.at = len(m.choices) - 1
	}
	return m
}

// offerRelink interrupts only where the folder has no sessions of its own, and nothing has been typed yet.
func (b *browser) offerRelink(orphans orphansHereMsg) effect {
	if len(orphans) == 0 {
		return effect{}
	}
	if _, hasSessions := b.projects.names[b.data.here]; hasSessions || b.busy {
		return effect{notice: "L relinks · This folder looks like " + render.Path(orphans[0].Dir) + ", which is gone"}
	}
	m := b.orphansMenu(orphans)
	m.name = "Was this folder renamed?"
	return effect{open: m}
}
