package sessions

import (
	"hash/crc32"
	"io"

	"ccs/internal/disk"
)

// Mark is how a file was when it was read, and how far.
type Mark struct {
	Stamp       disk.Stamp `json:"stamp"`
	Read        int64      `json:"read"`
	Fingerprint uint64     `json:"fingerprint"`
}

// OnlyGrew reports whether f, which now has the given stamp, still starts with what was read.
func (m Mark) OnlyGrew(f io.ReaderAt, now disk.Stamp) bool {
	return now.Inode == m.Stamp.Inode && now.Size > m.Stamp.Size && Fingerprint(f, m.Read) == m.Fingerprint
}

// Fingerprint samples the start, the middle and the end of a file's first length bytes.
func Fingerprint(f io.ReaderAt, length int64) uint64 {
	pooled := lineBuffers.Get().(*[lineBuffer]byte)
	defer lineBuffers.Put(pooled)
	sample := pooled[:2048]
	size := min(length, int64(len(sample)))
	var sum uint32
	for _, offset := range []int64{0, (length - size) / 2, length - size} {
		n, _ := f.ReadAt(sample[:size], offset) // A short read gives another sum.
		sum = crc32.Update(sum, crc32.IEEETable, sample[:n])
	}
	return uint64(sum)
}
