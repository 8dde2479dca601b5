package cli

import (
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ccs/internal/catalog"
	"ccs/internal/dates"
	"ccs/internal/notes"
)

// filterFlags is the filters that every listing command shares.
type filterFlags struct {
	catalog.Filter
	since, until string
}

func (f *filterFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Project, "project", "", "only this `path` and its subdirectories, or directories that contain this text")
	flags.StringVar(&f.since, "since", "", "only sessions active since this `date`: 2027-01-31, yesterday, \"last week\", 30d (also --from)")
	flags.StringVar(&f.until, "until", "", "only sessions active until this `date` (also --to)")
	flags.StringVar(&f.Branch, "branch", "", "only this git `branch`")
	flags.StringVar(&f.Tag, "tag", "", "only sessions with this `tag`")
	flags.BoolVar(&f.Pinned, "pinned", false, "only pinned sessions")
	flags.BoolVar(&f.Running, "running", false, "only running sessions")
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

func (f filterFlags) parse() (catalog.Filter, error) {
	if f.Tag != "" {
		var err error
		if f.Tag, err = notes.ParseTag(f.Tag); err != nil {
			return f.Filter, usagef("--tag: %w", err)
		}
	}
	if f.since != "" {
		span, err := dates.Parse(f.since, time.Now())
		if err != nil {
			return f.Filter, usagef("--since: %w", err)
		}
		f.Since = span.From
	}
	if f.until != "" {
		span, err := dates.Parse(f.until, time.Now())
		if err != nil {
			return f.Filter, usagef("--until: %w", err)
		}
		if f.Until = span.Until; !f.Until.After(f.Since) {
			return f.Filter, usagef("--until %s is before --since %s", f.until, f.since)
		}
	}
	return f.Filter, nil
}
