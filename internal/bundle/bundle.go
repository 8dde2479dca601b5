// Package bundle packs files of a data dir into one tar.zst, and unpacks it with every check.
package bundle

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/mover"
	"ccs/sessions/claude"
)

// Version is the format that this release writes. Version 1 is the same, but has no uploads.
const Version = 2

const (
	// The header is first and the hashes are last, in the form that `sha256sum -c` reads.
	headerName, hashesName = "ccs-bundle.json", "SHA256SUMS"
	mostBytes, mostFiles   = 256 << 30, 2_000_000
	window                 = 4 << 20
)

type header struct {
	Version int   `json:"version"`
	Files   int   `json:"files"`
	Bytes   int64 `json:"bytes"`
}

// Text is an item that holds a text.
func Text(name, text string) mover.Item {
	return mover.Item{Name: name, Size: int64(len(text)), Mode: disk.FileMode, ModTime: time.Now(), Write: func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}}
}

// Write packs items. Of several with one name, the first counts.
func Write(w io.Writer, items []mover.Item) error {
	h, taken := header{Version: Version}, map[string]bool{}
	var files []mover.Item
	for _, item := range items {
		if !taken[item.Name] {
			taken[item.Name], files, h.Files, h.Bytes = true, append(files, item), h.Files+1, h.Bytes+item.Size
		}
	}
	packer, err := zstd.NewWriter(w, zstd.WithWindowSize(window))
	if err != nil {
		return err
	}
	archive := tar.NewWriter(packer)
	var hashes strings.Builder
	add := func(item mover.Item) {
		sum := sha256.New()
		if err == nil {
			err = archive.WriteHeader(&tar.Header{Name: item.Name, Size: item.Size, Mode: int64(item.Mode), ModTime: item.ModTime, Format: tar.FormatPAX})
		}
		if err == nil {
			err = item.Write(io.MultiWriter(archive, sum))
		}
		fmt.Fprintf(&hashes, "%x  %s\n", sum.Sum(nil), item.Name)
	}
	text, _ := disk.EncodeJSON(h)
	add(Text(headerName, string(text)))
	for _, item := range files {
		add(item)
	}
	if add(Text(hashesName, hashes.String())); err == nil {
		err = archive.Close()
	}
	return errors.Join(err, packer.Close())
}

// Unpack writes a bundle's files into an empty folder, which the caller removes if it fails.
func Unpack(ctx context.Context, name, into string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	unpacker, err := zstd.NewReader(f, zstd.WithDecoderMaxWindow(4*window))
	if err != nil {
		return err
	}
	defer unpacker.Close()
	u := unpacking{ctx: ctx, Reader: tar.NewReader(unpacker), into: into}
	if err = u.all(); err == nil {
		// The frame's checksum is at its very end.
		if _, err = io.CopyN(io.Discard, unpacker, 1<<20); err == nil {
			err = errors.New("it goes on past its end")
		} else if errors.Is(err, io.EOF) {
			return nil
		}
	}
	if ctx.Err() != nil || errors.As(err, new(*fs.PathError)) {
		return errors.Join(ctx.Err(), err)
	}
	return fmt.Errorf("%s is refused, and nothing was imported: %w", name, err)
}

type unpacking struct {
	*tar.Reader
	ctx    context.Context
	into   string
	hashes bytes.Buffer
}

func (u *unpacking) all() error {
	var h header
	if first, err := u.Next(); err != nil || first.Name != headerName || first.Size > 1<<20 {
		return errors.New("it is not a ccs bundle, or its start is damaged")
	}
	var text bytes.Buffer
	if err := u.copy(&text, headerName); err != nil {
		return err
	}
	if err := disk.DecodeJSON(text.Bytes(), Version, &h); err != nil {
		return fmt.Errorf("it %w", err)
	}
	if h.Bytes > mostBytes || h.Files > mostFiles {
		return errors.New("it declares more than the limit of 256 GiB in 2,000,000 files")
	}
	for {
		entry, err := u.Next()
		if err != nil {
			return fmt.Errorf("it is damaged or cut short: %w", err)
		}
		if entry.Name == hashesName {
			return u.checkHashes(h)
		}
		if entry.Typeflag != tar.TypeReg || !belongs(entry.Name) {
			return fmt.Errorf("it would write %q, which is not a session's file", entry.Name)
		}
		if h.Files--; h.Files < 0 || entry.Size > h.Bytes {
			return errors.New("it unpacks past its declared size")
		}
		h.Bytes -= entry.Size
		if err := u.file(entry); err != nil {
			return err
		}
	}
}

func (u *unpacking) checkHashes(left header) error {
	listed, err := io.ReadAll(io.LimitReader(u, int64(u.hashes.Len())+1))
	if err != nil || !bytes.Equal(listed, u.hashes.Bytes()) || left.Files != 0 || left.Bytes != 0 {
		return errors.New("it is damaged: its files do not match their hashes")
	}
	if _, err := u.Next(); !errors.Is(err, io.EOF) {
		return errors.New("it is damaged: it goes on past its hashes")
	}
	return nil
}

func belongs(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return fs.ValidPath(name) && filepath.IsLocal(name) && !strings.ContainsAny(name, "\\\n") &&
		(claude.HoldsSessionFiles(top) && top != name || name == claude.HistoryFile || strings.HasPrefix(name, notes.Dir+"/"))
}

func (u *unpacking) file(entry *tar.Header) error {
	path := filepath.Join(u.into, filepath.FromSlash(entry.Name))
	if disk.Exists(path) {
		return fmt.Errorf("it has %q twice", entry.Name)
	}
	if err := os.MkdirAll(filepath.Dir(path), disk.DirMode); err != nil {
		return err
	}
	f, err := disk.OS{}.Create(path, entry.FileInfo().Mode().Perm()|disk.FileMode)
	if err != nil {
		return err
	}
	return errors.Join(u.copy(f, entry.Name), f.Close(), os.Chtimes(path, entry.ModTime, entry.ModTime))
}

func (u *unpacking) copy(w io.Writer, name string) error {
	sum := sha256.New()
	for u.ctx.Err() == nil {
		if _, err := io.CopyN(io.MultiWriter(w, sum), u, 16<<20); err == io.EOF { //nolint:errorlint // CopyN gives exactly this.
			fmt.Fprintf(&u.hashes, "%x  %s\n", sum.Sum(nil), name)
			return nil
		} else if err != nil {
			return fmt.Errorf("it is damaged or cut short: %w", err)
		}
	}
	return u.ctx.Err()
}
