package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ccs/internal/app"
	"ccs/internal/config"
	"ccs/internal/render"
	"ccs/internal/wording"
	"ccs/sessions/agents"
	"ccs/sessions/claude"
)

const mostCompletions = 200

// These say how many arguments a command takes.
const oneArg, severalArgs = false, true

// completer lists what could follow the typed start of an argument.
type completer func(a *app.App, cmd *cobra.Command, typed string) []cobra.Completion

// addCompletions gives each command the completions for the first argument in its usage line.
func (c *cli) addCompletions(root *cobra.Command) {
	_ = root.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(agents.Choices(), cobra.ShellCompDirectiveNoFileComp))
	for _, cmd := range root.Commands() {
		_, takes, _ := strings.Cut(cmd.Use, " ")
		takes = strings.TrimLeft(takes, "[({")
		switch {
		case cmd.Name() == "purge":
			cmd.ValidArgsFunction = c.completion(completeDeleted, severalArgs)
		case cmd.Name() == "restore":
			cmd.ValidArgsFunction = c.completion(func(a *app.App, cmd *cobra.Command, typed string) []cobra.Completion {
				return append(completeDeleted(a, cmd, typed), completeSessions(a, cmd, typed)...)
			}, oneArg)
		case strings.HasPrefix(takes, "REF"):
			cmd.ValidArgsFunction = c.completion(completeSessions, strings.HasPrefix(takes, "REF..."))
		case strings.HasPrefix(takes, "BACKUP"):
			cmd.ValidArgsFunction = c.completion(completeBackups, oneArg)
		case strings.HasPrefix(takes, "KEY"):
			cmd.ValidArgsFunction = completeSettings
		case !strings.HasPrefix(takes, "PATH") && !strings.HasPrefix(takes, "REMOTE") && cmd.Name() != "relink":
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		formats := cobra.FixedCompletions([]string{"md", "json", "html", "bundle"}, cobra.ShellCompDirectiveNoFileComp)
		_ = cmd.RegisterFlagCompletionFunc("format", formats) // It fails for the commands that have no such flag.
	}
}

func (c *cli) completion(complete completer, several bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		home, err := claude.FindHome(c.claudeDir)
		if err != nil || len(args) > 0 && !several {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		a := app.New(home)
		defer a.Close()
		_ = c.applyAgentFlag(a) // The command itself reports a bad name.
		found := complete(a, cmd, strings.NewReplacer(`\`, "", `"`, "").Replace(strings.TrimPrefix(typed, "'")))
		return found[:min(len(found), mostCompletions)], cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// offer gives a session's id and, once something is typed, its title. Shells differ in how they
// quote what they complete, and some expand it, so only harmless text is offered.
func offer(id, title, about, typed string) (found []cobra.Completion) {
	harmless := func(text string) bool {
		return !strings.ContainsAny(text, "$`\\\"'!;&|<>(){}*?~#") && text == render.Line(text)
	}
	description := strings.NewReplacer("$", "", "`", "").Replace(render.Cut(render.Line(title), 60) + " · " + about)
	if strings.HasPrefix(id, typed) && harmless(id) {
		found = append(found, cobra.CompletionWithDesc(id, description))
	}
	if typed != "" && strings.HasPrefix(strings.ToLower(title), strings.ToLower(typed)) && harmless(title) {
		found = append(found, cobra.CompletionWithDesc(title, about))
	}
	return found
}

func completeSessions(a *app.App, cmd *cobra.Command, typed string) (found []cobra.Completion) {
	snapshot, _ := a.ShownSessions(cmd.Context(), nil) // A shell has no place for an error.
	for _, s := range snapshot.Sessions {
		found = append(found, offer(s.ID, s.Title, render.Ago(s.LastActiveAt, time.Now()), typed)...)
		if len(found) >= mostCompletions {
			break
		}
	}
	return found
}

func completeDeleted(a *app.App, cmd *cobra.Command, typed string) (found []cobra.Completion) {
	deleted, _ := a.Deleted(cmd.Context())
	for _, d := range deleted {
		found = append(found, offer(d.ID, d.Latest().Title, "deleted", typed)...)
	}
	return found
}

func completeBackups(a *app.App, _ *cobra.Command, typed string) (found []cobra.Completion) {
	log, _ := a.Backups()
	for _, change := range log.Changes {
		if change.UndoneBy == nil && strings.HasPrefix(change.ShortID(), typed) {
			age := render.Ago(change.CreatedAt, time.Now())
			found = append(found, offer(change.ShortID(), wording.LoggedChange(change.Manifest), age, "")...)
		}
	}
	return found
}

func completeSettings(_ *cobra.Command, args []string, _ string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, s := range new(config.Config).Settings() {
		if len(args) == 0 {
			found = append(found, cobra.CompletionWithDesc(s.Key, s.Help))
		} else if slices.Equal(args, []string{s.Key}) {
			found = s.Choices
		}
	}
	return found, cobra.ShellCompDirectiveNoFileComp
}
