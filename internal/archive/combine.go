package archive

import (
	"cmp"

	"ccs/sessions"
	"ccs/sessions/claude"
)

// Combined is all that two saved copies of a session hold together.
type Combined struct {
	*Manifest
	// Gained is set when the other copy added anything to the base.
	Gained bool
	// Conflicts names the files that both copies edited by themselves. One version of each is among its earlier ones.
	Conflicts []string
}

// combiner adds one copy to another.
type combiner struct {
	store  Store
	result Combined
}

// Combine returns a copy of base that also has whatever only the other has. It writes nothing.
// Which version of a file is the latest goes by its Generation, and never by a clock.
func (s Store) Combine(base, other *Manifest) (Combined, error) {
	c := combiner{store: s, result: Combined{Manifest: base.Clone()}}
	m := c.result.Manifest
	other = other.Clone()
	other.ForgetLiveFiles()
	adoptMoves(other, base.Moves)
	for _, pack := range other.Packs {
		if known := m.Pack(pack.Name); known != nil {
			known.Lost = known.Lost && pack.Lost
		} else {
			m.Packs = append(m.Packs, pack)
		}
	}

	files := m.filesByName()
	for _, theirs := range other.Files {
		ours := files[theirs.Name]
		if ours == nil {
			m.Files = append(m.Files, theirs)
			c.result.Gained = true
		} else if err := c.combineFile(ours, theirs); err != nil {
			return Combined{}, err
		}
	}
	m.dropUnusedPacks()
	if other.LastActiveAt.After(m.LastActiveAt) {
		m.LastActiveAt = other.LastActiveAt
	}
	return c.result, nil
}

// adoptMoves renumbers the manifest's pieces for another list of moves. A piece that was saved after the two lists diverge
// is marked as needing no further move.
func adoptMoves(m *Manifest, moves []claude.Splice) {
	shared := 0
	for shared < min(len(moves), len(m.Moves)) && moves[shared] == m.Moves[shared] {
		shared++
	}
	for _, pieces := range m.versions {
		for i, piece := range *pieces {
			if piece.MovesApplied > shared {
				(*pieces)[i].MovesApplied = len(moves)
			}
		}
	}
}

// combineFile adds the content and the earlier versions of theirs to ours, and sets Gained if ours got anything new.
func (c *combiner) combineFile(ours, theirs *File) (err error) {
	before := ours.clone()
	switch {
	case ours.Pieces.sameAs(theirs.Pieces):
		// The content is the same already.
	case ours.HoldsRecords():
		err = c.combineRecords(ours, theirs)
	default:
		err = c.combineContent(ours, theirs)
	}
	ours.Generation = max(ours.Generation, theirs.Generation)
	for _, version := range theirs.Earlier {
		ours.addEarlier(version)
	}
	replaced := !ours.Pieces.sameAs(before.Pieces)
	if replaced {
		ours.Seen, ours.Ahead = sessions.Mark{}, 0
	}
	c.result.Gained = c.result.Gained || replaced || len(ours.Earlier) > len(before.Earlier)
	return err
}

func (f *File) takeContentOf(other *File) {
	f.Pieces = other.Pieces
	f.Mode = other.Mode
	f.ModTime = other.ModTime
	f.Extent = other.Extent
}

// keepAsEarlier adds the current content of version to the earlier versions of f.
func (c *combiner) keepAsEarlier(f, version *File, partial bool) error {
	sum, err := c.store.sum(c.result.Manifest, version.Pieces)
	f.addEarlier(Earlier{ModTime: version.ModTime, Partial: partial, Sum: sum, Pieces: version.Pieces})
	return err
}

// combineRecords makes ours hold the lines of both copies of a transcript. It takes one copy whole if that has every line,
// and otherwise merges the two. A copy whose text would be lost is kept as an earlier version.
func (c *combiner) combineRecords(ours, theirs *File) error {
	if ours.Pieces.startsWith(theirs.Pieces) {
		return nil
	}
	if theirs.Pieces.startsWith(ours.Pieces) {
		ours.takeContentOf(theirs)
		return nil
	}
	older, newer := theirs, ours.clone()
	if theirs.Generation > ours.Generation {
		older, newer = newer, older
	}
	preference := claude.PreferFuller
	if newer.Generation > older.Generation {
		preference = claude.PreferNewer
	}
	olderLines, olderHasGaps, err := c.store.outline(c.result.Manifest, older.Pieces)
	if err != nil {
		return err
	}
	newerLines, newerHasGaps, err := c.store.outline(c.result.Manifest, newer.Pieces)
	if err != nil {
		return err
	}

	merged := claude.Merge(olderLines, newerLines, preference)
	reverse := claude.Merge(newerLines, olderLines, claude.PreferFuller)
	olderIsCovered := merged.NewerHasAll() && (!olderHasGaps || fillsGaps(newerLines, older))
	newerIsCovered := reverse.NewerHasAll() && !reverse.Replaced && (!newerHasGaps || fillsGaps(olderLines, newer))
	// Where either copy would do, a newer copy with gaps gives way to the older copy.
	preferOlder := newerIsCovered && newerHasGaps
	switch {
	case olderIsCovered && !preferOlder:
		ours.takeContentOf(newer)
		if merged.Replaced && !olderHasGaps {
			return c.keepAsEarlier(ours, older, false)
		}
		return nil
	case newerIsCovered:
		ours.takeContentOf(older)
		return nil
	}

	ours.Pieces = mergedPieces(merged, older.Pieces, newer.Pieces)
	ours.Extent = Extent{}
	if merged.Replaced {
		err = c.keepAsEarlier(ours, older, false)
	}
	if merged.Slimmed || merged.Junk || newerHasGaps {
		err = cmp.Or(err, c.keepAsEarlier(ours, newer, true))
	}
	return err
}

// combineContent chooses one of two versions of a file that is not a transcript, and puts it in ours. The higher generation
// wins, or ours in a tie, unless that version is damaged or degraded. The loser is kept as an earlier version if it is
// readable and has content of its own, which can be a conflict.
func (c *combiner) combineContent(ours, theirs *File) error {
	ourVersion, err := c.openVersion(ours.clone())
	if err != nil {
		return err
	}
	defer ourVersion.reader.Close()
	theirVersion, err := c.openVersion(theirs)
	if err != nil {
		return err
	}
	defer theirVersion.reader.Close()
	if ourVersion.sum == theirVersion.sum {
		return nil
	}

	newer, older := ourVersion, theirVersion
	if theirs.Generation > ours.Generation {
		newer, older = theirVersion, ourVersion
	}
	newerIsDegraded, err := isDegraded(ours.Name, newer.reader, older.reader)
	if err != nil {
		return err
	}
	// A later generation that knows the other version replaced it on purpose, so it stands even if it is shorter.
	editedOnPurpose := newer.file.Generation > older.file.Generation && newer.file.hasEarlier(older.sum)
	degradedByAccident := newerIsDegraded && !editedOnPurpose
	newerIsUnfit := newer.hasGaps() || degradedByAccident
	winner, loser := newer, older
	if newerIsUnfit && !older.hasGaps() {
		winner, loser = older, newer
	}
	ours.takeContentOf(winner.file)
	if winner.file.hasEarlier(loser.sum) || winner.file.Pieces.startsWith(loser.file.Pieces) || loser.hasGaps() {
		return nil
	}
	added := ours.addEarlier(Earlier{ModTime: loser.file.ModTime, Sum: loser.sum, Pieces: loser.file.Pieces})
	if added && !newerIsDegraded {
		c.result.Conflicts = append(c.result.Conflicts, c.result.PathOf(ours))
	}
	return nil
}

// openedVersion is the latest version of a saved file, which has been read once for its checksum.
type openedVersion struct {
	file   *File
	reader *reader
	sum    string
}

func (v openedVersion) hasGaps() bool { return v.reader.damage != nil }

// openVersion opens a saved file and computes its checksum. The caller closes the reader.
func (c *combiner) openVersion(f *File) (openedVersion, error) {
	content := c.store.open(c.result.Manifest, f.Pieces, blankGap)
	sum, err := sumOf(content)
	if err != nil {
		_ = content.Close() // It was only read.
		return openedVersion{}, err
	}
	return openedVersion{file: f, reader: content, sum: sum}, nil
}

// Relate reports whether either saved copy of a session has all records of the other and, if not, whether the
// conversation diverged. It reads the transcripts only if the manifests do not settle the question.
func (s Store) Relate(ours, theirs *Manifest) (relation claude.Relation, diverged bool, err error) {
	relation = claude.Relation{TheirsHasAll: theirs.extends(ours), OursHasAll: ours.extends(theirs)}
	if relation.TheirsHasAll || relation.OursHasAll {
		return relation, false, nil
	}
	relation, err = claude.Relate(s.sessionForComparing(ours), s.sessionForComparing(theirs))
	if err != nil || relation.TheirsHasAll || relation.OursHasAll {
		return relation, false, err
	}
	// Each copy has lines of its own. They have diverged only if both went on after their last common message.
	ourLines, _, err := s.outline(ours, ours.Files[0].Pieces)
	if err != nil {
		return relation, false, err
	}
	theirLines, _, err := s.outline(theirs, theirs.Files[0].Pieces)
	return relation, claude.Merge(ourLines, theirLines, claude.PreferFuller).Diverged, err
}

// extends reports whether m continues shorter: each transcript's pieces in shorter are the start of that transcript's pieces
// in m.
func (m *Manifest) extends(shorter *Manifest) bool {
	files := m.filesByName()
	for _, f := range shorter.Files {
		if !f.HoldsRecords() {
			continue
		}
		if longer := files[f.Name]; longer == nil || !longer.Pieces.startsWith(f.Pieces) {
			return false
		}
	}
	return true
}

// sessionForComparing returns the manifest's session, for comparing with another. The manifest need not be stored, and gaps read as
// blank lines.
func (s Store) sessionForComparing(m *Manifest) *sessions.Session {
	session := s.Session(m)
	session.Source = blankGapSource{store: s, manifest: m}
	return session
}

type blankGapSource struct {
	store    Store
	manifest *Manifest
}

func (s blankGapSource) Open(path string) (sessions.File, error) {
	return s.store.open(s.manifest, s.manifest.File(path).Pieces, blankGap), nil
}

// Turns visits each prompt, reply and tool result of a saved transcript.
func (s Store) Turns(m *Manifest, visit func(claude.MessageStamp)) error {
	r := s.open(m, m.Files[0].Pieces, blankGap)
	defer r.Close()
	return claude.MessageStamps(r, visit)
}

// Outdated returns the names of the files whose content differs between an earlier manifest of a session and m. Files that
// only one of the two has are left out.
func (s Store) Outdated(earlier, m *Manifest) (map[string]bool, error) {
	outdated := map[string]bool{}
	files := m.filesByName()
	for _, before := range earlier.Files {
		now := files[before.Name]
		if now == nil || now.Pieces.sameAs(before.Pieces) {
			continue
		}
		sumBefore, err := s.sum(earlier, before.Pieces)
		if err != nil {
			return nil, err
		}
		sumNow, err := s.sum(m, now.Pieces)
		if err != nil {
			return nil, err
		}
		if sumNow != sumBefore {
			outdated[now.Name] = true
		}
	}
	return outdated, nil
}
