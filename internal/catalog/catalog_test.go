package catalog_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"ccs/demo"
	"ccs/internal/cache"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// refresh opens the catalog anew, as a command does.
func refresh(t *testing.T, w *World) []*sessions.Session {
	t.Helper()
	c := catalog.New(w.Home)
	defer c.Close()
	snapshot, err := c.Refresh(t.Context(), catalog.Options{})
	Must(t, err)
	return snapshot.Sessions
}

func describe(list []*sessions.Session) (text string) {
	for _, s := range list {
		text += fmt.Sprintln(claude.PlaceOf(s), s.Title, s.Dir, s.Bytes, s.DiskBytes, s.Tokens, s.Files, *s.Facts)
	}
	return text
}

// uncached describes the sessions as a catalog with no cache lists them.
func uncached(t *testing.T, w *World) string {
	Must(t, os.RemoveAll(w.Path(cache.Dir)))
	return describe(refresh(t, w))
}

func TestTheCacheFollowsEveryKindOfChange(t *testing.T) {
	w := New(t)
	s := w.Full("/code/api", "Title one")
	name := s.Place().Transcript()
	grow := func(more func()) {
		before := len(s.Bytes())
		more()
		w.Append(name, string(s.Bytes()[before:]))
	}
	for _, change := range []func(){
		func() { grow(func() { s.Reply("the same message, longer") }) },
		func() { grow(func() { s.Prompt("more").Reply("yes") }) },
		func() { w.Append(name, `{"type":"ai-title","aiTi`) },
		func() { w.Append(name, `tle":"whole now"}`+"\n") },
		func() {
			w.Write(s.Place().Sidecar()+"/subagents/agent-new.jsonl", string(w.Session("/x").Reply("hi").Bytes()))
		},
		func() {
			w.Append(s.Place().Sidecar()+"/subagents/agent-new.jsonl", string(w.Session("/x").Reply("ho").Bytes()))
		},
		func() { Must(t, os.Remove(w.Path(s.Place().Sidecar()+"/subagents/agent-new.jsonl"))) },
		func() { // Same size and mtime.
			info, _ := os.Stat(w.Path(name))
			time.Sleep(20 * time.Millisecond) // The kernel's clock for ctime is coarse.
			w.Write(name, strings.ReplaceAll(w.Read(name), "Title one", "Title two"))
			Must(t, os.Chtimes(w.Path(name), info.ModTime(), info.ModTime()))
		},
		func() {
			w.Write(name, strings.ReplaceAll(w.Read(name), "/code/api", "/code/longer"))
		},
		func() { w.Write(name, w.Read(name)[:900]) },
		func() { Must(t, os.Remove(w.Path(name))) },
	} {
		before := describe(refresh(t, w))
		change()
		after := describe(refresh(t, w))
		Equal(t, after == before, false)
		Equal(t, after, uncached(t, w))
	}
}

func TestAnEditOfTheSameSizeBeforeNewLinesIsNoticed(t *testing.T) {
	w := New(t)
	s := w.Session("/code").Prompt("q").Bash("a", strings.Repeat("x", 9000)).Title("First")
	w.Add(s.Bash("b", strings.Repeat("x", 90000)))
	refresh(t, w)
	w.Write(s.Place().Transcript(), strings.Replace(string(s.Bytes()), "First", "Other", 1)+"{}\n")
	got := refresh(t, w)[0]
	Equal(t, got.Title, "Other")
	Equal(t, got.Facts.Records, 7)
}

func TestOlderClientsFiles(t *testing.T) {
	w := New(t)
	owner := w.Session(`C:\Users\x\app`)
	owner.Entrypoint = ""
	owner.Prompt("the first prompt").Agent("Warmup", "ready", func(*demo.Transcript) {}).Reply("done")
	in := w.Add(owner).Place().InFolder
	w.Write(in("summaries.jsonl"), `{"type":"summary","summary":"From elsewhere","leafUuid":"`+owner.LastUUID()+`"}`+"\n")
	w.Write(in("empty.jsonl"), "")
	orphan := w.Session("/x").Reply("alone")
	w.Write(in("agent-orphan.jsonl"), string(orphan.Bytes()))
	w.Write("projects/-other/no-cwd.jsonl", `{"type":"mode"}`+"\n")
	w.Append(claude.HistoryFile, `{"display":"x","project":"/from/history","sessionId":"no-cwd"}`+"\n")
	w.Dir("data/" + in("folder.jsonl"))

	got := map[string]string{}
	for _, s := range refresh(t, w) {
		got[s.ID] = fmt.Sprint(s.Title, " in ", s.Dir, " with ", len(s.Files))
	}
	Equal(t, fmt.Sprint(got), fmt.Sprint(map[string]string{
		owner.ID: `From elsewhere in C:\Users\x\app with 1`, "summaries": `(no messages) in C:\Users\x\app with 0`,
		"empty": `(no messages) in C:\Users\x\app with 0`, "no-cwd": "(no messages) in /from/history with 0",
		orphan.ID: "alone in /x with 1",
	}))
	Must(t, os.Remove(w.Path(in("summaries.jsonl"))))
	Contains(t, describe(refresh(t, w)), "the first prompt C:")
}

func TestASymlinkedFolderIsListedOnce(t *testing.T) {
	w := New(t)
	s := w.Full("/code/api", "Only")
	Symlink(t, s.Place().Folder, w.Path("projects/-a-link"))
	Symlink(t, "-loop", w.Path("projects/-loop"))
	Symlink(t, "..", w.Path(s.Place().Sidecar()+"/up"))
	list := refresh(t, w)
	Equal(t, len(list), 1)
	Equal(t, claude.PlaceOf(list[0]), s.Place())
}

func generated(t *testing.T, count int) *World {
	w := New(t)
	Must(t, demo.Generate(w.Home, demo.Options{Seed: 5, Now: time.Now(), Workspace: "/code", Sessions: count, Bytes: int64(count) * 60e3}))
	return w
}

func TestABrokenCacheCostsOnlyTime(t *testing.T) {
	w := generated(t, 40)
	want := describe(refresh(t, w))
	file := w.Path(cache.Dir + "/catalog.db")
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		content := []byte(w.Read(file))
		from := random.IntN(len(content))
		for i := from; i < min(len(content), from+1+random.IntN(3000)); i++ {
			content[i] = byte(random.Uint32())
		}
		w.Write(file, string(content))
		Equal(t, describe(refresh(t, w)), want)
	}

	Equal(t, uncached(t, w), want)
	other, err := sqlite3.Open(file)
	Must(t, err)
	Must(t, other.Exec(`PRAGMA user_version=99`))
	Must(t, other.Close())
	Equal(t, describe(refresh(t, w)), want)

	other, err = sqlite3.Open(file)
	Must(t, err)
	defer other.Close()
	Must(t, other.Exec(`BEGIN EXCLUSIVE`))
	w.Add(w.Session("/new").Prompt("while it is locked"))
	Contains(t, describe(refresh(t, w)), "while it is locked")
}

func TestSeveralProcessesShareTheCache(t *testing.T) {
	w := generated(t, 30)
	s := w.Add(w.Session("/code").Prompt("growing"))
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			c := catalog.New(w.Home)
			defer c.Close()
			for range 30 {
				if _, err := c.Refresh(t.Context(), catalog.Options{}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	for range 60 {
		w.Append(s.Place().Transcript(), string(w.Session("/code").Prompt("q").Reply("a").Bytes()))
		time.Sleep(time.Millisecond)
	}
	readers.Wait()
	Equal(t, describe(refresh(t, w)), uncached(t, w))
}

func TestProjectNamesAreShortAndUnique(t *testing.T) {
	var list []*sessions.Session
	for _, dir := range []string{"/work/a/api", "/home/a/api", "/x/b/api", "/x/web", "/api", `C:\code\app`, ""} {
		list = append(list, &sessions.Session{Dir: dir})
	}
	var names []string
	for _, p := range catalog.Projects(list) {
		names = append(names, p.Name)
	}
	Equal(t, strings.Join(names, " "), "work/a/api home/a/api b/api web /api app (unknown)")
}

func TestProjectFilterIsAPathOrElseASubstring(t *testing.T) {
	w := New(t)
	t.Chdir(w.Root)
	var list []*sessions.Session
	for _, dir := range []string{"api", "api/sub", "api-docs"} {
		list = append(list, &sessions.Session{Dir: filepath.Join(w.Root, dir)})
	}
	for project, want := range map[string]int{"api": 2, "~/api/": 2, "./ap": 0, "API-": 1, ".": 3, "pi": 3, "/api": 0} {
		Equal(t, len(catalog.Filter{Project: project}.Apply(list)), want)
	}
}

func TestALongRunningCatalogGoesBackToTheCacheAfterALock(t *testing.T) {
	w := New(t)
	w.Add(w.Session("/code").Prompt("first"))
	c := catalog.New(w.Home)
	defer c.Close()
	countListed := func() int {
		snapshot, err := c.Refresh(t.Context(), catalog.Options{})
		Must(t, err)
		return len(snapshot.Sessions)
	}
	Equal(t, countListed(), 1)

	other, err := sqlite3.Open(w.Path(cache.Dir + "/catalog.db"))
	Must(t, err)
	defer other.Close()
	Must(t, other.Exec(`BEGIN IMMEDIATE`))
	w.Add(w.Session("/code").Prompt("while it is locked"))
	Equal(t, countListed(), 2)
	Must(t, other.Exec(`ROLLBACK`))
	Equal(t, countListed(), 2)

	stored, _, err := other.Prepare(`SELECT count(*) FROM entries`)
	Must(t, err)
	defer stored.Close()
	Equal(t, stored.Step(), true)
	Equal(t, stored.ColumnInt(0), 2)
}
