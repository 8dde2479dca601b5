package archive_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/archive"
	"ccs/internal/catalog"
	"ccs/internal/disk/disktest"
	"ccs/internal/export"
	. "ccs/internal/fixture"
	"ccs/internal/search"
	"ccs/mover"
	"ccs/sessions/claude"
)

// saved is a data dir with one session in it, which has been saved once.
type saved struct {
	*World
	t       *testing.T
	app     *app.App
	session *demo.Transcript
	// name is the transcript's.
	name string
}

func newSaved(t *testing.T) *saved {
	w := New(t)
	session := w.Full(w.Dir("a"), "Mine")
	s := &saved{World: w, t: t, app: app.New(w.Home), session: session, name: session.Place().Transcript()}
	t.Cleanup(s.app.Close)
	s.save()
	return s
}

func (s *saved) trySave() (app.SaveResult, error) {
	return s.app.Save(s.t.Context(), app.Caller{}, []string{s.session.ID}, "", app.ChangeOptions{})
}

func (s *saved) save() {
	s.t.Helper()
	_, err := s.trySave()
	Must(s.t, err)
}

func (s *saved) saveAll() app.SaveResult {
	s.t.Helper()
	result, err := s.app.Import(s.t.Context(), catalog.Filter{}, 0, app.ChangeOptions{})
	Must(s.t, err)
	return result
}

// say adds a turn, and returns its lines.
func (s *saved) say(words string) string {
	before := len(s.session.Bytes())
	lines := string(s.session.Prompt(words).Reply("Yes.").Bytes()[before:])
	s.Append(s.name, lines)
	return lines
}

func (s *saved) restore() *app.Change {
	s.t.Helper()
	change, err := s.app.Restore(s.t.Context(), app.Caller{}, s.session.ID, app.ChangeOptions{})
	Must(s.t, err)
	return change
}

// restored is a file as it comes back after the cleanup has taken the session.
func (s *saved) restored(name string) string {
	s.t.Helper()
	s.Sweep(s.session.ID)
	Must(s.t, os.RemoveAll(s.Path(claude.PlansDir)))
	s.restore()
	return s.Read(name)
}

func (s *saved) text() string {
	s.t.Helper()
	var text strings.Builder
	request := app.ExportRequest{Options: export.Options{Full: true}, Stream: &text}
	_, err := s.app.Export(s.t.Context(), app.Caller{}, []string{s.session.ID}, request, app.ChangeOptions{})
	Must(s.t, err)
	return text.String()
}

func (s *saved) packs(kind string) []string {
	names, _ := filepath.Glob(s.Path(archive.PacksDir + "/*." + kind + ".zst"))
	return names
}

func (s *saved) findings() (text string) {
	report, err := s.app.Examine(s.t.Context())
	Must(s.t, err)
	for _, finding := range report.Findings {
		text += finding.Problem + "\n"
	}
	return text
}

func (s *saved) repair() {
	s.t.Helper()
	_, err := s.app.Repair(s.t.Context(), app.ChangeOptions{})
	Must(s.t, err)
}

func (s *saved) versions() []archive.EarlierFile {
	versions, err := s.app.Versions(s.t.Context(), app.Caller{}, s.session.ID)
	Must(s.t, err)
	return versions
}

func (s *saved) toolResult() string {
	names, _ := filepath.Glob(s.Path(s.session.Place().Sidecar() + "/tool-results/*"))
	return names[0]
}

var spoilers = map[string]func(text string) string{
	"emptied":        func(string) string { return "" },
	"torn":           func(text string) string { return text[:len(text)*2/3] },
	"all NULs":       func(text string) string { return strings.Repeat("\x00", len(text)) },
	"NULs in a line": func(text string) string { return strings.Replace(text, "lo", "\x00\x00", 1) },
	"slimmed":        func(text string) string { return strings.ReplaceAll(text, "Mine", "M") },
}

func TestLessNeverReplacesAWholeFile(t *testing.T) {
	for how, spoil := range spoilers {
		t.Run(how, func(t *testing.T) {
			s := newSaved(t)
			output := s.toolResult()
			whole := s.Read(s.name)
			wholeOutput := s.Read(output)
			s.Write(s.name, spoil(whole))
			s.Write(output, spoil(wholeOutput))
			Contains(t, s.text(), "Start on Mine", "Second answer", "a long log of Mine")

			s.save()
			Equal(t, s.restored(output), wholeOutput)
			if how != "slimmed" { // The shorter title is a line of its own, which is kept too.
				Equal(t, s.Read(s.name), whole)
			}
			Contains(t, s.Read(s.name), "Start on Mine")
			Equal(t, s.findings(), "")
		})
	}
}

func TestAnEditIsTakenAndTheEarlierVersionCanBeReached(t *testing.T) {
	s := newSaved(t)
	plan := claude.PlanFile(s.session.Slug)
	s.Write(s.name, strings.NewReplacer("First answer", "Other answer", "Mine", "Ours").Replace(s.Read(s.name)))
	s.say("go on")
	s.Write(plan, "# Less\n")
	want := s.Read(s.name)
	s.save()
	Equal(t, s.restored(s.name), want)
	Equal(t, s.Read(plan), "# Less\n")

	versions := s.versions()
	Equal(t, len(versions), 2)
	for _, version := range versions {
		_, err := s.app.RestoreVersion(t.Context(), app.Caller{}, s.session.ID, version.Name, app.ChangeOptions{})
		Must(t, err)
	}
	Equal(t, s.Read(plan), "# The plan\n")
	Contains(t, s.Read(s.name), "First answer")
	s.save()
	Contains(t, s.restored(s.name), "First answer", "go on")
	Equal(t, s.Read(plan), "# The plan\n")
}

func TestAChangeToAnySingleFileIsSaved(t *testing.T) {
	s := newSaved(t)
	id := s.session.ID
	for _, name := range []string{claude.PlanFile(s.session.Slug), "tasks/" + id + "/1.json", "file-history/" + id + "/new@v1"} {
		s.Write(name, `{"changed":"`+name+`"}`)
		Equal(t, s.saveAll().Updated, 1)
		Equal(t, s.saveAll().Updated, 0)
		Contains(t, s.restored(name), name)
		s.saveAll()
	}
}

func TestAShortLiveFileIsReadWithItsSavedCopy(t *testing.T) {
	s := newSaved(t)
	whole := s.Read(s.name)
	s.Sweep(s.session.ID)
	whole += s.say("back from holiday")
	for _, isSaved := range []bool{false, true} {
		if isSaved {
			s.save()
		}
		Contains(t, s.text(), "Start on Mine", "a long log of Mine", "back from holiday")
		results, err := s.app.Search(t.Context(), search.Query{Text: `"second question" holiday`, Limit: 5})
		Must(t, err)
		Equal(t, len(results.Hits), 1)
	}

	fork, err := s.app.Fork(t.Context(), app.Caller{}, app.ForkRequest{Ref: s.session.ID}, app.ChangeOptions{})
	Must(t, err)
	forkPlace := claude.Place{Folder: s.session.Place().Folder, ID: fork.Sessions[0].ID}
	Contains(t, s.Read(forkPlace.Transcript()), "Start on Mine", "back from holiday")
	Equal(t, s.Has(forkPlace.Sidecar()+"/tool-results") && s.Has("file-history/"+forkPlace.ID), true)

	s.restore()
	Equal(t, s.Read(s.name), whole)
}

func TestCleanDoesNotTakeAnEmptiedFileForAnEmptySession(t *testing.T) {
	s := newSaved(t)
	s.Write(s.name, "")
	change, err := s.app.Clean(t.Context(), app.CleanRule{Empty: true}, app.ChangeOptions{})
	Must(t, err)
	Equal(t, len(change.Sessions), 0)
}

func TestARepairedTranscriptIsTakenThoughItIsShorter(t *testing.T) {
	s := newSaved(t)
	const empty = `{"type":"text","text":""}`
	s.Write(s.name, string(s.session.ResultBlocks(empty).Bytes()))
	s.save()
	s.repair()
	s.save()
	Lacks(t, s.restored(s.name), empty)
	Equal(t, len(s.versions()), 1)
}

func TestSmallPacksAreJoined(t *testing.T) {
	s := newSaved(t)
	agent := s.session.Place().Sidecar() + "/subagents/agent-more.jsonl"
	for i := range 120 {
		s.say(fmt.Sprint("turn ", i))
		s.Append(agent, fmt.Sprintf(`{"type":"user","uuid":"u%d"}`+"\n", i))
		s.save()
	}
	Equal(t, len(s.packs("jsonl")) <= 9 && len(s.packs("tar")) <= 9, true)
	want := s.Read(s.name)
	wantAgent := s.Read(agent)
	Equal(t, s.restored(s.name), want)

	// The joined packs still say all that a manifest needs.
	Must(t, os.Remove(s.Path(archive.ManifestFile(s.session.ID))))
	Equal(t, s.restored(s.name), want)
	Equal(t, s.Read(agent), wantAgent)
}

var packDamage = map[string]func(s *saved, path string){
	"missing": func(s *saved, path string) { Must(s.t, os.Remove(path)) },
	"cut":     func(s *saved, path string) { Must(s.t, os.Truncate(path, 20)) },
	"altered": func(s *saved, path string) { s.Write(path, s.Read(path)[:30]+"\x00\xff"+s.Read(path)[32:]) },
}

func TestASaveMendsOnlyTheDamagedPack(t *testing.T) {
	for how, damage := range packDamage {
		t.Run(how, func(t *testing.T) {
			s := newSaved(t)
			whole := s.Read(s.name)
			s.Sweep(s.session.ID) // From here on, only the archive has the first lines.
			for _, words := range []string{"second", "third"} {
				whole += s.say(words)
				s.save()
			}
			before := s.packs("jsonl")
			damage(s, before[1])
			_ = os.Chtimes(before[1], time.Time{}, time.Now().Add(time.Second)) // The kernel's clock for mtimes is coarse.
			Equal(t, s.saveAll().Updated, 1)

			after := s.packs("jsonl")
			Equal(t, len(after) == 3 && after[0] == before[0] && after[2] == before[2], true)
			Equal(t, s.restored(s.name), whole)
			Equal(t, s.findings(), "")
		})
	}
}

func TestAPackIsMendedAfterAMove(t *testing.T) {
	s := newSaved(t)
	_, err := s.app.Move(t.Context(), app.Caller{}, []string{s.session.ID}, s.Dir("elsewhere"), app.ChangeOptions{})
	Must(t, err)
	for _, pack := range slices.Concat(s.packs("jsonl"), s.packs("tar")) {
		Must(t, os.Remove(pack))
	}
	s.save()
	Equal(t, s.findings(), "")
	s.Sweep(s.session.ID)
	Contains(t, s.text(), "Start on Mine", "a long log of Mine")
}

func TestWhatIsIntactOfADamagedSessionCanBeRead(t *testing.T) {
	s := newSaved(t)
	for _, words := range []string{"the lost turn", "the last turn"} {
		s.say(words)
		s.save()
	}
	s.Sweep(s.session.ID)
	pack := s.packs("jsonl")[1]
	content := s.Read(pack)
	Must(t, os.Remove(pack))

	Contains(t, s.text(), "Start on Mine", "is damaged here", "the last turn")
	_, err := s.trySave()
	Fails(t, err, "is lost", filepath.Base(pack))
	s.repair()
	Contains(t, s.findings(), "is lost")
	Contains(t, strings.Join(s.restore().Notes, ""), "left out")
	Contains(t, s.Read(s.name), "Start on Mine", "the last turn")
	s.say("after the loss")
	s.save()

	s.Write(pack, content)
	s.saveAll()
	live := s.Read(s.name)
	s.repair()
	Equal(t, s.Read(s.name), live) // The gap is for a restore to fill, and not for a repair to bridge.
	s.restore()
	Equal(t, s.findings(), "")
	Contains(t, s.restored(s.name), "the lost turn", "after the loss")
}

func TestPacksWithoutAManifestAreRecovered(t *testing.T) {
	for how, spoil := range map[string]func(s *saved, path string){
		"missing": func(s *saved, path string) { Must(s.t, os.Remove(path)) },
		"emptied": func(s *saved, path string) { s.Write(path, "") },
		"a digit": func(s *saved, path string) {
			s.Write(path, strings.Replace(s.Read(path), `"offset":0`, `"offset":1`, 1))
		},
	} {
		t.Run(how, func(t *testing.T) {
			s := newSaved(t)
			s.Write(s.name, strings.Replace(s.Read(s.name), "First answer", "Other answer", 1))
			s.save()
			want := s.Tree().Without("/ccs").Timeless()
			s.Sweep(s.session.ID)
			spoil(s, s.Path(archive.ManifestFile(s.session.ID)))
			Contains(t, s.findings(), "is missing or damaged")

			s.repair()
			s.restore()
			Equal(t, s.Tree().Without("/ccs").Timeless().Diff(want), "")
			Equal(t, len(s.versions()), 1)
			Equal(t, s.findings(), "")
		})
	}
}

func TestAStrangeFileInTheArchiveIsReportedAndStays(t *testing.T) {
	s := newSaved(t)
	s.Write(archive.PacksDir+"/notes.zst", "mine")
	s.repair()
	s.say("more")
	s.save()
	Contains(t, s.findings(), "notes.zst is no part of the archive")
}

func TestAnUnreadableSideFileDoesNotKeepTheRestUnsaved(t *testing.T) {
	s := newSaved(t)
	name := "file-history/" + s.session.ID + "/locked@v1"
	s.Write(name, "a checkpoint")
	s.say("a new turn")
	snapshot, err := s.app.Sessions(t.Context(), nil)
	Must(t, err)

	engine := mover.New(s.Home)
	engine.FS = &disktest.Hooked{Before: func(op, path string) error {
		if op == "open" && strings.HasSuffix(path, "locked@v1") {
			return &fs.PathError{Op: op, Path: path, Err: fs.ErrPermission}
		}
		return nil
	}}
	var report archive.Report
	Must(t, engine.Archiving(func(store archive.Store) (err error) {
		report, err = store.Save(t.Context(), snapshot.Sessions, archive.Request{})
		return err
	}))
	Fails(t, errors.Join(report.Problems...), "without one of its files", "locked@v1")
	Contains(t, s.findings(), "locked@v1")

	Equal(t, s.saveAll().Updated, 1)
	Equal(t, s.findings(), "")
	Contains(t, s.restored(s.name), "a new turn")
}
