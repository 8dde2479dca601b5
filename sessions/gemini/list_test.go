package gemini_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/sessions"
	. "ccs/sessions/gemini"
)

// legacy is a session in the older format, which ran in /code/old.
func legacy(lastUpdated string) string {
	return fmt.Sprintf(`{
  "sessionId": "c0ffee00-1",
  "projectHash": %q,
  "lastUpdated": %q,
  "messages": [
    {
      "id": "1",
      "type": "user",
      "content": "What is  \"messages\": here"
    },
    {
      "id": "2",
      "type": "gemini",
      "content": "Notes.",
      "tokens": {
        "total": 42
      }
    }
  ],
  "summary": "A look around"
}`, ProjectHash("/code/old"), lastUpdated)
}

func list(w *World, knownDirs ...string) sessions.Listing {
	return Agent.List(sessions.ListRequest{DataDir: w.Home.Dir, Memo: sessions.NoMemo{}, KnownDirs: func() []string { return knownDirs }})
}

func sessionOf(listed sessions.Listed) *sessions.Session {
	s := &sessions.Session{ID: listed.ID, Folder: listed.Folder, Format: Agent, Source: listed.Source}
	for _, file := range listed.Files {
		s.Files = append(s.Files, file.Name)
	}
	return s
}

func contentOf(t *testing.T, s *sessions.Session, name string) string {
	t.Helper()
	f, err := s.OpenFile(name)
	Must(t, err)
	defer f.Close()
	content, err := sessions.ReadAt(f, make([]byte, f.Size()), 0, f.Size())
	Must(t, err)
	return string(content)
}

func TestOneSessionInThreeFiles(t *testing.T) {
	w := New(t)
	const name, at = "/chats/session-2026-03-01T09-00-c0ffee00.json", "2026-03-01T09:00:00.000Z"
	hashed := "tmp/" + ProjectHash("/code/old") + name
	expect := func(transcript, dir string, knownDirs ...string) {
		t.Helper()
		listing := list(w, knownDirs...)
		Equal(t, len(listing.Sessions), 1)
		Equal(t, listing.Sessions[0].Folder, transcript)
		Equal(t, listing.Sessions[0].Dir, dir)
	}
	w.Write(hashed, legacy(at))
	expect(hashed, "")
	expect(hashed, "/code/old", "/code/other", "/code/old")

	w.Write("tmp/old"+name, legacy(at))
	w.Write("projects.json", ByteOrderMark+`{"projects":{"/code/old":"old"}}`)
	expect("tmp/old"+name, "/code/old")

	w.Write("tmp/old"+name+"l", LegacyAsLines([]byte(legacy(at))))
	w.Write("tmp/old/.project_root", "/code/renamed\r\n")
	expect("tmp/old"+name+"l", "/code/renamed")

	w.Write("tmp/old/chats/session-later-c0ffee00.jsonl", `{"sessionId":"c0ffee00-1","lastUpdated":"2026-04-01T09:00:00.000Z"}`+"\n")
	expect("tmp/old"+name+"l", "/code/renamed")

	w.Write(hashed, legacy("2026-03-02T09:00:00.000Z"))
	expect(hashed, "/code/renamed")
}

func TestTheOlderFormat(t *testing.T) {
	w := New(t)
	whole := legacy("")
	const prompt = "prompt What is  \"messages\": here\n"

	w.Write("tmp/a/chats/session-1.json", ByteOrderMark+strings.ReplaceAll(whole, "\n", "\r\n"))
	content := contentOf(t, sessionOf(list(w).Sessions[0]), "")
	Equal(t, describe(readAll(t, content)), prompt+"reply Notes.\n")
	facts, tokens := factsOf(t, content)
	Equal(t, fmt.Sprint(facts.AITitle, tokens, facts.Damaged), "A look around42 0")

	torn, _, _ := strings.Cut(whole, "Notes")
	w.Write("tmp/a/chats/session-1.json", torn)
	content = contentOf(t, sessionOf(list(w).Sessions[0]), "")
	Equal(t, describe(readAll(t, content)), prompt)
	facts, _ = factsOf(t, content)
	Equal(t, facts.Damaged, 1)
}

func TestSubagentsAndEditsBelongToTheirSession(t *testing.T) {
	w := New(t)
	Must(t, story().Write(w.Home.Dir))
	listing := list(w)
	Must(t, errors.Join(listing.Problems...))
	Equal(t, len(listing.Sessions), 1)
	s := sessionOf(listing.Sessions[0])

	messages := readAll(t, contentOf(t, s, ""))
	inner := readAll(t, contentOf(t, s, s.SubagentFile(messages[len(messages)-2])))
	Equal(t, describe(inner), "prompt Review config.yaml\nreply Looks right.\n")
	Equal(t, inner[0].FromSubagent && !inner[0].StartsTurn, true)

	var edits []string
	Must(t, s.Edits(func(edit sessions.FileEdit) error {
		edits = append(edits, fmt.Sprint(edit.Turn, edit.File, edit.Edits))
		return nil
	}))
	Equal(t, strings.Join(edits, ";"), "1/code/web/config.yaml[{timeout: 5\n timeout: 30\n false}]")
}

func TestALargeOutputIsReadFromItsOwnFile(t *testing.T) {
	w := New(t)
	chat := demo.NewGeminiChat(1, "/code/web", start)
	saved := "tmp/web/tool-outputs/session-" + chat.ID + "/grep_1.txt"
	chat.Step(demo.GeminiStep{Tool: "grep", Args: "{}", Output: "Output too large. For full output see: /home/.gemini/" + saved + "\nAll"})
	Must(t, chat.Write(w.Home.Dir))
	w.Write(saved, "All of it")
	s := sessionOf(list(w).Sessions[0])
	Equal(t, s.Output(readAll(t, chat.Text())[1]), "All of it")
}

func TestDamagedFilesAreNamed(t *testing.T) {
	w := New(t)
	Must(t, story().Write(w.Home.Dir))
	w.Write("tmp/web/chats/session-1-deadbeef.jsonl", "not json\n")
	w.Write("tmp/web/chats/session-2-00000002.jsonl", "{\"sessi\n"+`{"id":"1","type":"user","content":"Still here"}`+"\n")
	w.Write("tmp/web/chats/gone/sub.jsonl", `{"sessionId":"sub","kind":"subagent"}`+"\n")
	listing := list(w)
	Fails(t, errors.Join(listing.Problems...), "session-1-deadbeef.jsonl is damaged", "gone holds subagents whose session is missing")
	Equal(t, len(listing.Sessions), 2)
	Equal(t, listing.Sessions[0].ID, "00000002")
	Contains(t, listing.Sessions[0].Problem, "first line is damaged")
}

func TestGeneratedSessionsAreWhole(t *testing.T) {
	w := New(t)
	Must(t, demo.GenerateGemini(w.Home.Dir, demo.Options{Now: start, Workspace: "/code", Sessions: 10, Bytes: 2 << 20}))
	listing := list(w)
	Must(t, errors.Join(listing.Problems...))
	Equal(t, len(listing.Sessions), 10)
	for _, listed := range listing.Sessions {
		facts, _ := factsOf(t, contentOf(t, sessionOf(listed), ""))
		Equal(t, facts.Damaged, 0)
	}
}

func TestTheClientsVariableReplacesTheHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("GEMINI_CLI_HOME", home)
	dir, err := Agent.DataDir()
	Must(t, err)
	Equal(t, dir, filepath.Join(home, ".gemini"))
	Equal(t, fmt.Sprint(Agent.List(sessions.ListRequest{DataDir: dir}).Problems), "[]")
}
