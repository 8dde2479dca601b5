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
	format := func(shortcut, label string, options export.Options) choice {
		return choice{key: bind(shortcut, ""), label: label, do: func() effect { return effect{open: b.exportPrompt(list, options)} }}
	}
	return &menu{
		heading: "Export " + describeSessions(list...),
		intro:   "API keys, tokens and private keys are masked.",
		choices: []choice{
			format("m", "Markdown", export.Options{Format: export.Markdown}),
			format("f", "Markdown, with tool output, thinking and subagents", export.Options{Format: export.Markdown, Full: true}),
			format("u", "Markdown, only the summary", export.Options{Format: export.Markdown, OnlySummary: true}),
			format("s", "JSON, with everything", export.Options{Format: export.JSON, Full: true}),
			format("w", "A web page, with tool output, thinking and subagents", export.Options{Format: export.HTML, Full: true}),
			format("b", "A bundle for another machine: exact, and not masked", export.Options{Format: export.Bundle}),
		},
	}
}

// exportPrompt asks where to write an export. It proposes a file if there will be only one, and otherwise a directory.
func (b *browser) exportPrompt(list []*sessions.Session, options export.Options) *prompt {
	refs := b.app.Refs(list)
	proposal := "ccs-export" + string(filepath.Separator)
	if len(list) == 1 || options.Format == export.Bundle {
		proposal = export.FileName(list[0], options.Format)
	}
	return &prompt{
		env:     b.env,
		heading: "Export " + describeSessions(list...),
		intro:   "From " + render.Path(b.data.currentDir) + ", write to:",
		verb:    "export",
		input:   newTextField(proposal, "a file or a directory"),
		suggest: completeDirectory,
		submit:  func(output string) effect { return b.export(refs, app.ExportRequest{Options: options, Output: output}) },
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
			return effect{notice: fmt.Sprintf("Wrote %s, with %s unmasked", written, render.Count(result.Unmasked, "secret"))}
		}
		return effect{notice: fmt.Sprintf("Wrote %s, with %s masked", written, render.Count(result.Masked, "secret"))}
	})
}
