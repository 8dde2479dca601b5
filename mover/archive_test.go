package mover_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"ccs/internal/archive"
	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// sweepAndRestore deletes a session as the client's cleanup does, restores it, and returns the client's files.
func (w *world) sweepAndRestore(id string) Tree {
	w.T.Helper()
	w.Sweep(id)
	Equal(w.T, w.find(id)[0].Origin, sessions.Archived)
	w.mustRun(w.restore(id))
	return w.Tree().Without("/ccs").Timeless()
}

// packs lists the archive's packs, and adds up their sizes.
func (w *world) packs() (names []string, size int) {
	names, _ = filepath.Glob(w.Path(archive.PacksDir + "/*"))
	for _, name := range names {
		size += len(w.Read(name))
	}
	return names, size
}

func TestASavedSessionComesBackByteForByte(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Mine")
	name := s.Place().Transcript()
	w.Append(name, string(w.Session(s.Dir).Bash("cat", strings.Repeat("several frames ", 300e3)).Bytes())+"junk \xff\n{\"torn")
	w.save(s.ID)
	_, before := w.packs()
	w.Append(name, `":1}`+"\n")
	w.save(s.ID)
	w.save(s.ID)
	packs, after := w.packs()
	Equal(t, len(packs), 3)
	Equal(t, after-before < 40, true)

	// The transcript's packs, in order, are one stream that any zstd opens.
	packs, _ = filepath.Glob(w.Path(archive.PacksDir + "/*.jsonl.zst"))
	decoder, err := zstd.NewReader(strings.NewReader(w.Read(packs[0]) + w.Read(packs[1])))
	Must(t, err)
	plain, err := io.ReadAll(decoder)
	Must(t, err)
	Equal(t, string(plain) == w.Read(name), true)

	want := w.Tree().Without("/ccs").Timeless()
	live := w.find(s.ID)[0]
	w.Sweep(s.ID)
	archived := w.find(s.ID)[0]
	Equal(t, [3]any{archived.Title, archived.Tokens, archived.Bytes}, [3]any{live.Title, live.Tokens, live.Bytes})
	Equal(t, w.sweepAndRestore(s.ID).Diff(want), "")
}

func TestASaveNeverLosesWhatAnEarlierOneHad(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Mine")
	name := s.Place().Transcript()
	whole := string(s.Bytes())
	w.save(s.ID)
	Must(t, os.RemoveAll(w.Path(s.Place().Sidecar()+"/tool-results")))
	newer := string(w.Session(s.Dir).Prompt("after it shrank").Bytes())
	w.Write(name, whole[:strings.IndexByte(whole, '\n')+1]+newer)
	w.save(s.ID)
	w.Append(name, "{}\n")
	w.save(s.ID)

	w.mustRun(w.restore(s.ID))
	Equal(t, w.Read(name), whole+newer+"{}\n")
	Contains(t, w.sweepAndRestore(s.ID).Text(), whole+newer, "a long log of Mine")
}

func TestARewrittenTranscriptWithEveryRecordReplacesTheSavedOne(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	w.save(s.ID)
	rewritten := strings.ReplaceAll(string(s.Bytes()), `":`, `": `)
	w.Write(s.Place().Transcript(), rewritten)
	w.save(s.ID)
	packs, _ := w.packs()
	Equal(t, len(packs), 1)
	Equal(t, w.sweepAndRestore(s.ID)["/"+s.Place().Transcript()].Content, rewritten)
}

func TestChangesCarryOverToTheArchive(t *testing.T) {
	w := newWorld(t)
	s := w.Full(w.Dir("a"), "Mine")
	w.save(s.ID)
	w.mustRun(w.move(w.Dir("b"), s.ID))
	moved := w.Tree().Without("/ccs").Timeless()
	Equal(t, w.sweepAndRestore(s.ID).Diff(moved), "")

	// The lines that a move rewrote are not saved again.
	_, before := w.packs()
	w.save(s.ID)
	_, after := w.packs()
	Equal(t, after-before < 200, true)

	w.Sweep(s.ID)
	w.mustRun(w.rename(s.ID, "Renamed"))
	w.mustRun(w.move(w.Dir("c"), s.ID))
	Equal(t, w.all()[0].Title+w.all()[0].Dir, "Renamed"+w.Dir("c"))
	w.mustRun(w.restore(s.ID))
	Equal(t, w.all()[0].Title+w.all()[0].Dir+w.all()[0].Folder, "Renamed"+w.Dir("c")+claude.FolderName(w.Dir("c")))

	w.mustRun(w.move(w.Dir("d"), s.ID))
	w.Append(placeIn(w.Dir("d"), s.ID).Transcript(), string(w.Session(w.Dir("d")).Prompt("saved since the move").Bytes()))
	w.save(s.ID)
	w.mustRun(w.undo(""))
	Contains(t, w.sweepAndRestore(s.ID)["/"+placeIn(w.Dir("c"), s.ID).Transcript()].Content, "saved since the move")
	Equal(t, w.all()[0].Dir, w.Dir("c"))

	w.mustRun(w.remove(s.ID))
	Equal(t, len(w.all()), 0)
	w.mustRun(w.undo(""))
	Contains(t, w.sweepAndRestore(s.ID).Text(), "saved since the move")
}

func TestASaveSurvivesEveryFailureAndPowerCut(t *testing.T) {
	w := newWorld(t)
	grown := w.Full(w.Dir("a"), "Grown")
	rewritten := w.addSession("a")
	w.save(grown.ID)
	w.save(rewritten.ID)
	unsaved := w.addSession("b")
	ids := []string{grown.ID, rewritten.ID, unsaved.ID}
	w.Append(grown.Place().Transcript(), "{}\n")
	w.Write(rewritten.Place().Transcript(), " "+string(rewritten.Bytes()))
	list := w.all()
	save := func() error { return w.trySave(list) }

	before := w.settledArchive(ids)
	tr := &trial{world: w, t: t, start: w.image()}
	seen := seenImages{}
	images, volatile := tr.cutsDuring(func() { Must(t, save()) }, fixedRandom(), seen)
	after := w.settledArchive(ids)
	checkOldOrNew := func() {
		for i, text := range w.settledArchive(ids) {
			Equal(t, text == before[i] || text == after[i], true)
		}
	}
	checkNew := func() { Equal(t, strings.Join(w.settledArchive(ids), ""), strings.Join(after, "")) }

	tr.reset(volatile.Cuts(nil)[0])
	checkNew()
	tr.recoverEach(images, seen, checkOldOrNew)
	t.Logf("%d cuts, and %d during recovery", len(images), len(seen)-len(images))

	for _, cause := range []error{syscall.ENOSPC, syscall.EACCES} {
		for n := 1; ; n++ {
			tr.reset(tr.start)
			reached, err := w.failOperation(n, cause, save)
			checkOldOrNew()
			if err == nil {
				checkNew()
			}
			if !reached {
				break
			}
		}
	}
}

func TestRepairMakesTheLeastEdit(t *testing.T) {
	const empty, text = `{"type":"text","text":""}`, `{"type":"text","text":"kept"}`
	image := `{"type":"image","source":{"data":"` + strings.Repeat("A", 5<<20+1) + `"}}`
	for blocks, want := range map[string]string{
		empty:                             "",
		empty + "," + empty:               "",
		empty + ", " + empty + "," + text: " " + text,
		text + "," + empty + "," + empty:  text,
		image + "," + empty:               `{"type":"text","text":"[An image over the API's limit of 5 MB was here.]"}`,
	} {
		w := newWorld(t)
		s := w.Session(w.Dir("a")).Prompt("x").ResultBlocks(empty).Compact("that one is no longer sent").Prompt("y")
		fork := s.LastUUID()
		s.Reply("nor is this one").ResultBlocks(empty).RewindTo(fork).Prompt("z")
		head := string(s.Bytes())
		w.Add(s.ResultBlocks(blocks).Reply("done"))
		w.mustRun(w.repair(s.ID))
		Equal(t, w.Read(s.Place().Transcript()), head+strings.Replace(string(s.Bytes()[len(head):]), blocks, want, 1))
		w.mustRun(w.undo(""))
		Equal(t, w.Read(s.Place().Transcript()) == string(s.Bytes()), true)
	}
}

// settledArchive recovers, and returns the text that the archive has of each session. It checks that no other file is there.
func (w *world) settledArchive(ids []string) (texts []string) {
	_, err := w.engine.Settle(context.Background())
	Must(w.T, err)
	wantFiles := 0
	for _, id := range ids {
		manifest, err := w.engine.Archive().Load(id)
		Must(w.T, err)
		var text strings.Builder
		if manifest != nil {
			wantFiles += 1 + len(manifest.Packs)
			for _, f := range manifest.Files {
				Must(w.T, w.engine.Archive().Write(&text, manifest, f))
			}
		}
		texts = append(texts, text.String())
	}
	present, _ := filepath.Glob(w.Path(archive.Dir + "/*/*"))
	Equal(w.T, len(present), wantFiles)
	return texts
}
