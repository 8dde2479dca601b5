//go:build linux

package main

import (
	"os"
	"path/filepath"
)

type group struct {
	name string
	run  func()
}

func (b *bench) groups() []group {
	return []group{{"list", b.listing}, {"tui", b.terminalApp}}
}

// usage is ccusage, the fastest peer that parses everything.
func (b *bench) usage(data string) baseline {
	return baseline{"U", func() sample {
		cmd := b.prepare(b.ccusage, "claude", "daily", "--offline", "--json")
		cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+data)
		return timed(cmd)
	}}
}

func (b *bench) grep(data string) baseline {
	return baseline{"G", b.command("rg", "-il", "absentword", filepath.Join(data, "projects"))}
}

func without(data string, names ...string) func() {
	return func() {
		for _, name := range names {
			check(os.RemoveAll(filepath.Join(data, name)))
		}
	}
}

func (b *bench) listing() {
	data := b.corpus(b.sessions)
	b.row("`ccs --json`, no cache", b.run(data, "--json").after(without(data, "ccs")), b.usage(data), 0.5)
	b.row("`ccs list`", b.run(data, "list"), b.grep(data), 0.2)
	b.row("`ccs --json`", b.run(data, "--json"), b.grep(data), 0)
}

func (b *bench) terminalApp() {
	data := b.corpus(b.sessions)
	b.row("TUI first rows, no cache", b.firstRows(data).after(without(data, "ccs")), b.grep(data), 2)
	b.run(data, "--json")()
	b.row("TUI first rows", b.firstRows(data), b.grep(data), 0.5)
}
