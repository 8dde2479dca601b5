package sequences

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

// Each line and file that the test writes holds a word that is in no other. Following the words follows the text.
var wordPattern = regexp.MustCompile(`word\d{5}x(?:` + keyEnding + `)?`)

// keyEnding makes a word look like a key that a program made. A scrub treats the other words as passwords.
const keyEnding = "A1b2C3d4E5f6"

type words map[string]bool

func wordsIn(data []byte) words {
	found := words{}
	for _, word := range wordPattern.FindAll(data, -1) {
		found[string(word)] = true
	}
	return found
}

func (w words) add(more words) { maps.Copy(w, more) }

// world is three machines and the folder that they sync through.
type world struct {
	t        *testing.T
	random   *rand.Rand
	root     string
	remote   string
	machines []*machine
	// counter makes words and uuids, and log has what was done, for the message of a failure.
	counter int
	log     []string
	// superseded has the words that an edit replaced. Those may be only in an earlier version.
	superseded words
	// wounded is the machine of which a stored file is damaged. Only one file is, at a time.
	wounded         *machine
	remoteIsWounded bool
	// damagedUnnoticed names the damaged files that nothing reads until a machine needs them: the remote's, and a deleted session's.
	damagedUnnoticed []string
	// purges has the purged sessions by id, and namedOnRemote those of which a sync has said that they are on the remote.
	purges        map[string][]*purge
	namedOnRemote map[string]bool
	// scrubs has the scrubbed words.
	scrubs   map[string]*scrubbing
	decoder  *zstd.Decoder
	unpacked map[string]words
}

// machine is a home of its own.
type machine struct {
	*world
	name, home string
	// skew is how wrong its clock is.
	skew time.Duration
	// saved has the words that ccs has said it saved, with the id of their session.
	saved map[string]string
	// intact has the words that its packs still had when one of its files was damaged.
	intact words
	// mayBeDeleted has the ids that a backup may be the only place of.
	mayBeDeleted map[string]bool
	// lastUUID has each session's last record, which an open client remembers when its file is gone.
	lastUUID map[string]string
	// damagedFile is the stored file that was damaged last, and inDamagedFile has its words.
	damagedFile   string
	inDamagedFile words
}

// purge is one session's erasure on one machine.
type purge struct {
	on    *machine
	words words
	// forkNamed is set if ccs named a fork that keeps the text, and synced once the machine has synced since.
	forkNamed, synced bool
}

func newWorld(t *testing.T, seed uint64) *world {
	// The test writes many thousands of small files, so it uses memory where the system offers it.
	root, err := os.MkdirTemp("/dev/shm", "ccs")
	if err != nil {
		root = t.TempDir()
	}
	t.Cleanup(func() {
		if !t.Failed() {
			_ = os.RemoveAll(root)
		}
	})
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	Must(t, err)
	w := &world{
		t: t, random: rand.New(rand.NewPCG(seed, 13)), root: root, remote: filepath.Join(root, "remote"), decoder: decoder,
		superseded: words{}, purges: map[string][]*purge{}, namedOnRemote: map[string]bool{}, unpacked: map[string]words{},
		scrubs: map[string]*scrubbing{},
	}
	for i, skew := range []time.Duration{0, -50 * time.Hour, 30 * time.Hour} {
		w.machines = append(w.machines, w.newMachine(string(rune('a'+i)), skew))
	}
	w.write(filepath.Join(root, "bin", "claude"), "#!/bin/sh\n")
	Must(t, os.Chmod(filepath.Join(root, "bin", "claude"), 0o700))
	return w
}

func (w *world) newMachine(name string, skew time.Duration) *machine {
	m := &machine{
		world: w, name: name, home: filepath.Join(w.root, name), skew: skew,
		saved: map[string]string{}, mayBeDeleted: map[string]bool{}, lastUUID: map[string]string{},
	}
	for _, dir := range []string{".claude", "one", "two"} {
		Must(w.t, os.MkdirAll(filepath.Join(m.home, dir), 0o700))
	}
	return m
}

func (w *world) note(format string, args ...any) { w.log = append(w.log, fmt.Sprintf(format, args...)) }

func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	log := filepath.Join(w.root, "log")
	w.write(log, strings.Join(w.log, "\n")+"\n")
	w.t.Fatalf("%s\nThe steps so far are in %s, beside the machines.", fmt.Sprintf(format, args...), log)
}

func (w *world) newWord() string {
	w.counter++
	word := fmt.Sprintf("word%05dx", w.counter)
	if w.counter%3 == 0 {
		return word + keyEnding
	}
	return word
}

func (w *world) newUUID() string {
	w.counter++
	return fmt.Sprintf("%08d-0000-4000-8000-000000000000", w.counter)
}

func (w *world) read(path string) []byte {
	data, _ := os.ReadFile(path) // A file that is gone has nothing in it.
	return data
}

func (w *world) write(path, content string) {
	Must(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(w.t, os.WriteFile(path, []byte(content), 0o600))
}

// wordsOf reads a file as it is and, as far as it can, as zstd.
func (w *world) wordsOf(path string) words {
	data := w.read(path)
	if !bytes.HasPrefix(data, []byte{0x28, 0xb5, 0x2f, 0xfd}) {
		return wordsIn(data)
	}
	if w.unpacked[string(data)] == nil {
		Must(w.t, w.decoder.Reset(bytes.NewReader(data)))
		plain, err := io.ReadAll(w.decoder)
		if err != nil {
			plain = nil
		}
		w.unpacked[string(data)] = wordsIn(plain)
	}
	return w.unpacked[string(data)]
}

func filesBelow(dirs ...string) (paths []string) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

func (w *world) wordsOfFiles(paths []string) words {
	all := words{}
	for _, path := range paths {
		all.add(w.wordsOf(path))
	}
	return all
}

func pick[T any](w *world, list []T) (item T, ok bool) {
	if len(list) == 0 {
		return item, false
	}
	return list[w.random.IntN(len(list))], true
}

func (m *machine) path(parts ...string) string {
	return filepath.Join(append([]string{m.home, ".claude"}, parts...)...)
}

func (m *machine) glob(pattern string) []string {
	paths, _ := filepath.Glob(m.path(pattern))
	return paths
}

func idOf(path string) string {
	id, _, _ := strings.Cut(filepath.Base(path), ".")
	return id
}

func (m *machine) transcripts() []string { return m.glob("projects/*/*.jsonl") }

func (m *machine) transcriptOf(id string) string {
	return append(m.glob("projects/*/"+id+".jsonl"), "")[0]
}

// ids lists the sessions that are live or in the archive.
func (m *machine) ids() (ids []string) {
	for _, path := range append(m.transcripts(), m.glob("ccs/archive/sessions/*.json")...) {
		ids = append(ids, idOf(path))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// liveFiles lists the client's files of a session that has a transcript.
func (m *machine) liveFiles(id string) []string {
	transcript := m.transcriptOf(id)
	if transcript == "" {
		return nil
	}
	sidecar := strings.TrimSuffix(transcript, claude.TranscriptExt)
	files := filesBelow(transcript, sidecar, m.path("file-history", id), m.path("tasks", id))
	if slug := slugPattern.FindSubmatch(m.read(transcript)); slug != nil {
		files = append(files, filesBelow(m.path("plans", string(slug[1])+".md"))...)
	}
	return files
}

var slugPattern = regexp.MustCompile(`(?m)^\{"type":"user","slug":"([^"]+)".*\}$`)

// result is what a command printed, on both streams.
type result struct {
	output string
	ok     bool
}

// quietly runs ccs without adding to the log.
func (m *machine) quietly(args ...string) result { return m.withInput("", args...) }

func (m *machine) withInput(input string, args ...string) result {
	cmd := exec.Command(binary, args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Dir = m.home
	cmd.Env = []string{"HOME=" + m.home, "PATH=" + filepath.Join(m.root, "bin"), "TMPDIR=" + m.home}
	output, err := cmd.CombinedOutput()
	if bytes.Contains(output, []byte("panic")) {
		m.fail("%s: ccs %s crashed:\n%s", m.name, strings.Join(args, " "), output)
	}
	return result{output: string(output), ok: err == nil}
}

func (m *machine) try(args ...string) result {
	r := m.quietly(args...)
	shown := strings.ReplaceAll(strings.Join(args, " ")+" → "+strings.Join(strings.Fields(r.output), " "), m.root, "")
	m.note("%s: ccs %.330s", m.name, strings.ReplaceAll(shown, "-0000-4000-8000-000000000000", ""))
	return r
}

// run requires that the command works. While a stored file is damaged it may fail instead, if it says so.
func (m *machine) run(args ...string) result {
	m.t.Helper()
	r := m.try(args...)
	namesDamage := slices.ContainsFunc(m.damagedUnnoticed, func(name string) bool { return strings.Contains(r.output, name) })
	mayFail := m.wounded == m || (m.remoteIsWounded || namesDamage) && args[0] == "sync"
	if !r.ok && (!mayFail || !strings.Contains(r.output, "ccs: ")) {
		m.fail("the command failed:\n%s", r.output)
	}
	return r
}
