package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ccs/internal/app"
)

// addFilterFlags gives a command the filters that every listing command shares.
func addFilterFlags(cmd *cobra.Command, filter *app.FilterRequest) {
	flags := cmd.Flags()
	flags.StringVar(&filter.Project, "project", "", "only this `path` and its subdirectories, or directories that contain this text")
	flags.StringVar(&filter.Repo, "repo", "", "only this `repository`, with its worktrees: its name, or any directory of it")
	flags.StringVar(&filter.Since, "since", "",
		"only sessions active since this `date`: 2027-01-31, yesterday, \"last week\", 30d (also --from)")
	flags.StringVar(&filter.Until, "until", "", "only sessions active until this `date` (also --to)")
	flags.StringVar(&filter.Branch, "branch", "", "only this git `branch`")
	flags.StringVar(&filter.Tag, "tag", "", "only sessions with this `tag`")
	flags.BoolVar(&filter.Pinned, "pinned", false, "only pinned sessions")
	flags.BoolVar(&filter.Running, "running", false, "only running sessions")
	flags.BoolVar(&filter.Waiting, "waiting", false, "only running sessions that wait for a permission or an answer")
	flags.BoolVar(&filter.Unfinished, "unfinished", false,
		"only stopped sessions that ended on a question, were cut off, hit a limit or have open tasks")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		switch name {
		case "from":
			return "since"
		case "to":
			return "until"
		}
		return pflag.NormalizedName(name)
	})
}
