//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// agentsRows measures with as many sessions of each other agent as of Claude Code, against ripgrep over all of them.
func (b *bench) agentsRows() {
	data := b.corpus(b.sessions)
	codex := b.agentCorpus("codex", data)
	gemini := b.agentCorpus("gemini", data)
	home := filepath.Join(b.root, "home")
	remove(home, ".codex", ".gemini")
	check(os.Symlink(codex, filepath.Join(home, ".codex")))
	check(os.Symlink(gemini, filepath.Join(home, ".gemini")))
	defer remove(home, ".codex", ".gemini")
	defer remove(data, "ccs") // The other groups measure a cache that has only Claude Code's sessions.

	grep := baseline{name: "G", measure: b.measureProgram("rg", "-il", "absentword", filepath.Join(data, "projects"), codex, gemini)}
	row := func(name string, target float64, args ...string) {
		b.timeRow("All agents: "+name, b.measureCCS(data, append([]string{"--agent", "all"}, args...)...), grep, target)
	}
	defer func(each int) { b.sessions = each }(b.sessions)
	b.sessions *= 3 // The limit on memory goes by all the sessions.
	b.runCCS(data, "--agent", "all", "index")
	row("`ccs list`", 0.15, "list")
	row("`ccs search`, rare word", 0.3, "search", b.rareWord())
	row("`ccs search`, common word", 0.3, "search", "error")
	row("`ccs search`, question", 0.4, "search", "when did we fix that flaky websocket thing")
	row("`ccs search`, phrase", 0.5, "search", `"race condition"`)
	row("`ccs search --regex`, rare literal", 1, "search", "--regex", `close 10[0-9]{2}`)
}

// agentCorpus returns a data dir of another agent, with sessions in the projects of Claude Code's data dir.
func (b *bench) agentCorpus(agent, claudeData string) string {
	flags := []string{"-agent", agent, "-sessions", strconv.Itoa(b.sessions), "-workspace", filepath.Join(claudeData, "code")}
	return b.generate(fmt.Sprint(agent, b.sessions), flags...)
}
