package archive

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// EarlierFile is an earlier version of one of a session's files, as it is listed.
type EarlierFile struct {
	// Name is what FindEarlier takes, and Path is relative to the data dir.
	Name    string    `json:"name"`
	Path    string    `json:"path"`
	ModTime time.Time `json:"modifiedAt"`
	Bytes   int64     `json:"bytes"`
	Partial bool      `json:"partial"`
}

const versionNameLength = 8

// EarlierFiles lists the earlier versions of all files, newest first.
func (m *Manifest) EarlierFiles() []EarlierFile {
	list := []EarlierFile{}
	for _, f := range m.Files {
		for _, version := range slices.Backward(f.Earlier) {
			list = append(list, EarlierFile{
				Name: version.Sum[:min(len(version.Sum), versionNameLength)], Path: m.PathOf(f),
				ModTime: version.ModTime, Bytes: version.Pieces.Size(), Partial: version.Partial,
			})
		}
	}
	slices.SortStableFunc(list, func(a, b EarlierFile) int { return b.ModTime.Compare(a.ModTime) })
	return list
}

// FindEarlier returns the earlier version of a name that EarlierFiles gave.
func (s Store) FindEarlier(m *Manifest, name string) (Whole, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, f := range m.Files {
		for _, version := range f.Earlier {
			if len(name) >= versionNameLength && strings.HasPrefix(version.Sum, name) {
				whole := s.AsSaved(m, f)
				whole.pieces = version.Pieces
				return whole, nil
			}
		}
	}
	return Whole{}, fmt.Errorf("%q has no earlier version %q; `ccs restore %s --versions` lists them", m.Title, name, m.ID)
}
