package tui

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"ccs/internal/app"
	"ccs/internal/export"
	"ccs/internal/render"
	"ccs/mover"
	"ccs/sessions"
)

// exportMenu asks for the format of an export, and then for its destination.
func (b *browser) exportMenu(list []*sessions.Session) *menu {
	return b.exportMenuWith(list, app.ExportRequest{})
}

// exportMenuWith is the menu with some options set. Choosing an option opens it again.
func (b *browser) exportMenuWith(list []*sessions.Session, chosen app.ExportRequest) *menu {
	format := func(shortcut, label string, options export.Options) choice {
		request := chosen
		request.Options = options
		request.Turns = chosen.Turns
		request.NoTools = chosen.NoTools
		return choice{key: bind(shortcut, ""), label: label, do: func() effect { return effect{open: b.exportPrompt(list, request)} }}
	}
	toggle := func(shortcut, label string, option *bool) choice {
		box := "[ ] "
		if *option {
			box = "[x] "
		}
		return choice{key: bind(shortcut, ""), label: box + label, do: func() effect {
			*option = !*option
			return effect{open: b.exportMenuWith(list, chosen)}
		}}
	}
	intro := "API keys, tokens and private keys are masked."
	if chosen.KeepSecrets {
		intro = "Nothing is masked."
	}
	askForTurns := func() effect { return effect{open: b.exportTurnsPrompt(list, chosen)} }
	bundle := format("b", "A bundle for another machine: exact, and not masked", export.Options{Format: export.Bundle})
	return &menu{
		heading: "Export " + describeSessions(list...),
		intro:   intro,
		choices: available([]choice{
			format("m", "Markdown", export.Options{Format: export.Markdown}),
			format("f", "Markdown, with tool output, thinking and subagents", export.Options{Format: export.Markdown, Full: true}),
			format("u", "Markdown, only the summary", export.Options{Format: export.Markdown, OnlySummary: true}),
			format("s", "JSON, with everything", export.Options{Format: export.JSON, Full: true}),
			format("w", "A web page, with tool output, thinking and subagents", export.Options{Format: export.HTML, Full: true}),
			bundle.altering(list, sessions.Bundling),
			{key: bind("t", ""), label: "Turns: " + describeTurns(chosen.Turns), do: askForTurns},
			toggle("c", "Leave out tool calls", &chosen.NoTools),
			toggle("r", "Keep secrets and the home directory", &chosen.KeepSecrets),
		}),
	}
}

func describeTurns(turns sessions.TurnRange) string {
	switch {
	case turns == sessions.TurnRange{}:
		return "all"
	case turns.Last == 0:
		return fmt.Sprintf("from %d on", turns.First)
	}
	return fmt.Sprintf("%d to %d", max(turns.First, 1), turns.Last)
}

// exportTurnsPrompt asks for a range of turns, and then goes back to the menu.
func (b *browser) exportTurnsPrompt(list []*sessions.Session, chosen app.ExportRequest) *prompt {
	return &prompt{
		env:     b.env,
		heading: "Export " + describeSessions(list...),
		intro:   "Which turns? 1- is all of them.",
		verb:    "choose",
		input:   newTextField("", "5, 3-7 or 3-"),
		submit: func(typed string) effect {
			turns, err := sessions.ParseTurnRange(typed)
			if err != nil {
				again := b.exportTurnsPrompt(list, chosen)
				again.intro = render.Line(err.Error()) + "."
				return effect{open: again}
			}
			chosen.Turns = turns
			if chosen.Turns == (sessions.TurnRange{First: 1}) {
				chosen.Turns = sessions.TurnRange{}
			}
			return effect{open: b.exportMenuWith(list, chosen)}
		},
	}
}

// exportPrompt asks where to write an export. It proposes a file if there will be only one, and otherwise a directory.
func (b *browser) exportPrompt(list []*sessions.Session, request app.ExportRequest) *prompt {
	refs := b.app.Refs(list)
	proposal := "ccs-export" + string(filepath.Separator)
	if len(list) == 1 || request.Format == export.Bundle {
		proposal = app.ExportFileName(b.ctx, list[0], request.Format)
	}
	return &prompt{
		env:     b.env,
		heading: "Export " + describeSessions(list...),
		intro:   "From " + render.Path(b.data.currentDir) + ", write to:",
		verb:    "export",
		input:   newTextField(proposal, "a file or a directory"),
		suggest: completeDirectory,
		submit: func(output string) effect {
			request.Output = output
			return b.export(refs, request)
		},
	}
}

// export writes an export, and asks before it overwrites a file.
func (e env) export(refs []string, request app.ExportRequest) effect {
	return runTask("Exporting", func(ctx context.Context, options app.ChangeOptions) effect {
		result, err := e.app.Export(ctx, e.caller, refs, request, options)
		if errors.As(err, new(*mover.ExistsError)) {
			request.Overwrite = true
			return confirm("Overwrite?", err.Error()+".", "Overwrite", func() effect { return e.export(refs, request) })
		}
		if err != nil {
			return effect{err: err}
		}
		written := render.Path(result.Paths[0])
		if len(result.Paths) > 1 {
			written = render.Count(len(result.Paths), "file") + " in " + render.Path(filepath.Dir(result.Paths[0]))
		}
		if result.Format == export.Bundle {
			notice := fmt.Sprintf("Wrote %s, with %s unmasked", written, render.Count(result.Unmasked, "secret"))
			return effect{notice: withLeftOut(notice, result.LeftOut)}
		}
		return effect{notice: fmt.Sprintf("Wrote %s, with %s masked", written, render.Count(result.Masked, "secret"))}
	})
}
