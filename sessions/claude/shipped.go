package claude

import (
	"slices"
	"strings"

	"ccs/internal/text"
	"ccs/sessions"
)

// Every record of a first scan passes through here, so each function starts with a test that rules nearly all of them out.

// awaitShipping notes the shell commands of a reply that may commit or open a pull request.
func (f factsReader) awaitShipping(line sessions.Line, r *Record) {
	r.message.eachBlock(func(b block) {
		if b.kind == "tool_use" && b.name == `"Bash"` && b.id.Text() != "" && sessions.MayShip(string(b.input)) {
			if command := b.input.Get("command"); sessions.MayShip(string(command)) {
				f.await(line, r, b.id.Text(), command.Text())
			}
		}
	})
}

func (f factsReader) await(line sessions.Line, r *Record, callID, script string) {
	command := sessions.AwaitedCommand{
		CallID: callID, Command: script, Dir: r.cwd.Text(), Branch: f.Branch,
		Time: f.LastActive, Offset: line.Offset, Inherited: r.isInherited(),
	}
	if at := r.Time(); !at.IsZero() {
		command.Time = at.UnixMilli()
	}
	f.Shipped.Await(command)
}

// addShippingResults reads the results of the awaited commands.
func (f factsReader) addShippingResults(r *Record) {
	isMentioned := func(c sessions.AwaitedCommand) bool {
		return c.CallID != "" && strings.Contains(string(r.message.raw), c.CallID)
	}
	if !slices.ContainsFunc(f.Shipped.Awaited, isMentioned) {
		return
	}
	r.message.eachBlock(func(b block) {
		if b.kind != "tool_result" {
			return
		}
		command, found := f.Shipped.Forget(b.id.Text())
		output := strings.Join(textsOf(b.content), "\n")
		if !found || strings.HasPrefix(output, "Command running in background") || r.toolResult.Get("backgroundTaskId") != "" {
			return
		}
		if strings.HasPrefix(output, persistedTag) { // The text has only the start of a long output.
			output += "\n" + r.toolResult.Get("stdout").Text()
		}
		status := sessions.ExitSucceeded
		if b.failed || r.toolResult.Get("interrupted") == "true" {
			status = sessions.ExitFailed
		}
		f.Shipped.AddOutcome(command, output, status)
	})
}

// addTypedShipping follows a shell command that the user typed with "!". Its output is in the next message.
func (f factsReader) addTypedShipping(line sessions.Line, r *Record, m sessions.Message) {
	switch m.Kind {
	case sessions.Command:
		f.Shipped.Forget("")
		if script, isShell := strings.CutPrefix(m.Text, "!"); isShell && sessions.MayShip(script) {
			f.await(line, r, "", script)
		}
	case sessions.Prompt, sessions.Notice:
		f.Shipped.Forget("")
	}
}

// addTypedResult reads the output of such a command, which may be empty.
func (f factsReader) addTypedResult(r *Record) {
	if len(f.Shipped.Awaited) == 0 {
		return
	}
	for _, content := range textsOf(r.message.content) {
		if !strings.Contains(content, "<bash-stdout>") && !strings.Contains(content, "<bash-stderr>") {
			continue
		}
		if command, found := f.Shipped.Forget(""); found {
			f.Shipped.AddOutcome(command, inTag(content, "bash-stdout")+"\n"+inTag(content, "bash-stderr"), sessions.ExitUnknown)
		}
	}
}

// addPullRequestLink reads a pr-link record. An address that is not a pull request's is dropped, so none is ever linked to.
func (f factsReader) addPullRequestLink(r *Record) {
	const longestName = 200
	pull, isURL := sessions.ParsePullRequestURL(r.raw.Get("prUrl").Text())
	if !isURL {
		pull.Number = r.raw.Get("prNumber").Count()
		pull.Repository = text.OneLine(r.raw.Get("prRepository").Text(), longestName)
	}
	if pull.Number > 0 {
		f.Shipped.AddPullRequest(pull)
	}
}
