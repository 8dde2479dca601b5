package app_test

import (
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/catalog"
	. "ccs/internal/fixture"
	"ccs/internal/search"
)

func TestRelativePathsInAQueryStartAtTheCallersDirectory(t *testing.T) {
	w := New(t)
	for i, name := range []string{"one", "two"} {
		w.Add(demo.New(uint64(i+2), w.Dir(name), time.Now()).Prompt("Add a walrus").Create("main.go", "package main").Title(name))
	}
	a := app.New(w.Home)
	t.Cleanup(a.Close)
	for query, want := range map[string]string{
		"file:./main.go":      "two",
		"file:../one/main.go": "one",
		"walrus project:.":    "two",
	} {
		filter := catalog.Filter{WorkingDir: w.Dir("two")}
		result, err := a.Search(t.Context(), search.Query{Text: query, Limit: 5, Filter: filter})
		Must(t, err)
		Equal(t, len(result.Hits), 1)
		Equal(t, result.Hits[0].Title, want)
	}
}
