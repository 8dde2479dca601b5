package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/sessions"
)

func (c *cli) cleanCommand() *cobra.Command {
	var request app.CleanRequest
	cmd := &cobra.Command{
		Use: "clean", Short: "Delete sessions by age, size or emptiness", Args: cobra.NoArgs,
		Long: "Delete the sessions that meet every rule given, as one change that can be undone.\n" +
			"With no rule, list what some rules would take.",
	}
	cmd.Flags().StringVar(&request.OlderThan, "older-than", "", "sessions idle for this `age`, such as 90d")
	cmd.Flags().StringVar(&request.LargerThan, "larger-than", "", "sessions over this `size`, such as 50MB")
	cmd.Flags().BoolVar(&request.Empty, "empty", false, "sessions with no prompt and no reply")
	cmd.Flags().BoolVar(&request.SideFiles, "side-files", false, "lost sessions that left subagents or tool output")
	addFilterFlags(cmd, &request.Filter)
	return c.changeCommand(cmd, func(ctx context.Context, _ []string, options app.ChangeOptions) (*app.Change, error) {
		rule, err := request.Parse(c.caller)
		if err != nil {
			return nil, err
		}
		if !rule.HasTest() {
			return nil, c.suggestCleaning(ctx, rule.Filter)
		}
		return c.app.Clean(ctx, rule, options)
	})
}

// suggestCleaning shows what some common rules would take.
func (c *cli) suggestCleaning(ctx context.Context, filter catalog.Filter) error {
	snapshot, err := c.app.Sessions(ctx, nil)
	if err != nil {
		return err
	}
	suggestions := []struct {
		flags string
		rule  app.CleanRule
	}{
		{flags: "--empty", rule: app.CleanRule{Filter: filter, Empty: true}},
		{flags: "--side-files", rule: app.CleanRule{Filter: filter, SideFiles: true}},
		{flags: "--older-than 90d", rule: app.CleanRule{Filter: filter, IdleSince: time.Now().AddDate(0, 0, -90)}},
		{flags: "--larger-than 50MB", rule: app.CleanRule{Filter: filter, LargerThan: 50e6}},
	}
	var all []*sessions.Session
	seen := map[*sessions.Session]bool{}
	for _, suggestion := range suggestions {
		picked := suggestion.rule.Pick(snapshot.Sessions)
		if !c.json {
			c.printSuggestion(suggestion.flags, picked)
		}
		for _, s := range picked {
			if !seen[s] {
				seen[s] = true
				all = append(all, s)
			}
		}
	}
	if c.json {
		return c.printJSON(c.plainChange("delete", app.ChangeOptions{DryRun: true}, all))
	}
	c.note("Nothing was deleted.")
	return nil
}

func (c *cli) printSuggestion(flags string, picked []*sessions.Session) {
	const sizeWidth = 8
	var bytes int64
	for _, s := range picked {
		bytes += s.DiskBytes
	}
	command := c.theme.Strong.Render("ccs clean " + flags)
	c.print(fmt.Sprintf("%s would take %s (%s)", command, render.Count(len(picked), "session"), render.Size(bytes)))
	for _, s := range picked[:min(len(picked), defaultLimit)] {
		id := c.theme.Muted.Render(render.Line(s.ShortID()))
		project := c.theme.Code.Render(render.Line(s.Repository().Name))
		size := render.Right(render.Size(s.DiskBytes), sizeWidth)
		c.print(render.Cut("  "+id+"  "+size+"  "+project+"  "+render.Line(s.Title), c.width))
	}
	if len(picked) > defaultLimit {
		c.print("  and more, which --dry-run lists")
	}
}
