package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/search"
	"ccs/internal/wording"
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

Any text is a query: a few words, a question, or a pasted error or command. Text that stands verbatim comes first.
  "a phrase"     these words, in this order
  -word          not this word or "phrase"
  in:prompt      only in prompts; also in:reply and in:output
  tool:Bash      only in this tool's calls and output
  file:PATH      sessions that edited this file
  project:NAME   sessions in this directory, or with this in their path
  branch:NAME    sessions on this branch
  since:DATE     sessions active since a date or an age, such as 7d; also until:
  is:archived    sessions that only the archive has
A pasted command needs no quotes. If it starts with two dashes, or has one of the flags below, put it after --.`,
		// An exclusion looks like a short flag, so the arguments are sorted here.
		DisableFlagParsing: true,
	}
	cmd.Flags().IntVar(&o.Limit, "limit", defaultHits, "the most hits to show")
	cmd.Flags().BoolVar(&o.Regex, "regex", false, "take the query as a regular expression (RE2, in any case)")
	cmd.Flags().BoolVar(&o.byMeaning, "ai", false, "have a model widen the query, and score the best candidates")
	addFilterFlags(cmd, &o.filters)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cmd.Flags().AddFlagSet(cmd.InheritedFlags())
		flags, query, err := sortArguments(cmd.Flags(), args)
		if err != nil {
			return err
		}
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
	Turn    int      `json:"turn,omitempty"`
}

func (c *cli) hitJSON(hit search.Hit) hitJSON {
	snippets := each(hit.Snippets, func(s search.Snippet) snippetJSON {
		return snippetJSON{In: s.Field.String(), Text: s.Text, Matches: orEmpty(s.Matches), Turn: s.Turn}
	})
	j := hitJSON{
		sessionJSON: c.sessionJSON(hit.Session), Score: hit.Score, Snippets: snippets,
		Resume: c.app.OfferResume(hit.Session).Command, Reason: hit.Reason,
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
	o.Filter.WorkingDir = c.caller.Dir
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
	matcher := results.Matcher()
	for i, hit := range results.Hits {
		c.printHit(i, hit, hit.Repository().Name, matcher)
	}
	switch {
	case len(results.Hits) == 0 && len(snapshot.Sessions) > 0:
		c.note("Nothing matches.%s", c.app.AdviceOnHiddenAgents())
	case results.More:
		c.note("There may be more; --limit %d shows them.", 2*o.Limit)
	}
	return nil
}

func (c *cli) printHit(number int, hit search.Hit, project string, find func(string) [][2]int) {
	const indent = "    "
	t := c.theme
	facts := "  " + t.Code.Render(render.Cut(render.Line(project), c.width/4))
	if branch := render.Line(hit.Facts.Branch); branch != "" {
		facts += t.Muted.Render(" · " + render.Cut(branch, c.width/6))
	}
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
			passage := t.Muted.Render(wording.SnippetSource(snippet)+": ") + t.Highlight(snippet.Text, snippet.Matches, t.Plain)
			c.print(render.Indent(render.Wrap(passage, c.width-len(indent)), indent, indent)...)
		}
	}
	c.print(indent+t.Muted.Render(c.app.OfferResume(hit.Session).Command), "")
}

func (c *cli) indexCommand() *cobra.Command {
	return &cobra.Command{
		Use: "index", Short: "Bring the search index up to date, as any search does", Args: cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			snapshot, err := c.app.ShownSessions(ctx, nil)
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
