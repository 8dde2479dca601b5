package cli

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

func (c *cli) statusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Print one line on the running sessions, for a status bar or a prompt", Args: cobra.NoArgs}
	cmd.RunE = c.run(func(ctx context.Context, _ []string) error {
		status, err := c.status(ctx)
		if err != nil {
			return err
		}
		if c.json {
			return c.printJSON(describeStatus(status))
		}
		line := statusLine(status)
		if line == "" && c.outIsTerminal {
			line = "No session is running."
		}
		c.print(line)
		return nil
	})
	return cmd
}

// statusLine is empty when no session is running, so that it takes no room in a status bar.
func statusLine(status app.Status) string {
	var parts []string
	add := func(count int, words string) {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", words))
		}
	}
	add(len(status.Waiting), "waiting")
	if len(status.Waiting) > 0 {
		if name := inertName(status.Waiting[0].Name); name != "" {
			parts[0] += ": " + name
		}
	}
	add(status.Busy, "busy")
	add(status.Idle, "idle")
	add(status.Unknown, "unknown")
	return strings.Join(parts, " · ")
}

// inertName shortens a session's name, and drops each character that tmux or a shell's prompt could act on, such as #, % and $.
// They cannot be escaped instead, since each of those programs has its own way.
func inertName(name string) string {
	const longest = 30
	inert := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || strings.ContainsRune("-_.,:/+", r) {
			return r
		}
		return ' '
	}, text.Printable(name))
	return text.OneLine(inert, longest)
}

type statusJSON struct {
	Waiting  int           `json:"waiting"`
	Busy     int           `json:"busy"`
	Idle     int           `json:"idle"`
	Unknown  int           `json:"unknown"`
	Sessions []waitingJSON `json:"sessions"`
}

// status goes by --agent and not by the setting, since a status bar asks all the time and other agents take a whole listing.
func (c *cli) status(ctx context.Context) (app.Status, error) {
	if c.agents == nil {
		return c.app.Status(), nil
	}
	return c.app.StatusOfShown(ctx)
}

type waitingJSON struct {
	ID         string    `json:"id"`
	Agent      string    `json:"agent"`
	Title      string    `json:"title"`
	WaitingFor string    `json:"waitingFor"`
	Since      time.Time `json:"since,omitzero"`
}

func describeStatus(status app.Status) statusJSON {
	waiting := []waitingJSON{}
	for _, client := range status.Waiting {
		wait := client.Process.Wait
		waiting = append(waiting, waitingJSON{
			ID: client.Session, Agent: claude.Format.Name(), Title: client.Name, WaitingFor: wait.For, Since: wait.Since.UTC(),
		})
	}
	return statusJSON{Waiting: len(waiting), Busy: status.Busy, Idle: status.Idle, Unknown: status.Unknown, Sessions: waiting}
}

func (c *cli) doneCommand() *cobra.Command {
	var options app.ChangeOptions
	var remove bool
	cmd := &cobra.Command{Use: "done [REF...]", Short: "Mark a waiting or unfinished session as done, until it goes on"}
	cmd.RunE = c.run(func(ctx context.Context, refs []string) error {
		list, err := c.app.MarkDealtWith(ctx, c.caller, orCurrent(refs), !remove, options)
		if err != nil {
			return err
		}
		if c.json {
			return c.printJSON(c.plainChange("done", options, list))
		}
		state := "done, until it goes on"
		if remove {
			state = "not done"
		}
		for _, s := range list {
			c.print("“" + render.Line(s.Title) + "”: " + state)
		}
		if options.DryRun {
			c.note("That is how it would be; nothing was changed.")
		}
		return nil
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "take the mark off")
	dryRunFlag(cmd, &options)
	return cmd
}
