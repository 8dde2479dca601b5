package tui

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"ccs/internal/app"
	"ccs/internal/export"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/mover"
	"ccs/sessions"
)

func (b *browser) movePrompt(list []*sessions.Session) *prompt {
	refs := b.app.Refs(list)
	p := b.directoryPrompt("Move "+describe(list), "move", list[0].Dir, func(ctx context.Context, to string, options app.ChangeOptions) (*app.Change, error) {
		return b.app.Move(ctx, b.caller, refs, to, options)
	})
	if len(list) == 1 {
		p.intro = "From " + render.Path(list[0].Dir) + " to:"
	}
	return p
}

// typedChange makes a change from what was typed into a prompt.
type typedChange func(ctx context.Context, typed string, options app.ChangeOptions) (*app.Change, error)

// changePrompt forecasts a change with a dry run while its argument is being typed.
func (e env) changePrompt(title, verb string, input field, do typedChange) *prompt {
	return &prompt{
		env: e, name: title, verb: verb, field: input,
		forecast: func(ctx context.Context, typed string) ([]string, error) {
			change, err := do(ctx, typed, app.ChangeOptions{DryRun: true})
			if err != nil {
				return nil, err
			}
			return append([]string{wording.Headline(change)}, wording.Details(change)...), nil
		},
		submit: func(typed string) effect {
			return effect{task: changeTask("Working", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
				return do(ctx, typed, options)
			})}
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

// forkPrompt starts with the session's own directory, so enter alone forks in place.
func (b *browser) forkPrompt(s *sessions.Session, turn int) *prompt {
	own, title := render.Path(s.Dir), "Fork "+describe([]*sessions.Session{s})
	if turn > 0 {
		title = fmt.Sprintf("Fork after turn %d", turn)
	}
	p := b.directoryPrompt(title, "fork", s.Dir, func(ctx context.Context, to string, options app.ChangeOptions) (*app.Change, error) {
		if to == own {
			to = ""
		}
		return b.app.Fork(ctx, b.caller, app.ForkRequest{Ref: b.app.Ref(s), To: to, Turn: turn}, options)
	})
	p.intro = "The fork's directory:"
	p.set(own)
	return p
}

func (e env) renamePrompt(s *sessions.Session) *prompt {
	p := e.changePrompt("Rename", "rename", newField(s.Title, "a title"), func(ctx context.Context, title string, options app.ChangeOptions) (*app.Change, error) {
		return e.app.Rename(ctx, e.caller, e.app.Ref(s), title, options)
	})
	p.intro, p.forecast = "Claude Code's own picker will show it too. ctrl+u clears the line.", nil
	return p
}

func (e env) remove(list []*sessions.Session) effect {
	var bytes int64
	for _, s := range list {
		bytes += s.DiskBytes
	}
	refs := e.app.Refs(list)
	text := fmt.Sprintf("%s (%s) will wait in the backup folder, and u brings it all back.", describe(list), render.Size(bytes))
	ask := confirm("Delete", text, "Delete", func() effect {
		return effect{task: changeTask("Deleting", func(ctx context.Context, options app.ChangeOptions) (*app.Change, error) {
			return e.app.Delete(ctx, e.caller, refs, options)
		})}
	})
	ask.open.(*menu).at = 1 // It can be undone, so enter says yes.
	return ask
}

func (b *browser) exportMenu(list []*sessions.Session) *menu {
	as := func(shortcut, label string, o export.Options) choice {
		return choice{bind(shortcut, ""), label, func() effect { return effect{open: b.exportPrompt(list, o)} }}
	}
	return &menu{name: "Export " + describe(list), text: "API keys, tokens and private keys are masked.", choices: []choice{
		as("m", "Markdown", export.Options{Format: export.Markdown}),
		as("f", "Markdown, with tool output, thinking and subagents", export.Options{Format: export.Markdown, Full: true}),
		as("u", "Markdown, only the summary", export.Options{Format: export.Markdown, OnlySummary: true}),
		as("s", "JSON, with everything", export.Options{Format: export.JSON, Full: true}),
		as("w", "A web page, with tool output, thinking and subagents", export.Options{Format: export.HTML, Full: true}),
		as("b", "A bundle for another machine: exact, and not masked", export.Options{Format: export.Bundle}),
	}}
}

func (b *browser) exportPrompt(list []*sessions.Session, o export.Options) *prompt {
	name, refs := "ccs-export"+string(filepath.Separator), b.app.Refs(list)
	if len(list) == 1 || o.Format == export.Bundle {
		name = export.FileName(list[0], o.Format)
	}
	return &prompt{
		env: b.env, name: "Export " + describe(list), verb: "export", intro: "From " + render.Path(b.data.here) + ", write to:",
		field: newField(name, "a file or a directory"), suggest: completeDirectory,
		submit: func(output string) effect { return b.export(refs, app.ExportRequest{Options: o, Output: output}) },
	}
}

func (e env) export(refs []string, request app.ExportRequest) effect {
	return effect{task: &task{"Exporting", func(ctx context.Context, options app.ChangeOptions) effect {
		result, err := e.app.Export(ctx, e.caller, refs, request, options)
		if errors.As(err, new(*mover.ExistsError)) {
			request.Overwrite = true
			return confirm("Overwrite?", err.Error()+".", "Overwrite", func() effect { return e.export(refs, request) })
		}
		if err != nil {
			return effect{err: err}
		}
		what := render.Path(result.Paths[0])
		if len(result.Paths) > 1 {
			what = render.Count(len(result.Paths), "file") + " in " + render.Path(filepath.Dir(result.Paths[0]))
		}
		return effect{notice: fmt.Sprintf("Wrote %s, with %s masked", what, render.Count(result.Masked, "secret"))}
	}}}
}
