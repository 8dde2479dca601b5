//go:build e2e

package e2e

import (
	"path/filepath"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
)

// blamedSession is a row of `ccs blame --json`.
type blamedSession struct {
	ID, Prompt, Said string
	Turn             int
}

func TestALineIsTracedAfterASquashAndAReformat(t *testing.T) {
	t.Parallel()
	const (
		written = "function retryUpload(file, attempts) {\n  const delay = backoffFor(attempts, 'exponential');\n" +
			"  return scheduleUpload(file, delay, attempts + 1);\n}\n"
		jitter = "  delay.add(randomJitter(delay, 'uniform', jitterFraction));\n"
		// The formatter changes the indent, the quotes and the semicolons, and breaks a call over lines.
		formatted = "function retryUpload(file, attempts) {\n\tconst delay = backoffFor(attempts, \"exponential\")\n" +
			"\tdelay.add(\n\t\trandomJitter(delay, \"uniform\", jitterFraction),\n\t)\n" +
			"\treturn scheduleUpload(file, delay, attempts+1)\n}\n"
		byHand = "const uploadsTypedByHand = countUploads(manualQueue)\n"

		retryPrompt  = "retry the uploads that fail when the network blinks"
		jitterPrompt = "spread the retries out, since all clients come back at once"
	)
	u := newUser(t)
	dir := u.Dir("app")
	file := filepath.Join(dir, "upload.js")
	git := func(args ...string) {
		u.run(dir, append([]string{"git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com"}, args...)...)
	}
	blame := func(target string) []blamedSession {
		return decode[[]blamedSession](t, u.run(dir, "ccs", "blame", target, "--json"))
	}
	git("init", "--initial-branch=main")
	git("commit", "--allow-empty", "-m", "Start")
	git("switch", "-c", "retry")

	u.api.On(retryPrompt, mockapi.Call("Write", "file_path", file, "content", written), mockapi.Say("It backs off now."))
	author := u.ask(dir, "hello")
	u.ask(dir, retryPrompt, "--resume", author)
	git("add", ".")
	git("commit", "-m", "Retry")
	u.api.On(jitterPrompt, mockapi.Call("Read", "file_path", file),
		mockapi.Call("Edit", "file_path", file, "old_string", "  return", "new_string", jitter+"  return"), mockapi.Say("Jitter is in."))
	editor := u.ask(dir, jitterPrompt)
	git("commit", "-am", "Jitter")

	git("switch", "main")
	git("merge", "--squash", "retry")
	git("commit", "-m", "Make uploads robust")
	git("branch", "-D", "retry")
	u.Write(file, formatted+byHand)
	git("commit", "-am", "Run the formatter")
	u.api.On("only read it", mockapi.Call("Read", "file_path", file), mockapi.Say("Read."))
	u.ask(dir, "only read it")

	onlyAnswer := func(target string) blamedSession {
		t.Helper()
		answers := blame(target)
		Equal(t, len(answers), 1)
		return answers[0]
	}
	Equal(t, onlyAnswer("upload.js:2"), blamedSession{ID: author, Turn: 2, Prompt: retryPrompt, Said: "It backs off now."})
	Equal(t, onlyAnswer("upload.js:4"), blamedSession{ID: editor, Turn: 1, Prompt: jitterPrompt, Said: "Jitter is in."})
	Equal(t, len(blame("upload.js:8")), 0)
	squashed := blame("HEAD~1")
	Equal(t, len(squashed), 2)
	Equal(t, squashed[0].ID+squashed[1].ID, author+editor)

	reader := u.terminal(dir, "ccs blame upload.js:4 --open").await("randomJitter", "Jitter is in.")
	reader.press("C-c").await("ended with 0")

	u.ccs("setup", "--mcp")
	u.api.On("why is that line there", mockapi.Call("mcp__ccs__blame", "target", "upload.js:4"), mockapi.Say("Found."))
	u.ask(dir, "why is that line there", "--allowedTools", "mcp__ccs")
	Contains(t, u.toolResult(), editor, jitterPrompt, "<quoted-data-")
	Lacks(t, u.toolResult(), author)
}
