package web

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"ccs/internal/app"
	"ccs/internal/text"
	"ccs/sessions"
)

const (
	// briefWait is how long a list waits for its summaries. The page's script fetches those that come later.
	briefWait         = 12 * time.Millisecond
	briefPollInterval = 500 * time.Microsecond
	maxBriefLength    = 240
	// There are two workers so that one huge transcript does not hold up the others.
	briefWorkers = 2
)

// brief is the little that a list shows of a session's summary.
type brief struct {
	// ready is false in the zero value, which stands for a brief that has not been made yet.
	ready   bool
	version summaryVersion
	text    string
	// tasksDone has a hash of each completed task.
	tasksDone []uint64
}

// summaryVersion changes whenever a session's summary may have changed.
type summaryVersion struct{ revision, summaryKey uint64 }

func versionOf(s *sessions.Session) summaryVersion {
	return summaryVersion{revision: s.Revision, summaryKey: s.SummaryKey}
}

func newBrief(s *sessions.Session, summary sessions.Summary) brief {
	// The title already says what the session is about, so its last reply adds most.
	content := summary.Text
	if outline := summary.Outline; outline.LastReply != "" {
		content = outline.LastReply + "\n" + outline.Ending
	}
	content = text.OneLine(strings.ReplaceAll(content, "`", ""), maxBriefLength)
	var tasksDone []uint64
	for _, task := range summary.Completed {
		tasksDone = append(tasksDone, text.Hash(task))
	}
	// The clone keeps the cache from holding on to the whole summary.
	return brief{ready: true, version: versionOf(s), text: strings.Clone(content), tasksDone: tasksDone}
}

// countTasksDone adds up the completed tasks of some sessions, given their briefs.
// A fork has a copy of the tasks from before it, and those count once.
func countTasksDone(list []*sessions.Session, briefs []brief) int {
	// A task's nth tells it from others of the same wording in its own session.
	type task struct {
		family, wording uint64
		nth             int
	}
	distinct := map[task]bool{}
	for i, s := range list {
		family := cmp.Or(s.Facts.Root, text.Hash(s.ID))
		seen := map[uint64]int{}
		for _, wording := range briefs[i].tasksDone {
			distinct[task{family: family, wording: wording, nth: seen[wording]}] = true
			seen[wording]++
		}
	}
	return len(distinct)
}

// briefCache makes briefs in the background, since a session's first summary means reading its whole transcript.
type briefCache struct {
	app     *app.App
	wake    chan struct{}
	workers sync.WaitGroup

	mu         sync.Mutex
	briefs     map[sessions.Key]brief
	queue      []*sessions.Session
	inProgress map[sessions.Key]bool
}

// startBriefCache starts the workers, which run until ctx ends.
func startBriefCache(ctx context.Context, a *app.App) *briefCache {
	c := &briefCache{
		app:        a,
		wake:       make(chan struct{}, briefWorkers),
		briefs:     map[sessions.Key]brief{},
		inProgress: map[sessions.Key]bool{},
	}
	for range briefWorkers {
		c.workers.Go(func() { c.work(ctx) })
	}
	return c
}

// work makes briefs for the queued sessions, and sleeps while there are none.
func (c *briefCache) work(ctx context.Context) {
	for ctx.Err() == nil {
		s := c.takeFromQueue()
		if s == nil {
			select {
			case <-c.wake:
			case <-ctx.Done():
			}
			continue
		}
		summary, _ := c.app.Summary(s) // After an error, the summary's text says that the session cannot be read.
		c.store(s, newBrief(s, summary))
	}
}

// takeFromQueue returns the next session that still needs a brief and that no worker has, or nil.
func (c *briefCache) takeFromQueue() *sessions.Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.queue) > 0 {
		s := c.queue[0]
		c.queue = c.queue[1:]
		if !c.inProgress[s.Key()] && !c.current(s).ready {
			c.inProgress[s.Key()] = true
			return s
		}
	}
	return nil
}

func (c *briefCache) store(s *sessions.Session, b brief) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.briefs[s.Key()] = b
	delete(c.inProgress, s.Key())
}

// current returns a session's brief, or the zero value if it has none that is up to date. The caller must hold mu.
func (c *briefCache) current(s *sessions.Session) brief {
	if b := c.briefs[s.Key()]; b.version == versionOf(s) {
		return b
	}
	return brief{}
}

// get returns a brief for each session of the list. It waits up to timeout for missing ones, and those still missing are not ready.
func (c *briefCache) get(list []*sessions.Session, timeout time.Duration) []brief {
	deadline := time.Now().Add(timeout)
	briefs := make([]brief, len(list))
	missing := c.fill(briefs, list)
	if len(missing) > 0 {
		c.replaceQueue(missing)
	}
	for len(missing) > 0 && time.Now().Before(deadline) {
		select {
		case c.wake <- struct{}{}:
		default:
		}
		time.Sleep(briefPollInterval)
		missing = c.fill(briefs, list)
	}
	return briefs
}

// fill copies the briefs that are ready to the same index as their session has in list, and returns the other sessions.
func (c *briefCache) fill(briefs []brief, list []*sessions.Session) (missing []*sessions.Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, s := range list {
		if b := c.current(s); b.ready {
			briefs[i] = b
		} else {
			missing = append(missing, s)
		}
	}
	return missing
}

// replaceQueue drops what earlier pages asked for, since the user is now looking at a newer one.
func (c *briefCache) replaceQueue(list []*sessions.Session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = list
}
