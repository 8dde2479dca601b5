package catalog_test

import (
	"testing"

	"ccs/internal/catalog"
	. "ccs/internal/fixture"
)

func TestAnOpenCatalogFollowsCaptionsThatAnotherProcessReadFirst(t *testing.T) {
	w := New(t)
	owner := w.Add(w.Session("/code").Prompt("mend the parser").Reply("done"))
	holder := owner.Place().InFolder("captions.jsonl")
	captionAt := func(title, leaf string) string {
		return `{"type":"summary","summary":"` + title + `","leafUuid":"` + leaf + `"}` + "\n"
	}
	open := catalog.New(w.Home)
	defer open.Close()
	expectTitle := func(want string) {
		t.Helper()
		fresh := refresh(t, w)
		snapshot, err := open.Refresh(t.Context(), catalog.Options{})
		Must(t, err)
		for _, s := range append(fresh, snapshot.Sessions...) {
			if s.ID == owner.ID {
				Equal(t, s.Title, want)
			}
		}
	}
	expectTitle("mend the parser")

	start := string(owner.Bytes())
	first := captionAt("First", owner.LastUUID())
	owner.Prompt("and the lexer").Reply("done too")
	w.Write(holder, first+captionAt("Second", owner.LastUUID()))
	expectTitle("First")

	w.Append(owner.Place().Transcript(), string(owner.Bytes()[len(start):]))
	expectTitle("Second")

	w.Write(owner.Place().Transcript(), start)
	expectTitle("First")

	w.Write(holder, "")
	expectTitle("mend the parser")
}
