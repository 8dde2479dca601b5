package sequences

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "ccs/internal/fixture"
	"ccs/sessions/claude"
)

// This file has all that the client, the user's other tools, the disk and the cloud do to the files.

func (m *machine) now() time.Time { return time.Now().Add(m.skew) }

// turn is a prompt and its reply.
func (m *machine) turn(id, dir string) string {
	var lines string
	for _, role := range []string{"user", "assistant"} {
		parent := "null"
		if last := m.lastUUID[id]; last != "" {
			parent = `"` + last + `"`
		}
		m.lastUUID[id] = m.newUUID()
		lines += fmt.Sprintf(`{"type":%q,"slug":"plan-%s","parentUuid":%s,"uuid":%q,"sessionId":%q,"cwd":%q,"timestamp":%q,`+
			`"message":{"role":%[1]q,"content":"it says %[8]s and more"}}`+"\n",
			role, id[:8], parent, m.lastUUID[id], id, dir, m.now().UTC().Format(time.RFC3339Nano), m.newWord())
	}
	return lines
}

// dirOf gives the directory that a transcript's folder is named after.
func (m *machine) dirOf(transcript string) string {
	for _, other := range m.machines {
		for _, name := range []string{"one", "two"} {
			if dir := filepath.Join(other.home, name); claude.FolderName(dir) == filepath.Base(filepath.Dir(transcript)) {
				return dir
			}
		}
	}
	return filepath.Join(m.home, "one")
}

// writeLive gives the file the mtime of the machine's own clock.
func (m *machine) writeLive(path, content string) {
	m.write(path, content)
	Must(m.t, os.Chtimes(path, m.now(), m.now()))
}

func (m *machine) appendTurn(transcript string) {
	text := string(m.read(transcript))
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	turn := m.turn(idOf(transcript), m.dirOf(transcript))
	m.writeLive(transcript, text+turn)
	m.note("%s: %.8s says %s", m.name, idOf(transcript), wordPattern.FindString(turn))
}

func (m *machine) startSession() {
	if len(m.ids()) < mostSessions {
		m.appendTurn(m.path("projects", claude.FolderName(filepath.Join(m.home, "one")), m.newUUID()+claude.TranscriptExt))
	}
}

func (m *machine) goOn() {
	if transcript, ok := pick(m.world, m.transcripts()); ok {
		m.appendTurn(transcript)
	}
}

// writeSideFile adds a file or, for a plan or a task, edits it.
func (m *machine) writeSideFile() {
	transcript, ok := pick(m.world, m.transcripts())
	if !ok {
		return
	}
	id := idOf(transcript)
	word := m.newWord()
	sidecar := strings.TrimSuffix(transcript, claude.TranscriptExt)
	content := `{"text":"` + word + `"}` + "\n"
	path, _ := pick(m.world, []string{
		filepath.Join(sidecar, "tool-results", fmt.Sprint(m.counter, ".txt")), filepath.Join(sidecar, "subagents", "agent-a.jsonl"),
		m.path("file-history", id, fmt.Sprint(m.counter, "@v1")), m.path("tasks", id, "1.json"), m.path("plans", "plan-"+id[:8]+".md"),
	})
	if claude.HoldsRecords(path) {
		content = fmt.Sprintf(`%s{"type":"user","uuid":%q,"isSidechain":true,"message":{"content":%q}}`+"\n",
			m.read(path), m.newUUID(), word)
	} else {
		// Another machine can edit the same file meanwhile, and then either version can be the earlier one.
		m.superseded[word] = strings.Contains(path, "plans") || strings.Contains(path, "tasks")
	}
	m.writeLive(path, content)
	m.note("%s: %s gets %s", m.name, strings.TrimPrefix(path, m.path()), word)
}

func (m *machine) sweep(transcript string, whole bool) {
	id := idOf(transcript)
	sidecar := strings.TrimSuffix(transcript, claude.TranscriptExt)
	paths := []string{
		filepath.Join(sidecar, "tool-results"), m.path("file-history", id), m.path("tasks", id), m.path("plans", "plan-"+id[:8]+".md"),
	}
	if whole {
		paths = append(paths, transcript, sidecar)
	}
	for _, path := range paths {
		Must(m.t, os.RemoveAll(path))
	}
	m.note("%s: the cleanup takes %.8s (whole: %t)", m.name, id, whole)
}

// cleanUp is the client's cleanup, of a session or only of its side files.
func (m *machine) cleanUp() {
	if transcript, ok := pick(m.world, m.transcripts()); ok {
		m.sweep(transcript, m.random.IntN(3) > 0)
	}
}

// cleanUpOpenSession has the client write the path again with only its new lines.
func (m *machine) cleanUpOpenSession() {
	if transcript, ok := pick(m.world, m.transcripts()); ok {
		m.sweep(transcript, true)
		m.appendTurn(transcript)
	}
}

// spoilLiveFile empties, tears, zeroes, slims or edits one.
func (m *machine) spoilLiveFile() {
	id, _ := pick(m.world, m.ids())
	path, ok := pick(m.world, m.liveFiles(id))
	data := m.read(path)
	word, hasWord := pick(m.world, wordPattern.FindAllIndex(data, -1))
	if !ok || !hasWord {
		return
	}
	old := string(data[word[0]:word[1]])
	how, _ := pick(m.world, []string{"emptied", "torn", "zeroed", "slimmed", "edited"})
	switch how {
	case "emptied":
		data = nil
	case "torn":
		// The stump keeps its number. If a later word began with it, the archive could rightly keep that word in two packs.
		data = data[:word[0]+len("word00000")]
	case "zeroed":
		copy(data[word[0]:], make([]byte, 30))
	case "slimmed":
		data = bytes.Replace(data, []byte(old), []byte("[cut]"), 1)
	case "edited":
		fresh := m.newWord()
		data = bytes.Replace(data, []byte(old), []byte(fresh), 1)
		m.superseded[old], m.superseded[fresh] = true, true
	}
	m.writeLive(path, string(data))
	m.note("%s: %s is %s at %s", m.name, strings.TrimPrefix(path, m.path()), how, old)
}

// damage removes, empties, cuts or alters a file.
func (w *world) damage(path string) {
	data := w.read(path)
	how, _ := pick(w, []string{"removed", "emptied", "cut", "altered", "altered"})
	switch {
	case how == "removed" || len(data) == 0:
		Must(w.t, os.Remove(path))
	case how == "emptied":
		w.write(path, "")
	case how == "cut":
		w.write(path, string(data[:len(data)/2]))
	default:
		data[w.random.IntN(len(data))] ^= 1
		w.write(path, string(data))
	}
	w.note("%s is %s", strings.TrimPrefix(path, w.root), how)
}

func (m *machine) damageStoredFile() {
	folder, _ := pick(m.world, []string{"archive/packs", "archive/packs", "archive/sessions", "cache", "sync"})
	path, ok := pick(m.world, filesBelow(m.path("ccs", folder)))
	if !ok || m.wounded != nil || m.remoteIsWounded || strings.HasSuffix(path, "paths.json") {
		return
	}
	m.wounded = m
	m.damagedFile = path
	m.inDamagedFile = m.wordsOf(path)
	m.damage(path)
	m.forgetWhatIsGone()
}

func (m *machine) damageRemoteFile() {
	files := filesBelow(filepath.Join(m.remote, "ccs-sync", "heads"), filepath.Join(m.remote, "ccs-sync", "packs"))
	if path, ok := pick(m.world, files); ok && m.wounded == nil && !m.remoteIsWounded {
		m.remoteIsWounded = true
		m.damagedUnnoticed = append(m.damagedUnnoticed, filepath.Base(path))
		m.damage(path)
	}
}

// litter leaves what Dropbox, iCloud, Syncthing and a killed upload do.
func (m *machine) litter() {
	files := slices.DeleteFunc(filesBelow(filepath.Join(m.remote, "ccs-sync")), func(path string) bool {
		return strings.ContainsAny(filepath.Base(path), " (") || strings.Contains(path, "conflict") || strings.Contains(path, "part")
	})
	path, ok := pick(m.world, files)
	if !ok {
		return
	}
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension)
	copied, _ := pick(m.world, []string{
		stem + " 2" + extension, stem + " (a's conflicted copy 2027-01-02)" + extension,
		stem + ".sync-conflict-20270102-101010-ABCDEFG" + extension,
		path + ".1a2b3c4d.partial", filepath.Join(m.remote, ".stversions", "ccs-sync", filepath.Base(stem)+"~20270102-101010"+extension),
	})
	m.write(copied, string(m.read(path)))
	m.note("the cloud leaves %s", strings.TrimPrefix(copied, m.root))
}

// syncWhileAFileIsLate hides one of the remote's files for the time of a sync.
func (m *machine) syncWhileAFileIsLate() {
	path, ok := pick(m.world, filesBelow(filepath.Join(m.remote, "ccs-sync", "packs"), filepath.Join(m.remote, "ccs-sync", "heads")))
	if !ok || len(m.purges[idOf(path)]) > 0 {
		return
	}
	aside := filepath.Join(m.root, "late")
	Must(m.t, os.Rename(path, aside))
	m.note("%s is late", strings.TrimPrefix(path, m.root))
	m.sync()
	Must(m.t, os.Rename(aside, path))
}
