//go:build linux

// Command bench measures ccs beside its peers, in one run. scripts/bench builds and runs it.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"ccs/internal/disk"
)

// bench holds the tools and the data of one run.
type bench struct {
	// ccs, generator and ccusage are paths of programs.
	ccs, generator, ccusage string
	// root holds the generated data dirs, and a home with nothing in it.
	root           string
	sessions, seed int
	// realDirs, if there are any, have the sessions that take the place of the generated ones.
	realDirs paths
	// missed counts the targets missed so far.
	missed int
}

func main() {
	b := &bench{}
	flag.StringVar(&b.ccusage, "ccusage", "", "the ccusage `binary`")
	flag.StringVar(&b.root, "data", "", "keep the generated data in this `dir` between runs")
	flag.IntVar(&b.sessions, "sessions", 2000, "sessions to generate, of half a megabyte each")
	flag.IntVar(&b.seed, "seed", 1, "the generator's seed")
	flag.Var(&b.realDirs, "real", "measure speed on a copy of this data `dir` instead of generated sessions; can be repeated")
	flag.StringVar(&b.ccs, "ccs", "", "measure this `binary` instead of the one built from the source")
	only := flag.String("only", "", "run only the groups, or with -rank the kinds of question, that match this `regexp`")
	var ranking rankOptions
	flag.Var(&ranking.dataDirs, "rank", "measure the ranking, on a copy of this data `dir`; can be repeated")
	flag.StringVar(&ranking.questionsFile, "questions", "", "with -rank, a `file` of JSON lines with kind, query and sessions")
	flag.Var(&ranking.commitFiles, "commits", "with -rank, a `file` of hashes, subjects and session ids; can be repeated")
	flag.StringVar(&ranking.half, "half", "", "with -rank, ask only this `half`: tuning or held-out")
	flag.BoolVar(&ranking.printMisses, "misses", false, "with -rank, print each question whose right session is not first")
	blamed := flag.String("blame", "", "with -rank and -commits, measure ccs blame in this `repository` instead of the search")
	flag.Parse()
	if ranking.half != "" && ranking.half != tuningHalf && ranking.half != heldOutHalf {
		log.Fatalf("-half is %s or %s, not %q", tuningHalf, heldOutHalf, ranking.half)
	}
	wanted := must(regexp.Compile(*only))

	binDir := filepath.Dir(must(os.Executable()))
	b.ccs = must(filepath.Abs(cmp.Or(b.ccs, filepath.Join(binDir, "ccs"))))
	b.generator = filepath.Join(binDir, "generate")
	if b.root == "" {
		b.root = must(os.MkdirTemp("", "ccs-bench"))
		defer func() { check(os.RemoveAll(b.root)) }()
	}
	b.root = must(filepath.Abs(b.root))
	check(os.MkdirAll(filepath.Join(b.root, "home"), disk.DirMode))

	if *blamed != "" {
		b.blameTable(must(filepath.Abs(*blamed)), ranking)
		return
	}
	if len(ranking.dataDirs) > 0 {
		b.rankingTable(ranking, wanted.MatchString)
		return
	}
	source := fmt.Sprint("seed ", b.seed)
	if len(b.realDirs) > 0 {
		source = "real"
		b.sessions = len(must(filepath.Glob(filepath.Join(b.mainCorpus(), "projects", "*", "*.jsonl"))))
	}
	fmt.Printf("%d sessions, %s; medians of whole-process wall time, warm page cache\n\n", b.sessions, source)
	fmt.Println("| Work | Time | Baseline | Ratio | Target | Peak memory |\n|---|--:|--:|--:|--:|--:|")
	for _, group := range b.groups() {
		if wanted.MatchString(group.name) {
			group.run()
		}
	}
	fmt.Printf("\n%d rows miss their target.\n", b.missed)
}

// generate returns the path of a data dir that the generator wrote with these flags. It reuses one that an earlier run left.
func (b *bench) generate(name string, flags ...string) string {
	dir := filepath.Join(b.root, fmt.Sprint(name, "-", b.seed))
	if !disk.Exists(dir) {
		args := append([]string{"-out", dir, "-seed", strconv.Itoa(b.seed)}, flags...)
		timeCommand(b.command(b.generator, args...))
		b.flushDisk()
	}
	return dir
}

// corpus returns a data dir with the given number of sessions.
func (b *bench) corpus(sessions int) string {
	return b.generate(fmt.Sprint("sessions", sessions), "-sessions", strconv.Itoa(sessions))
}

// mainCorpus returns the data dir that most rows are measured on. Real sessions are copied, because some rows change the data dir.
func (b *bench) mainCorpus() string {
	if len(b.realDirs) == 0 {
		return b.corpus(b.sessions)
	}
	dir := filepath.Join(b.root, fmt.Sprintf("real-%08x", hashOf(b.realDirs.String())))
	if !disk.Exists(dir) {
		b.copyProjects(b.realDirs, filepath.Join(dir, "projects"))
		b.flushDisk()
		time.Sleep(settleTime)
	}
	return dir
}

// oneGigabyte returns a data dir with a single session of 1 GB.
func (b *bench) oneGigabyte() string { return b.generate("huge", "-sessions", "1", "-mb", "1000") }

// remove deletes the named files or folders of dir.
func remove(dir string, names ...string) {
	for _, name := range names {
		check(os.RemoveAll(filepath.Join(dir, name)))
	}
}

// check ends the run on an error, since no number after it could be trusted.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

// must is check for a call that also returns a value.
func must[T any](value T, err error) T {
	check(err)
	return value
}
