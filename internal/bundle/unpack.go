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

	"github.com/klauspost/compress/zstd"

	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/sessions/claude"
)

// A bundle can come from anyone, so everything in it has a limit.
const (
	maxBytes        = 256 << 30
	maxFiles        = 2_000_000
	maxHeaderBytes  = 1 << 20
	maxPaddingBytes = 1 << 20
)

// copyChunk is how much is unpacked between checks for cancellation.
const copyChunk = 16 << 20

// Unpack writes a bundle's files into an empty folder. After an error, the caller must remove that folder.
func Unpack(ctx context.Context, name, into string) error {
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	decompressor, err := zstd.NewReader(f, zstd.WithDecoderMaxWindow(4*zstdWindow))
	if err != nil {
		return err
	}
	defer decompressor.Close()

	u := unpacker{archive: tar.NewReader(decompressor), into: into}
	err = u.unpackAll(ctx)
	if err == nil {
		err = readToEnd(decompressor)
	}
	if err == nil {
		return nil
	}
	isDiskError := errors.As(err, new(*fs.PathError))
	if ctx.Err() != nil || isDiskError {
		return errors.Join(ctx.Err(), err)
	}
	return fmt.Errorf("%s is refused, and nothing was imported: %w", name, err)
}

// readToEnd reads what follows the tar archive, because zstd verifies its checksum only at the very end.
func readToEnd(r io.Reader) error {
	_, err := io.CopyN(io.Discard, r, maxPaddingBytes)
	switch {
	case err == nil:
		return errors.New("it goes on past its end")
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}

type unpacker struct {
	archive *tar.Reader
	into    string
	// hashes has a line for each file read so far. At the end it must equal the bundle's own list.
	hashes bytes.Buffer
}

func (u *unpacker) unpackAll(ctx context.Context) error {
	remaining, err := u.readHeader(ctx)
	if err != nil {
		return err
	}
	for {
		entry, err := u.archive.Next()
		if err != nil {
			return fmt.Errorf("it is damaged or cut short: %w", err)
		}
		if entry.Name == hashesName {
			return u.checkHashes(remaining)
		}
		if entry.Typeflag != tar.TypeReg || !isSessionFile(entry.Name) {
			return fmt.Errorf("it would write %q, which is not a session's file", entry.Name)
		}
		if remaining.Files < 1 || remaining.Bytes < entry.Size {
			return errors.New("it unpacks past its declared size")
		}
		remaining.Files--
		remaining.Bytes -= entry.Size
		if err := u.unpackFile(ctx, entry); err != nil {
			return err
		}
	}
}

func (u *unpacker) readHeader(ctx context.Context) (header, error) {
	first, err := u.archive.Next()
	if err != nil || first.Name != headerName || first.Size > maxHeaderBytes {
		return header{}, errors.New("it is not a ccs bundle, or its start is damaged")
	}
	var content bytes.Buffer
	if err := u.copyAndHash(ctx, &content, headerName); err != nil {
		return header{}, err
	}
	var declared header
	if err := disk.DecodeJSON(content.Bytes(), Version, &declared); err != nil {
		return header{}, fmt.Errorf("it %w", err)
	}
	if declared.Bytes > maxBytes || declared.Files > maxFiles {
		return header{}, errors.New("it declares more than the limit of 256 GiB in 2,000,000 files")
	}
	return declared, nil
}

// checkHashes compares the bundle's list of hashes with the files that were read. Nothing may remain of what the header declared.
func (u *unpacker) checkHashes(remaining header) error {
	listed, err := io.ReadAll(io.LimitReader(u.archive, int64(u.hashes.Len())+1))
	isComplete := remaining.Files == 0 && remaining.Bytes == 0
	if err != nil || !bytes.Equal(listed, u.hashes.Bytes()) || !isComplete {
		return errors.New("it is damaged: its files do not match their hashes")
	}
	if _, err := u.archive.Next(); !errors.Is(err, io.EOF) {
		return errors.New("it is damaged: it goes on past its hashes")
	}
	return nil
}

// isSessionFile reports whether a bundle may hold a name: it stays inside the data dir, where sessions, prompts or notes are stored.
func isSessionFile(name string) bool {
	if !fs.ValidPath(name) || !filepath.IsLocal(name) || strings.ContainsAny(name, "\\\n") {
		return false
	}
	if name == claude.HistoryFile || strings.HasPrefix(name, notes.Dir+"/") {
		return true
	}
	folder, _, isInFolder := strings.Cut(name, "/")
	return isInFolder && claude.HoldsSessionFiles(folder)
}

func (u *unpacker) unpackFile(ctx context.Context, entry *tar.Header) error {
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
	copyErr := u.copyAndHash(ctx, f, entry.Name)
	if err := errors.Join(copyErr, f.Close()); err != nil {
		return err
	}
	return os.Chtimes(path, entry.ModTime, entry.ModTime)
}

// copyAndHash writes the archive's current file to w, and adds its line to u.hashes.
func (u *unpacker) copyAndHash(ctx context.Context, w io.Writer, name string) error {
	sum := sha256.New()
	for ctx.Err() == nil {
		_, err := io.CopyN(io.MultiWriter(w, sum), u.archive, copyChunk)
		if err == io.EOF { //nolint:errorlint // CopyN gives exactly this at the end of a file; a wrapped one means damage.
			u.hashes.WriteString(hashLine(sum, name))
			return nil
		}
		if err != nil {
			return fmt.Errorf("it is damaged or cut short: %w", err)
		}
	}
	return ctx.Err()
}
