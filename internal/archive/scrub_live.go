package archive

import (
	"io"
	"io/fs"
	"path/filepath"

	"ccs/internal/disk"
	"ccs/internal/scrub"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// liveFile is a live file as a save sees it: with a marker over each text that was ever scrubbed. A file that still holds
// such a text thus compares as equal to its scrubbed copy, and the text never reaches a pack.
type liveFile struct {
	sessions.File
	info fs.FileInfo
}

// withoutScrubbed wraps an open live file. seen is the part of it that an earlier save has searched.
func (r *saveRun) withoutScrubbed(live *disk.Reader, seen sessions.Mark) (liveFile, error) {
	plain := liveFile{File: live, info: live.Info}
	if r.scrubbed == nil {
		return plain, nil
	}
	// The checksum is of scrubbed bytes, so it fits only if there was nothing to scrub among them.
	var start int64
	if seen.StillStarts(live) {
		start = max(seen.Read-int64(r.scrubbed.Reach()), 0)
	}
	for {
		known := r.scrubbed.Known()
		var patches []patch
		err := r.scrubbed.Scan(io.NewSectionReader(live, start, live.Size()-start), func(offset int64, size int) {
			patches = append(patches, patch{offset: start + offset, text: scrub.Marker(size)})
		})
		if err == nil && r.scrubbed.Known() != known {
			continue
		}
		if err == nil && claude.HoldsRecords(filepath.ToSlash(live.Name())) {
			var ofRecords []patch
			ofRecords, err = recordPatches(live, r.scrubbed, patches)
			patches = append(patches, ofRecords...)
		}
		plain.File = patchedFile{File: live, patches: patches}
		return plain, err
	}
}
