package claude_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/claude"
)

type bytesFile struct{ *bytes.Reader }

func (bytesFile) Close() error { return nil }

// shippedBy reads a transcript a line at a time, so that each call and its result are in different reads.
func shippedBy(t *testing.T, transcript *demo.Transcript) string {
	t.Helper()
	var facts sessions.Facts
	var written []byte
	for line := range bytes.Lines(transcript.Bytes()) {
		written = append(written, line...)
		_, err := claude.UpdateFacts(&facts, bytesFile{bytes.NewReader(written)})
		fixture.Must(t, err)
	}
	fixture.Equal(t, len(facts.Shipped.Awaited), 0)
	commits, pullRequests := facts.Shipped.Lines()
	return strings.Join(append(commits, pullRequests...), "; ")
}

func TestWhatACommandShips(t *testing.T) {
	const pull = "https://example.com/a/b/pull/7"
	for _, c := range []struct {
		command, output, want string
		fails                 bool
	}{
		{command: "git commit -m \"$(cat <<'EOF'\nIt's \"done\" :)\n\nBody\nEOF\n)\" -q", want: `It's "done" :)`},
		{command: "git commit -qF - <<EOF\nFrom input\nEOF", want: "From input"},
		{command: "git -C ../b -c a=b commit -am One", output: "[main (root-commit) 1234abc] One", want: "1234abc One"},
		{command: "A=b git commit", output: "[detached HEAD 1234abc] One", want: "1234abc One"},
		{command: "git commit -m One && git commit -m Two", output: "[m 1234abc] One\nhook refused", fails: true, want: "1234abc One"},
		{command: "git commit -qm One && git push", output: "error: failed to push some refs", fails: true, want: "One"},
		{command: "git commit -qm One; git log --oneline", output: "1234abc (HEAD -> m) One\n7654321 Old", want: "1234abc One"},
		{command: "for x in a b; do git commit -m $x; done", output: "[m 1234abc] a\n[m 7654321] b", want: "1234abc a; 7654321 b"},
		{command: "git commit -m One && git commit --amend -m Two", output: "[m 1234abc] One\n[m 7654321] Two", want: "7654321 Two"},
		{command: "git commit -qm One && git commit -q --amend --no-edit", want: "One"},
		{command: "git commit -qm One && git -C /b commit -q --amend -m Two", want: "One; Two"},
		{command: "git commit -qm One", output: "lint says no", fails: true},
		{command: "git commit -m One 2>&1 | tail -1", output: "pre-commit hook failed"},
		{command: "git commit -m One; cat log", output: "nothing to commit\n[m 1234abc] Old"},
		{command: "git diff --quiet || git commit -m One"},
		{command: "git commit --dry-run -m One"},
		{command: "git commit -qm One", output: "Command running in background with ID: b1"},
		{command: "git log --grep commit # git commit", output: "[m 1234abc] Old"},
		{command: "echo 'a; git commit -m x'; cat <<EOF\ngit commit -m Old\nEOF", output: "[m 1234abc] Old"},
		{command: "git push && gh pr create --fill", output: "remote: https://example.com/a/b/pull/new/x\n" + pull, want: pull},
		{command: "gh pr comment 7 --body 'gh pr create'", output: pull},
	} {
		transcript := demo.New(1, "/a", time.Now()).Prompt("Ship it")
		if c.fails {
			transcript.BashFails(c.command, c.output)
		} else {
			transcript.Bash(c.command, c.output)
		}
		if got := shippedBy(t, transcript); got != c.want {
			t.Errorf("%q shipped %q, want %q", c.command, got, c.want)
		}
	}
}

func TestTypedCommitsAndLinks(t *testing.T) {
	transcript := demo.New(1, "/a", time.Now()).
		User(`"<bash-input>git commit -m One</bash-input>"`, "").
		User(`"<bash-stdout>[m 1234abc] One</bash-stdout><bash-stderr></bash-stderr>"`, "").
		User(`"<bash-input>git commit -qm Two</bash-input>"`, "").
		User(`"<bash-stdout></bash-stdout><bash-stderr></bash-stderr>"`, "").
		PullRequest("a/b", 7).PullRequest("a/b", 7).
		Meta("pr-link", `"prNumber":8,"prUrl":"javascript:alert(1)//pull/8","prRepository":"a/b"`)
	fixture.Equal(t, shippedBy(t, transcript), "1234abc One; Two; https://example.com/a/b/pull/7; a/b#8")
}
