package cache_test

import (
	"os"
	"strings"
	"testing"

	"ccs/internal/cache"
	"ccs/sessions/claude"
)

func rowsOf(table cache.Table) string {
	var rows strings.Builder
	table.Each(func(key string, row []byte) { rows.WriteString(key + "=" + string(row) + ";") })
	return rows.String()
}

func fillTable(put func(key string, row []byte)) {
	put("a", []byte("one"))
	put("b", nil)
	put("c", []byte("three"))
}

func TestATornTableGivesOnlyWholeRows(t *testing.T) {
	const all = "a=one;b=;c=three;"
	table := cache.Table{Home: claude.Home{Dir: t.TempDir()}, File: "table", Version: "1"}
	table.Replace(fillTable)
	if got := rowsOf(table); got != all {
		t.Fatalf("got %q, want %q", got, all)
	}
	if got := rowsOf(cache.Table{Home: table.Home, File: table.File, Version: "2"}); got != "" {
		t.Errorf("another version got %q", got)
	}

	path := table.Home.Path(table.File)
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for length := range whole {
		if err := os.WriteFile(path, whole[:length], 0o600); err != nil {
			t.Fatal(err)
		}
		if got := rowsOf(table); got == all || !strings.HasPrefix(all, got) {
			t.Errorf("the first %d bytes gave %q", length, got)
		}
	}
}

func TestATableThatCannotBeWrittenIsStillFilled(t *testing.T) {
	table := cache.Table{Home: claude.Home{Dir: t.TempDir()}, File: cache.Dir + "/table", Version: "1"}
	wasFilled := false
	table.Replace(func(put func(key string, row []byte)) {
		fillTable(put)
		wasFilled = true
	})
	if got := rowsOf(table); !wasFilled || got != "" {
		t.Errorf("filled: %v; rows: %q", wasFilled, got)
	}
}
