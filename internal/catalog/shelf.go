package catalog

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"ccs/internal/archive"
	"ccs/internal/disk"
	"ccs/internal/notes"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// shelves is what the cache holds on ccs's own files, and on history.jsonl.
type shelves struct {
	saved, noted shelf
	history      historyIndex
	// liveOnly is the latest refresh's option.
	liveOnly bool
}

// card is what a listing needs of one manifest, or of one session's notes.
type card struct {
	stamp   disk.Stamp
	problem string
	tags    []string

	// A manifest has these.
	folder, dir, title string
	renamed            bool
	revision           uint64
	bytes              int64
	// ahead is set when the manifest may have something in the project folder that the live files lacked.
	ahead bool
	// unsaved is set when a live file could not be read. elsewhere sums the stamps of those outside the project folder.
	unsaved   bool
	elsewhere uint64
	packs     []packCard
	epoch     string
	// damaged is set when the problem is that the file is not as it was written.
	damaged bool

	// Notes have these.
	repo, worktree, branch, pane string
	pinned, remains              bool
	summarized                   int64
	summaryHash                  uint64
}

func (k *card) describe(c *codec) {
	describeStamp(c, &k.stamp)
	c.strings(&k.problem, &k.folder, &k.dir, &k.title, &k.repo, &k.worktree, &k.branch, &k.pane, &k.epoch)
	c.stringList(&k.tags)
	c.counts(&k.bytes, &k.summarized)
	c.flags(&k.renamed, &k.pinned, &k.remains, &k.ahead, &k.unsaved, &k.damaged)
	wide(c, &k.elsewhere)
	list(c, &k.packs, func(p *packCard) {
		c.strings(&p.name)
		count(c, &p.size)
	})
	wide(c, &k.revision)
	wide(c, &k.summaryHash)
}

// shelf is the cards of a folder of JSON files. ccs only ever replaces those, which changes the folder's stamp.
type shelf struct {
	loaded  bool
	stamp   disk.Stamp
	version uint64
	cards   map[string]*card
}

func (s *shelf) describe(c *codec) {
	describeStamp(c, &s.stamp)
	wide(c, &s.version)
	var ids []string
	var cards []card
	for id, k := range s.cards {
		ids, cards = append(ids, id), append(cards, *k)
	}
	c.stringList(&ids)
	if list(c, &cards, func(k *card) { k.describe(c) }); c.decoding && len(ids) == len(cards) {
		s.cards = make(map[string]*card, len(ids))
		for i, id := range ids {
			s.cards[id] = &cards[i]
		}
	}
}

func (s *shelf) problems() (problems []error) {
	for _, k := range s.cards {
		if k.problem != "" {
			problems = append(problems, errors.New(k.problem))
		}
	}
	return problems
}

func (c *Catalog) loadShelf(name string, describe func(*codec)) error {
	return c.store.query(`SELECT data FROM shelves WHERE name = ?`, func(row *sqlite3.Stmt) error { return decode(row.ColumnRawBlob(0), describe) }, name)
}

func (c *Catalog) storeShelf(name string, describe func(*codec)) error {
	return c.store.exec(`INSERT OR REPLACE INTO shelves VALUES(?, ?)`, name, encode(describe))
}

// refreshShelf reads the files that changed. With eachFile it also notices one that was edited in place.
func (c *Catalog) refreshShelf(s *shelf, folder string, eachFile bool, read func(id string) (card, error)) error {
	stamp := disk.StampOf(c.home.Path(folder))
	if !s.loaded && stamp.Kind != disk.Missing {
		if err := c.loadShelf(folder, s.describe); err != nil {
			return err
		}
	}
	if s.loaded = true; stamp == s.stamp && !eachFile {
		return nil
	}
	dir, err := disk.OpenDir(c.home.Path(folder))
	if err != nil {
		*s = shelf{loaded: true}
		return nil
	}
	defer dir.Close()
	names, _ := dir.Names() // What is listed is better than nothing.
	cards := make([]*card, len(names))
	sideBySide(indexes(len(names)), func(i int) {
		id, ok := strings.CutSuffix(names[i], ".json")
		if !ok || !claude.IsID(id) {
			return
		}
		if cards[i] = s.cards[id]; cards[i] == nil || cards[i].stamp != dir.Stamp(names[i]) {
			before := dir.Stamp(names[i])
			fresh, err := read(id)
			if fresh.stamp = before; err != nil {
				fresh.problem, fresh.damaged = err.Error(), errors.Is(err, disk.ErrDamaged)
			}
			cards[i] = &fresh
		}
	}, func() {})
	next := shelf{loaded: true, stamp: settled(stamp), cards: make(map[string]*card, len(names))}
	for i, k := range cards {
		if k != nil {
			next.cards[strings.TrimSuffix(names[i], ".json")] = k
			next.version += text.Hash(names[i]) * (hashOfStamp(k.stamp) | 1)
		}
	}
	same := next.stamp == s.stamp && next.version == s.version
	if *s = next; same {
		return nil
	}
	return c.storeShelf(folder, s.describe)
}

func indexes(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

func (c *Catalog) archive() archive.Store { return archive.Store{Home: c.home} }

func (c *Catalog) readManifest(id string) (card, error) {
	m, err := c.archive().Load(id)
	if m == nil {
		return card{}, err
	}
	k := card{tags: append(m.Tags, sessions.TagNoAISummary), revision: m.Revision, bytes: m.Bytes(), folder: m.Folder, dir: m.Dir, renamed: m.Renamed}
	if k.renamed {
		k.title = m.Title
	}
	k.describeSaved(m)
	return k, nil
}

func (c *Catalog) readNotes(id string) (card, error) {
	n, err := notes.Load(c.home, id)
	k := card{tags: n.Tags, repo: n.Repo, worktree: n.Worktree, branch: n.Branch, pane: n.TmuxPane, pinned: n.Pinned, remains: n.Remains != nil, summarized: n.Summarized}
	if n.Summary != nil {
		k.summaryHash = text.Hash(n.Summary.Plain())
	}
	return k, err
}

// annotate adds what the archive and the notes know.
func (c *Catalog) annotate(s *sessions.Session, e *entry, standing sessions.Origin) {
	saved, noted := c.saved.cards[s.ID], c.noted.cards[s.ID]
	if s.Origin = standing; standing != sessions.Live {
		s.Source, s.Folder = c.sourceOf(claude.PlaceOf(s)), claude.FolderName(s.Dir)
	}
	if s.Incomplete {
		s.Source = c.archive().SourceAt(claude.PlaceOf(s))
	}
	if saved != nil && saved.problem == "" {
		s.Tags, s.SavedBytes, s.SavedKey = saved.tags, saved.bytes, saved.packsKey()
		s.SavedEpoch = saved.epoch
		s.ArchiveHasGaps = slices.ContainsFunc(saved.packs, func(pack packCard) bool { return pack.size == lostPack })
		s.Saved = saved.revision == s.LiveRevision && !saved.unsaved || standing == sessions.Archived
		if e.live != nil && e.live.transcript.Stamp != e.transcript.Stamp && saved.folder == s.Folder {
			// The saved lines name the directory that they were written in, and a short live file may start in a subdirectory.
			s.Dir, s.Title = saved.dir, cmp.Or(saved.title, s.Title)
		}
		if noted != nil && noted.summarized > 0 || s.Empty() {
			s.Tags = s.Tags[:len(s.Tags)-1]
		}
		if standing == sessions.Archived {
			s.Folder, s.Dir, s.Title = saved.folder, saved.dir, cmp.Or(saved.title, s.Title)
		}
	}
	if noted != nil {
		s.Pinned, s.Repo, s.Worktree, s.Summarized = noted.pinned, noted.repo, cmp.Or(s.Worktree, noted.worktree), noted.summarized
		if s.TmuxPane = noted.pane; noted.branch != "" && (s.Facts.Branch == "" || s.Facts.Branch == "HEAD") {
			facts := *s.Facts
			facts.Branch, s.Facts = noted.branch, &facts
		}
		if s.SummaryKey = noted.summaryHash; len(noted.tags) > 0 {
			s.Tags = slices.Concat(noted.tags, slices.DeleteFunc(slices.Clone(s.Tags), func(tag string) bool { return slices.Contains(noted.tags, tag) }))
		}
	}
}
