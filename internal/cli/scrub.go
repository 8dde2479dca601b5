package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/mover"
)

type scrubOptions struct {
	stdin, again, yes bool
	change            app.ChangeOptions
}

func (c *cli) scrubCommand() *cobra.Command {
	var o scrubOptions
	cmd := &cobra.Command{
		Use: "scrub FINGERPRINT... | --stdin | --again", Short: "Replace a secret with a marker in every copy, for good",
		Long: "Replace the secrets that `ccs secrets` lists, or any text, with a marker in every session, archive and backup.\n" +
			"This cannot be undone. A secret that has leaked must still be rotated.",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              c.run(func(ctx context.Context, fingerprints []string) error { return c.scrub(ctx, fingerprints, o) }),
	}
	cmd.Flags().BoolVar(&o.stdin, "stdin", false, "read the text from standard input; a terminal does not show it")
	cmd.Flags().BoolVar(&o.again, "again", false, "scrub what is left of the texts that were scrubbed before, here or on another machine")
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&o.change.DryRun, "dry-run", false, "say what would be scrubbed, and change nothing")
	cmd.Flags().BoolVar(&o.change.AssumeStopped, "assume-stopped", false, "take a session for stopped if its process cannot be checked")
	return cmd
}

func (c *cli) scrub(ctx context.Context, fingerprints []string, o scrubOptions) (err error) {
	if o.again && (o.stdin || len(fingerprints) > 0) {
		return usagef("--again goes with neither fingerprints nor --stdin")
	}
	if !o.again && o.stdin == (len(fingerprints) > 0) {
		return usagef("give either fingerprints from `ccs secrets`, or --stdin and the text on standard input")
	}
	request := app.ScrubRequest{Fingerprints: fingerprints, Again: o.again}
	if o.stdin {
		request.Text, err = c.readSecretText(ctx)
		if err != nil {
			return err
		}
	}
	var warned []string
	if !o.yes && !o.change.DryRun {
		warned, err = c.agreeToScrub(ctx, request, o.change)
		if err != nil {
			return err
		}
	}
	report, finish := c.progress("Scrubbing")
	o.change.Progress = report
	result, err := c.app.Scrub(ctx, request, o.change)
	finish()
	if err != nil {
		return err
	}
	for _, warning := range wording.ScrubWarnings(result) {
		if !slices.Contains(warned, warning) {
			c.note("%s", warning)
		}
	}
	if c.json {
		return c.printJSON(scrubJSON{Scrubbed: result, Sessions: each(result.Sessions, newScrubbedSessionJSON)})
	}
	for _, line := range c.scrubbedLines(result) {
		c.print(line)
	}
	c.print(wording.ScrubOutcome(result))
	return nil
}

type scrubJSON struct {
	*app.Scrubbed
	Sessions []scrubbedSessionJSON `json:"sessions"`
}

type scrubbedSessionJSON struct {
	mover.ScrubbedSession
	Agent string `json:"agent"`
}

func newScrubbedSessionJSON(s mover.ScrubbedSession) scrubbedSessionJSON {
	return scrubbedSessionJSON{ScrubbedSession: s, Agent: alterableAgent()}
}

// scrubbedLines lists the sessions of a scrub and, in a dry run, its files.
func (c *cli) scrubbedLines(result *app.Scrubbed) (lines []string) {
	for _, session := range result.Sessions {
		lines = append(lines, render.Cut(render.Line(session.ID)+"  "+render.Line(session.Title), c.width))
	}
	if result.DryRun {
		for _, name := range result.Files {
			lines = append(lines, "  "+render.Line(name))
		}
	}
	return lines
}

// agreeToScrub shows what a scrub would do, and asks. It returns the warnings that it gave.
func (c *cli) agreeToScrub(ctx context.Context, request app.ScrubRequest, options app.ChangeOptions) (warned []string, err error) {
	options.DryRun = true
	planned, err := c.app.Scrub(ctx, request, options)
	if err != nil {
		return nil, err
	}
	warned = wording.ScrubWarnings(planned)
	for _, line := range slices.Concat(c.scrubbedLines(planned), warned) {
		c.note("%s", line)
	}
	object := wording.ScrubObject(planned)
	question := "Scrub " + object + " for good?"
	refusal := "nothing was scrubbed; --yes scrubs " + object + " without asking"
	if len(planned.Files) == 0 {
		c.note("%s.", wording.ScrubOutcome(planned))
		question = "Keep it out of later saves and syncs all the same?"
		refusal = "nothing was scrubbed; --yes keeps the text out of later saves and syncs all the same"
	}
	if !c.confirm(ctx, question) {
		return nil, errors.New(refusal)
	}
	return warned, nil
}

// readSecretText reads all of standard input. At a terminal it does so without echo.
func (c *cli) readSecretText(ctx context.Context) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(os.Stdin, 2*app.LongestScrub)) }
	if c.inIsTerminal {
		c.note("Type or paste the text, which is not shown. Then press Ctrl+D.")
		state, err := term.MakeRaw(os.Stdin.Fd())
		if err != nil {
			return "", fmt.Errorf("the terminal would show the text: %w", err)
		}
		defer term.Restore(os.Stdin.Fd(), state) //nolint:errcheck // It fails only if the terminal is gone.
		read = func() ([]byte, error) { return readKeys(bufio.NewReader(os.Stdin)) }
	}
	type result struct {
		text []byte
		err  error
	}
	done := make(chan result, 1)
	go func() {
		text, err := read()
		done <- result{text: text, err: err}
	}()
	select {
	case r := <-done:
		return string(r.text), r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// readKeys reads from a raw terminal up to Ctrl+D. Enter does not end the text, because the rest
// of a pasted key would then go to the shell, and into its history.
func readKeys(keys io.RuneReader) ([]byte, error) {
	const ctrlC, ctrlD, ctrlU, backspace, del = 0x03, 0x04, 0x15, 0x08, 0x7f
	var typed []rune
	for {
		key, _, err := keys.ReadRune()
		if err != nil {
			return nil, err
		}
		switch key {
		case ctrlC:
			return nil, context.Canceled
		case ctrlD:
			return []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(typed))), nil
		case ctrlU:
			typed = nil
		case backspace, del:
			typed = typed[:max(0, len(typed)-1)]
		default:
			typed = append(typed, key)
		}
	}
}
