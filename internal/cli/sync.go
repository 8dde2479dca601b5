package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/remote"
	"ccs/internal/render"
	"ccs/internal/shell"
	"ccs/internal/wording"
	"ccs/sessions"
	"ccs/sessions/claude"
)

func mapFlag(cmd *cobra.Command, typed *[]string) {
	cmd.Flags().StringArrayVar(typed, "map", nil, "`OLD=NEW`: the other machine's directory OLD is NEW here (can be repeated)")
}

func parseMappings(typed []string) (paths claude.PathMap, err error) {
	for _, text := range typed {
		m, err := claude.ParseMapping(text)
		if err != nil {
			return nil, usagef("--map: %w", err)
		}
		paths = append(paths, m)
	}
	return paths, nil
}

func (c *cli) syncCommand() *cobra.Command {
	var request app.SyncRequest
	var options app.ChangeOptions
	var mappings []string
	cmd := &cobra.Command{
		Use: "sync [REMOTE]", Short: "Share sessions with your other machines", Args: cobra.MaximumNArgs(1),
		Long: "Share the archive and the notes through a folder, or through a remote of your rclone such as drive:claude.\n" +
			"The first remote is remembered. Transcripts travel unmasked; rclone's crypt encrypts them.",
		RunE: c.run(func(ctx context.Context, args []string) (err error) {
			request.Remote = argOr(args, "")
			if len(args) == 1 && args[0] == "" {
				return usagef("the remote is empty")
			}
			request.Paths, err = parseMappings(mappings)
			if err != nil {
				return err
			}
			return c.sync(ctx, request, options)
		}),
	}
	cmd.Flags().BoolVarP(&request.Agreed, "yes", "y", false, "do not ask before the first upload")
	cmd.Flags().BoolVar(&request.Afresh, "afresh", false, "forget what the remote held, and compare everything again")
	mapFlag(cmd, &mappings)
	dryRunFlag(cmd, &options)
	return cmd
}

func (c *cli) sync(ctx context.Context, request app.SyncRequest, options app.ChangeOptions) error {
	if err := c.agreeToUpload(ctx, &request, options); err != nil {
		return err
	}
	progress, finish := c.progress("Syncing")
	options.Progress = progress
	report, err := c.app.Sync(ctx, c.caller, request, options)
	finish()
	defer c.noteSync(report)
	if err != nil && report.Problems == nil {
		return err
	}
	if c.json {
		printErr := c.printSyncJSON(ctx, report, options)
		return errors.Join(err, printErr)
	}
	c.print(syncHeadline(report, options))
	c.noteMissingDirs(ctx, report.Received)
	return err
}

// noteMissingDirs says how to map the directories of sessions that have arrived, if this machine lacks any.
func (c *cli) noteMissingDirs(ctx context.Context, received []string) {
	missing, _ := c.app.MissingDirs(ctx, received) // This is only advice.
	switch len(missing) {
	case 0:
	case 1:
		c.note("%s is not on this machine; `ccs sync --map OLD=NEW` says where it is, or resume asks.", render.Line(missing[0]))
	default:
		c.note("%s and %s are not on this machine; `ccs sync --map OLD=NEW` says where they are, or resume asks.",
			render.Line(missing[0]), render.Count(len(missing)-1, "other directory"))
	}
}

// agreeToUpload says what a first upload takes along, even with --yes or --dry-run, and asks if it must.
func (c *cli) agreeToUpload(ctx context.Context, request *app.SyncRequest, options app.ChangeOptions) error {
	progress, finish := c.progress("Looking for secrets")
	options.Progress = progress
	first, err := c.app.PreviewFirstUpload(ctx, c.caller, *request, options)
	finish()
	if err != nil || first == nil {
		return err
	}
	c.note("%s", wording.SecretsTravelling(first.Secrets))
	if first.Remembered != "" {
		c.note("A sync that names no remote still goes to %s. To change that: ccs settings sync_remote %s",
			render.Line(first.Remembered), shell.Quote(string(first.Remote)))
	}
	warning := app.FirstSyncError(first.Remote)
	if request.Agreed || options.DryRun {
		c.note("Note: %s.", warning)
		return nil
	}
	request.Agreed = c.confirm(ctx, "Note: "+warning.Error()+". Go on?")
	if !request.Agreed {
		return fmt.Errorf("%w; nothing was sent, and --yes goes on", warning)
	}
	return nil
}

func syncHeadline(report remote.Report, options app.ChangeOptions) string {
	sent := render.Count(len(report.Sent), "session")
	received := render.Number(len(report.Received))
	line := fmt.Sprintf("Sent %s (%s), received %s (%s)", sent, render.Size(report.BytesSent), received, render.Size(report.BytesReceived))
	if options.DryRun {
		line = fmt.Sprintf("Would send %s, and receive %s", sent, received)
	}
	if report.Erased > 0 {
		line += "; " + render.Count(report.Erased, "purged session") + tense(options, " erased there", " would be erased there")
	}
	if report.Scrub.Erased > 0 {
		line += "; " + render.Count(report.Scrub.Erased, "file") + " with scrubbed text replaced or erased there"
	}
	return line
}

// noteScrub names the copies of scrubbed texts that a sync leaves.
func (c *cli) noteScrub(report remote.ScrubReport) {
	if report.Received > 0 {
		c.note("Another machine has scrubbed %s. The archive here follows, but live files, history, backups and notes are left: "+
			"`ccs scrub --again` clears them.", render.Count(report.Received, "text"))
	}
	if len(report.HeldHere) > 0 {
		c.note("These live files here still hold scrubbed text:\n  %s", strings.Join(report.HeldHere, "\n  "))
	}
	if len(report.Staying) > 0 {
		c.note("Scrubbed text may still stay in these files, which are damaged, outside the remote, or not written by ccs:\n  %s",
			strings.Join(report.Staying, "\n  "))
	}
}

// noteSync says what a sync did, or left undone, beyond sending and receiving.
func (c *cli) noteSync(report remote.Report) {
	c.noteLeftOut(report.LeftOut)
	for _, unused := range report.UnusedMappings {
		c.note("%s. It is remembered for sessions that arrive later.", render.Line(unused))
	}
	for _, id := range report.Forked {
		c.note("A session went on both here and elsewhere; the other line is kept as the fork %s.", id)
	}
	for _, conflict := range report.Conflicts {
		c.note("%s was edited both here and elsewhere; `ccs restore %s --versions` lists the version that is not in its place.",
			conflict.Path, conflict.ID)
	}
	if len(report.Mended) > 0 {
		c.note("Mended the archive of %s from the remote.", render.Count(len(report.Mended), "session"))
	}
	for _, id := range report.HeldBack {
		c.note("%s was purged on another machine, so it is not sent. Its copy here stays until you delete and purge it.", id)
	}
	for _, id := range report.Resent {
		c.note("%s was purged on another machine, but has gone on here, so all of it is on the remote again.", id)
	}
	for _, staying := range report.Staying {
		c.note("Text of the purged session %s still stays, because %s:\n  %s",
			staying.ID, staying.Reason, strings.Join(staying.Paths, "\n  "))
	}
	if report.Erased > 0 {
		c.note("Other machines keep their copies until you purge there too, and a cloud service may keep earlier versions of files.")
	}
	c.noteScrub(report.Scrub)
	if len(report.Strangers) > 0 {
		c.note("The remote has %s that ccs did not write, such as %s; it leaves them alone.",
			render.Count(len(report.Strangers), "file"), report.Strangers[0])
	}
	if len(report.Waiting) > 0 {
		c.note("Left for the next sync, being in use here or not all there yet: %s.", render.Count(len(report.Waiting), "session"))
	}
}

func (c *cli) printSyncJSON(ctx context.Context, r remote.Report, options app.ChangeOptions) error {
	var involved []*sessions.Session
	if ids := slices.Sorted(slices.Values(slices.Concat(r.Sent, r.Received, r.Forked))); len(ids) > 0 {
		snapshot, err := c.app.Sessions(ctx, nil)
		if err != nil {
			return err
		}
		involved = slices.DeleteFunc(snapshot.Sessions, func(s *sessions.Session) bool {
			_, found := slices.BinarySearch(ids, s.ID)
			return !found
		})
	}
	r.Scrub.Staying = orEmpty(r.Scrub.Staying)
	r.Scrub.HeldHere = orEmpty(r.Scrub.HeldHere)
	staying := each(r.Staying, func(s remote.Staying) stayingJSON { return stayingJSON{Staying: s, Agent: alterableAgent()} })
	conflicts := each(r.Conflicts, func(c remote.Conflict) conflictJSON { return conflictJSON{Conflict: c, Agent: alterableAgent()} })
	return c.printJSON(syncJSON{
		changeJSON: c.plainChange("sync", options, involved),
		Sent:       orEmpty(r.Sent), Received: orEmpty(r.Received), Forked: orEmpty(r.Forked), Waiting: orEmpty(r.Waiting),
		Mended: orEmpty(r.Mended), HeldBack: orEmpty(r.HeldBack), Staying: staying, Conflicts: conflicts,
		Erased: r.Erased, BytesSent: r.BytesSent, BytesReceived: r.BytesReceived, Scrub: r.Scrub,
	})
}

type syncJSON struct {
	changeJSON
	Sent          []string           `json:"sent"`
	Received      []string           `json:"received"`
	Forked        []string           `json:"forked"`
	Waiting       []string           `json:"waiting"`
	Mended        []string           `json:"mended"`
	HeldBack      []string           `json:"heldBack"`
	Staying       []stayingJSON      `json:"staying"`
	Conflicts     []conflictJSON     `json:"conflicts"`
	Erased        int                `json:"erased"`
	Scrub         remote.ScrubReport `json:"scrub"`
	BytesSent     int64              `json:"bytesSent"`
	BytesReceived int64              `json:"bytesReceived"`
}

type stayingJSON struct {
	remote.Staying
	Agent string `json:"agent"`
}

type conflictJSON struct {
	remote.Conflict
	Agent string `json:"agent"`
}
