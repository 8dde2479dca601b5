package mover_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"ccs/internal/disk/disktest"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/mover"
)

// scenarios sets up one change of each kind, and returns its planner.
var scenarios = map[string]func(w *world) mover.Planner{
	"move": func(w *world) mover.Planner { return w.move(w.Dir("b"), w.Full(w.Dir("a"), "One").ID) },
	"move in place": func(w *world) mover.Planner {
		return w.move(w.Dir("my-app"), w.Full(w.Dir("my_app"), "One").ID)
	},
	"undo of a move": func(w *world) mover.Planner {
		s := w.Full(w.Dir("a"), "One")
		w.do(w.move(w.Dir("b"), s.ID))
		w.Append(placeIn(w.Dir("b"), s.ID).Transcript(), "{}\n")
		return w.undo("")
	},
	"bulk move": func(w *world) mover.Planner {
		return w.move(w.Dir("c"), w.small("a").ID, w.small("b").ID)
	},
	"project move": func(w *world) mover.Planner {
		from, to := w.small("a").Dir, w.Dir("b")
		w.Write(memory(from, "MEMORY.md"), "- [Ours](notes.md)\n")
		w.Write(memory(from, "notes.md"), "ours")
		w.Write(memory(to, "MEMORY.md"), "- [Theirs](notes.md)\n")
		w.Write(memory(to, "notes.md"), "theirs")
		w.Write(w.Home.StateFile(), `{"projects":{`+rawjson.Quote(from)+`:{"trusted":true}}}`)
		move := w.moveProject(from, to)
		return func(p *mover.Plan) error { return errors.Join(move(p), p.CopySettings(from, to)) }
	},
	"fork":   func(w *world) mover.Planner { return w.fork(w.Full(w.Dir("a"), "One").ID, w.Dir("b"), 1) },
	"rename": func(w *world) mover.Planner { return w.rename(w.Full(w.Dir("a"), "One").ID, "Two") },
	"undo of a rename": func(w *world) mover.Planner {
		w.do(w.rename(w.small("a").ID, "Two"))
		return w.undo("")
	},
	"move of a saved session":   func(w *world) mover.Planner { return w.move(w.Dir("b"), w.save(w.small("a").ID)) },
	"delete of a saved session": func(w *world) mover.Planner { return w.remove(w.save(w.small("a").ID)) },
	"restore": func(w *world) mover.Planner {
		s := w.Full(w.Dir("a"), "One")
		w.save(s.ID)
		w.Sweep(s.ID)
		return w.restore(s.ID)
	},
	"repair": func(w *world) mover.Planner {
		return w.repair(w.Add(w.Session(w.Dir("a")).Prompt("x").ResultBlocks(`{"type":"text","text":""}`)).ID)
	},
	"delete": func(w *world) mover.Planner { return w.remove(w.Full(w.Dir("a"), "One").ID) },
	"delete with a job and a paste": func(w *world) mover.Planner {
		s := w.small("a")
		w.addJob(s)
		w.addPaste(s, "own", "pasted")
		return w.remove(s.ID)
	},
	"undo of a delete, written again": func(w *world) mover.Planner {
		s := w.small("a")
		w.do(w.remove(s.ID))
		w.Append(s.Place().Transcript(), typedSince(s.ID, s.Dir))
		return w.undo("")
	},
	"undo of a delete": func(w *world) mover.Planner {
		w.do(w.remove(w.Full(w.Dir("a"), "One").ID))
		return w.undo("")
	},
}

// trial is a scenario with its two permitted outcomes.
type trial struct {
	*world
	t             *testing.T
	run           func(context.Context) error
	start         disktest.Image
	before, after Tree
	changes       int
}

func eachScenario(t *testing.T, test func(*trial)) {
	for name, setUp := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// These write many thousands of small files, so they use memory where the system offers it.
			root, err := os.MkdirTemp("/dev/shm", "ccs")
			if err != nil || runtime.GOOS != "linux" {
				_ = os.Remove(root)
				root = t.TempDir()
			}
			t.Cleanup(func() { _ = os.RemoveAll(root) })
			w := with(In(t, root))
			planner := setUp(w)
			tr := &trial{world: w, t: t, start: disktest.NewVolatile(w.Home.Dir).Cuts(nil)[0], before: w.Tree(), changes: len(w.log().Changes)}
			tr.run = func(ctx context.Context) error {
				_, err := w.engine.Run(ctx, func(p *mover.Plan) error {
					p.CreatedAt = w.Start.AddDate(1, 0, 0)
					return planner(p)
				})
				return err
			}
			Must(t, tr.run(t.Context()))
			tr.after = w.Tree()
			test(tr)
		})
	}
}

func (tr *trial) reset(image disktest.Image) {
	Must(tr.t, image.Restore(tr.Home.Dir))
	tr.disk.Before, tr.engine.FS = nil, tr.disk
}

// settled recovers, and reports whether the change was made. It fails on any tree but the old and the new.
func (tr *trial) settled() (changed bool) {
	tr.t.Helper()
	_, err := tr.engine.Settle(tr.t.Context())
	Must(tr.t, err)
	ids, err := tr.engine.Backups().IDs()
	Must(tr.t, err)
	Equal(tr.t, len(ids), len(tr.log().Changes))
	want := tr.before
	if changed = len(ids) > tr.changes; changed {
		want = tr.after
	}
	Equal(tr.t, tr.Tree().Diff(want), "")
	return changed
}

func TestEveryOperationCanFail(t *testing.T) {
	eachScenario(t, func(tr *trial) {
		runs := 0
		for _, fault := range []struct {
			cause error
			// lasts says which later operations fail too.
			lasts string
		}{
			{syscall.EACCES, ""},
			{syscall.ENOSPC, "create write replace mkdir link symlink"},
			{syscall.EIO, "open create append write sync close replace truncate chtimes link symlink rename remove mkdir"},
			{context.Canceled, ""},
		} {
			for failing, reached := 0, true; reached; failing, runs = failing+1, runs+1 {
				tr.reset(tr.start)
				ctx, cancel := context.WithCancel(tr.t.Context())
				ops := 0
				tr.disk.Before = func(op, _ string) error {
					if ops++; ops <= failing || ops > failing+1 && !strings.Contains(fault.lasts, op) {
						return nil
					}
					if errors.Is(fault.cause, context.Canceled) {
						cancel()
						return nil
					}
					return fault.cause
				}
				err := tr.run(ctx)
				cancel()
				tr.disk.Before, reached = nil, ops > failing
				unfinished := err != nil && strings.Contains(err.Error(), "rollback is unfinished")
				if err != nil && !errors.Is(err, fault.cause) {
					tr.t.Fatalf("operation %d failed with %v, but the error is: %v", failing, fault.cause, err)
				}
				if err != nil && !unfinished {
					Equal(tr.t, tr.Tree().Diff(tr.before), "")
				}
				if changed := tr.settled(); !unfinished {
					Equal(tr.t, changed, err == nil)
				}
			}
		}
		tr.t.Logf("%d runs", runs)
	})
}

// cutsDuring returns the images, not seen before, of a power cut before each operation of work and after it.
func (tr *trial) cutsDuring(work func(), random *rand.Rand, seen map[[32]byte]bool) (images []disktest.Image, last *disktest.Volatile) {
	volatile := disktest.NewVolatile(tr.Home.Dir)
	cut := func(op, _ string) error {
		if op == "open" || op == "close" {
			return nil
		}
		for _, image := range volatile.Cuts(random) {
			if !seen[image.Key] {
				seen[image.Key], images = true, append(images, image)
			}
		}
		return nil
	}
	volatile.Before, tr.engine.FS = cut, volatile
	work()
	_ = cut("end", "")
	return images, volatile
}

// recoverEach has check recover from each image, and from each further cut during that recovery.
func (tr *trial) recoverEach(images []disktest.Image, seen map[[32]byte]bool, check func()) {
	for _, image := range images {
		tr.reset(image)
		duringRecovery, _ := tr.cutsDuring(check, nil, seen)
		for _, again := range duringRecovery {
			tr.reset(again)
			check()
		}
	}
}

func TestThePowerCanFailAtEveryStep(t *testing.T) {
	eachScenario(t, func(tr *trial) {
		tr.reset(tr.start)
		seen := map[[32]byte]bool{}
		images, volatile := tr.cutsDuring(func() { Must(tr.t, tr.run(tr.t.Context())) }, rand.New(rand.NewPCG(1, 1)), seen)
		tr.reset(volatile.Cuts(nil)[0])
		Equal(tr.t, tr.settled(), true) // What was reported done is on the disk.
		tr.recoverEach(images, seen, func() { tr.settled() })
		tr.t.Logf("%d cuts, and %d during recovery", len(images), len(seen)-len(images))
	})
}
