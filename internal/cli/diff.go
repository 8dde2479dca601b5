package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/changes"
	"ccs/internal/text"
	"ccs/internal/wording"
	"ccs/sessions"
)

type diffFlags struct {
	stat, content bool
	turns         string
	files         []string
}

type diffJSON struct {
	ID            string         `json:"id"`
	Agent         string         `json:"agent"`
	Root          string         `json:"root"`
	Files         []diffFileJSON `json:"files"`
	ShellCommands int            `json:"shellCommands"`
	RewoundEdits  int            `json:"rewoundEdits"`
}

type diffFileJSON struct {
	Path             string `json:"path"`
	Created          bool   `json:"created"`
	Added            int    `json:"added"`
	Removed          int    `json:"removed"`
	Turns            []int  `json:"turns"`
	Applies          bool   `json:"applies"`
	Outside          bool   `json:"outside"`
	ChangedElsewhere bool   `json:"changedElsewhere"`
	Patch            string `json:"patch,omitempty"`
}

type fileContentJSON struct {
	Path             string `json:"path"`
	Turn             int    `json:"turn"`
	Content          string `json:"content"`
	ChangedElsewhere bool   `json:"changedElsewhere"`
}

func (c *cli) diffCommand() *cobra.Command {
	var flags diffFlags
	cmd := &cobra.Command{
		Use: "diff [REF] [PATH...]", Short: "Show what a session changed, as a patch",
		RunE: c.run(func(ctx context.Context, args []string) error { return c.diff(ctx, args, flags) }),
	}
	cmd.Flags().BoolVar(&flags.stat, "stat", false, "only count the changed lines of each file")
	cmd.Flags().StringVar(&flags.turns, "turns", "", "only this `RANGE` of turns: 5, 3-7 or 3-")
	cmd.Flags().StringArrayVar(&flags.files, "file", nil, "only this file or folder, like a `PATH`")
	cmd.Flags().BoolVar(&flags.content, "content", false, "print the one file as the session left it")
	return cmd
}

func (c *cli) diff(ctx context.Context, args []string, flags diffFlags) error {
	if flags.stat && flags.content {
		return errors.New("give --stat or --content, not both")
	}
	turns, err := sessions.ParseTurnRange(flags.turns)
	if err != nil {
		return err
	}
	s, err := c.app.FindToOpen(ctx, c.caller, argOr(args, app.Current))
	if err != nil {
		return err
	}
	request := app.DiffRequest{Session: s, Paths: append(flags.files, args[min(1, len(args)):]...), Turns: turns}
	if flags.content {
		return c.printFileContent(ctx, request)
	}
	set, err := c.app.Diff(ctx, c.caller, request)
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printJSON(describeDiff(s, set, !flags.stat))
	case flags.stat && len(set.Files) > 0:
		c.print(wording.DiffStat(set, c.theme, c.width)...)
	default:
		c.printPatch(set)
	}
	for _, note := range wording.DiffNotes(set) {
		c.note("%s", note)
	}
	return nil
}

// printPatch gives a program the exact bytes, and a person colours.
func (c *cli) printPatch(set changes.Set) {
	for _, file := range set.Files {
		if !c.outIsTerminal {
			fmt.Fprint(c.out, file.Patch())
			continue
		}
		for _, line := range file.Lines() {
			c.print(wording.DiffLine(line, c.theme))
		}
	}
}

func (c *cli) printFileContent(ctx context.Context, request app.DiffRequest) error {
	content, err := c.app.FileContent(ctx, c.caller, request)
	switch {
	case err != nil:
		return err
	case c.json:
		return c.printJSON(fileContentJSON{
			Path: content.Path, Turn: content.Turn, Content: content.Text, ChangedElsewhere: content.ChangedLater,
		})
	case c.outIsTerminal:
		fmt.Fprint(c.out, text.Printable(content.Text))
	default:
		fmt.Fprint(c.out, content.Text)
	}
	if note := wording.ContentNote(content); note != "" {
		c.note("%s", note)
	}
	return nil
}

func describeDiff(s *sessions.Session, set changes.Set, withPatches bool) diffJSON {
	described := diffJSON{
		ID: s.ID, Agent: s.Agent(), Root: set.Root, Files: []diffFileJSON{}, ShellCommands: set.Commands, RewoundEdits: set.Rewound,
	}
	for _, file := range set.Files {
		entry := diffFileJSON{
			Path: file.Path, Created: file.Created, Added: file.Added, Removed: file.Removed, Turns: file.Turns,
			Applies: file.Applies(), Outside: file.Outside, ChangedElsewhere: file.ChangedElsewhere,
		}
		if withPatches {
			entry.Patch = file.Patch()
		}
		described.Files = append(described.Files, entry)
	}
	return described
}
