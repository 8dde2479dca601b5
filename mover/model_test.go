package mover_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/mover"
	"ccs/sessions/claude"
)

// modelSession is what a session should be. The model keeps a deleted one too.
type modelSession struct {
	dir, title string
	said       []string
	// typed is its prompts in history.jsonl, which a fork does not inherit.
	typed []string
	gone  bool
}

// machine runs random actions against the files and against the model.
type machine struct {
	*world
	model map[string]*modelSession
	// reverts has a function for each change in effect, oldest first, that takes it back in the model.
	// It returns false if ccs must refuse the undo.
	reverts []func() bool
	words   int
}

// pick draws a session that is not deleted.
func (m *machine) pick(t *rapid.T) (string, *modelSession) {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(m.model)), func(id string) bool { return m.model[id].gone })
	if len(ids) == 0 {
		t.Skip()
	}
	id := rapid.SampledFrom(ids).Draw(t, "session")
	return id, m.model[id]
}

// dir draws from directories of which two share a project folder.
func (m *machine) dir(t *rapid.T) string {
	return m.Dir(rapid.SampledFrom([]string{"a", "b", "x-y", "x_y"}).Draw(t, "dir"))
}

// say adds a turn with a new word to a session, as a client would.
func (m *machine) say(id string, s *modelSession) {
	m.words++
	word := fmt.Sprintf("word-%03d", m.words)
	turn := m.Session(s.dir)
	turn.ID = id
	m.Append(turn.Place().Transcript(), string(turn.Prompt(word).Reply("ok").Bytes()))
	const historyLine = `{"display":%q,"timestamp":%d,"project":%s,"sessionId":%q}` + "\n"
	m.Append(claude.HistoryFile, fmt.Sprintf(historyLine, word, m.words, rawjson.Quote(s.dir), id))
	s.said = append(s.said, word)
	s.typed = append(s.typed, word)
}

// change makes a change, and remembers how to take it back in the model.
func (m *machine) change(planner mover.Planner, revert func() bool) {
	m.reverts = append(m.reverts, revert)
	m.mustRun(planner)
}

func (m *machine) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"start": func(t *rapid.T) {
			id := fmt.Sprintf("session-%03d", len(m.model))
			m.model[id] = &modelSession{dir: m.dir(t), title: id}
			m.say(id, m.model[id])
			m.Append(placeIn(m.model[id].dir, id).Transcript(), claude.Titled(id, id, id))
		},
		"say": func(t *rapid.T) { m.say(m.pick(t)) },
		"move": func(t *rapid.T) {
			id, s := m.pick(t)
			from := s.dir
			to := m.dir(t)
			if from == to {
				t.Skip()
			}
			m.change(m.move(to, id), func() bool { s.dir = from; return true })
			s.dir = to
		},
		"rename": func(t *rapid.T) {
			id, s := m.pick(t)
			former := s.title
			s.title = fmt.Sprint("title ", len(m.log().Changes))
			m.change(m.rename(id, s.title), func() bool { s.title = former; return true })
		},
		"delete": func(t *rapid.T) {
			id, s := m.pick(t)
			m.change(m.remove(id), func() bool { s.gone = false; return true })
			s.gone = true
		},
		"fork": func(t *rapid.T) {
			id, s := m.pick(t)
			fork := &modelSession{dir: m.dir(t), title: s.title + " (fork)", said: slices.Clone(s.said)}
			forkID := m.mustRun(m.fork(id, fork.dir, 0)).Sessions[0].ID
			m.model[forkID] = fork
			size := m.find(forkID)[0].Bytes
			m.reverts = append(m.reverts, func() bool {
				fork.gone = m.find(forkID)[0].Bytes == size
				return fork.gone
			})
		},
		"undo": func(t *rapid.T) {
			if len(m.reverts) == 0 {
				t.Skip()
			}
			last := len(m.reverts) - 1
			undoable := m.reverts[last]()
			if undoable {
				m.mustRun(m.undo(""))
				m.reverts = m.reverts[:last]
			} else {
				m.refuses(m.undo(""), "has been written to since")
			}
		},
		"undo and redo": func(t *rapid.T) {
			undo, err := m.tryRun(m.undo(""))
			if err != nil {
				t.Skip()
			}
			m.mustRun(m.undo(undo.ID))
		},
		"": m.check,
	}
}

// check compares each session's place, title, words and prompt history with the model.
func (m *machine) check(t *rapid.T) {
	got := map[string]string{}
	want := map[string]string{}
	history := map[string][]string{}
	Must(t, m.Home.History(func(line claude.HistoryLine) {
		id := strings.Clone(line.SessionID)
		history[id] = append(history[id], line.Prompt()+" in "+line.Project)
	}))
	for _, s := range m.all() {
		var said []string
		for _, part := range strings.Split(m.Read(s.Transcript()), `"content":"word-`)[1:] {
			said = append(said, "word-"+part[:3])
		}
		got[s.ID] += fmt.Sprint(s.Folder, s.Dir, s.Title, said, history[s.ID])
		delete(history, s.ID)
	}
	for id, s := range m.model {
		var typed []string
		for _, word := range s.typed {
			typed = append(typed, word+" in "+s.dir)
		}
		if !s.gone {
			want[id] = fmt.Sprint(claude.FolderName(s.dir), s.dir, s.title, s.said, typed)
		}
	}
	Equal(t, fmt.Sprint(got, len(history)), fmt.Sprint(want, 0))
}

func TestRandomActionsNeverLoseALine(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": Effort("6", "25"), "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			Must(t, flag.Set(name, value))
		}
	}
	scratch := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		root, err := os.MkdirTemp(scratch, "")
		Must(t, err)
		m := &machine{world: withEngine(In(t, root)), model: map[string]*modelSession{}}
		t.Repeat(m.actions())
	})
}
