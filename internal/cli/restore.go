package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
)

func (c *cli) restoreCommand() *cobra.Command {
	var listVersions bool
	var version string
	cmd := &cobra.Command{
		Use: "restore REF", Short: "Bring back an archived or deleted session", Args: cobra.ExactArgs(1),
		Long: "Bring a session back from the archive or from its backup. For a live one, bring back what it has lost.\n" +
			"Each file comes back in its latest whole version, and --versions lists the earlier ones.",
	}
	cmd.Flags().BoolVar(&listVersions, "versions", false, "list the earlier versions of the session's files, and restore nothing")
	cmd.Flags().StringVar(&version, "version", "", "put the earlier version of this `name` in its file's place")
	return c.changeCommand(cmd, func(ctx context.Context, args []string, options app.ChangeOptions) (*app.Change, error) {
		switch {
		case listVersions && version != "":
			return nil, usagef("--versions and --version do not go together")
		case listVersions:
			return nil, c.listVersions(ctx, args[0])
		case cmd.Flags().Changed("version"):
			return c.app.RestoreVersion(ctx, c.caller, args[0], version, options)
		}
		return c.app.Restore(ctx, c.caller, args[0], options)
	})
}

func (c *cli) listVersions(ctx context.Context, ref string) error {
	versions, err := c.app.Versions(ctx, c.caller, ref)
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(versions)
	}
	for _, v := range versions {
		line := fmt.Sprintf("%s  %4s  %6s  %s",
			c.theme.Accent.Render(render.Line(v.Name)), render.Age(v.ModTime, time.Now()), render.Size(v.Bytes), render.Line(v.Path))
		if v.Partial {
			line += c.theme.Muted.Render(" (torn or slimmed)")
		}
		c.print(line)
	}
	if len(versions) == 0 {
		c.note("The archive has only the latest version of each file.")
	} else {
		c.note("\n`ccs restore REF --version NAME` puts one in its file's place.")
	}
	return nil
}
