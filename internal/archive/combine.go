package archive

import (
	"cmp"
	"slices"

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

// adoptMoves makes a manifest's pieces count another list of moves. A piece from after the lists part is taken as it is.
func adoptMoves(m *Manifest, moves []claude.Splice) {
	shared := 0
	for shared < min(len(moves), len(m.Moves)) && moves[shared] == m.Moves[shared] {
		shared++
	}
	for _, pieces := range m.versions {
		for i, piece := range *pieces {
			if piece.Moves > shared {
				(*pieces)[i].Moves = len(moves)
			}
		}
	}
}

// combineFile changes ours.
func (c *combiner) combineFile(ours, theirs *File) (err error) {
	before := ours.clone()
	switch {
	case ours.Pieces.sameAs(theirs.Pieces):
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

// keepAsEarlier adds the latest version of one file to the earlier ones of another.
func (c *combiner) keepAsEarlier(f, version *File, partial bool) error {
	sum, err := c.store.sum(c.result.Manifest, version.Pieces)
	f.addEarlier(Earlier{ModTime: version.ModTime, Partial: partial, Sum: sum, Pieces: version.Pieces})
	return err
}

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
	switch {
	case olderIsCovered && (!newerHasGaps || !newerIsCovered):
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

// combineContent is for files that hold no records, where one version is taken whole.
func (c *combiner) combineContent(ours, theirs *File) error {
	type side struct {
		file   *File
		reader *reader
		sum    string
	}
	sides := []side{{file: ours.clone()}, {file: theirs}}
	for i := range sides {
		r := c.store.open(c.result.Manifest, sides[i].file.Pieces, blankGap)
		defer r.Close()
		sum, err := sumOf(r)
		if err != nil {
			return err
		}
		sides[i].reader, sides[i].sum = r, sum
	}
	if sides[0].sum == sides[1].sum {
		return nil
	}

	if theirs.Generation > ours.Generation {
		slices.Reverse(sides)
	}
	lesser, err := isLesser(ours.Name, sides[0].reader, sides[1].reader)
	if err != nil {
		return err
	}
	// A later generation that knows the other version replaced it on purpose, so it stands even if it is shorter.
	descends := sides[0].file.Generation > sides[1].file.Generation && sides[0].file.hasEarlier(sides[1].sum)
	if sides[1].reader.damage == nil && (sides[0].reader.damage != nil || lesser && !descends) {
		slices.Reverse(sides)
	}
	winner, loser := sides[0], sides[1]
	ours.takeContentOf(winner.file)
	if winner.file.hasEarlier(loser.sum) || winner.file.Pieces.startsWith(loser.file.Pieces) || loser.reader.damage != nil {
		return nil
	}
	if ours.addEarlier(Earlier{ModTime: loser.file.ModTime, Sum: loser.sum, Pieces: loser.file.Pieces}) && !lesser {
		c.result.Conflicts = append(c.result.Conflicts, c.result.PathOf(ours))
	}
	return nil
}

// Relate says how another saved copy of a session stands to ours. It reads the transcripts only where the manifests do not tell.
func (s Store) Relate(ours, theirs *Manifest) (relation claude.Relation, diverged bool, err error) {
	relation = claude.Relation{Covers: theirs.extends(ours), Covered: ours.extends(theirs)}
	if relation.Covers || relation.Covered {
		return relation, false, nil
	}
	relation, err = claude.Relate(s.comparable(ours), s.comparable(theirs))
	if err != nil || relation.Covers || relation.Covered {
		return relation, false, err
	}
	// Each has lines of its own. That is no fork if one only lacks a stretch, or is the other's continuation.
	ourLines, _, err := s.outline(ours, ours.Files[0].Pieces)
	if err != nil {
		return relation, false, err
	}
	theirLines, _, err := s.outline(theirs, theirs.Files[0].Pieces)
	return relation, claude.Merge(ourLines, theirLines, claude.PreferFuller).Diverged, err
}

// extends reports whether every file of records in shorter is, as stored, the start of the same file here.
func (m *Manifest) extends(shorter *Manifest) bool {
	files := m.filesByName()
	for _, f := range shorter.Files {
		if longer := files[f.Name]; f.HoldsRecords() && (longer == nil || !longer.Pieces.startsWith(f.Pieces)) {
			return false
		}
	}
	return true
}

// comparable is Session for a manifest that need not be the stored one. Its gaps read as blank lines.
func (s Store) comparable(m *Manifest) *sessions.Session {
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

// Outdated names the files whose latest version in m is not the one in an earlier manifest of the session.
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
