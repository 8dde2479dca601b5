package catalog

import (
	"encoding/binary"
	"slices"
	"strings"

	"ccs/internal/cache"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

// fileSet is a session's files.
type fileSet struct {
	transcript Mark
	// names and marks are the side files, such as subagents' transcripts. The two lists are in step.
	names []string
	marks []Mark
	// dirs are the folders on disk that hold the side files.
	dirs []claude.StampedName
}

func (s *fileSet) encodeOrDecode(c *cache.Codec) {
	s.transcript.EncodeOrDecode(c)
	c.StringList(&s.names)
	cache.List(c, &s.marks, func(m *Mark) { m.EncodeOrDecode(c) })
	cache.List(c, &s.dirs, func(dir *claude.StampedName) {
		c.Strings(&dir.Name)
		encodeOrDecodeStamp(c, &dir.Stamp)
	})
}

// add adds a side file that has not been read.
func (s *fileSet) add(name string, version FileVersion) {
	s.names = append(s.names, name)
	s.marks = append(s.marks, Mark{Version: version})
}

func (s *fileSet) clone() fileSet {
	return fileSet{transcript: s.transcript, names: slices.Clone(s.names), marks: slices.Clone(s.marks), dirs: s.dirs}
}

// revision is a hash of the files' names and versions.
// The archive's manifests store it, so its value for files on disk must never change: every session would count as unsaved.
func (s *fileSet) revision() uint64 {
	data := appendVersion(nil, s.transcript.Version)
	for i, name := range s.names {
		data = binary.AppendUvarint(data, uint64(len(name)))
		data = appendVersion(data, s.marks[i].Version)
	}
	return text.Hash(string(data) + strings.Join(s.names, ""))
}

func appendVersion(data []byte, v FileVersion) []byte {
	if v.ReadFailed {
		v.Stamp.Changed = -1
	}
	data = binary.AppendUvarint(data, uint64(v.Stamp.Size))
	data = binary.AppendUvarint(data, uint64(v.Stamp.Kind))
	data = binary.LittleEndian.AppendUint64(data, uint64(v.Stamp.ModTime))
	data = binary.LittleEndian.AppendUint64(data, uint64(v.Stamp.Changed))
	data = binary.LittleEndian.AppendUint64(data, v.Stamp.Inode)
	if v.ContentKey != 0 {
		data = binary.LittleEndian.AppendUint64(data, v.ContentKey)
	}
	return data
}
