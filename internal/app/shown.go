package app

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"ccs/internal/catalog"
	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// A list is "just shown" for this long. It may well still be on the screen the next morning.
const shownFor = 24 * time.Hour

// shown is the rows of the last list on a terminal.
type shown struct {
	First int
	Rows  []claude.Place
}

func (a *App) shownFile(caller Caller) string {
	return a.Home.Path(catalog.CacheDir, "shown", strconv.FormatUint(text.Hash(caller.Terminal), 36))
}

// Shown records the rows that were just shown, starting with the number first.
// Where the cache cannot be written, numbers go by the plain list.
func (a *App) Shown(caller Caller, first int, list []*sessions.Session) {
	if caller.Terminal == "" || !disk.IsDir(a.Home.Path(catalog.CacheDir)) || disk.OwnedByOther(a.Home.Dir) {
		return
	}
	rows := shown{First: first}
	for _, s := range list[:min(len(list), 10000)] {
		rows.Rows = append(rows.Rows, claude.PlaceOf(s))
	}
	name := a.shownFile(caller)
	if !disk.Exists(name) {
		_ = os.Mkdir(filepath.Dir(name), disk.DirMode)
		others, _ := os.ReadDir(filepath.Dir(name))
		for _, other := range others {
			if info, err := other.Info(); err == nil && time.Since(info.ModTime()) > shownFor {
				_ = os.Remove(filepath.Join(filepath.Dir(name), other.Name()))
			}
		}
	}
	data, _ := json.Marshal(rows)
	_ = os.Remove(name) // Truncating it would make some file systems flush.
	_ = os.WriteFile(name, data, disk.FileMode)
}

func (a *App) lastShown(caller Caller) (rows shown, ok bool) {
	if caller.Terminal == "" || time.Since(disk.StampOf(a.shownFile(caller)).Modified()) > shownFor {
		return rows, false
	}
	data, _ := disk.ReadSmall(a.shownFile(caller), 16<<20)
	return rows, json.Unmarshal(data, &rows) == nil
}
