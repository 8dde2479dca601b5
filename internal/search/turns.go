package search

import (
	"context"
	"slices"
	"time"

	"ccs/internal/cache"
	"ccs/internal/catalog"
	"ccs/internal/parallel"
	"ccs/sessions"
)

// turnStart is the prompt that starts a turn of a transcript.
type turnStart struct {
	offset int64
	// unixMilli is 0 if the prompt has no time.
	unixMilli int64
}

func newTurnStart(offset int64, at time.Time) turnStart {
	return turnStart{offset: offset, unixMilli: max(at.UnixMilli(), 0)}
}

func (t *turnStart) encodeOrDecode(c *cache.Codec) { c.Varints(&t.offset, &t.unixMilli) }

// loadTurns returns the turns of each hit's session, or nil where the index is not up to date.
func (db *indexDB) loadTurns(snapshot catalog.Snapshot, hits []Hit) ([][]turnStart, error) {
	turns := make([][]turnStart, len(hits))
	for i, hit := range hits {
		files, _, err := db.loadFiles(snapshot.CacheKey(hit.position))
		if err != nil {
			return nil, err
		}
		if files.revision == textRevision(hit.Session) {
			turns[i] = files.turnStarts
		}
	}
	return turns, nil
}

// addTurns says in which turn each snippet is. It reads a transcript's turns only if the index does not have them.
func (x *Index) addTurns(ctx context.Context, snapshot catalog.Snapshot, hits []Hit) {
	indexed := make([][]turnStart, len(hits))
	if len(hits) > 0 {
		_ = x.useIfBuilt(func() error { // After a failure the transcripts are read.
			turns, err := x.db.loadTurns(snapshot, hits)
			copy(indexed, turns)
			return err
		})
	}
	parallel.Times(len(hits), func(i int) {
		for j := range hits[i].Snippets {
			snippet := &hits[i].Snippets[j]
			snippet.Turn = turnOf(ctx, hits[i].Session, *snippet, indexed[i])
		}
	})
}

// turnOf returns 0 for a snippet that is in no turn. What a subagent says is in the turn that was under way at that time,
// and a saved output is in the turn of its tool result.
func turnOf(ctx context.Context, s *sessions.Session, snippet Snippet, turns []turnStart) int {
	file, offset, isInConversation := snippet.File, snippet.Offset, snippet.Readable()
	if snippet.InSavedOutput() {
		file, offset, isInConversation = s.FindCitation(ctx, snippet.File)
	}
	if !isInConversation {
		return 0
	}
	isLater := func(turn turnStart) bool { return turn.offset > offset }
	if file != transcriptName {
		said := timeOfLine(s, file, offset)
		isLater = func(turn turnStart) bool { return turn.unixMilli > said.UnixMilli() }
	}
	if turns == nil {
		turns = readTurns(ctx, s, isLater)
	}
	if next := slices.IndexFunc(turns, isLater); next >= 0 {
		return next
	}
	return len(turns)
}

// timeOfLine returns the time of the message at an offset, or the zero value if it cannot be read.
func timeOfLine(s *sessions.Session, file string, offset int64) (said time.Time) {
	t, err := s.OpenFile(file)
	if err != nil {
		return said
	}
	defer t.Close()
	_ = t.Messages(offset, t.Size(), sessions.ReadOptions{OnlyText: true}, func(m sessions.Message) error {
		said = m.Time
		return sessions.ErrStop
	})
	return said
}

// readTurns reads a transcript's turns, at least up to the first that is too late. After an error it returns none.
func readTurns(ctx context.Context, s *sessions.Session, isLater func(turnStart) bool) (turns []turnStart) {
	t, err := s.OpenFile(transcriptName)
	if err != nil {
		return nil
	}
	defer t.Close()
	var index sessions.TurnIndex
	for atEnd := false; !atEnd && (turns == nil || !isLater(turns[len(turns)-1])); {
		atEnd, err = index.Advance(t, chunkBytes)
		if err != nil || ctx.Err() != nil {
			return nil
		}
		for _, turn := range index.Turns[len(turns):] {
			turns = append(turns, newTurnStart(turn.Offset, turn.Time))
		}
	}
	return turns
}
