//go:build linux

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ccs/demo"
	"ccs/sessions/claude"
)

type group struct {
	name string
	run  func()
}

func (b *bench) groups() []group {
	return []group{
		{"list", b.listing}, {"tui", b.terminalApp}, {"search", b.searching}, {"import", b.importing}, {"move", b.moving},
		{"read", b.reading}, {"hooks", b.hooks}, {"web", b.web}, {"sync", b.syncing}, {"tour", b.tour},
	}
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
	b.row("`ccs show`", b.run(data, "show", "5"), baseline{"list", b.run(data, "list")}, 1.5)
	b.row("`ccs --json`", b.run(data, "--json"), b.grep(data), 0)
}

func (b *bench) terminalApp() {
	data := b.corpus(b.sessions)
	b.row("TUI first rows, no cache", b.firstRows(data).after(without(data, "ccs")), b.grep(data), 2)
	b.run(data, "--json")()
	b.row("TUI first rows", b.firstRows(data), b.grep(data), 0.5)
}

// copying is the least that a safe move must do: copy, sync and hash.
func (b *bench) copying(data string) baseline {
	script := `cp -r "$0/projects" "$0/copy" && sync && find "$0/copy" -type f -exec openssl dgst -sha256 {} +`
	return baseline{"cp, sync, sha256", b.command("sh", "-c", script, data).after(func() {
		without(data, "copy")()
		b.command("sync")()
	})}
}

// moveAndBack times a move of the newest sessions, and then takes it back.
func (b *bench) moveAndBack(data string, count int) work {
	return func() sample {
		defer b.command("sync")()
		defer without(data, "backups", "copy")()
		defer b.run(data, "undo")()
		b.run(data, "--json")()
		args := []string{"move", "--to", b.root}
		for row := range count {
			args = append(args, strconv.Itoa(row))
		}
		return b.run(data, args...)()
	}
}

func (b *bench) moving() {
	b.row("Move of a 1 GB session", b.moveAndBack(b.oneGigabyte(), 1), b.copying(b.oneGigabyte()), 2)
	for _, count := range []int{100, 1000} {
		b.row(fmt.Sprintf("Move of %d sessions", count), b.moveAndBack(b.corpus(count), count), b.copying(b.corpus(count)), 0)
	}
}

func (b *bench) reading() {
	data := b.oneGigabyte()
	b.run(data, "--json")()
	b.row("Reader, first page of 1 GB", b.keyToText(data, "v", " · 0%"), b.grep(data), 0)
	b.row("`ccs show`, 1 GB session", b.run(data, "show", "0"), baseline{"list", b.run(data, "list")}, 1.5)
	b.row("`ccs export` of 1 GB", b.run(data, "export", "0"), b.usage(data), 0)
}

func (b *bench) searching() {
	data := b.corpus(b.sessions)
	b.row("`ccs index`, no cache", b.run(data, "index").after(without(data, "ccs")), b.usage(data), 2.5)
	b.share("Cache size", filepath.Join(data, "ccs", "cache"), "transcripts", filepath.Join(data, "projects"), 0.05)
	for _, query := range [][2]string{
		{"absent word", "absentword"}, {"rare word", "brinclor"}, {"common word", "error"}, {"phrase", `"return err"`},
		{"five words", "flaky websocket retry timeout handler"}, {"question", "when did we fix that flaky websocket thing"},
	} {
		b.row("`ccs search`, "+query[0], b.run(data, "search", query[1]), b.grep(data), 0.3)
	}
	b.row("`ccs search --regex`", b.run(data, "search", "--regex", `absent\w+`), b.grep(data), 0)
	b.row("`ccs stats`", b.run(data, "stats"), b.usage(data), 0.05)
}

func (b *bench) importing() {
	data := b.corpus(b.sessions)
	packed := filepath.Join(data, "all.tar.zst")
	defer without(data, "ccs/archive", "all.tar.zst")()
	tar := baseline{"tar and zstd", b.command("sh", "-c", `tar -C "$0" -c projects | zstd -qf -T0 -o "$1"`, data, packed).after(func() { b.command("sync")() })}
	b.row("`ccs import`, first", b.run(data, "import").after(func() {
		without(data, "ccs/archive")()
		b.run(data, "list")()
		b.command("sync")()
	}), tar, 1.4)
	b.share("Archive size", filepath.Join(data, "ccs", "archive"), "tar and zstd", packed, 1.15)
	time.Sleep(3 * time.Second) // Until the folder has settled, its files are checked one by one.
	b.row("`ccs import`, second", b.run(data, "import"), baseline{"list", b.run(data, "list")}, 2)
	b.row("`ccs list`, all saved", b.run(data, "list"), b.grep(data), 0.2)
}

// hooks times how long the client is held: until the hook has exited and closed its output.
func (b *bench) hooks() {
	small := filepath.Join(b.root, "tiny")
	without(small, "")()
	check(demo.New(1, "/code/app", time.Now()).Prompt("Hello").Write(claude.Home{Dir: small}))
	for _, size := range [][2]string{{"1 KB", small}, {"1 GB", b.oneGigabyte()}} {
		data := size[1]
		b.run(data, "setup")()
		transcript := must(filepath.Glob(filepath.Join(data, "projects", "*", "*.jsonl")))[0]
		id := strings.TrimSuffix(filepath.Base(transcript), ".jsonl")
		for _, event := range []string{"SessionStart", "Stop", "PreCompact", "SessionEnd"} {
			payload := fmt.Sprintf(`{"hook_event_name":%q,"source":"startup","session_id":%q,"transcript_path":%q,"cwd":"/"}`, event, id, transcript)
			b.row("Hook "+event+", "+size[0], func() sample {
				cmd := b.prepare(b.ccs, "--claude-dir", data, "hook", "--plugin")
				cmd.Stdin, cmd.Stdout = strings.NewReader(payload), io.Discard
				defer time.Sleep(300 * time.Millisecond) // Its worker should not slow the baseline.
				return timed(cmd)
			}, baseline{"--version", b.command(b.ccs, "--version")}, 2)
		}
		time.Sleep(2 * time.Second)
		without(data, "ccs/archive", "ccs/notes", "ccs/config.toml", "skills")()
	}
}
