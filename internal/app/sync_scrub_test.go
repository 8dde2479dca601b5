package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"ccs/internal/app"
	"ccs/internal/archive"
	. "ccs/internal/fixture"
	"ccs/internal/scrub"
)

// The quote has it stand in JSON only in an escaped form. A search looks for its end.
const (
	leakedEnd = "violet-harbour-lantern-42"
	leaked    = `say"` + leakedEnd
)

// recordScrub leaves the record of a scrub and changes nothing else, which is all that a scrub does to a running session.
func (s syncing) recordScrub() {
	record := scrub.NewRecord(leaked)
	s.machine.Write(archive.ScrubsDir+"/"+record.FileName(), record.Encode())
}

// filesHolding lists the files below some folders that have a text, raw or inside zstd.
func filesHolding(t *testing.T, text string, dirs ...string) string {
	t.Helper()
	decoder, err := zstd.NewReader(nil)
	Must(t, err)
	defer decoder.Close()
	var found []string
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, _ os.DirEntry, _ error) error {
			data, _ := os.ReadFile(path)
			plain, _ := decoder.DecodeAll(data, nil)
			if strings.Contains(string(data)+string(plain), text) {
				found = append(found, path)
			}
			return nil
		})
	}
	return strings.Join(found, "\n")
}

func (s syncing) requireScrubbed() {
	s.t.Helper()
	dirs := []string{s.machine.Path(archive.Dir), s.machine.Path(archive.ScrubsDir), s.machine.Path("ccs/sync"), s.place.Home.Dir}
	Equal(s.t, filesHolding(s.t, leakedEnd, dirs...), "")
}

func TestAScrubbedTextLeavesTheRemoteAndNeverComesBack(t *testing.T) {
	onEach(t, func(t *testing.T, a, b syncing) {
		shared := a.start("About " + leaked)
		a.say(shared, "the key is "+leaked)
		a.sync()
		b.sync()
		b.say(shared, "extended with "+leaked)
		b.machine.World.Session(b.project) // Both machines number their sessions alike, so this one skips the first id.
		onlyThere := b.start("Elsewhere")
		b.say(onlyThere, "only there: "+leaked)
		b.sync()
		b.say(shared, "unsent turn with "+leaked)

		a.recordScrub()
		Equal(t, a.sync().Scrub.Erased > 0, true)
		a.requireScrubbed()
		Contains(t, a.text(onlyThere), "only there: [scrubbed*")

		report := b.sync()
		Equal(t, report.Scrub.Received, 1)
		Contains(t, strings.Join(report.Scrub.HeldHere, "\n"), shared, onlyThere)
		Equal(t, filesHolding(t, leakedEnd, report.Scrub.HeldHere...), strings.Join(report.Scrub.HeldHere, "\n"))
		Contains(t, b.machine.Read(b.find(onlyThere).Transcript()), leakedEnd)
		b.requireScrubbed()

		settle(t, a, b)
		b.say(onlyThere, "again "+leaked)
		_, err := b.Sync(t.Context(), app.Caller{}, app.SyncRequest{Afresh: true, Agreed: true}, app.ChangeOptions{})
		Must(t, err)
		Equal(t, a.sync().Scrub.Erased, 0)
		a.requireScrubbed()
		Equal(t, len(a.sessions())+len(b.sessions()), 4)
		Contains(t, a.text(shared)+a.text(onlyThere), "the key is", "extended with [scr", "unsent turn with [scr", "again [scr")
	})
}

func TestAScrubTakesLitterAndNamesWhatItLeaves(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	id := a.start("Work")
	deleted := a.start("Deleted here")
	a.say(id, "the key is "+leaked)
	a.say(deleted, "kept turn "+leaked)
	a.sync()
	_, err := a.Delete(t.Context(), app.Caller{}, []string{deleted}, app.ChangeOptions{})
	Must(t, err)

	packs, _ := filepath.Glob(a.place.Path("ccs-sync/packs/" + id + "*.jsonl.zst"))
	name := filepath.Base(packs[0])
	content := a.place.Read(packs[0])
	a.place.Write("ccs-sync/packs/"+strings.Replace(name, ".zst", " (conflicted copy).zst", 1), content)
	a.place.Write("ccs-sync/packs/.part.0123456789ab."+name, content)
	a.place.Write("ccs-sync/packs/"+id+".00007-headless.jsonl.zst", content)
	a.place.Write(".stversions/ccs-sync/packs/"+name, content)
	outside := filepath.Join(a.place.Root, ".dropbox.cache", name)
	a.place.Write(outside, content)
	a.place.Write("ccs-sync/mine.txt", leaked)

	a.recordScrub()
	staying := []string{outside, a.place.Path("ccs-sync/mine.txt")}
	Equal(t, strings.Join(a.sync().Scrub.Staying, "\n"), strings.Join(staying, "\n"))
	Equal(t, filesHolding(t, leakedEnd, a.place.Home.Dir), staying[1])

	fresh := syncing{newMachine(t), a.place}
	fresh.sync()
	Contains(t, fresh.text(id)+fresh.text(deleted), "the key is [scr", "kept turn [scr")
}

func TestAScrubFindsATextThatTwoSavesSplit(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	id := a.start("Work")
	output := strings.TrimSuffix(a.find(id).Transcript(), ".jsonl") + "/tool-results/long.txt"
	a.machine.Write(output, "before "+leaked[:15])
	a.sync()
	a.machine.Append(output, leaked[15:]+" after")
	a.sync()
	a.machine.Sweep(id)

	a.recordScrub()
	a.sync()
	for _, half := range []string{leaked[:15], leaked[15:]} {
		Equal(t, filesHolding(t, half, a.machine.Path(archive.Dir), a.place.Home.Dir), "")
	}
	_, err := a.Restore(t.Context(), app.Caller{}, id, app.ChangeOptions{})
	Must(t, err)
	Equal(t, a.machine.Read(output), "before "+scrub.Marker(len(leaked))+" after")
}

func TestAnArchiveFromBeforeAScrubIsNotSentAgain(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	id := a.start("Work")
	a.say(id, "the key is "+leaked)
	a.sync()
	a.machine.Sweep(id)
	before := t.TempDir()
	Must(t, os.CopyFS(before, os.DirFS(a.machine.Path(archive.Dir))))
	a.recordScrub()
	a.sync()

	Must(t, os.RemoveAll(a.machine.Path(archive.Dir)))
	Must(t, os.CopyFS(a.machine.Path(archive.Dir), os.DirFS(before)))
	a.sync()
	a.requireScrubbed()
	Contains(t, a.text(id), "the key is [scr")
}

func TestTheRecordOfAGuessableTextGoesOnlyToARemoteThatHeldIt(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	b := syncing{newMachine(t), a.place}
	id := a.start("Work")
	a.say(id, "the password is "+leaked)
	a.recordScrub()
	a.sync()
	Equal(t, b.sync().Scrub.Received, 0)
	Equal(t, filesHolding(t, `"slow"`, a.place.Home.Dir), "")

	b.say(id, "typed here too: "+leaked)
	b.sync()
	a.sync()
	Equal(t, b.sync().Scrub.Received, 1)
	b.requireScrubbed()
	Contains(t, a.text(id), "typed here too: [scr")

	// The other machine needs neither the text nor a fingerprint to follow.
	_, err := b.Scrub(t.Context(), app.ScrubRequest{Again: true}, app.ChangeOptions{})
	Must(t, err)
	Equal(t, filesHolding(t, leakedEnd, b.machine.Path("projects"), b.machine.Path("backups")), "")
	_, err = b.Scrub(t.Context(), app.ScrubRequest{Again: true}, app.ChangeOptions{})
	Fails(t, err, "no session or backup here holds")
}

func TestTheRecordOfAGuessableTextTravelsIfTheRemoteHeldItBeforeAPurge(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	b := syncing{newMachine(t), a.place}
	c := syncing{newMachine(t), a.place}
	id := c.start("Work")
	c.say(id, "the password is "+leaked)
	c.sync()
	a.sync()
	b.sync()
	_, err := a.Scrub(t.Context(), app.ScrubRequest{Text: leaked}, app.ChangeOptions{})
	Must(t, err)
	b.purge(id)
	b.sync()
	a.sync()

	// New turns put all of the session on the remote again.
	c.say(id, "and on it goes")
	Equal(t, c.sync().Scrub.Received, 1)
	c.requireScrubbed()
}

func TestTheRecordOfAGuessableTextStaysHereIfOnlyEarlierTurnsWereSent(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	id := a.start("Work")
	a.sync()
	a.say(id, "the password is "+leaked)
	_, err := a.Scrub(t.Context(), app.ScrubRequest{Text: leaked}, app.ChangeOptions{})
	Must(t, err)
	a.sync()
	Equal(t, filesHolding(t, `"slow"`, a.place.Home.Dir), "")
}
