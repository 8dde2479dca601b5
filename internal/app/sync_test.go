package app_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/internal/remote"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// The tests' own PATH has nothing on it.
var rclone, _ = exec.LookPath("rclone")

// place is a remote: the folder that holds it, and what a user types for it.
type place struct {
	*World
	address string
}

type syncing struct {
	*machine
	place
}

func onFolder(t *testing.T) place {
	w := In(t, t.TempDir())
	return place{w, w.Home.Dir}
}

func onRclone(t *testing.T) place {
	if rclone == "" {
		t.Skip("rclone is not installed")
	}
	p := onFolder(t)
	server := exec.Command(rclone, "serve", "webdav", "--addr", "127.0.0.1:0", "--dir-cache-time", "0s", "--config", os.DevNull, p.Home.Dir)
	server.Env = []string{"HOME=" + p.Root}
	log, err := server.StderrPipe()
	Must(t, errors.Join(err, server.Start()))
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if url := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text()); url != "" {
			t.Setenv("RCLONE_CONFIG_TEST_TYPE", "webdav")
			t.Setenv("RCLONE_CONFIG_TEST_URL", url)
			return place{p.World, "test:"}
		}
	}
	t.Fatal("rclone did not serve")
	return p
}

// onEach runs a test with two machines, on each kind of remote.
func onEach(t *testing.T, test func(t *testing.T, a, b syncing)) {
	remotes := map[string]func(*testing.T) place{"folder": onFolder}
	if Thorough {
		remotes["rclone"] = onRclone // Each start of rclone takes a tenth of a second.
	}
	for name, start := range remotes {
		t.Run(name, func(t *testing.T) {
			p := start(t)
			a, b := syncing{newMachine(t), p}, syncing{newMachine(t), p}
			t.Setenv("PATH", filepath.Dir(rclone))
			test(t, a, b)
			a.healthy()
			b.healthy()
		})
	}
}

func (s syncing) try(ctx context.Context) (remote.Report, error) {
	return s.Sync(ctx, app.Caller{}, app.SyncRequest{Remote: s.address, Agreed: true}, app.ChangeOptions{})
}

func (s syncing) sync() remote.Report {
	s.t.Helper()
	report, err := s.try(s.t.Context())
	Must(s.t, err)
	return report
}

// settle syncs until nothing travels, which must be soon.
func settle(t *testing.T, machines ...syncing) {
	t.Helper()
	for range 6 {
		moved := 0
		for _, m := range machines {
			r := m.sync()
			moved += len(r.Sent) + len(r.Received) + len(r.Forked) + len(r.Waiting) + r.Erased
		}
		if moved == 0 {
			return
		}
	}
	t.Fatal("the machines never come to rest")
}

func (s syncing) remoteFiles(id string) []string {
	names, _ := filepath.Glob(s.place.Path("ccs-sync/*/" + id + "*"))
	return names
}

func (s syncing) start(title string) string { return s.machine.Full(s.project, title).ID }

func (s syncing) purge(id string) {
	_, err := s.Delete(s.t.Context(), app.Caller{}, []string{id}, app.ChangeOptions{})
	Must(s.t, err)
	purge, err := s.PlanPurge(s.t.Context(), app.Caller{}, []string{id})
	Must(s.t, errors.Join(err, s.Purge(s.t.Context(), purge)))
}

func TestOnlyNewBytesTravel(t *testing.T) {
	onEach(t, func(t *testing.T, a, b syncing) {
		id := a.start("Work")
		noise := make([]byte, 200<<10)
		random := rand.NewChaCha8([32]byte{})
		_, _ = random.Read(noise)
		a.say(id, fmt.Sprintf("%x", noise))
		_, err := a.Sync(t.Context(), app.Caller{}, app.SyncRequest{Remote: a.address}, app.ChangeOptions{})
		Fails(t, err, "travel unmasked")
		Equal(t, len(a.place.Tree()), 0)
		Equal(t, a.sync().BytesSent > 200<<10, true)
		Equal(t, len(b.sync().Received), 1)
		Contains(t, b.text(id), "a long log of Work")

		for turn := range 4 {
			from, to := [2]syncing{b, a}[turn%2], [2]syncing{a, b}[turn%2]
			words := fmt.Sprint("turn number ", turn)
			from.say(id, words)
			Equal(t, from.sync().BytesSent < 20<<10, true)
			Equal(t, to.sync().BytesReceived < 20<<10, true)
			s := to.find(id)
			Equal(t, s.IsLive() && s.Dir == to.project && s.Saved, true)
			Contains(t, to.machine.Read(s.Transcript()), words, InJSON(to.machine.Path(claude.PlaceOf(s).Sidecar())))
			Lacks(t, to.machine.Read(s.Transcript()), `"cwd":"`+InJSON(from.project))
			Equal(t, len(to.sync().Sent)+len(from.sync().Received), 0)
		}
	})
}

func TestBothLinesAreKept(t *testing.T) {
	onEach(t, func(t *testing.T, a, b syncing) {
		id := a.start("Work")
		settle(t, a, b)
		a.say(id, "said on a")
		b.say(id, "said on b")
		a.tag(id, app.LabelChange{Add: []string{"left"}})
		var both sync.WaitGroup
		for _, m := range []syncing{a, b} {
			both.Go(func() {
				if _, err := m.try(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		both.Wait()
		settle(t, a, b)
		b.say(id, "more on b")
		settle(t, a, b)
		for m, other := range map[syncing]string{a: "more on b", b: "said on a"} {
			fork := m.holding(other)
			Equal(t, len(m.sessions()) == 2 && len(fork) == 1 && fork[0] != id, true)
			m.say(fork[0], "in the fork")
			Contains(t, m.text(fork[0]), "Work (fork)", "a long log of Work")
			Lacks(t, m.machine.Read(m.find(fork[0]).Transcript()), `"sessionId":"`+id)
		}
	})
}

func TestLabelsAndTitles(t *testing.T) {
	p := onFolder(t)
	a, b := syncing{newMachine(t), p}, syncing{newMachine(t), p}
	id := a.start("Work")
	settle(t, a, b)
	a.tag(id, app.LabelChange{Add: []string{"left"}})
	b.tag(id, app.LabelChange{Add: []string{"right"}})
	settle(t, a, b)
	Equal(t, a.tags(id)+b.tags(id), "[left right][left right]")
	b.tag(id, app.LabelChange{Remove: []string{"left"}})
	_, err := b.Rename(t.Context(), app.Caller{}, id, "Renamed", app.ChangeOptions{})
	Must(t, err)
	a.say(id, "meanwhile")
	settle(t, a, b)
	Equal(t, a.tags(id)+b.tags(id)+a.find(id).Title+b.find(id).Title, "[right][right]RenamedRenamed")
	Contains(t, b.text(id), "meanwhile")
}

func TestARunningSessionWaits(t *testing.T) {
	p := onFolder(t)
	a, b := syncing{newMachine(t), p}, syncing{newMachine(t), p}
	id := a.start("Work")
	settle(t, a, b)
	b.say(id, "said on b")
	b.sync()
	entry := a.machine.Register(id, "")
	Equal(t, len(a.sync().Waiting), 1)
	Lacks(t, a.text(id), "said on b")
	Must(t, os.Remove(a.machine.Path(entry)))
	a.sync()
	Contains(t, a.text(id), "said on b")
}

func TestOnlyAPurgeErases(t *testing.T) {
	onEach(t, func(t *testing.T, a, b syncing) {
		deleted := a.start("Deleted")
		purged := a.start("Purged")
		continued := a.start("Continued")
		expired := a.start("Expired")
		settle(t, a, b)
		_, err := a.Delete(t.Context(), app.Caller{}, []string{deleted}, app.ChangeOptions{})
		Must(t, err)
		a.purge(purged)
		a.purge(continued)
		b.say(deleted, "after the delete")
		b.say(continued, "after the purge")
		b.sync()
		_, err = a.Set(t.Context(), app.SettingRequest{Key: "storage_cap", Value: "1kB", AllowErasing: true}, app.ChangeOptions{})
		Must(t, err)
		settle(t, a, b)

		Equal(t, len(a.sessions()), 1)
		Equal(t, len(a.remoteFiles(purged)), 0)
		c := syncing{newMachine(t), a.place}
		t.Setenv("PATH", filepath.Dir(rclone))
		c.sync()
		Equal(t, len(c.sessions()), 3)
		Contains(t, c.text(continued)+c.text(deleted)+c.text(expired),
			"after the purge", "after the delete", "a long log of Continued", "a long log of Expired")
	})
}

func TestAPurgeHoldsBackACopyThatWasNeverSent(t *testing.T) {
	onEach(t, func(t *testing.T, a, b syncing) {
		id := a.start("Carried by hand")
		Must(t, os.CopyFS(b.App.Home.Path("projects"), os.DirFS(a.App.Home.Path("projects"))))
		a.purge(id)
		a.sync()
		b.sync()
		Equal(t, len(b.remoteFiles(id)), 0)
		Equal(t, len(b.sessions()), 1)
	})
}

func TestAnUnmountedRemoteIsLeftAlone(t *testing.T) {
	onEach(t, func(t *testing.T, a, b syncing) {
		id := a.start("Work")
		a.sync()
		Must(t, os.RemoveAll(a.place.Path("ccs-sync")))
		_, err := a.try(t.Context())
		Fails(t, err, "is it mounted?")
		Equal(t, len(a.place.Tree()), 0)
		_, err = a.Sync(t.Context(), app.Caller{}, app.SyncRequest{Afresh: true}, app.ChangeOptions{})
		Must(t, err)

		pack := a.remoteFiles(id)[1]
		whole := a.place.Read(pack)
		a.place.Write(pack, whole[:10])
		Equal(t, len(b.sync().Waiting), 1)
		a.place.Write(pack, strings.ToUpper(whole[:1])+strings.Repeat("x", len(whole)-1))
		_, err = b.try(t.Context())
		Fails(t, err, "does not match its hash")
		Equal(t, len(b.sessions()), 0)
		a.place.Write(pack, whole)
		Equal(t, len(b.sync().Received), 1)
	})
}

func TestInterruptedAtAnyMoment(t *testing.T) {
	onEach(t, func(t *testing.T, a, b syncing) {
		id := a.start("Work")
		started := time.Now()
		settle(t, a, b)
		const tries = 6
		step := time.Since(started) / 2 / tries
		for try := range time.Duration(tries) {
			words := fmt.Sprint("try ", int(try), ".")
			b.say(id, words)
			for _, m := range []syncing{b, a} {
				ctx, cancel := context.WithTimeout(t.Context(), try*step)
				_, _ = m.try(ctx)
				cancel()
				m.sync()
			}
			Contains(t, a.machine.Read(a.find(id).Transcript()), words)
		}
		Equal(t, len(a.sessions())+len(b.sessions()), 2)
	})
}

func TestNoOrderOfEventsLosesALine(t *testing.T) {
	for seed := range Effort[uint64](3, 12) {
		p := onFolder(t)
		random := rand.New(rand.NewPCG(seed, 0))
		machines := []syncing{{newMachine(t), p}, {newMachine(t), p}, {newMachine(t), p}}
		machines[0].start("Work")
		var said []string
		for step := range 24 {
			m := machines[random.IntN(len(machines))]
			list := m.sessions()
			slices.SortFunc(list, func(a, b *sessions.Session) int { return strings.Compare(a.ID, b.ID) })
			switch action := random.IntN(8); {
			case action < 4 || len(list) == 0:
				m.sync()
			case action < 7:
				said = append(said, fmt.Sprint("step ", step, " of seed ", seed, "."))
				m.say(list[random.IntN(len(list))].ID, said[len(said)-1])
			default: // The machine forgets what it has synced.
				request := app.SyncRequest{Remote: p.address, Agreed: true, Afresh: true}
				_, err := m.Sync(t.Context(), app.Caller{}, request, app.ChangeOptions{})
				Must(t, err)
			}
		}
		settle(t, machines...)
		for _, m := range machines {
			var all string
			for _, s := range m.sessions() {
				all += m.text(s.ID)
			}
			Contains(t, all, said...)
			m.healthy()
		}
	}
}
