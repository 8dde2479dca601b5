package heap

import (
	"runtime/debug"
	"time"
)

// Huge is the size from which a text is worth a collection of its own.
const Huge = 8 << 20

// Bytes allocates memory whose size comes from a transcript. Before a huge allocation it frees what is no longer used,
// since the collector would only start afterwards, and the last huge line would still count towards the peak.
func Bytes(size int) []byte {
	if size > Huge {
		debug.FreeOSMemory()
	}
	return make([]byte, size)
}

// giant is the size from which two lines at once would take more than ccs allows itself.
const giant = 32 << 20

var giantInUse = make(chan struct{}, 1)

// TakeTurn makes readers of giant lines go one after another. Call done when the line is no longer used.
// The wait is limited, since the caller itself may be the one that holds another such line.
func TakeTurn(size int64) (done func()) {
	const patience = 2 * time.Second
	if size < giant {
		return func() {}
	}
	select {
	case giantInUse <- struct{}{}:
		return func() { <-giantInUse }
	case <-time.After(patience):
		return func() {}
	}
}
