// Package heap has the settings of the garbage collector.
package heap

import (
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

const (
	// A high percentage spares a short command most collections.
	gcPercent = 400
	// Near the limit the collector runs more often, which keeps a long command within 100 MB and 3 kB for each session.
	// The program's own code and SQLite's memory are outside the limit, and take the rest of the 100 MB.
	baseLimit       = 66_000_000
	limitPerSession = 3000
	// From this many sessions on, nearly all of the heap is the list, which a collection would only pass over in vain.
	manySessions = 2000
)

// isConfigured keeps tests, and users who set Go's own variables, from getting a limit that they did not ask for.
var isConfigured atomic.Bool

var prepareForLongList sync.Once

// Configure sets up the collector, unless the user has done so with Go's own variables.
func Configure() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(baseLimit)
	isConfigured.Store(true)
}

// MakeRoomFor raises the limit for a number of sessions. With a fixed limit, a very large list would spend half its time collecting.
// It never lowers the limit, since a longer list may still be in use.
func MakeRoomFor(sessions int) {
	const onlyAsk = -1
	limit := baseLimit + int64(sessions)*limitPerSession
	if !isConfigured.Load() || limit <= debug.SetMemoryLimit(onlyAsk) {
		return
	}
	debug.SetMemoryLimit(limit)
	if sessions >= manySessions {
		prepareForLongList.Do(func() {
			const onlyAtLimit = -1
			debug.SetGCPercent(onlyAtLimit)
			useHugePages(limit * 3 / 4) // A block that came near the limit would be given back at once.
		})
	}
}
