package catalog

import (
	"ccs/internal/cache"
	"ccs/internal/disk"
	"ccs/sessions"
)

// FileVersion tells one state of a session's file from every other.
type FileVersion struct {
	// Stamp is the file's. One that is put together from the archive, or made up, has only a size, a time and a kind.
	Stamp disk.Stamp
	// ContentKey stands for the content of such a file. It is 0 for a file on disk.
	ContentKey uint64
	// ReadFailed is set when the file could not be read. The version then differs from the one that a later try finds.
	ReadFailed bool
}

// generatedVersion is the version of a file that is not on disk as such. modTime is in Unix nanoseconds.
func generatedVersion(size, modTime int64, contentKey uint64) FileVersion {
	return FileVersion{Stamp: disk.Stamp{Size: size, ModTime: modTime, Kind: disk.Regular}, ContentKey: contentKey}
}

func (v FileVersion) exists() bool { return v.Stamp.Kind != disk.Missing }

// Mark is how far a file was read, and the version that it had then.
type Mark struct {
	Version FileVersion
	// Read counts the bytes that were taken in, and checksum covers them.
	Read     int64
	checksum sessions.Checksum
	// epoch stays the same for as long as the file only grows. It is 0 for a file whose lines are not read.
	epoch uint64
}

// Continues reports whether the file still starts with what an earlier mark covers.
func (m Mark) Continues(earlier Mark) bool {
	onlyGrew := m.epoch != 0 && m.epoch == earlier.epoch && m.Read >= earlier.Read
	return onlyGrew || m.Version == earlier.Version
}

// EncodeOrDecode lists the mark's fields for the cache.
func (m *Mark) EncodeOrDecode(c *cache.Codec) {
	encodeOrDecodeStamp(c, &m.Version.Stamp)
	cache.Varint(c, &m.Version.ContentKey)
	c.Flags(&m.Version.ReadFailed)
	cache.Varint(c, &m.Read)
	cache.Varint(c, &m.checksum)
	cache.Fixed(c, &m.epoch)
}

func encodeOrDecodeStamp(c *cache.Codec, s *disk.Stamp) {
	cache.Varint(c, &s.Size)
	cache.Varint(c, &s.Kind)
	cache.Fixed(c, &s.ModTime)
	cache.Fixed(c, &s.Changed)
	cache.Fixed(c, &s.Inode)
}

func hashOfStamp(stamp disk.Stamp) uint64 {
	const fnvPrime = 0x100000001b3
	var hash uint64
	for _, part := range [...]uint64{uint64(stamp.Size), uint64(stamp.ModTime), uint64(stamp.Changed), stamp.Inode} {
		hash = (hash ^ part) * fnvPrime
		hash ^= hash >> 32
	}
	return hash
}
