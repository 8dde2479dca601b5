package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	firstCollectionAt = 36 << 20
	// The heap grows to about this size between collections, unless what is live needs more.
	heapGoal       = 44 << 20
	leastGCPercent = 30
	// Near this size, freed memory goes back to the system at once.
	memoryGoal = 68 << 20
)

// tuneCollector spares short commands any collection, and keeps long ones small.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollectionAt)
	afterEachCollection()
}

func afterEachCollection() {
	runtime.AddCleanup(new([32]byte), func(int) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		live := int64(sample[0].Value.Uint64()) + 1
		debug.SetGCPercent(int(min(max((heapGoal-live)*100/live, leastGCPercent), 400)))
		debug.SetMemoryLimit(max(memoryGoal, live+live/3))
		afterEachCollection()
	}, 0)
}
