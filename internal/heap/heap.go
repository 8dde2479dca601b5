// Package heap has the settings of the garbage collector.
package heap

import (
	"os"
	"runtime/debug"
	"sync/atomic"
)

const (
	// A high percentage spares a short command most collections.
	gcPercent = 400
	// Near the limit the collector runs more often, which keeps a long command at about 100 MB and 3 kB for each session.
	baseLimit       = 80 << 20
	limitPerSession = 2 << 10
)

// isConfigured keeps tests, and users who set Go's own variables, from getting a limit that they did not ask for.
var isConfigured atomic.Bool

// Configure sets up the collector, unless the user has done so with Go's own variables.
func Configure() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(baseLimit)
	isConfigured.Store(true)
}

// MakeRoomFor sets the limit for a number of sessions. With a fixed limit, a very large list would spend half its time collecting.
func MakeRoomFor(sessions int) {
	if isConfigured.Load() {
		debug.SetMemoryLimit(baseLimit + int64(sessions)*limitPerSession)
	}
}
