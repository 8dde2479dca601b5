package bundle

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	. "ccs/internal/fixture"
	"ccs/mover"
)

// unpack unpacks a bundle, and checks that nothing lands outside the target, and that a success gives the right content.
func unpack(t *testing.T, data []byte) error {
	dir := t.TempDir()
	Must(t, os.WriteFile(filepath.Join(dir, "bundle"), data, 0o600))
	err := Unpack(t.Context(), filepath.Join(dir, "bundle"), filepath.Join(dir, "into"))
	children, _ := os.ReadDir(dir)
	Equal(t, len(children) <= 2, true)
	if content, _ := os.ReadFile(filepath.Join(dir, "into/projects/a/b.jsonl")); err == nil {
		Equal(t, string(content), "the content")
	}
	return err
}

// packed returns a bundle in which each named file has the same content.
func packed(t *testing.T, names ...string) []byte {
	var data bytes.Buffer
	var items []mover.Item
	for _, name := range names {
		items = append(items, Text(name, "the content"))
	}
	Must(t, Write(&data, items))
	return data.Bytes()
}

// altered replaces text inside a bundle and compresses it again, so that zstd's own checksum does not notice.
func altered(t *testing.T, data []byte, old, with string) []byte {
	plain, err := zstd.DecodeTo(nil, data)
	Must(t, err)
	Contains(t, string(plain), old)
	return zstd.EncodeTo(nil, bytes.Replace(plain, []byte(old), []byte(with), 1))
}

func TestAnyDamageIsRefused(t *testing.T) {
	data := packed(t, "projects/a/b.jsonl")
	Must(t, unpack(t, data))
	for at := range data {
		Fails(t, unpack(t, data[:at]), "is refused")
		flipped := bytes.Clone(data)
		flipped[at] ^= 0x55
		if err := unpack(t, flipped); err != nil { // zstd has bits that change nothing.
			Fails(t, err, "is refused")
		}
	}
	Fails(t, unpack(t, altered(t, data, "the content", "THE CONTENT")), "do not match their hashes")
	Fails(t, unpack(t, altered(t, data, `"bytes": 11`, `"bytes": 10`)), "past its declared size")
	Fails(t, unpack(t, altered(t, data, `"version": 2`, `"version": 3`)), "upgrade ccs")
}

func TestOnlySessionsFilesAreWritten(t *testing.T) {
	for _, name := range []string{
		"../x", "/tmp/x", "projects/../../x", `projects\..\..\x`, "settings.json", "skills/x/SKILL.md", "ccs/config.toml", "projects",
	} {
		Fails(t, unpack(t, packed(t, name)), "not a session's file")
	}
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	header := `{"version":1,"files":1}`
	Must(t, w.WriteHeader(&tar.Header{Name: headerName, Size: int64(len(header))}))
	_, err := strings.NewReader(header).WriteTo(w)
	Must(t, err)
	Must(t, w.WriteHeader(&tar.Header{Name: "projects/a", Typeflag: tar.TypeSymlink, Linkname: "/"}))
	Must(t, w.Close())
	Fails(t, unpack(t, zstd.EncodeTo(nil, data.Bytes())), "not a session's file")
}
