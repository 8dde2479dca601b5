package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/rawjson"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions"
)

const defaultLimit = 10

type listOptions struct {
	filters     app.FilterRequest
	all, lost   bool
	limit, page int
	sort        string
}

func (c *cli) listCommand() *cobra.Command {
	var o listOptions
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List sessions, newest first", Args: cobra.NoArgs}
	cmd.RunE = c.run(func(ctx context.Context, _ []string) error {
		if o.limit < 1 || o.page < 1 {
			return usagef("--limit and --page must be 1 or more; --all lists everything")
		}
		if o.all && !cmd.Flags().Changed("limit") && !cmd.Flags().Changed("page") {
			o.limit = 0
		}
		return c.list(ctx, o)
	})
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "list every session, archived, empty and continued ones too")
	cmd.Flags().BoolVar(&o.lost, "lost", false, "also list the sessions of which only prompts or side files are left")
	cmd.Flags().IntVar(&o.limit, "limit", defaultLimit, "sessions on a page")
	cmd.Flags().IntVar(&o.page, "page", 1, "the page to show")
	cmd.Flags().StringVar(&o.sort, "sort", "", "sort by `age`, size, tokens or cost (default age)")
	addFilterFlags(cmd, &o.filters)
	return cmd
}

func (c *cli) list(ctx context.Context, o listOptions) error {
	filter, err := o.filters.Parse(c.caller)
	if err != nil {
		return err
	}
	request := app.ListRequest{Filter: filter, WithHidden: o.all, Limit: o.limit, Page: o.page}
	if o.sort != "" {
		request.Order, err = app.ParseOrder(o.sort)
		if err != nil {
			return err
		}
	}
	if o.lost {
		request.DownTo = sessions.PromptsOnly
	} else if o.all {
		request.DownTo = sessions.SummaryOnly
	}
	listing, err := c.app.List(ctx, request)
	if err != nil {
		return err
	}
	c.noteSnapshot(listing.Snapshot)
	if c.json {
		return printJSONList(c.streams, listing.Sessions, c.sessionJSON, "\n")
	}
	c.app.RememberRows(c.caller, listing.First, listing.Sessions)
	defer c.noteHiddenProjects(listing)
	switch {
	case len(listing.Snapshot.Sessions) == 0:
	case listing.Total == 0 && listing.InHiddenProjects > 0:
	case listing.Total == 0 && listing.Hidden > 0:
		c.note("Only empty or continued sessions are here; --all lists them.")
	case listing.Total == 0:
		c.note("No session passes the filters, out of %s.", render.Number(len(listing.Snapshot.Sessions)))
	case len(listing.Sessions) == 0:
		c.note("There is no page %d; the last is %d.", o.page, listing.Pages)
	default:
		c.printRows(listing.First, listing.Sessions, request.Order)
		footer := fmt.Sprintf("%d of %d, page %d of %d", len(listing.Sessions), listing.Total, o.page, listing.Pages)
		if listing.Hidden > 0 {
			footer += fmt.Sprintf("; --all adds %s empty or continued", render.Number(listing.Hidden))
		}
		c.print("", c.theme.Muted.Render(footer))
	}
	return nil
}

func (c *cli) noteSnapshot(snapshot catalog.Snapshot) {
	for _, problem := range snapshot.Problems {
		c.note("ccs: skipped: %s", problem)
	}
	if len(snapshot.Sessions) == 0 {
		c.note("%s", c.app.WhyEmpty())
	}
}

// printRows prints a table that fits the terminal. One column shows what the rows are sorted by or, for age, the active time.
func (c *cli) printRows(first int, list []*sessions.Session, order app.Order) {
	const ageWidth, gaps, narrowestTitle = 4, 10, 12
	t := c.theme
	now := time.Now()
	amountTitle := "ACTIVE"
	if order != app.ByAge {
		amountTitle = strings.ToUpper(order.String())
	}
	numberWidth := len(strconv.Itoa(first + len(list) - 1))
	idWidth := len("ID")
	projectWidth := len("PROJECT")
	titleWidth := len("TITLE")
	amountWidth := len(amountTitle)
	amounts := make([]string, len(list))
	for i, s := range list {
		amounts[i] = wording.Amount(s, order, c.costOf)
		idWidth = max(idWidth, len(s.ShortID()))
		amountWidth = max(amountWidth, len(amounts[i]))
		projectWidth = max(projectWidth, min(render.Width(render.Line(s.Repository().Name)), c.width/5))
		titleWidth = max(titleWidth, render.Width(render.Line(s.Title)+t.BadgeLine(s, c.width)))
	}
	titleWidth = max(narrowestTitle, min(titleWidth, c.width-numberWidth-idWidth-ageWidth-amountWidth-projectWidth-gaps))
	row := func(number, title, age, amount, project, id string) string {
		return render.Right(number, numberWidth) + "  " + render.Fit(title, titleWidth) + "  " + render.Right(age, ageWidth) + "  " +
			render.Right(amount, amountWidth) + "  " + render.Fit(project, projectWidth) + "  " + id
	}
	c.print(t.Muted.Render(row("#", "TITLE", "AGE", amountTitle, "PROJECT", "ID")))
	for i, s := range list {
		title := t.TitleWithBadges(render.Line(s.Title), s, titleWidth)
		project := t.Code.Render(render.CutPath(render.Line(s.Repository().Name), projectWidth))
		id := t.Muted.Render(render.Line(s.ShortID()))
		c.print(row(t.Accent.Render(strconv.Itoa(first+i)), title, render.Age(s.LastActiveAt, now), amounts[i], project, id))
	}
}

func (c *cli) printProjects(ctx context.Context, filters app.FilterRequest) error {
	filter, err := filters.Parse(c.caller)
	if err != nil {
		return err
	}
	snapshot, err := c.app.CheckedShownSessions(ctx)
	if err != nil {
		return err
	}
	c.noteSnapshot(snapshot)
	projects := catalog.Projects(filter.Apply(app.WithAtLeast(sessions.SummaryOnly, snapshot.Sessions)))
	describe := func(p *catalog.Project) projectJSON {
		return projectJSON{Dir: p.Dir, Exists: p.Exists, Sessions: each(p.Sessions, c.sessionJSON)}
	}
	fmt.Fprintf(c.out, `{"version":%d,"claudeDir":%s,"projects":`, jsonVersion, rawjson.Quote(c.app.Home.Dir))
	return printJSONList(c.streams, projects, describe, "}\n")
}
