//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

// tourSteps is every command once, in an order in which each has work to do. The words in capitals are filled in.
var tourSteps = []string{
	"list", "list -a", "show REF", "index", "search error", "search --regex absent\\w+", "stats", "resume --print REF", "resume --context --print REF",
	"summarize --no-ai", "export REF", "export --full --format html REF", "doctor", "relink --dry-run",
	"rename REF title", "tag REF bug", "fork REF", "undo", "move REF --to DIR", "undo", "move --project PROJECT --to DIR", "undo",
	"save REF", "import", "delete REF", "restore REF", "clean --larger-than 1kB --project PROJECT", "undo", "backups", "purge --backups --yes",
	"export --format bundle --project PROJECT --output FILE", "import FILE --map PROJECT=DIR --claude-dir OTHER",
	"sync REMOTE --yes", "sync", "sync REMOTE --yes --claude-dir THIRD", "settings", "setup", "setup --remove",
}

// tour runs every command on data of each size, which it generates afresh since it changes it.
func (b *bench) tour() {
	sizes := [][]string{
		{"10 sessions", "-sessions", "10"},
		{fmt.Sprint(b.sessions, " sessions"), "-sessions", fmt.Sprint(b.sessions)},
		{"2 GB with a 100 MB line", "-sessions", "1", "-mb", "2000", "-line-mb", "100"},
	}
	rows := make([]string, len(tourSteps))
	fmt.Print("\n| Command, run once |")
	for _, size := range sizes {
		fmt.Print(" ", size[0], " |")
		for i, s := range b.tourOf(size[1:]) {
			rows[i] += fmt.Sprintf(" %s, %d MB |", short(s.wall), s.memory/1e6)
		}
	}
	fmt.Println("\n|---|--:|--:|--:|")
	for i, row := range rows {
		fmt.Printf("| `%s` |%s\n", tourSteps[i], row)
	}
}

func (b *bench) tourOf(generate []string) (taken samples) {
	scratch := filepath.Join(b.root, "tour")
	without(scratch, "")()
	defer without(scratch, "")()
	in := func(name string) string { return filepath.Join(scratch, name) }
	data := b.data("tour/data", generate...)
	for _, name := range []string{"dir", "other", "third"} {
		check(os.Mkdir(in(name), 0o700))
	}
	newest := gjson.ParseBytes(must(b.prepare(b.ccs, "--claude-dir", data, "list", "--json").Output())).Get("0")
	without(data, "ccs")()
	fill := strings.NewReplacer("REF", newest.Get("id").Str, "PROJECT", newest.Get("dir").Str,
		"DIR", in("dir"), "FILE", in("bundle"), "OTHER", in("other"), "THIRD", in("third"), "REMOTE", in("remote"))
	for _, step := range tourSteps {
		args := strings.Fields(step)
		for i := range args {
			args[i] = fill.Replace(args[i])
		}
		b.command("sync")()
		taken = append(taken, b.run(data, args...)())
	}
	return taken
}
