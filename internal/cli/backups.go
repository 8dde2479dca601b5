package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/mover"
)

func (c *cli) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "undo [BACKUP]", Short: "Take a change back", Args: cobra.MaximumNArgs(1),
		Long: "Take a change back; by default, the latest that still stands, so repeating it walks back.\nNaming an undo redoes what it took back.",
	}
	return c.changeCommand(cmd, func(ctx context.Context, args []string, options app.ChangeOptions) (*app.Change, error) {
		if len(args) == 1 && args[0] == "" {
			return nil, usagef("the backup's name is empty")
		}
		change, err := c.app.Undo(ctx, refOr(args, ""), options)
		return change, wording.UndoError(err)
	})
}

type backupJSON struct {
	changeJSON
	ID         string    `json:"id"`
	CreatedAt  time.Time `json:"createdAt"`
	Undone     bool      `json:"undone"`
	PassedOver bool      `json:"passedOver"`
	Bytes      int64     `json:"bytes"`
}

func (c *cli) backupsCommand() *cobra.Command {
	return &cobra.Command{Use: "backups", Short: "List the changes that can be undone", Args: cobra.NoArgs, RunE: c.run(c.listBackups)}
}

func (c *cli) listBackups(ctx context.Context, _ []string) error {
	log, err := c.app.Backups()
	if err != nil {
		return err
	}
	for _, problem := range log.Problems {
		c.note("ccs: %s", problem)
	}
	if c.json {
		described, err := c.changesJSON(ctx, each(log.Changes, func(change *backup.Change) *backup.Manifest { return change.Manifest })...)
		if err != nil {
			return err
		}
		list := make([]backupJSON, len(described))
		for i, change := range log.Changes {
			list[i] = backupJSON{
				changeJSON: described[i], ID: change.ID, CreatedAt: change.CreatedAt,
				Undone: change.UndoneBy != nil, PassedOver: change.PassedOver, Bytes: change.Bytes(),
			}
		}
		return c.printJSON(list)
	}
	if len(log.Changes) == 0 {
		c.note("No backups: ccs has changed nothing here.")
		return nil
	}
	for _, change := range log.Changes {
		line := wording.LoggedChange(change.Manifest)
		if change.UndoneBy != nil {
			line = c.theme.Muted.Render("(undone) " + line)
		} else if change.PassedOver {
			line = "(passed over) " + line
		}
		c.print(fmt.Sprintf("%s  %4s  %6s  %s", c.theme.Accent.Render(change.ShortID()), render.Age(change.CreatedAt, time.Now()), render.Size(change.Bytes()), line))
	}
	c.note("\n%s, %s in all. `ccs undo NAME` takes one back; `ccs purge --backups` frees the room.", render.Count(len(log.Changes), "backup"), render.Size(log.Bytes()))
	return nil
}

type purgeOptions struct {
	backups, yes, dryRun bool
	age                  string
}

type purgeJSON struct {
	changeJSON
	Backups []string   `json:"backups"`
	Forks   []app.Fork `json:"forks"`
	// Remaining is what the purge cannot erase.
	Remaining []mover.Remainder `json:"remaining"`
}

func (c *cli) purgeCommand() *cobra.Command {
	var o purgeOptions
	cmd := &cobra.Command{
		Use: "purge [REF... | --backups]", Short: "Erase deleted sessions, or backups, for good",
		Long: "Erase deleted sessions from every copy that ccs made, or erase backups. This cannot be undone.\n" +
			"With no arguments, list the deleted sessions and erase nothing.",
		RunE: c.run(func(ctx context.Context, refs []string) error { return c.purge(ctx, refs, o) }),
	}
	cmd.Flags().BoolVar(&o.backups, "backups", false, "erase backups, with the deleted sessions in them")
	cmd.Flags().StringVar(&o.age, "older-than", "", "only backups older than this `age`, such as 30d")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "say what would be erased, and erase nothing")
	return cmd
}

func (c *cli) planPurge(ctx context.Context, refs []string, o purgeOptions) (_ *app.PurgePlan, err error) {
	before := time.Now().AddDate(100, 0, 0)
	switch {
	case o.backups && len(refs) > 0, !o.backups && o.age != "":
		return nil, usagef("give either deleted sessions, or --backups with an optional --older-than")
	case len(refs) > 0:
		return c.app.PlanPurge(ctx, c.caller, refs)
	case !o.backups:
		deleted, _, _, err := c.app.Deleted(ctx)
		return &app.PurgePlan{Sessions: deleted}, err
	case o.age != "":
		if before, err = parseAge(o.age); err != nil {
			return nil, err
		}
	}
	return c.app.PlanBackupPurge(ctx, before, "")
}

func (c *cli) purge(ctx context.Context, refs []string, o purgeOptions) error {
	purge, err := c.planPurge(ctx, refs, o)
	if err != nil {
		return err
	}
	listing := len(refs) == 0 && !o.backups
	erasing := !listing && !o.dryRun && !purge.Empty()
	result, err := c.describePurge(ctx, purge, !erasing)
	if err != nil {
		return err
	}
	warned := wording.PurgeWarnings(purge)
	for _, warning := range warned {
		c.note("%s", warning)
	}
	if erasing {
		if !o.yes && !c.confirm(ctx, "Erase "+wording.PurgeObject(purge)+" for good?") {
			return errors.New("nothing was erased; --yes erases " + wording.PurgeObject(purge) + " without asking")
		}
		if err := c.app.Purge(ctx, purge); err != nil {
			return err
		}
		// The purge may have come upon more that it cannot erase.
		for _, warning := range wording.PurgeWarnings(purge) {
			if !slices.Contains(warned, warning) {
				c.note("%s", warning)
			}
		}
	}
	switch {
	case c.json:
		result.Remaining = append([]mover.Remainder{}, purge.Remaining...)
		return c.printJSON(result)
	case purge.Empty():
		c.note("Nothing to erase.")
	case listing:
		c.note("\nNothing was erased. `ccs purge REF` erases a deleted session, and `ccs purge --backups` every backup.")
	case erasing:
		c.print(wording.PurgeOutcome(purge))
	default:
		c.print("Would erase " + wording.PurgeObject(purge))
	}
	return nil
}

// describePurge lists the sessions or, for JSON, returns what to print.
func (c *cli) describePurge(ctx context.Context, purge *app.PurgePlan, dryRun bool) (purgeJSON, error) {
	erased := &backup.Manifest{Action: "purge", CreatedAt: time.Now()}
	for _, d := range purge.Sessions {
		erased.Sessions = append(erased.Sessions, d.Session)
		fate := "  deleted "
		if d.Expired() {
			fate = "  expired; backed up "
		}
		if !c.json {
			c.print(c.theme.Muted.Render(render.Line(d.ID)) + "  " + render.Cut(render.Line(d.Latest().Title), c.width-46-len(fate)) +
				c.theme.Muted.Render(fate+render.Ago(d.By.CreatedAt, time.Now())))
		}
	}
	described, err := c.changesJSON(ctx, erased)
	described[0].DryRun = dryRun
	ids := append(each(purge.Backups, func(c *backup.Change) string { return c.ID }), purge.Damaged...)
	return purgeJSON{changeJSON: described[0], Backups: ids, Forks: append([]app.Fork{}, purge.Forks...)}, err
}
