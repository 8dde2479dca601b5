// Package bundle packs files of a data dir into one tar.zst, and unpacks it with every check.
//
// A bundle's first file is its header. Its last has the hashes of all the others, in the form that `sha256sum -c` reads.
package bundle

import (
	"archive/tar"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"ccs/internal/disk"
	"ccs/mover"
)

// Version is the format that this release writes. Version 1 is the same, but has no uploads.
const Version = 2

const (
	headerName = "ccs-bundle.json"
	hashesName = "SHA256SUMS"
	zstdWindow = 4 << 20
)

// header declares how much a bundle holds, not counting the header and the hashes.
type header struct {
	Version int   `json:"version"`
	Files   int   `json:"files"`
	Bytes   int64 `json:"bytes"`
}

// Text returns an item whose content is a text.
func Text(name, text string) mover.Item {
	return mover.Item{
		Name:    name,
		Size:    int64(len(text)),
		Mode:    disk.FileMode,
		ModTime: time.Now(),
		Write: func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		},
	}
}

// Write packs items into a bundle. If several have the same name, only the first goes in.
func Write(w io.Writer, items []mover.Item) error {
	compressor, err := zstd.NewWriter(w, zstd.WithWindowSize(zstdWindow))
	if err != nil {
		return err
	}
	err = writeTar(compressor, uniqueByName(items))
	return errors.Join(err, compressor.Close())
}

func uniqueByName(items []mover.Item) []mover.Item {
	var unique []mover.Item
	seen := map[string]bool{}
	for _, item := range items {
		if !seen[item.Name] {
			seen[item.Name] = true
			unique = append(unique, item)
		}
	}
	return unique
}

// writeTar writes the header, the files and their hashes.
func writeTar(w io.Writer, files []mover.Item) error {
	declared := header{Version: Version, Files: len(files)}
	for _, file := range files {
		declared.Bytes += file.Size
	}
	headerJSON, err := disk.EncodeJSON(declared)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(w)
	var hashes strings.Builder
	for _, item := range append([]mover.Item{Text(headerName, string(headerJSON))}, files...) {
		line, err := writeItem(archive, item)
		if err != nil {
			return err
		}
		hashes.WriteString(line)
	}
	if _, err := writeItem(archive, Text(hashesName, hashes.String())); err != nil {
		return err
	}
	return archive.Close()
}

// writeItem adds one file, and returns its line for the list of hashes.
func writeItem(archive *tar.Writer, item mover.Item) (string, error) {
	entry := &tar.Header{Name: item.Name, Size: item.Size, Mode: int64(item.Mode), ModTime: item.ModTime, Format: tar.FormatPAX}
	if err := archive.WriteHeader(entry); err != nil {
		return "", err
	}
	sum := sha256.New()
	err := item.Write(io.MultiWriter(archive, sum))
	return hashLine(sum, item.Name), err
}

func hashLine(sum hash.Hash, name string) string { return fmt.Sprintf("%x  %s\n", sum.Sum(nil), name) }
