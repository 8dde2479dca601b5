package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/mover"
)

type purgeOptions struct {
	backups, yes, dryRun bool
	age                  string
}

type forkJSON struct {
	app.Fork
	Agent string `json:"agent"`
}

type purgeJSON struct {
	changeJSON
	Backups []string   `json:"backups"`
	Forks   []forkJSON `json:"forks"`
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

// planPurge finds what the arguments name. With none, that is every deleted session, which is then only listed.
func (c *cli) planPurge(ctx context.Context, refs []string, o purgeOptions) (*app.PurgePlan, error) {
	switch {
	case o.backups && len(refs) > 0, !o.backups && o.age != "":
		return nil, usagef("give either deleted sessions, or --backups with an optional --older-than")
	case o.backups:
		return c.app.PlanOldBackupPurge(ctx, o.age)
	case len(refs) > 0:
		return c.app.PlanPurge(ctx, c.caller, refs)
	}
	deleted, err := c.app.Deleted(ctx)
	return &app.PurgePlan{Sessions: deleted}, err
}

func (c *cli) purge(ctx context.Context, refs []string, o purgeOptions) error {
	purge, err := c.planPurge(ctx, refs, o)
	if err != nil {
		return err
	}
	listing := len(refs) == 0 && !o.backups
	erasing := !listing && !o.dryRun && !purge.Empty()
	// The sessions are described first, since nothing is known of them afterwards.
	result, err := c.purgeJSON(ctx, purge)
	if err != nil {
		return err
	}
	result.DryRun = !erasing
	if !c.json {
		c.printDeleted(purge.Sessions)
	}
	for _, warning := range wording.PurgeWarnings(purge) {
		c.note("%s", warning)
	}
	if erasing {
		if err := c.erase(ctx, purge, o); err != nil {
			return err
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

// erase asks for agreement, and carries a purge out.
func (c *cli) erase(ctx context.Context, purge *app.PurgePlan, o purgeOptions) error {
	object := wording.PurgeObject(purge)
	agreed := o.yes || c.confirm(ctx, "Erase "+object+" for good?")
	if !agreed {
		return errors.New("nothing was erased; --yes erases " + object + " without asking")
	}
	warned := wording.PurgeWarnings(purge)
	if err := c.app.Purge(ctx, purge); err != nil {
		return err
	}
	// The purge may have come upon more that it cannot erase.
	for _, warning := range wording.PurgeWarnings(purge) {
		if !slices.Contains(warned, warning) {
			c.note("%s", warning)
		}
	}
	return nil
}

func (c *cli) printDeleted(list []backup.BackedUpSession) {
	const idAndAgeWidth = 46
	for _, deleted := range list {
		fate := "  deleted "
		if deleted.Expired() {
			fate = "  expired; backed up "
		}
		id := c.theme.Muted.Render(render.Line(deleted.ID))
		title := render.Cut(render.Line(deleted.Latest().Title), c.width-idAndAgeWidth-len(fate))
		c.print(id + "  " + title + c.theme.Muted.Render(fate+render.Ago(deleted.By.CreatedAt, time.Now())))
	}
}

func (c *cli) purgeJSON(ctx context.Context, purge *app.PurgePlan) (purgeJSON, error) {
	// A purge leaves no backup. This manifest is only made up, so that the JSON has the shape of any other change.
	erased := &backup.Manifest{Action: "purge", CreatedAt: time.Now()}
	for _, deleted := range purge.Sessions {
		erased.Sessions = append(erased.Sessions, deleted.Session)
	}
	described, err := c.changesJSON(ctx, erased)
	if err != nil {
		return purgeJSON{}, err
	}
	ids := each(purge.Backups, func(change *backup.Change) string { return change.ID })
	forks := each(purge.Forks, func(fork app.Fork) forkJSON { return forkJSON{Fork: fork, Agent: alterableAgent()} })
	return purgeJSON{changeJSON: described[0], Backups: append(ids, purge.Damaged...), Forks: forks}, nil
}
