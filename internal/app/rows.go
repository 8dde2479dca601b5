package app

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"ccs/internal/cache"
	"ccs/internal/disk"
	"ccs/internal/text"
	"ccs/sessions"
)

const (
	// rowsValidFor is how long a list's row numbers stay in force. The list may well still be on the screen the next morning.
	rowsValidFor = 24 * time.Hour
	// mostRows is as many as a row number can name.
	mostRows        = 10000
	largestRowsFile = 16 << 20
)

// shownRows is the rows of the last list on a terminal.
type shownRows struct {
	First int
	Rows  []sessions.Key
}

func (a *App) rowsFile(caller Caller) string {
	return a.Home.Path(cache.Dir, "shown", strconv.FormatUint(text.Hash(caller.Terminal), 36))
}

// RememberRows records the list that a caller was just shown, whose rows are numbered from first.
// It reports no failure: where the cache cannot be written, numbers go by the plain list.
func (a *App) RememberRows(caller Caller, first int, list []*sessions.Session) {
	if caller.Terminal == "" || !disk.IsDir(a.Home.Path(cache.Dir)) || disk.OwnedByOther(a.Home.Dir) {
		return
	}
	shown := shownRows{First: first}
	for _, s := range list[:min(len(list), mostRows)] {
		shown.Rows = append(shown.Rows, s.Key())
	}
	name := a.rowsFile(caller)
	if !disk.Exists(name) {
		_ = os.Mkdir(filepath.Dir(name), disk.DirMode)
		removeExpiredRows(filepath.Dir(name))
	}
	data, _ := json.Marshal(shown)
	_ = os.Remove(name) // Truncating it would make some file systems flush.
	_ = os.WriteFile(name, data, disk.FileMode)
}

func removeExpiredRows(dir string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		info, err := file.Info()
		if err == nil && time.Since(info.ModTime()) > rowsValidFor {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}

// lastRows returns the list that a caller was last shown, if its numbers are still in force.
func (a *App) lastRows(caller Caller) (shown shownRows, ok bool) {
	name := a.rowsFile(caller)
	if caller.Terminal == "" || time.Since(disk.StampOf(name).Modified()) > rowsValidFor {
		return shown, false
	}
	data, _ := disk.ReadSmall(name, largestRowsFile)
	err := json.Unmarshal(data, &shown)
	return shown, err == nil
}
