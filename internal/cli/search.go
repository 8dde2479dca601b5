package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ccs/internal/catalog"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/sessions"
)

const defaultHits = 20

type searchOptions struct {
	filters filterFlags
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
	o.filters.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cmd.Flags().AddFlagSet(cmd.InheritedFlags())
		flags, query := sortArguments(cmd.Flags(), args)
		if err := cmd.Flags().Parse(flags); err != nil {
			return usagef("%w; to search for it, put it after --", err)
		}
		if help, _ := cmd.Flags().GetBool("help"); help {
			return cmd.Help()
		}
		if o.Text = strings.Join(query, " "); strings.TrimSpace(o.Text) == "" || o.Limit < 1 {
			return usagef("give something to search for, and a --limit of 1 or more")
		}
		if o.byMeaning && o.Regex {
			return usagef("--ai and --regex do not go together")
		}
		return c.run(func(ctx context.Context, _ []string) error { return c.search(ctx, o) })(cmd, nil)
	}
	return cmd
}

// sortArguments takes only long flags, and -h, for flags.
func sortArguments(known *pflag.FlagSet, args []string) (flags, query []string) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimPrefix(args[i], "--"), "=")
		switch {
		case args[i] == "--":
			return flags, append(query, args[i+1:]...)
		case args[i] != "-h" && (!strings.HasPrefix(args[i], "--") || strings.ContainsAny(name, " \n") || strings.HasPrefix(name, "-")):
			query = append(query, args[i])
		default:
			flags = append(flags, args[i])
			if flag := known.Lookup(name); flag != nil && flag.NoOptDefVal == "" && !hasValue && i+1 < len(args) {
				i++
				flags = append(flags, args[i])
			}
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
	j := hitJSON{c.sessionJSON(hit.Session), hit.Score, "", each(hit.Snippets, func(s search.Snippet) snippetJSON {
		return snippetJSON{s.Field.String(), s.Text, append([][2]int{}, s.Matches...)}
	}), c.app.ResumeCommand(hit.Session).String(), hit.Reason}
	if len(hit.Snippets) > 0 {
		j.Snippet = hit.Snippets[0].Text
	}
	return j
}

func (c *cli) search(ctx context.Context, o searchOptions) (err error) {
	if o.Filter, err = o.filters.parse(); err != nil {
		return err
	}
	report, finish := c.progress(map[bool]string{false: "Indexing", true: "Searching"}[o.Regex])
	o.Progress = report
	find := func(ctx context.Context, q search.Query) (search.Results, catalog.Snapshot, error) {
		r, err := c.app.Search(ctx, q)
		return r.Results, r.Snapshot, err
	}
	if o.byMeaning {
		find = c.app.SearchByMeaning
	}
	results, snapshot, err := find(ctx, o.Query)
	if finish(); errors.Is(err, search.ErrBadPattern) {
		return usageError{err}
	}
	if err != nil {
		return err
	}
	if c.noteSnapshot(snapshot); results.Note != "" {
		c.note("%s.", results.Note)
	}
	if c.json {
		return c.printJSON(each(results.Hits, c.hitJSON))
	}
	c.app.Shown(c.caller, 0, each(results.Hits, func(hit search.Hit) *sessions.Session { return hit.Session }))
	projects, matcher := catalog.ProjectNames(snapshot.Sessions), results.Matcher()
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
	t, indent := c.theme, "    "
	facts := "  " + t.Code.Render(render.Cut(render.Line(project), c.width/4)) + t.Muted.Render(" · "+render.Ago(hit.LastActiveAt, time.Now()))
	if hit.Forks > 0 {
		facts += t.Muted.Render(" · like " + render.Count(hit.Forks, "fork"))
	}
	facts += t.BadgeLine(hit.Session, c.width/4)
	title := render.Line(hit.Title)
	c.print(t.Accent.Render(render.Fit(strconv.Itoa(number), len(indent))) +
		render.Cut(t.Highlight(title, find(title), t.Strong), c.width-len(indent)-render.Width(facts)) + facts)
	if hit.Reason != "" {
		c.print(render.Indent(render.Wrap(t.Good.Render(fmt.Sprintf("%g/10", hit.Score))+" "+render.Line(hit.Reason), c.width-len(indent)), indent, indent)...)
	}
	for _, snippet := range hit.Snippets {
		if snippet.Field != search.InTitle || len(hit.Snippets) == 1 {
			c.print(render.Cut(indent+t.Muted.Render(snippet.Field.String()+": ")+t.Highlight(snippet.Text, snippet.Matches, t.Plain), c.width))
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
			if finish(); err != nil {
				return err
			}
			if c.json {
				return c.printJSON(struct {
					Sessions int `json:"sessions"`
					Updated  int `json:"updated"`
				}{len(snapshot.Sessions), read})
			}
			c.print(fmt.Sprintf("%s indexed, %s of them just now", render.Count(len(snapshot.Sessions), "session"), render.Number(read)))
			return nil
		}),
	}
}
