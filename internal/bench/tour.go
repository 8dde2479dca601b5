//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// scrubbedText is what the tour gives a session for a title, and later scrubs out.
const scrubbedText = "a-title-to-scrub"

// tourSteps is every command once, in an order in which each has work to do. The words in capitals are filled in.
var tourSteps = []string{
	"list",
	"list -a",
	"show REF",
	"index",
	"search error",
	"search --regex absent\\w+",
	"stats",
	"status",
	"diff REF",
	"secrets",
	"reopen --dry-run",
	"resume --print REF",
	"resume --context --print REF",
	"summarize --no-ai",
	"export REF",
	"export --full --format html REF",
	"doctor",
	"relink --dry-run",
	"rename REF " + scrubbedText,
	"tag REF bug",
	"done REF",
	"fork REF",
	"undo",
	"move REF --to DIR",
	"undo",
	"move --project PROJECT --to DIR",
	"undo",
	"save REF",
	"import",
	"delete REF",
	"restore REF",
	"clean --larger-than 1kB --project PROJECT",
	"undo",
	"backups",
	"purge --backups --yes",
	"export --format bundle --project PROJECT --output FILE",
	"import FILE --map PROJECT=DIR --claude-dir OTHER",
	"sync REMOTE --yes",
	"sync",
	"sync REMOTE --yes --claude-dir THIRD",
	"scrub --stdin --yes",
	"settings",
	"setup",
	"setup --remove",
}

// tour prints a table of its own, with a row for each of tourSteps.
func (b *bench) tour() {
	data := filepath.Join(b.root, "tour", "data")
	remove(b.root, "tour")
	if len(b.realDirs) > 0 {
		b.copyProjects(b.realDirs, filepath.Join(data, "projects"))
	} else {
		data = b.generate("tour/data", "-sessions", strconv.Itoa(b.sessions))
	}
	b.runTour(data, fmt.Sprint(b.sessions, " sessions"))
}

// longLinesTour is the tour on one huge session.
func (b *bench) longLinesTour() {
	remove(b.root, "tour")
	data := b.generate("tour/data", "-sessions", "1", "-mb", "1000", "-line-mb", "100")
	b.runTour(data, "1 GB with lines of 100 MB")
}

// runTour changes the data dir, and so removes it afterwards.
func (b *bench) runTour(data, heading string) {
	defer remove(b.root, "tour")
	scratch := func(name string) string { return filepath.Join(b.root, "tour", name) }
	for _, name := range []string{"dir", "other", "third"} {
		check(os.Mkdir(scratch(name), 0o700))
	}
	newest := b.newestSession(data)
	remove(data, "ccs")
	placeholders := strings.NewReplacer(
		"REF", newest.ID,
		"PROJECT", newest.Dir,
		"DIR", scratch("dir"),
		"FILE", scratch("bundle"),
		"OTHER", scratch("other"),
		"THIRD", scratch("third"),
		"REMOTE", scratch("remote"),
	)

	fmt.Printf("\n| Command, run once | %s |\n|---|--:|\n", heading)
	for _, step := range tourSteps {
		args := strings.Fields(step)
		for i := range args {
			args[i] = placeholders.Replace(args[i])
		}
		b.flushDisk()
		cmd := b.ccsCommand(data, args...)
		cmd.Stdin = strings.NewReader(scrubbedText)
		took := timeCommand(cmd)
		fmt.Printf("| `%s` | %s, %d MB |\n", step, formatDuration(took.wall), took.memory/megabyte)
	}
}
