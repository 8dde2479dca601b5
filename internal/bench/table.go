//go:build linux

package main

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"time"
)

const (
	megabyte = 1_000_000
	// The memory target is a base, and some more for each session.
	baseMemory       = 100 * megabyte
	memoryPerSession = 3000
	// noTarget is the target of a row that is only reported.
	noTarget = 0
)

// A row is measured at least minRuns times, and then until it reaches maxRuns or has used up timePerRow.
// A very slow row ends with the first run, after the one that warms the caches, that ends past longestRow.
const (
	minRuns    = 4
	maxRuns    = 40
	timePerRow = 4 * time.Second
	longestRow = time.Minute
)

// baseline is what a row is compared with.
type baseline struct {
	name    string
	measure measurement
}

// timeRow prints a row that compares two times. target is the highest acceptable ratio of ccs's time to the baseline's.
// The two are measured in turns, so that a change in the machine's load affects both.
func (b *bench) timeRow(name string, measure measurement, against baseline, target float64) {
	var own, other samples
	started := time.Now()
	for needsAnotherRun(len(own), time.Since(started)) {
		other = append(other, against.measure())
		own = append(own, measure())
	}
	// The first run only warms the caches.
	own = own[1:]
	other = other[1:]

	ratio := own.medianTime().Seconds() / other.medianTime().Seconds()
	verdict := b.judge(ratio, target)
	memory := fmt.Sprint(own.peakMemory()/megabyte, " MB")
	if own.peakMemory() > baseMemory+memoryPerSession*int64(b.sessions) {
		b.missed++
		memory += " **missed**"
	}
	fmt.Printf("| %s | %s | %s %s | %.2f | %s | %s |\n",
		name, formatDuration(own.medianTime()), against.name, formatDuration(other.medianTime()), ratio, verdict, memory)
}

func needsAnotherRun(runs int, spent time.Duration) bool {
	switch {
	case runs < 2:
		return true
	case runs < minRuns:
		return spent < longestRow
	}
	return runs < maxRuns && spent < timePerRow
}

// sizeRow prints a row that compares the sizes of two files or folders.
func (b *bench) sizeRow(name, path, otherName, otherPath string, target float64) {
	own := megabytesIn(path)
	other := megabytesIn(otherPath)
	verdict := b.judge(own/other, target)
	fmt.Printf("| %s | %.0f MB | %s %.0f MB | %.3f | %s | |\n", name, own, otherName, other, own/other, verdict)
}

// judge returns the text of the Target column, and counts a miss.
func (b *bench) judge(ratio, target float64) string {
	switch {
	case target == noTarget:
		return ""
	case ratio > target:
		b.missed++
		return fmt.Sprint("≤ ", target, " **missed**")
	}
	return fmt.Sprint("≤ ", target)
}

// megabytesIn adds up the sizes of the files at or below root.
func megabytesIn(root string) float64 {
	var total int64
	check(filepath.Walk(root, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	}))
	return float64(total) / megabyte
}

func formatDuration(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}
