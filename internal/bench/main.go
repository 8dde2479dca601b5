//go:build linux

// Command bench measures ccs beside its peers, in one run. scripts/bench builds and runs it.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"ccs/internal/disk"
)

// bench is one run's tools and data.
type bench struct {
	ccs, generator, ccusage string
	// root holds the generated data dirs, and a home with nothing in it.
	root           string
	sessions, seed int
	only           *regexp.Regexp
	missed         int
}

func main() {
	b := &bench{}
	flag.StringVar(&b.ccusage, "ccusage", "", "the ccusage `binary`")
	flag.StringVar(&b.root, "data", "", "keep the generated data in this `dir` between runs")
	flag.IntVar(&b.sessions, "sessions", 2000, "sessions to generate, of half a megabyte each")
	flag.IntVar(&b.seed, "seed", 1, "the generator's seed")
	only := flag.String("only", "", "run only the groups that match this `regexp`")
	flag.Parse()
	b.only = must(regexp.Compile(*only))
	self := filepath.Dir(must(os.Executable()))
	b.ccs, b.generator = filepath.Join(self, "ccs"), filepath.Join(self, "generate")
	if b.root == "" {
		b.root = must(os.MkdirTemp("", "ccs-bench"))
		defer func() { check(os.RemoveAll(b.root)) }()
	}
	b.root = must(filepath.Abs(b.root))
	check(os.MkdirAll(filepath.Join(b.root, "home"), disk.DirMode))

	fmt.Printf("%s sessions, seed %d; medians of whole-process wall time, warm page cache\n\n", strconv.Itoa(b.sessions), b.seed)
	fmt.Println("| Work | Time | Baseline | Ratio | Target | Peak memory |\n|---|--:|--:|--:|--:|--:|")
	for _, group := range b.groups() {
		if b.only.MatchString(group.name) {
			group.run()
		}
	}
	fmt.Printf("\n%d rows miss their target.\n", b.missed)
}

// data generates a data dir unless an earlier run left it.
func (b *bench) data(name string, args ...string) string {
	dir := filepath.Join(b.root, fmt.Sprint(name, "-", b.seed))
	if !disk.Exists(dir) {
		b.command(b.generator, append([]string{"-out", dir, "-seed", strconv.Itoa(b.seed)}, args...)...)()
		b.command("sync")()
	}
	return dir
}

func (b *bench) corpus(sessions int) string {
	return b.data(fmt.Sprint("sessions", sessions), "-sessions", strconv.Itoa(sessions))
}

func (b *bench) oneGigabyte() string { return b.data("huge", "-sessions", "1", "-mb", "1000") }

// baseline is what a row is compared with.
type baseline struct {
	name string
	work
}

// row times work and its baseline in turns, so that a change in the machine's mood hits both.
// A target of 0 is a row that is only reported.
func (b *bench) row(name string, w work, against baseline, target float64) {
	var own, other samples
	for started := time.Now(); len(own) < 4 || len(own) < 40 && time.Since(started) < 4*time.Second; {
		other, own = append(other, against.work()), append(own, w())
	}
	own, other = own[1:], other[1:]
	ratio, memory := own.median().Seconds()/other.median().Seconds(), fmt.Sprint(own.peak()/1e6, " MB")
	if own.peak() > memoryTarget {
		b.missed, memory = b.missed+1, memory+" **missed**"
	}
	fmt.Printf("| %s | %s | %s %s | %.2f | %s | %s |\n", name, short(own.median()), against.name, short(other.median()), ratio, b.judge(ratio, target), memory)
}

const memoryTarget = 100e6

func short(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// share compares the sizes of two files or folders.
func (b *bench) share(name, path, otherName, otherPath string, target float64) {
	size := func(root string) (total float64) {
		check(filepath.Walk(root, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				total += float64(info.Size())
			}
			return err
		}))
		return total / 1e6
	}
	own, other := size(path), size(otherPath)
	fmt.Printf("| %s | %.0f MB | %s %.0f MB | %.3f | %s | |\n", name, own, otherName, other, own/other, b.judge(own/other, target))
}

func (b *bench) judge(ratio, target float64) string {
	switch {
	case target == 0:
		return ""
	case ratio > target:
		b.missed++
		return fmt.Sprint("≤ ", target, " **missed**")
	}
	return fmt.Sprint("≤ ", target)
}
