package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/remote"
	"ccs/internal/render"
	"ccs/sessions"
)

func mapFlag(cmd *cobra.Command, typed *[]string) {
	cmd.Flags().StringArrayVar(typed, "map", nil, "`OLD=NEW`: the other machine's directory OLD is NEW here (can be repeated)")
}

func parseMappings(typed []string) (paths sessions.PathMap, err error) {
	for _, text := range typed {
		m, err := sessions.ParseMapping(text)
		if err != nil {
			return nil, usagef("--map: %w", err)
		}
		paths = append(paths, m)
	}
	return paths, nil
}

func (c *cli) syncCommand() *cobra.Command {
	var request app.SyncRequest
	var how app.How
	var mappings []string
	cmd := &cobra.Command{
		Use: "sync [REMOTE]", Short: "Share sessions with your other machines", Args: cobra.MaximumNArgs(1),
		Long: "Share the archive and the notes through a folder, or through a remote of your rclone such as drive:claude.\n" +
			"The first remote is remembered. Transcripts travel unmasked; rclone's crypt encrypts them.",
		RunE: c.run(func(ctx context.Context, args []string) (err error) {
			if request.Remote = refOr(args, ""); len(args) == 1 && args[0] == "" {
				return usagef("the remote is empty")
			}
			if request.Paths, err = parseMappings(mappings); err != nil {
				return err
			}
			return c.sync(ctx, request, how)
		}),
	}
	cmd.Flags().BoolVarP(&request.Agreed, "yes", "y", false, "do not ask before the first upload")
	cmd.Flags().BoolVar(&request.Afresh, "afresh", false, "forget what the remote held, and compare everything again")
	mapFlag(cmd, &mappings)
	dryRunFlag(cmd, &how)
	return cmd
}

func (c *cli) sync(ctx context.Context, request app.SyncRequest, how app.How) error {
	var finish func()
	how.Progress, finish = c.progress("Syncing")
	unagreed := request
	unagreed.Agreed = false
	report, err := c.app.Sync(ctx, unagreed, how)
	if errors.Is(err, app.ErrUnmasked) {
		if request.Agreed {
			c.note("Note: %s.", err)
		} else if request.Agreed = c.confirm(ctx, "Note: "+err.Error()+". Go on?"); !request.Agreed {
			return fmt.Errorf("%w; nothing was sent, and --yes goes on", err)
		}
		report, err = c.app.Sync(ctx, request, how)
	}
	switch finish(); {
	case errors.Is(err, app.ErrNoRemote):
		return usageError{err}
	case err != nil && report.Problems == nil:
		return err
	case c.json:
		return errors.Join(err, c.printSyncJSON(ctx, report, how))
	}
	line := fmt.Sprintf("Sent %s (%s), received %s (%s)", render.Count(len(report.Sent), "session"), render.Size(report.BytesSent), render.Number(len(report.Received)), render.Size(report.BytesReceived))
	if how.DryRun {
		line = fmt.Sprintf("Would send %s, and receive %s", render.Count(len(report.Sent), "session"), render.Number(len(report.Received)))
	}
	if report.Erased > 0 {
		line += "; " + render.Count(report.Erased, "purged session") + map[bool]string{true: " would be", false: ""}[how.DryRun] + " erased there"
	}
	c.print(line)
	for _, id := range report.Forked {
		c.note("A session went on both here and elsewhere; the other line is kept as the fork %s.", id)
	}
	if len(report.Waiting) > 0 {
		c.note("Left for the next sync, being in use here or not all there yet: %s.", render.Count(len(report.Waiting), "session"))
	}
	return err
}

func (c *cli) printSyncJSON(ctx context.Context, r remote.Report, how app.How) error {
	var involved []*sessions.Session
	if ids := slices.Sorted(slices.Values(slices.Concat(r.Sent, r.Received, r.Forked))); len(ids) > 0 {
		snapshot, err := c.app.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		involved = slices.DeleteFunc(snapshot.Sessions, func(s *sessions.Session) bool { _, found := slices.BinarySearch(ids, s.ID); return !found })
	}
	list := func(ids []string) []string { return append([]string{}, ids...) }
	return c.printJSON(struct {
		changeJSON
		Sent          []string `json:"sent"`
		Received      []string `json:"received"`
		Forked        []string `json:"forked"`
		Waiting       []string `json:"waiting"`
		Erased        int      `json:"erased"`
		BytesSent     int64    `json:"bytesSent"`
		BytesReceived int64    `json:"bytesReceived"`
	}{c.plainChange("sync", how, involved), list(r.Sent), list(r.Received), list(r.Forked), list(r.Waiting), r.Erased, r.BytesSent, r.BytesReceived})
}
