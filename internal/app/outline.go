package app

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"ccs/sessions"
)

// Outline is the turns of a conversation, as far as it has been read.
type Outline struct {
	sessions.Turns
	// Read is the offset up to which no turn is missing.
	Read int64
	// Complete is set when that is the end of the transcript.
	Complete bool
}

// WholeOutline is the offset that has App.Outline read to the end.
const WholeOutline = math.MaxInt64

// Outline lists a conversation's turns, at least up to an offset. It remembers them, and reads only what it has not read before.
// If ctx ends first, it returns what it has with ctx's error, and the next call goes on from there. A subagent has no turns.
func (a *App) Outline(ctx context.Context, c Conversation, until int64) (Outline, error) {
	return a.readOutline(ctx, c, func(outline Outline) bool { return outline.Read >= until })
}

// readOutline reads on until the outline is complete, or has enough.
func (a *App) readOutline(ctx context.Context, c Conversation, hasEnough func(Outline) bool) (outline Outline, err error) {
	if c.File != "" || c.Origin == sessions.SummaryOnly {
		return Outline{Read: WholeOutline, Complete: true}, nil
	}
	cached := a.outlines.of(c.Session)
	err = c.read(func(f sessions.Transcript) (err error) {
		for {
			outline, err = cached.advance(f, hasEnough)
			if err != nil || outline.Complete || hasEnough(outline) {
				return err
			}
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
	})
	return outline, err
}

// outlineCache has the outlines of the sessions that were read last.
type outlineCache struct {
	mu sync.Mutex
	// recent has the latest one last.
	recent []*cachedOutline
}

type cachedOutline struct {
	// These three say which transcript it is of. outlineCache.mu guards them.
	key     sessions.Key
	bytes   int64
	modTime time.Time

	mu    sync.Mutex
	index sessions.TurnIndex
}

// of returns a session's entry. That is a new one if the transcript has changed other than by growing.
func (c *outlineCache) of(s *sessions.Session) *cachedOutline {
	const mostOutlines = 16
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := &cachedOutline{key: s.Key()}
	if i := slices.IndexFunc(c.recent, func(old *cachedOutline) bool { return old.key == s.Key() }); i >= 0 {
		old := c.recent[i]
		c.recent = slices.Delete(c.recent, i, i+1)
		wasRewritten := s.ModTime.After(old.modTime) && s.Bytes <= old.bytes
		if !wasRewritten {
			entry = old
		}
	}
	if s.ModTime.After(entry.modTime) {
		entry.bytes = s.Bytes
		entry.modTime = s.ModTime
	}
	c.recent = append(c.recent, entry)
	c.recent = slices.Delete(c.recent, 0, max(len(c.recent)-mostOutlines, 0))
	return entry
}

// advance reads one more stretch, unless the outline has enough already.
// The stretches are short, so that a page near the start does not wait for a call that reads everything.
func (o *cachedOutline) advance(f sessions.Transcript, hasEnough func(Outline) bool) (Outline, error) {
	const stretch = 2 << 20
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.index.Fits(f) {
		o.index = sessions.TurnIndex{}
	}
	if known := o.outline(o.index.Read == f.Size()); known.Complete || hasEnough(known) {
		return known, nil
	}
	atEnd, err := o.index.Advance(f, stretch)
	return o.outline(atEnd), err
}

func (o *cachedOutline) outline(isComplete bool) Outline {
	return Outline{Turns: slices.Clip(o.index.Turns), Read: o.index.Read, Complete: isComplete}
}
