package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
)

type hideJSON struct {
	DryRun  bool                `json:"dryRun"`
	Changed []app.HiddenProject `json:"changed"`
	Hidden  []app.HiddenProject `json:"hidden"`
}

func (c *cli) hideCommand() *cobra.Command {
	var options app.ChangeOptions
	var remove bool
	cmd := &cobra.Command{
		Use: "hide [PROJECT...]", Aliases: []string{"unhide"}, Short: "Leave a project out of lists, or say which are hidden",
		Long: "PROJECT is a repository's name or directory, or one worktree's directory.\n" +
			"A hidden project is still saved, synced and searched. `ccs unhide` shows it again.",
	}
	cmd.RunE = c.run(func(ctx context.Context, projects []string) error {
		request := app.HideRequest{Projects: projects, Show: remove || cmd.CalledAs() == "unhide"}
		if request.Show && len(projects) == 0 {
			return usagef("name a project to show again; `ccs hide` lists the hidden ones")
		}
		result, err := c.app.Hide(ctx, c.caller, request, options)
		if err != nil {
			return err
		}
		if c.json {
			return c.printJSON(hideJSON{DryRun: options.DryRun, Changed: result.Changed, Hidden: result.Hidden})
		}
		c.printHiding(request, result, options)
		return nil
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "show the project again")
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) printHiding(request app.HideRequest, result app.Hiding, options app.ChangeOptions) {
	list, verb, ifNone := result.Changed, tense(options, "Hid ", "Would hide "), "That is hidden already."
	switch {
	case len(request.Projects) == 0:
		list, verb, ifNone = result.Hidden, "", "No project is hidden."
	case request.Show:
		verb, ifNone = tense(options, "Showing ", "Would show "), "That is not hidden."
	}
	if len(list) == 0 {
		c.note("%s", ifNone)
	}
	for _, project := range list {
		c.print(verb + render.Path(project.Dir) + " (" + render.Count(project.Sessions, "session") + ")")
	}
}

// noteHiddenProjects says so if a list leaves out hidden projects.
func (c *cli) noteHiddenProjects(listing app.Listing) {
	if listing.InHiddenProjects > 0 {
		c.note("Left out: %s in hidden projects. `ccs hide` names them, and --all lists them.",
			render.Count(listing.InHiddenProjects, "session"))
	}
}
