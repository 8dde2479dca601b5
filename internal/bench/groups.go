//go:build linux

package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ccs/demo"
	"ccs/sessions/claude"
)

// group is a set of rows that -only can select.
type group struct {
	name string
	run  func()
}

func (b *bench) groups() []group {
	return []group{
		{name: "list", run: b.listRows},
		{name: "status", run: b.statusRows},
		{name: "tui", run: b.tuiRows},
		{name: "index", run: b.indexRows},
		{name: "search", run: b.searchRows},
		{name: "regex", run: b.regexRows},
		{name: "agents", run: b.agentsRows},
		{name: "secrets", run: b.secretsRows},
		{name: "export", run: b.exportRows},
		{name: "blame", run: b.blameRows},
		{name: "import", run: b.importRows},
		{name: "move", run: b.moveRows},
		{name: "read", run: b.readRows},
		{name: "hooks", run: b.hookRows},
		{name: "web", run: b.webRows},
		{name: "mcp", run: b.mcpRows},
		{name: "sync", run: b.syncRows},
		{name: "tour", run: b.tour},
		{name: "long", run: b.longLinesTour},
	}
}

// settleTime is long enough for ccs to trust a changed folder's modification time. Until then it checks each file in the folder.
const settleTime = 3 * time.Second

// ccusageBaseline is the fastest peer that parses everything.
func (b *bench) ccusageBaseline(data string) baseline {
	return baseline{name: "U", measure: func() sample {
		cmd := b.command(b.ccusage, "claude", "daily", "--offline", "--json")
		cmd.Env = append(cmd.Env, "CLAUDE_CONFIG_DIR="+data)
		return timeCommand(cmd)
	}}
}

// grepBaseline reads every transcript, and parses nothing.
func (b *bench) grepBaseline(data string) baseline {
	return baseline{name: "G", measure: b.measureProgram("rg", "-il", "absentword", filepath.Join(data, "projects"))}
}

// ccsBaseline is another command of ccs.
func (b *bench) ccsBaseline(data string, args ...string) baseline {
	return baseline{name: args[0], measure: b.measureCCS(data, args...)}
}

// copyBaseline is the least that a safe move must do: copy, sync and hash.
func (b *bench) copyBaseline(data string) baseline {
	const script = `cp -r "$0/projects" "$0/copy" && sync && find "$0/copy" -type f -exec openssl dgst -sha256 {} +`
	measure := b.measureProgram("sh", "-c", script, data).withSetup(func() {
		remove(data, "copy")
		b.flushDisk()
	})
	return baseline{name: "cp, sync, sha256", measure: measure}
}

// withoutCache deletes ccs's folder in the data dir before each run.
func withoutCache(data string, measure measurement) measurement {
	return measure.withSetup(func() { remove(data, "ccs") })
}

func (b *bench) listRows() {
	data := b.mainCorpus()
	b.timeRow("`ccs --json`, no cache", withoutCache(data, b.measureCCS(data, "--json")), b.ccusageBaseline(data), 0.3)
	b.timeRow("`ccs list`", b.measureCCS(data, "list"), b.grepBaseline(data), 0.15)
	b.timeRow("`ccs show`", b.measureCCS(data, "show", "5"), b.ccsBaseline(data, "list"), 1.5)
	b.timeRow("`ccs --json`", b.measureCCS(data, "--json"), b.grepBaseline(data), noTarget)
}

// statusRows measures with ten clients in the registry. This process stands in for each of them.
func (b *bench) statusRows() {
	const clients = 10
	data := b.mainCorpus()
	check(os.MkdirAll(filepath.Join(data, "sessions"), 0o700))
	defer remove(data, "sessions")
	for i := range clients {
		state := []string{"waiting", "busy", "idle"}[i%3]
		entry := fmt.Sprintf(`{"pid":%d,"sessionId":"session-%d","name":"Task %d","status":%q}`, os.Getpid(), i, i, state)
		check(os.WriteFile(filepath.Join(data, "sessions", fmt.Sprint(i+1, ".json")), []byte(entry), 0o600))
	}
	version := baseline{name: "--version", measure: b.measureProgram(b.ccs, "--version")}
	b.timeRow("`ccs status`, ten running", b.measureCCS(data, "status"), version, 2)
}

func (b *bench) tuiRows() {
	data := b.mainCorpus()
	b.timeRow("TUI first rows, no cache", withoutCache(data, b.measureFirstRows(data)), b.grepBaseline(data), 1)
	b.fillCache(data)
	b.timeRow("TUI first rows", b.measureFirstRows(data), b.grepBaseline(data), 0.4)
}

func (b *bench) fillCache(data string) { b.runCCS(data, "--json") }

// measureMove measures a move of every session that has a transcript, and undoes it after each run.
func (b *bench) measureMove(data string) measurement {
	args := []string{"move", "--to", b.root}
	for _, transcript := range must(filepath.Glob(filepath.Join(data, "projects", "*", "*-*-*-*-*.jsonl"))) {
		args = append(args, strings.TrimSuffix(filepath.Base(transcript), ".jsonl"))
	}
	return func() sample {
		b.fillCache(data)
		move := b.runCCS(data, args...)
		b.runCCS(data, "undo")
		remove(data, "backups", "copy")
		b.flushDisk()
		return move
	}
}

func (b *bench) moveRows() {
	huge := b.oneGigabyte()
	b.timeRow("Move of a 1 GB session", b.measureMove(huge), b.copyBaseline(huge), 2)
	hundred := b.corpus(100)
	b.timeRow("Move of 100 sessions", b.measureMove(hundred), b.copyBaseline(hundred), noTarget)
	thousand := b.corpus(1000)
	b.timeRow("Move of 1000 sessions", b.measureMove(thousand), b.copyBaseline(thousand), 2)
}

func (b *bench) readRows() {
	data := b.oneGigabyte()
	b.fillCache(data)
	b.timeRow("Reader, first page of 1 GB", b.measureKey(data, "v", " · 0%"), b.grepBaseline(data), noTarget)
	b.timeRow("`ccs show`, 1 GB session", b.measureCCS(data, "show", "0"), b.ccsBaseline(data, "list"), 1.5)
	b.timeRow("`ccs export` of 1 GB", b.measureCCS(data, "export", "0"), b.ccusageBaseline(data), noTarget)
}

func (b *bench) indexRows() {
	data := b.mainCorpus()
	b.timeRow("`ccs index`, no cache", withoutCache(data, b.measureCCS(data, "index")), b.ccusageBaseline(data), 2)
	b.sizeRow("Cache size", filepath.Join(data, "ccs", "cache"), "transcripts", filepath.Join(data, "projects"), 0.05)
	b.timeRow("`ccs stats`", b.measureCCS(data, "stats"), b.ccusageBaseline(data), 0.04)
}

func (b *bench) secretsRows() {
	data := b.mainCorpus()
	b.timeRow("`ccs secrets`, no cache", withoutCache(data, b.measureCCS(data, "secrets")), b.ccusageBaseline(data), 2)
	b.timeRow("`ccs secrets`, again", b.measureCCS(data, "secrets"), b.grepBaseline(data), 0.3)
}

func (b *bench) exportRows() {
	data := b.mainCorpus()
	defer remove(b.root, "exported")
	export := []string{"export", "--all", "--full", "--force", "--output", filepath.Join(b.root, "exported") + "/"}
	unmasked := baseline{name: "--no-redact", measure: b.measureCCS(data, append(export, "--no-redact")...)}
	b.timeRow("`ccs export --all --full`, masked", b.measureCCS(data, export...), unmasked, 1.25)
}

func (b *bench) importRows() {
	data := b.mainCorpus()
	tarball := filepath.Join(data, "all.tar.zst")
	defer remove(data, "ccs/archive", "all.tar.zst")

	const script = `tar -C "$0" -c projects | zstd -qf -T0 -o "$1"`
	tar := baseline{name: "tar and zstd", measure: b.measureProgram("sh", "-c", script, data, tarball).withSetup(b.flushDisk)}
	firstImport := b.measureCCS(data, "import").withSetup(func() {
		remove(data, "ccs/archive")
		b.runCCS(data, "list")
		b.flushDisk()
	})
	b.timeRow("`ccs import`, first", firstImport, tar, 1.4)
	b.sizeRow("Archive size", filepath.Join(data, "ccs", "archive"), "tar and zstd", tarball, 1.15)

	time.Sleep(settleTime)
	b.timeRow("`ccs import`, second", b.measureCCS(data, "import"), b.ccsBaseline(data, "list"), 2)
	b.timeRow("`ccs list`, all saved", b.measureCCS(data, "list"), b.grepBaseline(data), 0.15)
}

func (b *bench) hookRows() {
	tiny := filepath.Join(b.root, "tiny")
	remove(b.root, "tiny")
	check(demo.New(1, "/code/app", time.Now()).Prompt("Hello").Write(claude.Home{Dir: tiny}))
	huge := b.oneGigabyte()
	b.hookRowsFor(tiny, "1 KB")
	b.hookRowsFor(huge, "1 GB")
}

// hookRowsFor prints a row for each event, on a data dir that has one session of the named size.
func (b *bench) hookRowsFor(data, size string) {
	b.runCCS(data, "setup")
	transcript := must(filepath.Glob(filepath.Join(data, "projects", "*", "*.jsonl")))[0]
	version := baseline{name: "--version", measure: b.measureProgram(b.ccs, "--version")}
	for _, event := range []string{"SessionStart", "Stop", "PreCompact", "SessionEnd"} {
		b.timeRow("Hook "+event+", "+size, b.measureHook(data, event, transcript), version, 1.2)
	}
	time.Sleep(2 * time.Second) // The last hook's worker may still be writing.
	remove(data, "ccs/archive", "ccs/notes", "ccs/config.toml", "skills")
}

// measureHook measures how long the client has to wait, which is until the hook has exited and closed its output.
func (b *bench) measureHook(data, event, transcript string) measurement {
	id := strings.TrimSuffix(filepath.Base(transcript), ".jsonl")
	payload := fmt.Sprintf(`{"hook_event_name":%q,"source":"startup","session_id":%q,"transcript_path":%q,"cwd":"/"}`,
		event, id, transcript)
	return func() sample {
		cmd := b.ccsCommand(data, "hook", "--plugin")
		cmd.Stdin = strings.NewReader(payload)
		cmd.Stdout = io.Discard
		hook := timeCommand(cmd)
		time.Sleep(300 * time.Millisecond) // The hook's worker should not slow the baseline.
		return hook
	}
}

func (b *bench) syncRows() {
	data := b.mainCorpus()
	folder := filepath.Join(b.root, "remote")
	defer remove(data, "ccs/archive", "ccs/sync", "ccs/config.toml")
	defer remove(b.root, "remote")
	listing := baseline{name: "rclone lsf -R", measure: b.measureProgram("rclone", "lsf", "-R", folder)}
	for _, remote := range []struct{ kind, address string }{
		{kind: "a folder", address: folder},
		{kind: "rclone", address: ":local:" + folder},
	} {
		b.runCCS(data, "sync", remote.address, "--yes")
		time.Sleep(settleTime)
		b.timeRow("`ccs sync` with nothing to do, "+remote.kind, b.measureCCS(data, "sync", remote.address), listing, 2)
	}
}
