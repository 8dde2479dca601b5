package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ccs/internal/app"
	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/sessions"
)

const defaultHits = 20

type searchOptions struct {
	filters app.FilterRequest
	search.Query
	byMeaning bool
}

func (c *cli) searchCommand() *cobra.Command {
	var o searchOptions
	cmd := &cobra.Command{
		Use: "search QUERY", Short: "Find sessions by anything that was said or done",
		Long: `Search titles, directories, branches, prompts, replies, thinking, tool calls, tool output and subagents.

Any text is a query. Words match by their start, in any case, with or without accents.
  "a phrase"   these words, in this order
  -word        not this word or "phrase"
  file:PATH    sessions that edited this file
A query that starts with two dashes goes after --.`,
		// An exclusion looks like a short flag, so the arguments are sorted here.
		DisableFlagParsing: true,
	}
	cmd.Flags().IntVar(&o.Limit, "limit", defaultHits, "the most hits to show")
	cmd.Flags().BoolVar(&o.Regex, "regex", false, "take the query as a regular expression (RE2, in any case)")
	cmd.Flags().BoolVar(&o.byMeaning, "ai", false, "have a model widen the query, and score the best candidates")
	addFilterFlags(cmd, &o.filters)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cmd.Flags().AddFlagSet(cmd.InheritedFlags())
		flags, query := sortArguments(cmd.Flags(), args)
		if err := cmd.Flags().Parse(flags); err != nil {
			return usagef("%w; to search for it, put it after --", err)
		}
		if help, _ := cmd.Flags().GetBool("help"); help {
			return cmd.Help()
		}
		o.Text = strings.Join(query, " ")
		return c.run(func(ctx context.Context, _ []string) error { return c.search(ctx, o) })(cmd, nil)
	}
	return cmd
}

// sortArguments separates the flags, with their values, from the words of the query.
func sortArguments(known *pflag.FlagSet, args []string) (flags, query []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			return flags, append(query, args[i+1:]...)
		}
		name, _, hasValue := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		isLongFlag := strings.HasPrefix(arg, "--") && !strings.HasPrefix(name, "-") && !strings.ContainsAny(name, " \n")
		if !isLongFlag && arg != "-h" {
			query = append(query, arg)
			continue
		}
		flags = append(flags, arg)
		flag := known.Lookup(name)
		needsValue := flag != nil && flag.NoOptDefVal == "" && !hasValue
		if needsValue && i+1 < len(args) {
			i++
			flags = append(flags, args[i])
		}
	}
	return flags, query
}

type hitJSON struct {
	sessionJSON
	Score    float64       `json:"score"`
	Snippet  string        `json:"snippet"`
	Snippets []snippetJSON `json:"snippets"`
	Resume   string        `json:"resume"`
	Reason   string        `json:"reason,omitempty"`
}

type snippetJSON struct {
	In      string   `json:"in"`
	Text    string   `json:"text"`
	Matches [][2]int `json:"matches"`
}

func (c *cli) hitJSON(hit search.Hit) hitJSON {
	snippets := each(hit.Snippets, func(s search.Snippet) snippetJSON {
		return snippetJSON{In: s.Field.String(), Text: s.Text, Matches: orEmpty(s.Matches)}
	})
	j := hitJSON{
		sessionJSON: c.sessionJSON(hit.Session), Score: hit.Score, Snippets: snippets,
		Resume: c.app.ResumeCommand(hit.Session).String(), Reason: hit.Reason,
	}
	if len(hit.Snippets) > 0 {
		j.Snippet = hit.Snippets[0].Text
	}
	return j
}

func (c *cli) search(ctx context.Context, o searchOptions) (err error) {
	o.Filter, err = o.filters.Parse(c.caller)
	if err != nil {
		return err
	}
	activity := "Indexing"
	if o.Regex {
		activity = "Searching"
	}
	report, finish := c.progress(activity)
	o.Progress = report
	find := c.app.Search
	if o.byMeaning {
		find = c.app.SearchByMeaning
	}
	results, err := find(ctx, o.Query)
	finish()
	snapshot := results.Snapshot
	if err != nil {
		return err
	}
	c.noteSnapshot(snapshot)
	if results.Note != "" {
		c.note("%s.", results.Note)
	}
	if c.json {
		return c.printJSON(each(results.Hits, c.hitJSON))
	}
	c.app.RememberRows(c.caller, 0, each(results.Hits, func(hit search.Hit) *sessions.Session { return hit.Session }))
	projects := catalog.ProjectNames(snapshot.Sessions)
	matcher := results.Matcher()
	for i, hit := range results.Hits {
		c.printHit(i, hit, projects[hit.Dir], matcher)
	}
	switch {
	case len(results.Hits) == 0 && len(snapshot.Sessions) > 0:
		c.note("Nothing matches.")
	case results.More:
		c.note("There may be more; --limit %d shows them.", 2*o.Limit)
	}
	return nil
}

func (c *cli) printHit(number int, hit search.Hit, project string, find func(string) [][2]int) {
	const indent = "    "
	t := c.theme
	facts := "  " + t.Code.Render(render.Cut(render.Line(project), c.width/4))
	facts += t.Muted.Render(" · " + render.Ago(hit.LastActiveAt, time.Now()))
	if hit.Forks > 0 {
		facts += t.Muted.Render(" · like " + render.Count(hit.Forks, "fork"))
	}
	facts += t.BadgeLine(hit.Session, c.width/4)
	title := render.Line(hit.Title)
	c.print(t.Accent.Render(render.Fit(strconv.Itoa(number), len(indent))) +
		render.Cut(t.Highlight(title, find(title), t.Strong), c.width-len(indent)-render.Width(facts)) + facts)
	if hit.Reason != "" {
		verdict := t.Good.Render(fmt.Sprintf("%g/10", hit.Score)) + " " + render.Line(hit.Reason)
		c.print(render.Indent(render.Wrap(verdict, c.width-len(indent)), indent, indent)...)
	}
	for _, snippet := range hit.Snippets {
		if snippet.Field != search.InTitle || len(hit.Snippets) == 1 {
			label := t.Muted.Render(snippet.Field.String() + ": ")
			c.print(render.Cut(indent+label+t.Highlight(snippet.Text, snippet.Matches, t.Plain), c.width))
		}
	}
	c.print(indent+t.Muted.Render(c.app.ResumeCommand(hit.Session).String()), "")
}

func (c *cli) indexCommand() *cobra.Command {
	return &cobra.Command{
		Use: "index", Short: "Bring the search index up to date, as any search does", Args: cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			snapshot, err := c.app.Sessions(ctx, nil)
			if err != nil {
				return err
			}
			c.noteSnapshot(snapshot)
			report, finish := c.progress("Indexing")
			read, err := c.app.Index(ctx, snapshot, report)
			finish()
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(struct {
					Sessions int `json:"sessions"`
					Updated  int `json:"updated"`
				}{Sessions: len(snapshot.Sessions), Updated: read})
			}
			c.print(fmt.Sprintf("%s indexed, %s of them just now", render.Count(len(snapshot.Sessions), "session"), render.Number(read)))
			return nil
		}),
	}
}
