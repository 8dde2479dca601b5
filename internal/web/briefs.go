package web

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"ccs/internal/app"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// A page waits this long for summaries. Its script fetches the rest.
const briefPatience = 12 * time.Millisecond

// brief is what lists keep of a summary.
type brief struct {
	revision uint64
	text     string
	done     int
}

// briefs summarises sessions in the background, since a first summary reads a whole transcript.
type briefs struct {
	mu      sync.Mutex
	known   map[claude.Place]brief
	wanted  []*sessions.Session
	wake    chan struct{}
	working map[claude.Place]bool
	stopped sync.WaitGroup
}

func revisionOf(s *sessions.Session) uint64 { return s.Revision + s.SummaryKey + 1 }

func startBriefs(ctx context.Context, a *app.App) *briefs {
	const workers = 2 // So that one huge transcript does not hold up the others.
	b := &briefs{known: map[claude.Place]brief{}, working: map[claude.Place]bool{}, wake: make(chan struct{}, workers)}
	for range workers {
		b.stopped.Go(func() {
			for ctx.Err() == nil {
				if s := b.next(); s != nil {
					summary, _ := a.Summary(s) // Its text says that it cannot be read.
					b.store(s, summary)
					continue
				}
				select {
				case <-b.wake:
				case <-ctx.Done():
				}
			}
		})
	}
	return b
}

func (b *briefs) next() *sessions.Session {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.wanted) > 0 {
		s := b.wanted[0]
		if b.wanted = b.wanted[1:]; !b.working[claude.PlaceOf(s)] && b.known[claude.PlaceOf(s)].revision != revisionOf(s) {
			b.working[claude.PlaceOf(s)] = true
			return s
		}
	}
	return nil
}

func (b *briefs) store(s *sessions.Session, summary sessions.Summary) {
	// The title says what it is about, so the rules' last reply says most.
	content := summary.Text
	if outline := summary.Outline; outline.LastReply != "" {
		content = outline.LastReply + "\n" + outline.Ending
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.known[claude.PlaceOf(s)] = brief{revisionOf(s), strings.Clone(text.OneLine(strings.ReplaceAll(content, "`", ""), 240)), len(summary.Completed)}
	delete(b.working, claude.PlaceOf(s))
}

// get returns the briefs that are ready in time, in step with the list. The others are zero. The latest page's come first.
func (b *briefs) get(list []*sessions.Session, patience time.Duration) []brief {
	found := make([]brief, len(list))
	for deadline, first := time.Now().Add(patience), true; ; first = false {
		var missing []*sessions.Session
		b.mu.Lock()
		for i, s := range list {
			if known := b.known[claude.PlaceOf(s)]; known.revision == revisionOf(s) {
				found[i] = known
			} else {
				missing = append(missing, s)
			}
		}
		if first && missing != nil {
			b.wanted = slices.Clone(missing)
		}
		b.mu.Unlock()
		if missing == nil || time.Now().After(deadline) {
			return found
		}
		select {
		case b.wake <- struct{}{}:
		default:
		}
		time.Sleep(500 * time.Microsecond)
	}
}
