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
		w.mustRun(w.move(w.Dir("b"), s.ID))
		w.Append(placeIn(w.Dir("b"), s.ID).Transcript(), "{}\n")
		return w.undo("")
	},
	"bulk move": func(w *world) mover.Planner {
		return w.move(w.Dir("c"), w.addSession("a").ID, w.addSession("b").ID)
	},
	"project move": func(w *world) mover.Planner {
		from := w.addSession("a").Dir
		to := w.Dir("b")
		w.Write(memoryFile(from, "MEMORY.md"), "- [Ours](notes.md)\n")
		w.Write(memoryFile(from, "notes.md"), "ours")
		w.Write(memoryFile(to, "MEMORY.md"), "- [Theirs](notes.md)\n")
		w.Write(memoryFile(to, "notes.md"), "theirs")
		w.Write(w.Home.StateFile(), `{"projects":{`+rawjson.Quote(from)+`:{"trusted":true}}}`)
		move := w.moveProject(from, to)
		return func(p *mover.Plan) error { return errors.Join(move(p), p.CopySettings(from, to)) }
	},
	"fork":   func(w *world) mover.Planner { return w.fork(w.Full(w.Dir("a"), "One").ID, w.Dir("b"), 1) },
	"rename": func(w *world) mover.Planner { return w.rename(w.Full(w.Dir("a"), "One").ID, "Two") },
	"undo of a rename": func(w *world) mover.Planner {
		w.mustRun(w.rename(w.addSession("a").ID, "Two"))
		return w.undo("")
	},
	"move of a saved session":   func(w *world) mover.Planner { return w.move(w.Dir("b"), w.save(w.addSession("a").ID)) },
	"delete of a saved session": func(w *world) mover.Planner { return w.remove(w.save(w.addSession("a").ID)) },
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
		s := w.addSession("a")
		w.addJob(s)
		w.addPaste(s, "own", "pasted")
		return w.remove(s.ID)
	},
	"undo of a delete, written again": func(w *world) mover.Planner {
		s := w.addSession("a")
		w.mustRun(w.remove(s.ID))
		w.Append(s.Place().Transcript(), typedSince(s.ID, s.Dir))
		return w.undo("")
	},
	"scrub": func(w *world) mover.Planner {
		s := w.addLeak("a")
		w.addPaste(s, "own", "pasted "+leaked)
		return w.scrub(leaked)
	},
	"scrub of a saved session and its backup": func(w *world) mover.Planner {
		w.mustRun(w.move(w.Dir("b"), w.save(w.addLeak("a").ID)))
		return w.scrub(leaked)
	},
	"undo of a delete": func(w *world) mover.Planner {
		w.mustRun(w.remove(w.Full(w.Dir("a"), "One").ID))
		return w.undo("")
	},
}

// trial is a scenario with its two permitted outcomes.
type trial struct {
	*world
	t   *testing.T
	run func(context.Context) error
	// start is the data dir before the change, backups included.
	start         disktest.Image
	before, after Tree
	// changes is how many backups there are at the start.
	changes int
	// backupsLeak is set if those hold the text that the scenarios scrub.
	backupsLeak bool
}

// eachScenario makes each scenario's change once without faults, to learn its outcome, and then calls test.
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
			w := withEngine(In(t, root))
			planner := setUp(w)
			tr := &trial{world: w, t: t, start: w.image(), before: w.Tree(), changes: len(w.log().Changes)}
			tr.backupsLeak = tr.changes > 0 && strings.Contains(w.backupText(), leaked)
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

// reset puts an image in place of the data dir, and removes all faults.
func (tr *trial) reset(image disktest.Image) {
	Must(tr.t, image.Restore(tr.Home.Dir))
	tr.disk.Before = nil
	tr.engine.FS = tr.disk
}

// settleAndCheck recovers, and reports whether the change was made. It fails on any tree but the old and the new.
func (tr *trial) settleAndCheck() (changed bool) {
	tr.t.Helper()
	_, err := tr.engine.Settle(tr.t.Context())
	Must(tr.t, err)
	ids, err := tr.engine.Backups().IDs()
	Must(tr.t, err)
	Equal(tr.t, len(ids), len(tr.log().Changes))
	changed = len(ids) > tr.changes
	want := tr.before
	if changed {
		want = tr.after
	}
	Equal(tr.t, tr.Tree().Diff(want), "")
	// A scrub changes earlier backups too, together with the rest.
	if tr.backupsLeak {
		Equal(tr.t, strings.Contains(tr.backupText(), leaked), !changed)
	}
	return changed
}

// fault is a way in which a disk operation fails.
type fault struct {
	cause error
	// alsoFails names the operations that go on failing after the first.
	alsoFails string
}

var faults = []fault{
	{cause: syscall.EACCES},
	{cause: syscall.ENOSPC, alsoFails: "create write replace mkdir link symlink"},
	{cause: syscall.EIO, alsoFails: "open create append write sync close replace truncate chtimes link symlink rename remove mkdir"},
	{cause: context.Canceled},
}

// runWithFault makes the change with a fault at its nth operation, counted from 1. reached is false if it makes fewer.
func (tr *trial) runWithFault(n int, fault fault) (reached bool, err error) {
	ctx, cancel := context.WithCancel(tr.t.Context())
	defer cancel()
	operations := 0
	tr.disk.Before = func(op, _ string) error {
		operations++
		fails := operations == n || (operations > n && strings.Contains(fault.alsoFails, op))
		if !fails {
			return nil
		}
		if errors.Is(fault.cause, context.Canceled) {
			cancel()
			return nil
		}
		return fault.cause
	}
	err = tr.run(ctx)
	tr.disk.Before = nil
	return operations >= n, err
}

// checkOutcome checks that the files are as the run's result said: changed after success, and untouched after an error.
// Only a rollback that says it is unfinished may leave that to the recovery.
func (tr *trial) checkOutcome(err error) {
	unfinished := err != nil && strings.Contains(err.Error(), "rollback is unfinished")
	if err != nil && !unfinished {
		Equal(tr.t, tr.Tree().Diff(tr.before), "")
	}
	changed := tr.settleAndCheck()
	if !unfinished {
		Equal(tr.t, changed, err == nil)
	}
}

func TestEveryOperationCanFail(t *testing.T) {
	eachScenario(t, func(tr *trial) {
		runs := 0
		// In a quick run the faults take turns, so that each operation still fails in one way.
		stride := Effort(len(faults), 1)
		for i, fault := range faults {
			for n := 1 + i%stride; ; n += stride {
				runs++
				tr.reset(tr.start)
				reached, err := tr.runWithFault(n, fault)
				if err != nil && !errors.Is(err, fault.cause) {
					tr.t.Fatalf("operation %d failed with %v, but the error is: %v", n, fault.cause, err)
				}
				tr.checkOutcome(err)
				if !reached {
					break
				}
			}
		}
		tr.t.Logf("%d runs", runs)
	})
}

// seenImages has the keys of the images that a test has had, so that it checks each only once.
type seenImages map[[32]byte]bool

// fixedRandom gives the same numbers in every run.
func fixedRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// cutsDuring returns the new images that a power cut could leave before each operation of work, and after the last.
// It also returns the disk that work ran on.
func (tr *trial) cutsDuring(work func(), random *rand.Rand, seen seenImages) ([]disktest.Image, *disktest.Volatile) {
	var images []disktest.Image
	volatile := disktest.NewVolatile(tr.Home.Dir)
	cut := func(op, _ string) error {
		if op == "open" || op == "close" {
			return nil
		}
		for _, image := range volatile.Cuts(random) {
			if !seen[image.Key] {
				seen[image.Key] = true
				images = append(images, image)
			}
		}
		return nil
	}
	volatile.Before = cut
	tr.engine.FS = volatile
	work()
	_ = cut("end", "")
	return images, volatile
}

// recoverEach has check recover from each image, and from each further cut during that recovery.
// A quick run cuts only some of the recoveries.
func (tr *trial) recoverEach(images []disktest.Image, seen seenImages, check func()) {
	for i, image := range images {
		tr.reset(image)
		if isSampled := i%Effort(8, 1) == 0; !isSampled {
			check()
			continue
		}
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
		seen := seenImages{}
		images, volatile := tr.cutsDuring(func() { Must(tr.t, tr.run(tr.t.Context())) }, fixedRandom(), seen)
		tr.reset(volatile.Cuts(nil)[0])
		Equal(tr.t, tr.settleAndCheck(), true) // What was reported done is on the disk.
		tr.recoverEach(images, seen, func() { tr.settleAndCheck() })
		tr.t.Logf("%d cuts, and %d during recovery", len(images), len(seen)-len(images))
	})
}
