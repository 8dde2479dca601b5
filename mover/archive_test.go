package mover_test

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"ccs/internal/archive"
	"ccs/internal/disk/disktest"
	. "ccs/internal/fixture"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// restored deletes a session as the client's cleanup does, restores it, and returns the client's files.
func (w *world) restored(id string) Tree {
	w.T.Helper()
	w.Sweep(id)
	Equal(w.T, w.find(id)[0].Origin, sessions.Archived)
	w.do(w.restore(id))
	return w.Tree().Without("/ccs").Timeless()
}

func (w *world) packs() (names []string, size int) {
	names, _ = filepath.Glob(w.Path(archive.PacksDir + "/*"))
	for _, name := range names {
		size += len(w.Read(name))
	}
	return names, size
}

func TestASavedSessionComesBackByteForByte(t *testing.T) {
	w := with(New(t))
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

	want, live := w.Tree().Without("/ccs").Timeless(), w.find(s.ID)[0]
	w.Sweep(s.ID)
	kept := w.find(s.ID)[0]
	Equal(t, [3]any{kept.Title, kept.Tokens, kept.Bytes}, [3]any{live.Title, live.Tokens, live.Bytes})
	Equal(t, w.restored(s.ID).Diff(want), "")
}

func TestASaveNeverLosesWhatAnEarlierOneHad(t *testing.T) {
	w := with(New(t))
	s := w.Full(w.Dir("a"), "Mine")
	name, whole := s.Place().Transcript(), string(s.Bytes())
	w.save(s.ID)
	Must(t, os.RemoveAll(w.Path(s.Place().Sidecar()+"/tool-results")))
	newer := string(w.Session(s.Dir).Prompt("after it shrank").Bytes())
	w.Write(name, whole[:strings.IndexByte(whole, '\n')+1]+newer)
	w.save(s.ID)
	w.Append(name, "{}\n")
	w.save(s.ID)

	w.do(w.restore(s.ID))
	Equal(t, w.Read(name), whole+newer+"{}\n")
	Contains(t, w.restored(s.ID).Text(), whole+newer, "a long log of Mine")
}

func TestARewrittenTranscriptWithEveryRecordReplacesTheSavedOne(t *testing.T) {
	w := with(New(t))
	s := w.small("a")
	w.save(s.ID)
	rewritten := strings.ReplaceAll(string(s.Bytes()), `":`, `": `)
	w.Write(s.Place().Transcript(), rewritten)
	w.save(s.ID)
	packs, _ := w.packs()
	Equal(t, len(packs), 1)
	Equal(t, w.restored(s.ID)["/"+s.Place().Transcript()].Content, rewritten)
}

func TestChangesCarryOverToTheArchive(t *testing.T) {
	w := with(New(t))
	s := w.Full(w.Dir("a"), "Mine")
	w.save(s.ID)
	w.do(w.move(w.Dir("b"), s.ID))
	moved := w.Tree().Without("/ccs").Timeless()
	Equal(t, w.restored(s.ID).Diff(moved), "")

	// The lines that a move rewrote are not saved again.
	_, before := w.packs()
	w.save(s.ID)
	_, after := w.packs()
	Equal(t, after-before < 200, true)

	w.Sweep(s.ID)
	w.do(w.rename(s.ID, "Renamed"))
	w.do(w.move(w.Dir("c"), s.ID))
	Equal(t, w.all()[0].Title+w.all()[0].Dir, "Renamed"+w.Dir("c"))
	w.do(w.restore(s.ID))
	Equal(t, w.all()[0].Title+w.all()[0].Dir+w.all()[0].Folder, "Renamed"+w.Dir("c")+claude.FolderName(w.Dir("c")))

	w.do(w.move(w.Dir("d"), s.ID))
	w.Append(placeIn(w.Dir("d"), s.ID).Transcript(), string(w.Session(w.Dir("d")).Prompt("saved since the move").Bytes()))
	w.save(s.ID)
	w.do(w.undo(""))
	Contains(t, w.restored(s.ID)["/"+placeIn(w.Dir("c"), s.ID).Transcript()].Content, "saved since the move")
	Equal(t, w.all()[0].Dir, w.Dir("c"))

	w.do(w.remove(s.ID))
	Equal(t, len(w.all()), 0)
	w.do(w.undo(""))
	Contains(t, w.restored(s.ID).Text(), "saved since the move")
}

func TestASaveSurvivesEveryFailureAndPowerCut(t *testing.T) {
	w := with(New(t))
	grown, rewritten := w.Full(w.Dir("a"), "Grown"), w.small("a")
	ids := []string{w.save(grown.ID), w.save(rewritten.ID), w.small("b").ID}
	w.Append(grown.Place().Transcript(), "{}\n")
	w.Write(rewritten.Place().Transcript(), " "+string(rewritten.Bytes()))
	// contents gives each session as the archive has it, and checks that no other file is there.
	contents := func() (all []string) {
		_, err := w.engine.Settle(t.Context())
		Must(t, err)
		files := 0
		for _, id := range ids {
			var text strings.Builder
			m, err := w.engine.Archive().Load(id)
			Must(t, err)
			for i := 0; m != nil && i < len(m.Files); i++ {
				Must(t, w.engine.Archive().Write(&text, m, m.Files[i]))
			}
			if all = append(all, text.String()); m != nil {
				files += 1 + len(m.Packs)
			}
		}
		present, _ := filepath.Glob(w.Path(archive.Dir + "/*/*"))
		Equal(t, len(present), files)
		return all
	}
	list, before := w.all(), contents()
	tr := &trial{world: w, t: t, start: disktest.NewVolatile(w.Home.Dir).Cuts(nil)[0]}
	seen := map[[32]byte]bool{}
	images, volatile := tr.cutsDuring(func() { Must(t, w.trySave(list)) }, rand.New(rand.NewPCG(1, 1)), seen)
	after := contents()
	check := func() {
		for i, text := range contents() {
			Equal(t, text == before[i] || text == after[i], true)
		}
	}
	tr.reset(volatile.Cuts(nil)[0])
	Equal(t, strings.Join(contents(), ""), strings.Join(after, ""))
	tr.recoverEach(images, seen, check)
	runs := 0
	for _, cause := range []error{syscall.ENOSPC, syscall.EACCES} {
		for failing, reached := 1, true; reached; failing, runs = failing+1, runs+1 {
			tr.reset(tr.start)
			ops := 0
			w.disk.Before = func(string, string) error { ops++; return map[bool]error{true: cause}[ops == failing] }
			err := w.trySave(list)
			w.disk.Before, reached = nil, ops >= failing
			if check(); err == nil {
				Equal(t, strings.Join(contents(), ""), strings.Join(after, ""))
			}
		}
	}
	t.Logf("%d runs; %d cuts, and %d during recovery", runs, len(images), len(seen)-len(images))
}

func TestRepairMakesTheLeastEdit(t *testing.T) {
	const empty, text = `{"type":"text","text":""}`, `{"type":"text","text":"kept"}`
	image := `{"type":"image","source":{"data":"` + strings.Repeat("A", 5<<20+1) + `"}}`
	for blocks, want := range map[string]string{
		empty: "", empty + "," + empty: "", empty + ", " + empty + "," + text: " " + text, text + "," + empty + "," + empty: text,
		image + "," + empty: `{"type":"text","text":"[An image over the API's limit of 5 MB was here.]"}`,
	} {
		w := with(New(t))
		s := w.Session(w.Dir("a")).Prompt("x").ResultBlocks(empty).Compact("that one is no longer sent").Prompt("y")
		fork := s.LastUUID()
		s.Reply("nor is this one").ResultBlocks(empty).RewindTo(fork).Prompt("z")
		head := string(s.Bytes())
		w.Add(s.ResultBlocks(blocks).Reply("done"))
		w.do(w.repair(s.ID))
		Equal(t, w.Read(s.Place().Transcript()), head+strings.Replace(string(s.Bytes()[len(head):]), blocks, want, 1))
		w.do(w.undo(""))
		Equal(t, w.Read(s.Place().Transcript()) == string(s.Bytes()), true)
	}
}
