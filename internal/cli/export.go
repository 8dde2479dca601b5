package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/export"
	"ccs/internal/render"
	"ccs/mover"
)

type exportJSON struct {
	changeJSON
	Paths  []string `json:"paths"`
	Masked int      `json:"masked"`
}

func (c *cli) exportCommand() *cobra.Command {
	var request app.ExportRequest
	var how app.How
	var format string
	cmd := &cobra.Command{
		Use: "export [REF...]", Short: "Write a session as Markdown or JSON",
		Long: "Write a session to stdout or to a file, with API keys, tokens and private keys masked.\n\n" + refHelp,
		RunE: c.run(func(ctx context.Context, refs []string) (err error) {
			if request.Output == "-" {
				request.Output = ""
			}
			if format == "" && c.json && request.Output == "" {
				format = "json"
			}
			if format != "" {
				if request.Format, err = export.ParseFormat(format); err != nil {
					return usageError{err}
				}
			}
			if request.Full && request.OnlySummary {
				return usagef("--summary and --full do not go together")
			}
			if len(refs) == 0 {
				refs = []string{app.Current}
			}
			return c.export(ctx, refs, request, how)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&format, "format", "", "`md` or json (default: by the output's extension, else md)")
	flags.StringVarP(&request.Output, "output", "o", "", "the file or directory to write to, as a `path`")
	flags.BoolVar(&request.Full, "full", false, "add tool output, thinking and subagents")
	flags.BoolVar(&request.OnlySummary, "summary", false, "only the facts and the summary")
	flags.BoolVar(&request.KeepSecrets, "no-redact", false, "keep secrets as they are")
	flags.BoolVar(&request.Overwrite, "force", false, "overwrite the output if it exists")
	flags.BoolVar(&how.DryRun, "dry-run", false, "say what would be written, and write nothing")
	return cmd
}

func (c *cli) export(ctx context.Context, refs []string, request app.ExportRequest, how app.How) error {
	report, finish := c.progress("Exporting")
	request.Stream, how.Progress = c.out, report
	result, err := c.app.Export(ctx, refs, request, how)
	finish()
	if errors.As(err, new(*mover.ExistsError)) {
		if request.Overwrite = !how.DryRun && c.confirm(ctx, err.Error()+". Overwrite?"); request.Overwrite {
			return c.export(ctx, refs, request, how)
		}
		return fmt.Errorf("%w; --force overwrites it", err)
	}
	if err != nil {
		return err
	}
	if result.Masked > 0 {
		c.note("Masked %s; --no-redact keeps them.", render.Count(result.Masked, "secret"))
	}
	if c.json && request.Output != "" {
		return c.printJSON(exportJSON{changeJSON{Action: "export", DryRun: how.DryRun, Sessions: each(result.Sessions, c.sessionJSON)}, result.Paths, result.Masked})
	}
	for _, path := range result.Paths {
		c.note("%s %s", map[bool]string{false: "Wrote", true: "Would write"}[how.DryRun], render.Path(path))
	}
	return nil
}
