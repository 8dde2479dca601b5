//go:build unix

package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"ccs/internal/disk"
	"ccs/internal/disk/disktest"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/sessions/claude"
)

// processes runs the real entry point on a scratch data dir.
type processes struct {
	*World
	program string
}

// findProgram finds the test binary, which testscript has put first on PATH.
var findProgram = sync.OnceValues(func() (string, error) { return exec.LookPath("ccs") })

func newProcesses(t *testing.T) processes {
	program, err := findProgram()
	Must(t, err)
	return processes{New(t), program}
}

func (p processes) command(args ...string) *exec.Cmd {
	cmd := exec.Command(p.program, append([]string{"--claude-dir", p.Home.Dir}, args...)...)
	cmd.Dir = p.Root
	cmd.Env = []string{"HOME=" + p.Root, "PATH=" + p.Dir("bin"), "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + p.Dir("cover")}
	return cmd
}

func (p processes) run(args ...string) {
	p.T.Helper()
	output, err := p.command(args...).CombinedOutput()
	if err != nil {
		p.T.Fatalf("ccs %q: %v\n%s", args, err, output)
	}
}

// shape is a tree without what differs from run to run: a fork's id, and times.
func shape(tree Tree) string { return fmt.Sprint(len(tree), " files, ", len(tree.Text()), " bytes") }

func TestKilledAtAnyMomentTheTreeIsOldOrNew(t *testing.T) {
	for _, args := range [][]string{
		{"move", "0", "1", "--to", "b"}, {"move", "--project", "a", "--to", "b"}, {"fork", "0"},
		{"rename", "0", "New"}, {"delete", "0", "1"}, {"undo"},
	} {
		p := newProcesses(t)
		p.Dir("b")
		for i := range 3 {
			p.Full(p.Dir("a"), fmt.Sprint("Session ", i))
		}
		p.run("delete", "2")
		Must(t, os.RemoveAll(p.Path("ccs/cache")))
		start, before := disktest.NewVolatile(p.Home.Dir).Cuts(nil)[0], p.Tree()
		started := time.Now()
		p.run(args...)
		took := time.Since(started)
		after := p.Tree()
		random, interrupted := rand.New(rand.NewPCG(1, 1)), 0
		runs := Effort(5, 30)
		for i := range runs {
			Must(t, start.Restore(p.Home.Dir))
			cmd := p.command(args...)
			Must(t, cmd.Start())
			for deadline := time.Now().Add(took); !p.Has("ccs/pending") && time.Now().Before(deadline); {
				time.Sleep(50 * time.Microsecond)
			}
			time.Sleep(time.Duration(random.Float64() * float64(took) / 2))
			_ = cmd.Process.Signal([]syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGKILL, syscall.SIGINT, syscall.SIGHUP}[i%5])
			_ = cmd.Wait()
			if p.Has("ccs/pending") {
				interrupted++
			}
			_ = os.Remove(p.Path("history.jsonl.lock")) // It would be waited for until it is stale.
			p.run("list")
			if tree := p.Tree(); tree.Diff(before) != "" && shape(tree) != shape(after) {
				t.Fatalf("%q left a tree that is neither old nor new:\n%s", args, tree.Diff(before))
			}
		}
		t.Logf("%s: %d signals, %d of which left a change to settle", args[0], runs, interrupted)
	}
}

func TestTwoProcessesAndAClientLoseNoHistory(t *testing.T) {
	p := newProcesses(t)
	var writers sync.WaitGroup
	start, written := make(chan struct{}), 0
	for _, name := range []string{"one", "two"} {
		s := p.Full(p.Dir(name), name)
		there := p.Dir(name + "-there")
		defer func() { Equal(t, strings.Count(p.Read(claude.HistoryFile), rawjson.Quote(s.Dir)), 2) }()
		writers.Go(func() {
			<-start
			for i := range 8 {
				for {
					output, err := p.command("move", s.ID, "--to", []string{there, s.Dir}[i%2]).CombinedOutput()
					if err == nil {
						break
					}
					if !strings.Contains(string(output), "is locked by") {
						t.Errorf("%v: %s", err, output)
						return
					}
				}
			}
		})
	}
	close(start)
	finished := make(chan struct{})
	go func() {
		writers.Wait()
		close(finished)
	}()
	for running := true; running; written++ {
		unlock, err := disk.LockAsClient(t.Context(), p.Path(claude.HistoryFile))
		Must(t, err)
		p.Append(claude.HistoryFile, `{"display":"from the client"}`+"\n")
		unlock()
		select {
		case <-finished:
			running = false
		case <-time.After(time.Millisecond):
		}
	}
	Equal(t, strings.Count(p.Read(claude.HistoryFile), "from the client"), written)
	leftovers, _ := filepath.Glob(p.Path(".ccs-*"))
	Equal(t, len(leftovers), 0)
}
