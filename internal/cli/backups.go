package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"ccs/backup"
	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
)

func (c *cli) undoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "undo [BACKUP]", Short: "Take a change back", Args: cobra.MaximumNArgs(1),
		Long: "Take a change back; by default, the latest that still stands, so repeating it walks back.\n" +
			"Naming an undo redoes what it took back.",
	}
	return c.changeCommand(cmd, func(ctx context.Context, args []string, options app.ChangeOptions) (*app.Change, error) {
		if len(args) == 1 && args[0] == "" {
			return nil, usagef("the backup's name is empty")
		}
		change, err := c.app.Undo(ctx, argOr(args, ""), options)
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
		manifests := each(log.Changes, func(change *backup.Change) *backup.Manifest { return change.Manifest })
		described, err := c.changesJSON(ctx, manifests...)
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
		id := c.theme.Accent.Render(change.ShortID())
		c.print(fmt.Sprintf("%s  %4s  %6s  %s", id, render.Age(change.CreatedAt, time.Now()), render.Size(change.Bytes()), line))
	}
	c.note("\n%s, %s in all. `ccs undo NAME` takes one back; `ccs purge --backups` frees the room.",
		render.Count(len(log.Changes), "backup"), render.Size(log.Bytes()))
	return nil
}
