package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/blame"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/internal/wording"
	"ccs/sessions"
	"ccs/tui"
)

func (c *cli) blameCommand() *cobra.Command {
	var request app.BlameRequest
	var open bool
	cmd := &cobra.Command{
		Use: "blame COMMIT|FILE[:LINE]", Short: "Find the session and the turn that wrote some code",
		Long: `Name the sessions that wrote some code, best first, with the prompt that asked for it and what the agent said at the time.

  ccs blame HEAD~2           a commit, by any name that git has for it
  ccs blame api.go:42        a line, committed or not
  ccs blame api.go:42-60     some lines
  ccs blame api.go           a whole file, by ranges`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usagef("give one commit, FILE, FILE:LINE or FILE:FROM-TO")
			}
			return nil
		},
		RunE: c.run(func(ctx context.Context, args []string) error {
			request.Target = args[0]
			return c.blame(ctx, request, open)
		}),
	}
	cmd.Flags().BoolVar(&open, "open", false, "open the best session in the reader, at the edit")
	addFilterFlags(cmd, &request.Filter)
	return cmd
}

func (c *cli) blame(ctx context.Context, request app.BlameRequest, open bool) error {
	switch {
	case open && c.json:
		return usagef("give --open or --json, not both")
	case open && (!c.inIsTerminal || !c.outIsTerminal):
		return usagef("--open needs a terminal")
	}
	result, err := c.app.Blame(ctx, c.caller, request)
	if err != nil {
		return err
	}
	c.noteSnapshot(result.Snapshot)
	for _, problem := range result.Problems {
		c.note("ccs: %s", problem)
	}
	if result.HistoryProblem != nil {
		c.note("The file's commits and earlier names are not known: %s", result.HistoryProblem)
	}
	if c.json {
		return c.printJSON(each(result.Sessions, c.blameJSON))
	}
	if open && len(result.Sessions) > 0 {
		return c.readAt(ctx, result.Sessions[0].ReaderPlace())
	}
	c.app.RememberRows(c.caller, 0, each(result.Sessions, func(found app.BlamedSession) *sessions.Session { return found.Session }))
	c.printBlame(result)
	switch {
	case len(result.FilteredOut) > 0:
		c.note("The filters leave out %s that wrote some of it.", render.Count(len(result.FilteredOut), "session"))
	case len(result.Sessions) == 0:
		c.note("%s", wording.NoAuthor(result.Kind))
	}
	return nil
}

// readAt runs the terminal app with its reader open at a place, and then the session that was chosen in it.
func (c *cli) readAt(ctx context.Context, place app.Place) error {
	chosen, err := tui.RunAt(ctx, c.app, c.caller, place)
	if err != nil || chosen == nil {
		return err
	}
	return c.exec(*chosen)
}

type blameJSON struct {
	sessionJSON
	blamedTurnJSON
	Sureness   string           `json:"sureness"`
	Evidence   evidenceJSON     `json:"evidence"`
	OtherTurns []blamedTurnJSON `json:"otherTurns,omitempty"`
	Resume     string           `json:"resume"`
}

type blamedTurnJSON struct {
	Turn          int         `json:"turn"`
	WrittenAt     time.Time   `json:"writtenAt,omitzero"`
	Lines         []rangeJSON `json:"lines"`
	Prompt        string      `json:"prompt"`
	EarlierPrompt string      `json:"earlierPrompt,omitempty"`
	Said          string      `json:"said"`
}

type rangeJSON struct {
	Path string `json:"path"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

type evidenceJSON struct {
	Why           string `json:"why"`
	Written       int    `json:"written"`
	Lines         int    `json:"lines"`
	Removed       int    `json:"removed"`
	RemovedLines  int    `json:"removedLines"`
	SamePath      bool   `json:"samePath"`
	EarlierPath   bool   `json:"earlierPath"`
	OtherPath     bool   `json:"otherPath"`
	CommitHash    bool   `json:"commitHash"`
	CommitSubject bool   `json:"commitSubject"`
	BySubagent    bool   `json:"bySubagent"`
	ByShell       bool   `json:"byShell"`
	Drafted       bool   `json:"drafted"`
}

func (c *cli) blameJSON(found app.BlamedSession) blameJSON {
	evidence := found.Evidence
	return blameJSON{
		sessionJSON:    c.sessionJSON(found.Session),
		blamedTurnJSON: describeBlamedTurn(app.BlamedTurn{Place: found.Place, Exchange: found.Exchange, Ranges: found.Ranges}),
		Sureness:       found.Sureness.String(),
		Evidence: evidenceJSON{
			Why:     wording.BlameWhy(evidence),
			Written: evidence.Written, Lines: evidence.Lines, Removed: evidence.Removed, RemovedLines: evidence.RemovedLines,
			SamePath: evidence.SamePath, EarlierPath: evidence.EarlierPath, OtherPath: evidence.OtherPath,
			CommitHash: evidence.CommitHash, CommitSubject: evidence.CommitSubject,
			BySubagent: evidence.BySubagent, ByShell: evidence.ByShell, Drafted: evidence.Drafted,
		},
		OtherTurns: each(found.OtherTurns, describeBlamedTurn),
		Resume:     c.app.OfferResume(found.Session).Command,
	}
}

func describeBlamedTurn(turn app.BlamedTurn) blamedTurnJSON {
	const longestText = 2000
	return blamedTurnJSON{
		Turn:          turn.Turn,
		WrittenAt:     turn.Time,
		Lines:         each(turn.Ranges, func(r blame.Range) rangeJSON { return rangeJSON{Path: r.Path, From: r.From, To: r.To} }),
		Prompt:        text.OneLine(turn.Prompt, longestText),
		EarlierPrompt: text.OneLine(turn.EarlierPrompt, longestText),
		Said:          text.OneLine(turn.Said, longestText),
	}
}
