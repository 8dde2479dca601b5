package catalog

import (
	"testing"

	"ccs/internal/cache"
	"ccs/internal/cache/cachetest"
	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
)

// If this fails after a field was added, list the field in its type's encodeOrDecode function, and raise the schema's Version.
func TestEveryFieldOfEveryRowIsStored(t *testing.T) {
	for _, err := range []error{
		cachetest.RoundTrip((*entry).encodeOrDecode), // It holds sessions.Facts.
		cachetest.RoundTrip((*derivation).encodeOrDecode),
		cachetest.RoundTrip((*messageHashes).encodeOrDecode),
		cachetest.RoundTrip((*captionState).encodeOrDecode),
		cachetest.RoundTrip(manifestKind.encodeOrDecode),
		cachetest.RoundTrip(notesKind.encodeOrDecode),
		cachetest.RoundTrip(encodeOrDecodeHistory),
		cachetest.RoundTrip(func(u *sessions.Usage, c *cache.Codec) {
			cache.Fixed(c, &u.Message) // A row has these in a column of their own.
			encodeOrDecodeUsage(c, u, new(true), 0)
		}),
	} {
		if err != nil {
			t.Error(err)
		}
	}
}

func TestTheRevisionInManifestsKeepsItsMeaning(t *testing.T) {
	var files fileSet
	files.transcript.Version.Stamp = disk.Stamp{Size: 1, ModTime: 2, Changed: 3, Inode: 4, Kind: disk.Regular}
	files.add("id/a", FileVersion{Stamp: disk.Stamp{Size: 5, ModTime: 6, Changed: 7, Inode: 8, Kind: disk.Regular}})
	const padding = "\x00\x00\x00\x00\x00\x00\x00"
	const transcript = "\x01\x01" + "\x02" + padding + "\x03" + padding + "\x04" + padding
	const sideFile = "\x04" + "\x05\x01" + "\x06" + padding + "\x07" + padding + "\x08" + padding
	want := text.Hash(transcript + sideFile + "id/a")
	if got := files.revision(); got != want {
		t.Errorf("the revision is %d, want %d", got, want)
	}
}
