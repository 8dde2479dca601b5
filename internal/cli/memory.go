package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

const (
	firstCollectionAt = 40 << 20
	laterGCPercent    = 40
)

// tuneCollector spares short commands any collection, and keeps long ones small.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollectionAt)
	runtime.AddCleanup(new([32]byte), func(int) {
		debug.SetGCPercent(laterGCPercent)
		debug.SetMemoryLimit(math.MaxInt64)
	}, 0)
}
