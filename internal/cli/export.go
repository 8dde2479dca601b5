package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/export"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/mover"
	"ccs/sessions"
)

type exportJSON struct {
	changeJSON
	Paths  []string `json:"paths"`
	Masked int      `json:"masked"`
}

func (c *cli) exportCommand() *cobra.Command {
	var request app.ExportRequest
	var options app.ChangeOptions
	var format, turns string
	var filters app.FilterRequest
	var all bool
	cmd := &cobra.Command{
		Use: "export [REF...]", Short: "Write a session as Markdown, JSON or HTML, or pack sessions in a bundle",
		Long: "Write a session to stdout or to a file, with API keys, tokens and private keys masked, and ~ for the home directory.\n" +
			"A bundle is exact and unmasked, for `ccs import` on another machine. " +
			"With --project or --all it has the memory too.\n\n" + refHelp,
	}
	cmd.RunE = c.run(func(ctx context.Context, refs []string) (err error) {
		if request.Output == "-" {
			request.Output = ""
		}
		if format == "" && c.json && request.Output == "" {
			format = "json"
		}
		if format != "" {
			request.Format, err = export.ParseFormat(format)
			if err != nil {
				return usageError{err}
			}
		}
		request.Turns, err = sessions.ParseTurnRange(turns)
		if err != nil {
			return usageError{err}
		}
		request.Filter, err = filters.Parse(c.caller)
		if err != nil {
			return err
		}
		switch {
		case request.ChosenFormat() == export.Bundle && request.Output == "" && c.outIsTerminal:
			return usagef("a bundle is not for a terminal; name a file with --output")
		case all && len(refs) > 0:
			return usagef("give either REFs, or --all or filters")
		case !all && filters == app.FilterRequest{}:
			refs = orCurrent(refs)
		}
		return c.export(ctx, refs, request, options)
	})
	flags := cmd.Flags()
	flags.StringVar(&format, "format", "", "`md`, json, html or bundle (default: by the output's extension, else md)")
	flags.StringVarP(&request.Output, "output", "o", "", "the file or directory to write to, as a `path`")
	flags.BoolVar(&request.Full, "full", false, "add tool output, thinking and subagents")
	flags.StringVar(&turns, "turns", "", "only a `range` of turns: 5, 3-7 or 3-")
	flags.BoolVar(&request.NoTools, "no-tools", false, "leave out tool calls, with their results and subagents")
	flags.BoolVar(&request.OnlySummary, "summary", false, "only the facts and the summary")
	flags.BoolVar(&request.KeepSecrets, "no-redact", false, "keep secrets and the home directory as they are")
	flags.BoolVar(&request.Overwrite, "force", false, "overwrite the output if it exists")
	flags.BoolVar(&options.DryRun, "dry-run", false, "say what would be written, and write nothing")
	flags.BoolVarP(&all, "all", "a", false, "every session")
	addFilterFlags(cmd, &filters)
	return cmd
}

func (c *cli) export(ctx context.Context, refs []string, request app.ExportRequest, options app.ChangeOptions) error {
	report, finish := c.progress("Exporting")
	request.Stream = c.out
	options.Progress = report
	result, err := c.app.Export(ctx, c.caller, refs, request, options)
	finish()
	if errors.As(err, new(*mover.ExistsError)) {
		request.Overwrite = !options.DryRun && c.confirm(ctx, err.Error()+". Overwrite?")
		if request.Overwrite {
			return c.export(ctx, refs, request, options)
		}
		return fmt.Errorf("%w; --force overwrites it", err)
	}
	if err != nil {
		return err
	}
	if result.Format == export.Bundle {
		c.note("The bundle has %s, exactly: secrets in it are not masked.", render.Count(len(result.Sessions), "session"))
		c.note("%s", wording.SecretsTravelling(result.Unmasked))
	}
	c.noteLeftOut(result.LeftOut)
	for _, loss := range result.Losses {
		c.note("ccs: %s", loss)
	}
	if result.Masked > 0 {
		c.note("Masked %s; --no-redact keeps them.", render.Count(result.Masked, "secret"))
	}
	if c.json && request.Output != "" {
		described := c.plainChange("export", options, result.Sessions)
		return c.printJSON(exportJSON{changeJSON: described, Paths: result.Paths, Masked: result.Masked})
	}
	for _, path := range result.Paths {
		c.note("%s %s", tense(options, "Wrote", "Would write"), render.Path(path))
	}
	return nil
}
