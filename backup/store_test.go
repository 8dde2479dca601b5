package backup_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ccs/backup"
	"ccs/internal/disk"
	"ccs/internal/disk/disktest"
	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

func newStore(t *testing.T) backup.Store {
	return backup.Store{Home: claude.Home{Dir: t.TempDir()}, FS: &disktest.Hooked{}}
}

// addChange saves a move of one session, or the undo of a change if undoes is set.
func addChange(t *testing.T, store backup.Store, session, undoes string) *backup.Manifest {
	at := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	id, err := store.NewID(at, "change")
	Must(t, err)
	content := &backup.Content{SHA256: "abc", Size: 3, ModTime: at}
	m := &backup.Manifest{
		Version: backup.Version, ID: id, Action: backup.Move, State: backup.Done, CreatedAt: at, Undoes: undoes,
		Sessions:    []backup.Session{{ID: session, Before: &backup.Location{Title: "<\"a\">\n]"}}},
		Files:       []*backup.File{{Source: "a", Destination: "b", Before: content, After: content}, {Source: "c", Before: content}},
		Trees:       []backup.Tree{{Source: "d", Destination: "e"}},
		CreatedDirs: []string{"e"},
	}
	if undoes != "" {
		m.Action = backup.Undo
	}
	Must(t, disk.MkdirAll(store.FS, store.Folder(id)))
	Must(t, store.Save(m))
	return m
}

func TestAManifestIsPlainJSONAndComesBackWhole(t *testing.T) {
	store := newStore(t)
	saved := addChange(t, store, "one", "")
	loaded, err := store.Load(saved.ID)
	Must(t, err)
	Equal(t, reflect.DeepEqual(loaded, saved), true)

	data, err := os.ReadFile(store.Home.Path(backup.ManifestName(saved.ID)))
	Must(t, err)
	var plain struct {
		backup.Manifest
		RestoreByHand []string
	}
	Must(t, json.Unmarshal(data, &plain))
	Equal(t, reflect.DeepEqual(&plain.Manifest, saved), true)
	Equal(t, slices.Equal(plain.RestoreByHand, slices.Collect(saved.StepsByHand)), true)
}

func TestAManifestThatIsCutShortOrGoesOnIsDamaged(t *testing.T) {
	store := newStore(t)
	m := addChange(t, store, "one", "")
	data, err := store.Encode(m)
	Must(t, err)
	load := func(content string) error {
		Must(t, store.FS.Replace(store.Home.Path(backup.ManifestName(m.ID)), []byte(content)))
		_, err := store.Load(m.ID)
		return err
	}
	whole := strings.TrimSpace(string(data))
	for length := range len(whole) {
		if err := load(whole[:length]); !errors.Is(err, disk.ErrDamaged) {
			t.Fatalf("cut to %d bytes: %v", length, err)
		}
	}
	Equal(t, errors.Is(load(whole+"{}"), disk.ErrDamaged), true)
	Must(t, load("\ufeff"+strings.ReplaceAll(whole, "\n", "\r\n")))
	Equal(t, strings.Contains(fmt.Sprint(load(`{"version":99,"files":{}}`)), "upgrade ccs"), true)
}

func TestAPartOfTheLogHasWhatIsNeededAndNoMore(t *testing.T) {
	store := newStore(t)
	oldest := addChange(t, store, "one", "").ID
	inEffect := addChange(t, store, "two", "").ID
	undone := addChange(t, store, "one", "").ID
	undo := addChange(t, store, "one", undone).ID
	ids := func(log backup.Log, err error) string {
		Must(t, err)
		var list []string
		for _, change := range log.Changes {
			Equal(t, change.UndoneBy != nil, change.ID == undone)
			list = append(list, change.ID)
		}
		return fmt.Sprint(list)
	}
	Equal(t, ids(store.LogDownTo("")), fmt.Sprint([]string{undo, undone, inEffect}))
	Equal(t, ids(store.LogDownTo(store.Folder(undone))), fmt.Sprint([]string{undo, undone}))
	Equal(t, ids(store.LogDownTo("2026")), fmt.Sprint([]string{undo, undone, inEffect, oldest}))
	Equal(t, ids(store.LogOf("one")), fmt.Sprint([]string{undo, undone, oldest}))
}
