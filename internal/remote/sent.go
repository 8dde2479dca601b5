package remote

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/scrub"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// sentFile is a saved file as a head had it.
type sentFile struct {
	Size       int64 `json:"size"`
	Generation int   `json:"generation,omitempty"`
	// ModTime is in Unix nanoseconds.
	ModTime int64 `json:"mtime"`
}

func sentFilesOf(m *archive.Manifest) map[string]sentFile {
	files := make(map[string]sentFile, len(m.Files))
	for _, f := range m.Files {
		files[f.Name] = sentFile{Size: f.Size(), Generation: f.Generation, ModTime: f.ModTime.UnixNano()}
	}
	return files
}

// Sent says which saved bytes are on a remote, by what this machine remembers of its syncs. It contacts no remote.
type Sent struct {
	store  archive.Store
	states []state
}

// LoadSent reads the state of every remote. It leaves out those that cannot be read, and returns a problem for each.
func LoadSent(home claude.Home) (sent Sent, problems []error) {
	sent.store = archive.Store{Home: home}
	files, _ := os.ReadDir(home.Path(stateDir)) // There is no such folder before the first sync.
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".json" {
			continue
		}
		var stored state
		if err := disk.ReadJSON(home.Path(stateDir, file.Name()), Version, &stored); err != nil {
			problems = append(problems, fmt.Errorf("what was sent to a remote is not known: %w", err))
			continue
		}
		sent.states = append(sent.states, stored)
	}
	return sent, problems
}

func (s Sent) statesOf(id string) (states []*sessionState) {
	for _, remote := range s.states {
		if ss := remote.Sessions[hashOf(id)]; ss != nil && len(ss.PackSizes)+len(ss.Files) > 0 {
			states = append(states, ss)
		}
	}
	return states
}

// CountHolding counts the remotes that have any of some sessions, by what this machine remembers of its syncs.
func CountHolding(home claude.Home, ids []string) (count int) {
	if len(ids) == 0 {
		return 0
	}
	sent, _ := LoadSent(home) // A sync erases what was purged whether or not its state can be read.
	for _, remote := range sent.states {
		one := Sent{states: []state{remote}}
		if slices.ContainsFunc(ids, func(id string) bool { return one.statesOf(id) != nil }) {
			count++
		}
	}
	return count
}

// Key changes whenever Each may give other bytes. It is 0 for a session that was never synced.
func (s Sent) Key(session *sessions.Session) (key uint64) {
	for _, ss := range s.statesOf(session.ID) {
		key += text.Hash(fmt.Sprint(ss.Head, ss.PackSizes, ss.Files, session.SavedKey))
	}
	return key
}

// Each visits what remotes have of each of a session's saved files, and of their earlier versions.
func (s Sent) Each(session *sessions.Session, visit func(path string, holdsRecords bool, f sessions.File) error) error {
	m, err := s.store.Load(session.ID)
	if m == nil {
		return err
	}
	for _, ss := range s.statesOf(session.ID) {
		for _, f := range m.Files {
			for _, version := range ss.sentVersions(m.ID, f) {
				opened, err := s.store.AsSaved(m, &archive.File{Name: f.Name, Pieces: version.pieces}).Open()
				if err != nil {
					return err
				}
				err = visit(m.PathOf(f), f.HoldsRecords(), fileStart{io.NewSectionReader(opened, 0, version.size), opened})
				_ = opened.Close() // It was only read.
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Holds reports whether what was sent of a session has a text, as far as that can be read.
func (s Sent) Holds(session *sessions.Session, matcher *scrub.Matcher) (holds bool) {
	_ = s.Each(session, func(_ string, _ bool, f sessions.File) error {
		count, _ := matcher.Copy(io.Discard, io.NewSectionReader(f, 0, f.Size()))
		holds = holds || count > 0
		return nil
	})
	return holds
}

// fileStart is the start of a file, as a file.
type fileStart struct {
	*io.SectionReader
	io.Closer
}

// sentVersion is the first size bytes of some pieces.
type sentVersion struct {
	pieces archive.Pieces
	size   int64
}

// sentVersions lists what the remote has of a file. A pack's name proves it, but a later save can repack the same bytes.
// The length that was sent then tells, as long as the file has only grown.
func (ss *sessionState) sentVersions(id string, f *archive.File) (versions []sentVersion) {
	inSentPacks := func(pieces archive.Pieces) sentVersion {
		kept := slices.DeleteFunc(slices.Clone(pieces), func(piece archive.Piece) bool {
			_, isSent := ss.PackSizes[strings.TrimPrefix(piece.Pack, id)]
			return !isSent && piece.Pack != ""
		})
		return sentVersion{pieces: kept, size: kept.Size()}
	}
	latest := inSentPacks(f.Pieces)
	then, wasSent := ss.Files[f.Name]
	isSame := then.Size == f.Size() && then.ModTime == f.ModTime.UnixNano()
	onlyGrew := f.HoldsRecords() && then.Size <= f.Size()
	if wasSent && then.Generation == f.Generation && then.Size > latest.size && (isSame || onlyGrew) {
		latest = sentVersion{pieces: f.Pieces, size: then.Size}
	}
	versions = append(versions, latest)
	for _, earlier := range f.Earlier {
		versions = append(versions, inSentPacks(earlier.Pieces))
	}
	return versions
}

// HasRemote reports whether this data dir has synced with any remote.
func (s Sent) HasRemote() bool { return len(s.states) > 0 }
