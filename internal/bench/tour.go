//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// tourSteps is every command once, in an order in which each has work to do. The words in capitals are filled in.
var tourSteps = []string{
	"list",
	"list -a",
	"show REF",
	"index",
	"search error",
	"search --regex absent\\w+",
	"stats",
	"resume --print REF",
	"resume --context --print REF",
	"summarize --no-ai",
	"export REF",
	"export --full --format html REF",
	"doctor",
	"relink --dry-run",
	"rename REF title",
	"tag REF bug",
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
	"settings",
	"setup",
	"setup --remove",
}

// tour prints a table of its own, with a row for each of tourSteps and a column for each size of data.
func (b *bench) tour() {
	sizes := []struct {
		name           string
		generatorFlags []string
	}{
		{name: "10 sessions", generatorFlags: []string{"-sessions", "10"}},
		{name: fmt.Sprint(b.sessions, " sessions"), generatorFlags: []string{"-sessions", fmt.Sprint(b.sessions)}},
		{name: "2 GB with a 100 MB line", generatorFlags: []string{"-sessions", "1", "-mb", "2000", "-line-mb", "100"}},
	}
	rows := make([]string, len(tourSteps))
	fmt.Print("\n| Command, run once |")
	for _, size := range sizes {
		fmt.Print(" ", size.name, " |")
		for i, s := range b.runTour(size.generatorFlags) {
			rows[i] += fmt.Sprintf(" %s, %d MB |", formatDuration(s.wall), s.memory/megabyte)
		}
	}
	fmt.Println("\n|---|--:|--:|--:|")
	for i, row := range rows {
		fmt.Printf("| `%s` |%s\n", tourSteps[i], row)
	}
}

// runTour returns a sample for each of tourSteps. It generates its data afresh, since the steps change it.
func (b *bench) runTour(generatorFlags []string) samples {
	remove(b.root, "tour")
	defer remove(b.root, "tour")
	data := b.generate("tour/data", generatorFlags...)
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

	var results samples
	for _, step := range tourSteps {
		args := strings.Fields(step)
		for i := range args {
			args[i] = placeholders.Replace(args[i])
		}
		b.flushDisk()
		results = append(results, b.runCCS(data, args...))
	}
	return results
}
