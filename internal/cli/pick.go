package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/sessions"
)

// The paths come through the environment, and fzf quotes the field.
const fzfPreview = `COLUMNS=$FZF_PREVIEW_COLUMNS CLICOLOR_FORCE=1 "$CCS_PROGRAM" show --claude-dir "$CCS_DIR" -- {1}`

func (c *cli) pickCommand() *cobra.Command {
	var o resumeOptions
	var filters app.FilterRequest
	cmd := &cobra.Command{
		Use: "pick [QUERY] [-- ARGS]", Short: "Choose a session with fzf, and resume it",
		Long: "Choose a session with fzf, or from a numbered list if fzf is missing, and resume it.",
	}
	cmd.RunE = c.run(func(ctx context.Context, args []string) error {
		own, extra := splitAtDash(cmd, args)
		filter, err := filters.Parse(c.caller)
		if err != nil {
			return err
		}
		listing, err := c.app.List(ctx, app.ListRequest{Filter: filter, DownTo: sessions.SummaryOnly})
		c.noteSnapshot(listing.Snapshot)
		if err != nil || len(listing.Snapshot.Sessions) == 0 {
			return err
		}
		if listing.Total == 0 && listing.Hidden > 0 {
			return errors.New("only empty or continued sessions are here; `ccs list --all` shows them")
		}
		if listing.Total == 0 {
			return errors.New("no session passes the filters")
		}
		ref, err := c.choose(ctx, listing, strings.Join(own, " "))
		if ref == "" {
			return err
		}
		return c.resume(ctx, ref, extra, o)
	})
	o.register(cmd)
	addFilterFlags(cmd, &filters)
	return cmd
}

// choose returns the REF of the session that the user picks. It is empty if the user cancels.
func (c *cli) choose(ctx context.Context, listing app.Listing, query string) (ref string, err error) {
	fzf, err := exec.LookPath("fzf")
	if err != nil {
		return c.chooseByNumber(ctx, listing.Sessions)
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	var rows strings.Builder
	for _, s := range listing.Sessions {
		age := c.theme.Muted.Render(render.Right(render.Age(s.LastActiveAt, time.Now()), 4))
		project := c.theme.Code.Render(render.Fit(render.Line(s.Repository().Name), 16))
		fmt.Fprintf(&rows, "%s\t%s  %s  %s%s\n", c.app.Ref(s), age, project, render.Line(s.Title), c.theme.BadgeLine(s, 40))
	}
	cmd := exec.CommandContext(ctx, fzf,
		"--ansi", "--no-multi", "--delimiter=\t", "--with-nth=2", "--tiebreak=index", "--layout=reverse", "--no-hscroll",
		"--prompt=Resume: ", "--query="+query, "--preview", fzfPreview, "--preview-window=right,50%,wrap,<60(down,50%,wrap)")
	cmd.Env = append(os.Environ(), "SHELL=sh", "CCS_PROGRAM="+self, "CCS_DIR="+c.app.Home.Dir)
	cmd.Stdin = strings.NewReader(rows.String())
	cmd.Stderr = os.Stderr
	chosen, err := cmd.Output()
	const noMatch, cancelled = 1, 130
	if status := cmd.ProcessState.ExitCode(); status == noMatch || status == cancelled {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("fzf: %w", err)
	}
	ref, _, _ = strings.Cut(string(chosen), "\t")
	return ref, nil
}

func (c *cli) chooseByNumber(ctx context.Context, list []*sessions.Session) (string, error) {
	if !c.canAsk() {
		return "", errors.New("pick needs a terminal; `ccs resume REF` does not")
	}
	const rows = 15
	for first := 0; ; first += rows {
		if first >= len(list) {
			first = 0
		}
		last := min(first+rows, len(list))
		c.printRows(first, list[first:last], app.ByAge)
		c.app.RememberRows(c.caller, 0, list[:last])
		answer, err := c.ask(ctx, "Resume which? (a number, an id or a title; + for more, nothing to cancel)")
		if answer != "+" {
			return answer, err
		}
	}
}
