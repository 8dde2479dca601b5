package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/archive"
	"ccs/internal/cache"
	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

func twoOnAFolder(t *testing.T) (a, b syncing) {
	p := onFolder(t)
	return syncing{newMachine(t), p}, syncing{newMachine(t), p}
}

func (s syncing) packsHere(id string) []string {
	names, _ := filepath.Glob(s.machine.Path(archive.PackFile(id + ".*")))
	return names
}

func TestWhatIsBadOnTheRemoteIsSentAgain(t *testing.T) {
	onEach(t, func(t *testing.T, a, b syncing) {
		cut := a.start("Cut")
		altered := a.start("Altered")
		badHead := a.start("Bad head")
		a.sync()
		Must(t, os.Truncate(a.remoteFiles(cut)[1], 10))
		for _, name := range []string{a.remoteFiles(altered)[1], a.remoteFiles(badHead)[0]} {
			a.place.Write(name, strings.Repeat("x", len(a.place.Read(name))))
		}
		_, err := b.try(t.Context())
		Fails(t, err, "does not match its hash")

		settle(t, a, b)
		Contains(t, b.text(cut)+b.text(altered)+b.text(badHead), "log of Cut", "log of Altered", "log of Bad head")
		Equal(t, len(a.remoteFiles(altered))+len(a.remoteFiles(badHead)), 6)
	})
}

func TestAConflictCopyStandsInAndIsLeftAlone(t *testing.T) {
	a, b := twoOnAFolder(t)
	id := a.start("Work")
	a.sync()
	for _, name := range a.remoteFiles(id) {
		extension := filepath.Ext(name)
		Must(t, os.Rename(name, strings.TrimSuffix(name, extension)+" (a's conflicted copy 2027-01-02)"+extension))
	}
	Equal(t, len(b.sync().Strangers), 3)
	Contains(t, b.text(id), "a long log of Work")
	settle(t, a, b)
	Equal(t, len(b.sync().Strangers), 0)

	trashed := a.place.Path(".stversions/ccs-sync/packs/" + id + ".00001-abc.jsonl~20270102-101010.zst")
	a.place.Write(trashed, "old")
	a.purge(id)
	a.sync()
	Equal(t, len(a.remoteFiles(id)) == 0 && !a.place.Has(trashed), true)
}

func TestASyncRefillsTheArchive(t *testing.T) {
	a, _ := twoOnAFolder(t)
	lostPack := a.start("One pack")
	lostAll := a.start("Everything")
	a.sync()
	a.machine.Sweep(lostPack)
	a.machine.Sweep(lostAll)
	for _, name := range append(a.packsHere(lostAll), a.packsHere(lostPack)[0], a.machine.Path(archive.ManifestFile(lostAll))) {
		Must(t, os.Remove(name))
	}
	report := a.sync()
	Equal(t, fmt.Sprint(report.Mended, report.Received), fmt.Sprint([]string{lostPack}, []string{lostAll}))
	Contains(t, a.text(lostPack)+a.text(lostAll), "Start on One pack", "Start on Everything")
	a.healthy()
}

func TestAfreshTakesWhatIsIntactOfASessionThatNoMachineHas(t *testing.T) {
	a, b := twoOnAFolder(t)
	id := a.start("Work")
	a.sync()
	Must(t, os.Remove(a.remoteFiles(id)[0]))
	b.sync()
	Equal(t, len(b.sessions()), 0)
	_, err := b.Sync(t.Context(), app.Caller{}, app.SyncRequest{Afresh: true}, app.ChangeOptions{})
	Must(t, err)
	Contains(t, b.text(id), "Start on Work", "a long log of Work")
}

func TestTheRemoteDoesNotGrowWithTheSyncs(t *testing.T) {
	a, b := twoOnAFolder(t)
	id := a.start("Work")
	a.sync()
	part := a.place.Path("ccs-sync/packs/.part.othermachine." + id + ".00009-abc.jsonl.zst")
	a.place.Write(part, "half")
	for turn := range 30 {
		a.say(id, fmt.Sprint("turn ", turn))
		a.sync()
	}
	Equal(t, len(a.remoteFiles(id)), 1+len(a.packsHere(id)))
	Equal(t, len(a.packsHere(id)) < 10, true)

	Equal(t, a.place.Has(part), true)
	Must(t, os.Chtimes(part, time.Time{}, time.Now().AddDate(0, 0, -2)))
	b.sync()
	Equal(t, a.place.Has(part), false)
	Contains(t, b.text(id), "turn 0", "turn 29")
}

func TestAPlanGoesByAncestryAndNotByItsTime(t *testing.T) {
	a, b := twoOnAFolder(t)
	session := a.machine.Full(a.project, "Work")
	plan := claude.PlanFile(session.Slug)
	settle(t, a, b)
	a.machine.Write(plan, "# Final\n")
	Must(t, os.Chtimes(a.machine.Path(plan), time.Time{}, time.Now().AddDate(-1, 0, 0)))
	b.say(session.ID, "said on b, with the old plan")
	settle(t, b, a)
	Equal(t, a.machine.Read(plan)+b.machine.Read(plan), "# Final\n# Final\n")

	a.machine.Write(plan, "# From a\n")
	b.machine.Write(plan, "# From b\n")
	a.sync()
	Equal(t, len(b.sync().Conflicts), 1)
	settle(t, a, b)
	Equal(t, a.machine.Read(plan), b.machine.Read(plan))
	versions, err := a.Versions(t.Context(), app.Caller{}, session.ID)
	Must(t, err)
	Equal(t, len(versions), 3)
}

func TestAPurgeGoesByTurnsAndNotByClocks(t *testing.T) {
	a, b := twoOnAFolder(t)
	tagged := a.start("Tagged")
	continued := a.start("Continued")
	settle(t, a, b)
	b.say(continued, "before the purge")
	settle(t, b, a)
	b.tag(tagged, app.LabelChange{Add: []string{"early"}})
	b.sync()
	a.purge(tagged)
	a.purge(continued)
	Equal(t, a.sync().Erased, 2)

	b.tag(tagged, app.LabelChange{Add: []string{"late"}})
	slow := demo.New(77, b.project, time.Now().AddDate(-1, 0, 0))
	b.machine.Append(b.find(continued).Transcript(), string(slow.Prompt("with a slow clock").Bytes()))
	report := b.sync()
	Equal(t, fmt.Sprint(report.HeldBack, report.Resent), fmt.Sprint([]string{tagged}, []string{continued}))
	Equal(t, len(a.remoteFiles(tagged)), 0)

	for range 2 {
		report = a.sync()
		Equal(t, report.Erased == 0 && len(report.Staying) == 1 && report.Staying[0].ID == continued, true)
	}
}

func TestRetentionErasesNothingThereAfterAnEarlierPurge(t *testing.T) {
	a, b := twoOnAFolder(t)
	session := a.machine.Full(a.project, "Work")
	a.sync()
	a.purge(session.ID)
	a.sync()
	a.machine.Add(session)
	a.sync()
	a.machine.Sweep(session.ID)
	_, err := a.Set(t.Context(), app.SettingRequest{Key: "storage_cap", Value: "1B", AllowErasing: true}, app.ChangeOptions{})
	Must(t, err)
	settle(t, a, b)
	Contains(t, b.text(session.ID), "Start on Work")
}

func TestRclonesVariablesCannotBreakASync(t *testing.T) {
	a, b := syncing{newMachine(t), onRclone(t)}, syncing{machine: newMachine(t)}
	b.place = a.place
	t.Setenv("PATH", filepath.Dir(rclone))
	for name, value := range map[string]string{"DRY_RUN": "true", "PROGRESS": "true", "EXCLUDE": "*.zst", "VERBOSE": "1", "MAX_SIZE": "1"} {
		t.Setenv("RCLONE_"+name, value)
	}
	id := a.start("Work")
	settle(t, a, b)
	Contains(t, b.text(id), "a long log of Work")

	a.place.Write(a.remoteFiles(id)[1]+".1a2b3c4d.partial", "half")
	a.purge(id)
	a.sync()
	Equal(t, len(a.remoteFiles(id)), 0)
}

func TestAnRcloneThatDoesNothingIsFoundOut(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	a := syncing{newMachine(t), place{address: "fake:"}}
	program := filepath.Join(a.machine.Dir("bin"), "rclone")
	Must(t, os.WriteFile(program, []byte("#!/bin/sh\n"), 0o700))
	a.start("Work")
	_, err := a.try(t.Context())
	Fails(t, err, "rclone reported success, but")
}

func TestAPurgeKeepsTheCacheOfOtherSessions(t *testing.T) {
	a, _ := twoOnAFolder(t)
	a.start("Stays")
	id := a.start("Zebrafish")
	index := func() int {
		snapshot, err := a.Sessions(t.Context(), nil)
		Must(t, err)
		read, err := a.Index(t.Context(), snapshot, nil)
		Must(t, err)
		return read
	}
	Equal(t, index(), 2)
	a.purge(id)
	Equal(t, index(), 0)
	files, _ := filepath.Glob(a.machine.Path(cache.Dir + "/*.db*"))
	for _, name := range files {
		Lacks(t, a.machine.Read(name), "ebrafish", id)
	}
}
