package heap

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks the kernel to back the next size bytes of the heap with pages of 2 MB. With pages of 4 kB,
// a fifth of a long listing goes to page faults. Go has no setting for this, but it reuses a block that was freed,
// and the advice stays with the addresses. A block that is never touched takes no memory.
func useHugePages(size int64) {
	if err := unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE); err != nil {
		return // This kernel has none.
	}
	runtime.GC()
}
