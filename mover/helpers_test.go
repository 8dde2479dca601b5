package mover_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ccs/backup"
	"ccs/demo"
	"ccs/internal/archive"
	"ccs/internal/cache"
	"ccs/internal/catalog"
	"ccs/internal/disk/disktest"
	. "ccs/internal/fixture"
	"ccs/mover"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// world adds an engine, on a disk that can be hooked, to a scratch data dir.
type world struct {
	*World
	disk   *disktest.Hooked
	engine *mover.Engine
}

// withEngine uses one worker, so that the disk operations come in the same order each time.
func withEngine(w *World) *world {
	hooked := &disktest.Hooked{}
	return &world{World: w, disk: hooked, engine: &mover.Engine{Home: w.Home, FS: hooked, Workers: 1}}
}

// all lists the sessions, and leaves no cache behind.
func (w *world) all() []*sessions.Session {
	c := catalog.New(w.Home)
	snapshot, err := c.Refresh(context.Background(), catalog.Options{})
	c.Close()
	Must(w.T, err)
	Must(w.T, os.RemoveAll(w.Path(cache.Dir)))
	return snapshot.Sessions
}

// find lists the sessions that have any of the ids.
func (w *world) find(ids ...string) []*sessions.Session {
	return slices.DeleteFunc(w.all(), func(s *sessions.Session) bool { return !slices.Contains(ids, s.ID) })
}

func (w *world) tryRun(planner mover.Planner) (*mover.Plan, error) {
	return w.engine.Run(context.Background(), planner)
}

func (w *world) mustRun(planner mover.Planner) *mover.Plan {
	w.T.Helper()
	plan, err := w.tryRun(planner)
	Must(w.T, err)
	return plan
}

// refuses checks that a plan fails for a cause, and changes nothing.
func (w *world) refuses(planner mover.Planner, cause ...string) {
	w.T.Helper()
	before := w.Tree()
	_, err := w.tryRun(planner)
	Fails(w.T, err, cause...)
	Equal(w.T, w.Tree().Diff(before), "")
}

func (w *world) move(to string, ids ...string) mover.Planner {
	list := w.find(ids...)
	return func(p *mover.Plan) error { return p.Move(list, to) }
}

func (w *world) log() backup.Log {
	log, err := w.engine.Backups().Log()
	Must(w.T, err)
	return log
}

func (w *world) undo(name string) mover.Planner {
	return func(p *mover.Plan) error {
		log := w.log()
		change, err := log.Find(name)
		if err != nil {
			return err
		}
		return p.Undo(log, change)
	}
}

// onceBefore calls action just before the first operation op on a path that ends with suffix.
func (w *world) onceBefore(op, suffix string, action func()) {
	w.disk.Before = func(thisOp, name string) error {
		if thisOp == op && strings.HasSuffix(name, suffix) {
			w.disk.Before = nil
			action()
		}
		return nil
	}
}

// failOperation runs work with its nth disk operation failing, counted from 1. reached is false if work makes fewer.
func (w *world) failOperation(n int, cause error, work func() error) (reached bool, err error) {
	operations := 0
	w.disk.Before = func(string, string) error {
		operations++
		if operations == n {
			return cause
		}
		return nil
	}
	err = work()
	w.disk.Before = nil
	return operations >= n, err
}

// crashDuringMove leaves a move half made: every operation fails from the moment that the transcript is retired.
func (w *world) crashDuringMove(s *demo.Transcript, to string) {
	w.T.Helper()
	crashed := false
	w.disk.Before = func(string, string) error {
		crashed = crashed || !w.Has(s.Place().Transcript())
		if crashed {
			return syscall.EIO
		}
		return nil
	}
	_, err := w.tryRun(w.move(to, s.ID))
	Fails(w.T, err, "rollback is unfinished")
	w.disk.Before = nil
}

// image is the data dir as it is now, for trial.reset.
func (w *world) image() disktest.Image { return disktest.NewVolatile(w.Home.Dir).Cuts(nil)[0] }

func placeIn(dir, id string) claude.Place {
	return claude.Place{Folder: claude.FolderName(dir), ID: id}
}

// addSession writes a session of one turn, in a directory of that name.
func (w *world) addSession(dir string) *demo.Transcript {
	return w.Add(w.Session(w.Dir(dir)).Prompt("Hello from " + dir).Reply("Hello"))
}

func memoryFile(dir, name string) string { return placeIn(dir, "").InFolder("memory/" + name) }

func (w *world) moveProject(from, to string) mover.Planner {
	all := w.all()
	return func(p *mover.Plan) error { return p.MoveProject(mover.InProject(all, from, to), all, from, to) }
}

// fork names the copy after the number of changes so far.
func (w *world) fork(id, to string, turn int) mover.Planner {
	s := w.find(id)[0]
	name := fmt.Sprintf("fork-%03d", len(w.log().Changes))
	return func(p *mover.Plan) error { return p.Fork(s, mover.Fork{ID: name, To: to, Turn: turn}) }
}

func (w *world) rename(id, title string) mover.Planner {
	s := w.find(id)[0]
	return func(p *mover.Plan) error { return p.Rename(s, title) }
}

func (w *world) remove(ids ...string) mover.Planner {
	list := w.find(ids...)
	all := w.all()
	return func(p *mover.Plan) error { return p.Delete(list, all) }
}

func (w *world) erase(erasure mover.Erasure) error {
	return w.engine.Locked(context.Background(), func() error { return w.engine.Erase(context.Background(), erasure) })
}

// backupText is the content of all that is in the backups.
func (w *world) backupText() string {
	backups := *w.World
	backups.Home.Dir = w.Path(backup.Dir)
	return backups.Tree().Text()
}

func (w *world) trySave(list []*sessions.Session) error {
	return w.engine.Locked(context.Background(), func() error {
		return w.engine.Archiving(func(store archive.Store) error {
			report, err := store.Save(context.Background(), list, archive.Request{})
			return errors.Join(append(report.Problems, err)...)
		})
	})
}

func (w *world) save(id string) string {
	w.T.Helper()
	Must(w.T, w.trySave(w.find(id)))
	return id
}

func (w *world) restore(id string) mover.Planner {
	s := w.find(id)[0]
	return func(p *mover.Plan) error { return p.Unarchive(s) }
}

func (w *world) repair(id string) mover.Planner {
	s := w.find(id)[0]
	f, err := s.Open()
	Must(w.T, err)
	defer f.Close()
	damage, err := claude.FindDamage(f)
	Must(w.T, err)
	return func(p *mover.Plan) error { return p.Repair(s, damage) }
}

func newWorld(t *testing.T) *world { return withEngine(New(t)) }
