package mover_test

import (
	"fmt"
	"strings"
	"testing"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/mover"
	"ccs/sessions/claude"
)

// record is a prompt's line, with the text as its uuid.
func record(s *demo.Transcript, dir, text string) string {
	const format = `{"type":"user","uuid":%q,"sessionId":%q,"cwd":%s,"message":{"role":"user","content":%[1]q}}` + "\n"
	return fmt.Sprintf(format, text, s.ID, rawjson.Quote(dir))
}

func TestUndoKeepsEachRecordOnceWholeAndInOrder(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	to := w.Dir("b")
	name := s.Place().Transcript()
	w.Write(name, record(s, s.Dir, "one")+record(s, s.Dir, "two")+record(s, s.Dir, "four"))
	w.mustRun(w.move(to, s.ID))
	torn := record(s, to, "two")[:20] + "\n"
	w.Write(placeIn(to, s.ID).Transcript(), torn+record(s, to, "three")+record(s, to, "four")+record(s, to, "five"))
	w.Write(name, record(s, s.Dir, "six"))

	plan := w.mustRun(w.undo(""))
	want := ""
	for _, text := range []string{"one", "two", "three", "four", "five", "six"} {
		want += record(s, s.Dir, text)
	}
	Equal(t, w.Read(name), want)
	Contains(t, strings.Join(plan.Notes, "\n"), "damaged lines")
	Contains(t, w.backupText(), torn)
}

func TestUndoKeepsATitleThatWasGivenAgain(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	name := s.Place().Transcript()
	w.Append(name, claude.Titled(s.ID, "First", "First")+claude.Titled(s.ID, "Second", "Second"))
	w.mustRun(w.remove(s.ID))
	w.Write(name, typedSince(s.ID, s.Dir)+claude.Titled(s.ID, "First", "First"))
	w.mustRun(w.undo(""))
	Equal(t, w.all()[0].Title, "First")
}

func TestUndoKeepsTheOriginalsTornLastLineApart(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	name := s.Place().Transcript()
	w.Append(name, `{"torn`)
	w.mustRun(w.remove(s.ID))
	w.Write(name, typedSince(s.ID, s.Dir))
	w.mustRun(w.undo(""))
	Equal(t, w.Read(name), string(s.Bytes())+`{"torn`+"\n"+typedSince(s.ID, s.Dir))
}

func TestARevivedTranscriptHasItsLostRecordsInPlace(t *testing.T) {
	w := newWorld(t)
	s := w.addSession("a")
	second := w.Dir("b")
	last := w.Dir("c")
	w.Write(s.Place().Transcript(), record(s, s.Dir, "one")+record(s, s.Dir, "two")+record(s, s.Dir, "three"))
	w.mustRun(w.move(second, s.ID))
	w.Write(placeIn(second, s.ID).Transcript(), record(s, second, "one")+record(s, second, "three"))
	w.mustRun(w.move(last, s.ID))
	w.Sweep(s.ID)

	w.mustRun(w.undelete(s.ID))
	want := record(s, last, "one") + record(s, last, "two") + record(s, last, "three") + claude.Relocated(s.ID, last, true)
	Equal(t, w.Read(placeIn(last, s.ID).Transcript()), want)
}

func TestAnImportLeavesALineThatWasShortenedHere(t *testing.T) {
	there := newWorld(t)
	s := there.addSession("a")
	name := s.Place().Transcript()
	there.Append(name, typedSince(s.ID, s.Dir))
	here := newWorld(t)
	shortened := strings.ReplaceAll(string(s.Bytes()), "Hello from a", "Hi")
	here.Write(name, shortened)

	arriving := there.all()
	own := here.all()
	here.mustRun(func(p *mover.Plan) error { return p.Import(there.Home, arriving, own, nil) })
	Equal(t, here.Read(name), shortened+typedSince(s.ID, s.Dir))
}
