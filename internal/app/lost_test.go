package app_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/internal/search"
	"ccs/sessions"
	"ccs/sessions/claude"
)

// withOnlySideFiles adds a session with a subagent, and deletes its transcript.
func (m *machine) withOnlySideFiles() *demo.Transcript {
	s := m.Session(m.project).Prompt("Count the wombats")
	m.Add(s.Agent("Look in the burrow", "There are nine", func(agent *demo.Transcript) { agent.Bash("ls", "hunter2") }))
	Must(m.t, os.Remove(m.Path(s.Place().Transcript())))
	return s
}

func (m *machine) countHits(words string) int {
	result, err := m.Search(m.t.Context(), search.Query{Text: words, Limit: 10})
	Must(m.t, err)
	return len(result.Hits)
}

func TestSideFilesAreReadWithThePrompts(t *testing.T) {
	m := newMachine(t)
	s := m.find(m.withOnlySideFiles().ID)
	Equal(t, s.Origin, sessions.SideFilesOnly)
	Equal(t, s.Title, "Count the wombats")
	Equal(t, s.Dir, m.project)
	page, err := app.Conversation{Session: s}.Page(0, false, sessions.PageSize{Messages: 10, Text: 100})
	Must(t, err)
	result := page.Messages[len(page.Messages)-1]
	Equal(t, result.Text, "There are nine")
	Equal(t, s.SubagentFile(result), s.Subagents()[0])
	Equal(t, m.countHits("hunter2"), 1)

	m.changed(m.Delete(t.Context(), app.Caller{}, []string{s.ID}, app.ChangeOptions{}))
	m.purgeNow(s.ID)
	Equal(t, m.filesWith("hunter2"), "")
}

func TestSideFilesWithoutPromptsSayWhatIsLeft(t *testing.T) {
	m := newMachine(t)
	id := m.withOnlySideFiles().ID
	Must(t, os.Remove(m.Path(claude.HistoryFile)))
	s := m.find(id)
	Equal(t, s.Title, "Look in the burrow")
	Equal(t, s.HiddenByDefault(), false)
	Equal(t, s.Bytes, s.DiskBytes)
	summary, err := m.Summary(s)
	Must(t, err)
	Equal(t, summary.Text, "The transcript is gone. What is left is 2 side files, with 1 subagent.")
}

func TestTheSideFilesOfARunningOrSavedSessionAreNotCleaned(t *testing.T) {
	m := newMachine(t)
	running := m.withOnlySideFiles()
	Equal(t, m.find(running.ID).Origin, sessions.SideFilesOnly)
	m.Register(running.ID, "")
	saved := m.Full(m.project, "Saved")
	_, err := m.Save(t.Context(), app.Caller{}, []string{saved.ID}, "", app.ChangeOptions{})
	Must(t, err)
	Must(t, os.Remove(m.Path(saved.Place().Transcript())))

	change := m.changed(m.Clean(t.Context(), app.CleanRule{SideFiles: true}, app.ChangeOptions{}))
	Equal(t, change.Empty(), true)
	Equal(t, m.Has(running.Place().Sidecar()), true)
	Equal(t, m.Has(saved.Place().Sidecar()), true)
}

func TestALostSessionHasItsPastesWhileTheirFilesLast(t *testing.T) {
	const id, paste = "0ddba11a-0000-4000-8000-000000000000", claude.PastesDir + "/0123456789abcdef.txt"
	const line = `{"display":"[Pasted text #1 +80 lines] fix this",` +
		`"pastedContents":{"1":{"type":"text","contentHash":"0123456789abcdef"}},` +
		`"timestamp":1767225600000,"project":"/code","sessionId":%q}` + "\n"
	m := newMachine(t)
	m.Append(claude.HistoryFile, fmt.Sprintf(line, id))
	Equal(t, m.countHits("tapir"), 0)

	m.Write(paste, "the tapir trace")
	Equal(t, m.countHits("tapir"), 1)
	page, err := app.Conversation{Session: m.find(id)}.Page(0, false, sessions.PageSize{Messages: 1, Text: 100})
	Must(t, err)
	Contains(t, page.Messages[0].Text, "the tapir trace")

	Must(t, os.Remove(m.Path(paste)))
	Equal(t, m.countHits("tapir"), 0)
	Equal(t, m.countHits("fix this"), 1)
}

func TestTheSubagentsOfAnEmptiedTranscriptAreSynced(t *testing.T) {
	a := syncing{newMachine(t), onFolder(t)}
	b := syncing{newMachine(t), a.place}
	emptied := a.withOnlySideFiles()
	a.machine.Write(emptied.Place().Transcript(), "")

	Equal(t, strings.Join(a.sync().Sent, " "), emptied.ID)
	b.sync()
	Equal(t, b.countHits("hunter2"), 1)
}
