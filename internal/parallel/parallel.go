// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for every item, on all cores, and returns when all calls have. Items are started in order.
func Each[T any](items []T, work func(T)) {
	Times(len(items), func(i int) { work(items[i]) })
}

// Times is Each for the numbers from 0 to count-1.
func Times(count int, work func(i int)) {
	var started atomic.Int64
	workUntilDone := func() {
		for {
			i := int(started.Add(1)) - 1
			if i >= count {
				return
			}
			work(i)
		}
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	// The caller is one of the workers.
	for range min(runtime.GOMAXPROCS(0), count) - 1 {
		workers.Go(workUntilDone)
	}
	workUntilDone()
}
