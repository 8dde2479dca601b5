package sessions

import (
	"context"
	"hash/crc32"
	"io"

	"ccs/internal/disk"
	"ccs/internal/text"
)

// Mark is how a file was when it was read, and how far it was read.
type Mark struct {
	Stamp disk.Stamp `json:"stamp"`
	Read  int64      `json:"read"`
	// Checksum covers every byte that was read, so that an edit anywhere among them is noticed.
	Checksum Checksum `json:"checksum"`
}

// StillStarts reports whether f still starts with the bytes that were read.
func (m Mark) StillStarts(f File) bool {
	if m.Stamp.Kind == disk.Missing || f.Size() < m.Read {
		return false
	}
	var checksum Checksum
	err := disk.Copy(context.Background(), &checksum, f, 0, m.Read)
	return err == nil && checksum == m.Checksum
}

// Checksum is the CRC-32 of all that was written to it.
type Checksum uint32

var _ io.Writer = new(Checksum)

// Write adds bytes to the checksum. It never fails.
func (c *Checksum) Write(p []byte) (int, error) {
	*c = Checksum(crc32.Update(uint32(*c), crc32.IEEETable, p))
	return len(p), nil
}

// Add is Write for a text.
func (c *Checksum) Add(content string) { _, _ = c.Write(text.Bytes(content)) }
