package cli

import (
	"context"

	"ccs/internal/app"
	"ccs/internal/wording"
	"ccs/sessions"
)

// carryJSON is what a resume in a copy would write.
type carryJSON struct {
	Agent         string `json:"agent"`
	Turns         int    `json:"turns"`
	TurnsLeftOut  int    `json:"turnsLeftOut"`
	SecretsMasked int    `json:"secretsMasked"`
}

// resumeInCopy continues a conversation in a new session of the agent that --in names.
func (c *cli) resumeInCopy(ctx context.Context, s *sessions.Session, options app.ResumeOptions, flags resumeOptions) error {
	dryRun := flags.printOnly || c.json
	carried, err := c.app.Carry(ctx, s, flags.in, options, app.ChangeOptions{DryRun: dryRun})
	if err != nil {
		return err
	}
	c.note("%s", wording.Carry(s, carried))
	command := carried.Command
	if !dryRun {
		c.note("The new session is %s.", carried.ID)
		return c.exec(command)
	}
	for _, note := range command.Notes {
		c.note("ccs: %s", note)
	}
	c.note("Nothing is written until this command runs:")
	if !c.json {
		return c.printCommand(s, command)
	}
	plan := &carryJSON{Agent: carried.Client.Name(), Turns: carried.Turns, TurnsLeftOut: carried.LeftOut, SecretsMasked: carried.Masked}
	return c.printJSON(commandJSON{Command: command.String(), Args: command.Args, Session: c.sessionJSON(s), Carry: plan})
}
