package changes_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/changes"
	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/sessions"
	"ccs/sessions/claude"
)

func open(t *testing.T, w *World, transcript *demo.Transcript) *changes.Session {
	w.Add(transcript)
	s := claude.SessionAt(transcript.Place())
	s.Dir = transcript.Dir
	s.Source = w.Home
	edited, err := changes.Open(t.Context(), s)
	Must(t, err)
	t.Cleanup(edited.Close)
	return edited
}

func diffOf(t *testing.T, edited *changes.Session, turns sessions.TurnRange) (set changes.Set, patch string) {
	set, err := edited.Diff(t.Context(), edited.ProjectFiles(), turns)
	Must(t, err)
	return set, set.Patch()
}

// edit adds an edit as the real client records it. original is JSON, which is null for a large file.
func edit(transcript *demo.Transcript, name, original, oldText, newText string, all bool) {
	file := rawjson.Quote(filepath.Join(transcript.Dir, name))
	input := fmt.Sprintf(`{"file_path":%s,"old_string":%s,"new_string":%s,"replace_all":%t}`,
		file, rawjson.Quote(oldText), rawjson.Quote(newText), all)
	transcript.Result(transcript.Call("Edit", input), "Updated", `{"originalFile":`+original+`}`, false)
}

// randomProject makes random edits to files that it keeps in memory, with line feeds.
type randomProject struct {
	*rand.Rand
	transcript *demo.Transcript
	files      map[string]string
	hasCRLF    map[string]bool
}

var awkwardNames = []string{"a.txt", "with space.txt", "sub dir/größe 项目.go", "deep/er/x", "new one", "新"}

func (p *randomProject) text(mostLines int) string {
	lines := []string{"", "\tone", "two words ", "-- a/x", "++ b/x", "@@ -1 +1 @@", `\ back`, "é\x1b[31m", "}", "diff --git a/x b/x"}
	var text strings.Builder
	for range p.IntN(mostLines) {
		text.WriteString(lines[p.IntN(len(lines))] + strings.Repeat(fmt.Sprint(p.IntN(99)), p.IntN(2)) + "\n")
	}
	return text.String() + strings.Repeat("end", p.IntN(2))
}

func (p *randomProject) onDisk() map[string]string {
	files := map[string]string{}
	for name, text := range p.files {
		if p.hasCRLF[name] {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		files[name] = text
	}
	return files
}

func (p *randomProject) change() {
	name := awkwardNames[p.IntN(len(awkwardNames))]
	before, exists := p.files[name]
	if !exists {
		p.files[name] = p.text(4)
		p.transcript.Create(name, p.files[name])
		return
	}
	characters := []rune(before)
	if len(characters) == 0 {
		return
	}
	from := p.IntN(len(characters))
	oldText := string(characters[from:min(len(characters), from+1+p.IntN(20))])
	newText := "x" + p.text(4)
	all := strings.Count(before, oldText) > 1
	if p.hasCRLF[name] && !strings.Contains(strings.ReplaceAll(before, oldText, newText), "\n") {
		return // The file would be left with no line ending to keep.
	}
	original := []string{"null", rawjson.Quote(before)}[p.IntN(2)]
	edit(p.transcript, name, original, oldText, newText, all)
	p.files[name] = strings.ReplaceAll(before, oldText, newText)
}

func TestGitAppliesRandomEdits(t *testing.T) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Skip("git is not installed")
	}
	for seed := range uint64(40) {
		w := New(t)
		p := randomProject{Rand: rand.New(rand.NewPCG(seed, 1)), transcript: w.Session(w.Dir("project"))}
		p.files, p.hasCRLF = map[string]string{}, map[string]bool{}
		for _, name := range awkwardNames[:4] {
			p.files[name] = "first\n" + p.text(80)
			p.hasCRLF[name] = p.IntN(3) == 0
		}
		states := []map[string]string{p.onDisk()}
		for name, text := range states[0] {
			p.transcript.Checkpoint(name, text)
		}
		for range 4 {
			p.transcript.Prompt("Go on").Create("../outside.txt", "--- a/x\n+++ b/x\n")
			for range 8 {
				p.change()
			}
			states = append(states, p.onDisk())
		}
		edited := open(t, w, p.transcript)
		first := 1 + p.IntN(2)
		last := 3 + p.IntN(2)
		_, patch := diffOf(t, edited, sessions.TurnRange{First: first, Last: last})
		checkApplies(t, w, git, patch, states[first-1], states[last])
		for _, name := range edited.Select(".", p.transcript.Dir) {
			content, err := edited.Content(name, 0)
			Must(t, err)
			Equal(t, content.Text, states[4][name])
		}
	}
}

func checkApplies(t *testing.T, w *World, program, patch string, before, after map[string]string) {
	dir := w.Dir("copy")
	for name, text := range before {
		w.Write(filepath.Join(dir, name), text)
	}
	git := exec.Command(program, "apply", "--whitespace=nowarn")
	git.Dir = dir
	git.Env = []string{"HOME=" + w.Root, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + w.Root}
	git.Stdin = strings.NewReader(patch)
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, output, patch)
	}
	for name, want := range after {
		got, err := os.ReadFile(filepath.Join(dir, name))
		Must(t, err)
		Equal(t, string(got), want)
	}
}

func TestARewindIsTakenToRestoreFilesUnlessTheyShowOtherwise(t *testing.T) {
	w := New(t)
	transcript := w.Session(w.Dir("project")).Prompt("Start").Reply("Yes")
	fork := transcript.LastUUID()
	transcript.Prompt("Try this").Create("gone", "tried\n").Edit("restored", "a\nb\n", "a", "A").Edit("kept", "a\nb\n", "a", "A")
	transcript.RewindTo(fork).Prompt("No, that").Edit("restored", "a\nb\n", "b", "B").Edit("kept", "A\nb\n", "b", "B")
	edited := open(t, w, transcript)

	set, _ := diffOf(t, edited, sessions.TurnRange{})
	Equal(t, len(set.Files), 2)
	Contains(t, set.Files[0].Patch(), "b/kept\n@@ -1,2 +1,2 @@\n-a\n-b\n+A\n+B\n")
	Contains(t, set.Files[1].Patch(), "b/restored\n@@ -1,2 +1,2 @@\n a\n-b\n+B\n")
	Equal(t, set.Rewound, 2)
	Equal(t, set.Files[0].ChangedElsewhere || set.Files[1].ChangedElsewhere, false)

	_, err := edited.Content("gone", 0)
	Fails(t, err, "rewound", "--turns 2")
	content, err := edited.Content("gone", 2)
	Must(t, err)
	Equal(t, content.Text, "tried\n")
}

func TestWhatIsNotKnownIsMarked(t *testing.T) {
	w := New(t)
	transcript := w.Session(w.Dir("project")).Prompt("Start")
	edit(transcript, "large", "null", "old", "new", false)
	transcript.Edit("formatted", "a\nb\n", "a", "A").Bash("git status | head", "").Bash("make fmt", "")
	transcript.Edit("formatted", "A;\nb\n", "b", "B")
	edited := open(t, w, transcript)

	set, patch := diffOf(t, edited, sessions.TurnRange{})
	Contains(t, patch, "+A;\n+B\n", "# large: not all of the file is known", "\n# -old\n# +new\n")
	Equal(t, set.Files[0].ChangedElsewhere, true)
	Equal(t, set.Commands, 1)
	_, err := edited.Content("large", 0)
	Fails(t, err, "neither the transcript nor a checkpoint")
}
