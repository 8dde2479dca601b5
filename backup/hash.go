package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"os"

	"ccs/internal/disk"
)

// Digest is a writer that hashes, and counts bytes and line feeds.
type Digest struct {
	hash        hash.Hash
	Size, Lines int64
}

// NewDigest starts an empty digest.
func NewDigest() *Digest { return &Digest{hash: sha256.New()} }

func (d *Digest) Write(p []byte) (int, error) {
	d.Size += int64(len(p))
	d.Lines += int64(bytes.Count(p, []byte{'\n'}))
	return d.hash.Write(p)
}

// Sum is the SHA-256 in hex.
func (d *Digest) Sum() string { return hex.EncodeToString(d.hash.Sum(nil)) }

// DigestFile digests a file's first limit bytes, or all of a shorter file. It also returns the file's whole size.
func DigestFile(ctx context.Context, fsys disk.FS, name string, limit int64) (digest *Digest, size int64, err error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, 0, err
	}
	defer f.Close()
	digest = NewDigest()
	err = disk.Copy(ctx, digest, f, 0, min(limit, f.Size()))
	return digest, f.Size(), err
}

// Drift is how a file differs from a recorded version.
type Drift int

// The kinds of drift.
const (
	Unchanged Drift = iota
	// Grown files start with the recorded version.
	Grown
	Edited
	Gone
)

// Compare reads the file at name, and says how it differs from c.
func (c *Content) Compare(ctx context.Context, fsys disk.FS, name string) (Drift, error) {
	if !disk.Exists(name) {
		return Gone, nil
	}
	if c.Link != "" {
		if target, _ := os.Readlink(name); target != c.Link {
			return Edited, nil
		}
		return Unchanged, nil
	}
	d, size, err := DigestFile(ctx, fsys, name, c.Size)
	switch {
	case err != nil:
		return Edited, err
	case d.Sum() != c.SHA256:
		return Edited, nil
	case size > c.Size:
		return Grown, nil
	}
	return Unchanged, nil
}
