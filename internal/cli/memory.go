package cli

import (
	"os"
	"runtime/debug"
)

const (
	// A high percentage spares a short command most collections.
	gcPercent = 400
	// Near this size the collector runs more often, which keeps a long command at about 100 MB. It is a soft limit:
	// far beyond 20,000 sessions, ccs needs more than this, gets it, and spends more of its time collecting.
	softMemoryLimit = 80 << 20
)

// tuneCollector sets up the garbage collector, unless the user has done so with Go's own variables.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(gcPercent)
	debug.SetMemoryLimit(softMemoryLimit)
}
