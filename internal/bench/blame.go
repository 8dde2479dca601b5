//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"ccs/demo"
	"ccs/internal/disk"
	"ccs/sessions/claude"
)

// blameRows adds a session that wrote a file of 1,000 lines, and asks about that file and its commit.
func (b *bench) blameRows() {
	data := b.mainCorpus()
	repository := must(os.MkdirTemp(b.root, "repository"))
	defer remove(repository, ".")
	var content strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&content, "\ttotal%d := addToLedger(account%d, %d)\n", i, i%37, i*i)
	}
	session := demo.New(1, repository, time.Now().Add(-time.Hour)).Prompt("Write the ledger").Create("ledger.go", content.String())
	home := claude.Home{Dir: data}
	check(session.Write(home))
	defer remove(filepath.Dir(home.Path(session.Place().Transcript())), ".")
	check(os.WriteFile(filepath.Join(repository, "ledger.go"), []byte(content.String()), disk.FileMode))
	inRepository := func(cmd *exec.Cmd) sample {
		cmd.Dir = repository
		return timeCommand(cmd)
	}
	inRepository(b.command("sh", "-c", "git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Ledger"))
	time.Sleep(settleTime)

	blame := func(target string) measurement {
		return func() sample { return inRepository(b.ccsCommand(data, "blame", target)) }
	}
	// Git's own share is taken as the one command that a person would run. ccs runs a few more.
	beyondGit := func(target string, gitArgs ...string) measurement {
		return func() sample {
			own := blame(target)()
			own.wall -= inRepository(b.command("git", gitArgs...)).wall
			return own
		}
	}
	b.timeRow("`ccs blame`, no cache", withoutCache(data, blame("HEAD")), b.grepBaseline(data), noTarget)
	b.timeRow("`ccs blame` of a commit, less `git show`", beyondGit("HEAD", "show"), b.grepBaseline(data), 0.5)
	b.timeRow("`ccs blame` of 1,000 lines, less `git blame`", beyondGit("ledger.go", "blame", "ledger.go"), b.grepBaseline(data), 0.5)
	b.runCCS(data, "index")
	b.sizeRow("Cache size, with blame's index", filepath.Join(data, "ccs", "cache"), "transcripts", filepath.Join(data, "projects"), 0.05)
}
