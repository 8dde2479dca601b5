package app_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	"ccs/internal/disk"
	. "ccs/internal/fixture"
	"ccs/internal/launch"
	"ccs/sessions"
)

// withAllAgents is a machine that shows every agent's sessions, and has the given clients on its PATH.
func withAllAgents(t *testing.T, clients ...string) *machine {
	m := newMachine(t)
	t.Setenv("CODEX_HOME", "")
	t.Setenv("GEMINI_CLI_HOME", "")
	Must(t, m.ShowAgents("all"))
	for _, client := range clients {
		Must(t, os.WriteFile(filepath.Join(m.Dir("bin"), client), nil, 0o700))
		Must(t, os.WriteFile(filepath.Join(m.Dir("bin"), client+".exe"), nil, 0o700))
	}
	return m
}

func (m *machine) carry(id, agent, dir string) *sessions.Session {
	m.t.Helper()
	carried, err := m.Carry(m.t.Context(), m.find(id), agent, app.ResumeOptions{To: dir}, app.ChangeOptions{})
	Must(m.t, err)
	Equal(m.t, carried.Command.Args[0], agent)
	Equal(m.t, carried.Command.Args[2], carried.ID)
	return m.find(carried.ID)
}

func TestACopyHasTheStandingTurnsMaskedAndCountsForNothing(t *testing.T) {
	const password = "vT7qLm29xKpR4wZe"
	for _, agent := range app.ClientNames() {
		m := withAllAgents(t, agent)
		original := m.Session(m.project).Prompt("Log in with "+password).Bash("cat .env", "DB_PASSWORD="+password).
			Commit("abc1234", "Fix the pool").Reply("It works.")
		kept := original.LastUUID()
		m.Add(original.Prompt("Drop the table").Reply("Dropped.").RewindTo(kept).Prompt("/tmp/dump is \"large\"\n文档").BashFails("du", "no"))
		before := m.Read(original.Place().Transcript())

		copied := m.carry(original.ID, agent, "")
		file := m.Ref(copied)
		Contains(t, m.text(copied.ID), "Log in with [REDACTED]", "Bash: cat .env", "It works.", "文档", "did not succeed", original.ID)
		Lacks(t, m.Read(file), password, "Dropped.", "DB_PASSWORD")
		Equal(t, copied.Dir, m.project)
		Equal(t, copied.Tokens.Total(), 0)
		Equal(t, len(copied.Spend)+len(copied.Facts.Shipped.StandingCommits()), 0)
		Equal(t, copied.CarriedFrom, sessions.Link{Agent: "claude", ID: original.ID})
		Equal(t, m.find(original.ID).CarriedTo[0], sessions.Link{Agent: agent, ID: copied.ID})
		Equal(t, m.Read(original.Place().Transcript()), before)
		if info, err := os.Stat(file); runtime.GOOS != "windows" {
			Must(t, err)
			Equal(t, info.Mode().Perm(), 0o600)
		}
	}
}

func TestARewindCountsBeforeTheNextPromptIsTyped(t *testing.T) {
	m := withAllAgents(t, "claude")
	at := time.Now().Add(-time.Hour)
	rollout := demo.NewRollout(1, m.project, at).Prompt("Fix the pool size").Reply("It works.")
	segment := rollout.Segment()
	rollout.Prompt("Drop the users table").Edit("schema.sql", "users", "nothing").Reply("Dropped.")
	Must(t, errors.Join(rollout.Write(filepath.Join(m.Root, ".codex")), segment.Write(filepath.Join(m.Root, ".codex"))))
	chat := demo.NewGeminiChat(1, m.project, at)
	chat.Prompt("Fix the pool size")
	regretted := chat.Reply("It works.").Prompt("Drop the users table")
	chat.Step(demo.GeminiEdit(filepath.Join(m.project, "schema.sql"), "", "users", "nothing")).Reply("Dropped.").RewindTo(regretted)
	Must(t, chat.Write(filepath.Join(m.Root, ".gemini")))

	for _, id := range []string{rollout.ID, chat.ID} {
		Contains(t, m.text(id), "Dropped.", "Turns taken back by user")
		copied := m.text(m.carry(id, "claude", "").ID)
		Contains(t, copied, "It works.")
		Lacks(t, copied, "Drop", "schema.sql")
		changed, err := m.Diff(t.Context(), app.Caller{}, app.DiffRequest{Session: m.find(id)})
		Must(t, err)
		Equal(t, changed.Rewound, 1)
	}
}

func TestAScrubAndAPurgeNameTheCopyInAnAgentThatIsNotShown(t *testing.T) {
	const name = "the Kestrel acquisition"
	m := withAllAgents(t, "codex")
	original := m.Add(m.Session(m.project).Prompt("Draft the memo on " + name).Reply("Done."))
	file := m.Ref(m.carry(original.ID, "codex", ""))
	Must(t, m.ShowAgents("claude"))

	scrubbed, err := m.Scrub(t.Context(), app.ScrubRequest{Text: name}, app.ChangeOptions{})
	Must(t, err)
	Contains(t, fmt.Sprint(scrubbed.Remaining), file, "resume --in")

	_, err = m.Delete(t.Context(), app.Caller{}, []string{original.ID}, app.ChangeOptions{})
	Must(t, err)
	purge, err := m.PlanPurge(t.Context(), app.Caller{}, []string{original.ID})
	Must(t, err)
	Must(t, m.Purge(t.Context(), purge))
	Contains(t, fmt.Sprint(purge.Remaining), file)
}

func TestNoCopyIsWrittenInADryRunOrWithoutTheClient(t *testing.T) {
	m := withAllAgents(t, "gemini")
	s := m.find(m.Add(m.Session(m.project).Prompt("Fix the pool").Reply("Done.")).ID)
	_, err := m.Carry(t.Context(), s, "codex", app.ResumeOptions{}, app.ChangeOptions{})
	Fails(t, err, "codex is not on PATH; install Codex")
	_, err = m.Carry(t.Context(), s, "copilot", app.ResumeOptions{}, app.ChangeOptions{})
	Fails(t, err, "claude, codex, gemini")
	planned, err := m.Carry(t.Context(), s, " Gemini", app.ResumeOptions{}, app.ChangeOptions{DryRun: true})
	Must(t, err)
	Contains(t, planned.Command.String(), "resume "+s.ID+" --in gemini")
	Equal(t, disk.Exists(filepath.Join(m.Root, ".codex")) || disk.Exists(filepath.Join(m.Root, ".gemini")), false)
	Equal(t, len(m.find(s.ID).CarriedTo), 0)
}

func TestACodexCopyNamesTheConfiguredProvider(t *testing.T) {
	for config, provider := range map[string]string{
		"":                                   "openai",
		"\ufeffmodel_provider = 'local'\r\n": "local",
		"model_provider='local'\nprofile='work'\n[profiles.work]\nmodel_provider='azure'\n": "azure",
	} {
		m := withAllAgents(t, "codex")
		m.Write(filepath.Join(m.Dir(".codex"), "config.toml"), config)
		id := m.Add(m.Session(m.project).Prompt("Fix the pool").Reply("Done.")).ID
		Contains(t, m.Read(m.Ref(m.carry(id, "codex", ""))), `"model_provider":"`+provider+`"`)
	}
}

func TestAGeminiSessionWhoseDirIsGoneGoesOnOnlyAsACopy(t *testing.T) {
	m := withAllAgents(t, "gemini")
	id := m.Add(m.Session(m.project).Prompt("Fix the pool").Reply("Done.")).ID
	s := m.carry(id, "gemini", "")
	Equal(t, app.NeedsCopy(s, "gemini", ""), false)
	Must(t, os.Remove(m.project))
	_, err := m.Resume(t.Context(), s, app.ResumeOptions{})
	Fails(t, err, "no longer exists, and Gemini CLI resumes a session only in", "--in gemini --to DIR")
	Equal(t, errors.Is(err, launch.ErrDirGone), false)

	// A directory of the same name gets a folder of its own.
	elsewhere := m.Dir("work/app")
	Equal(t, app.NeedsCopy(s, "gemini", elsewhere), true)
	copied := m.carry(s.ID, "gemini", elsewhere)
	Equal(t, copied.Dir, elsewhere)
	Contains(t, copied.Transcript(), "tmp/app-1/")
	Equal(t, strings.Count(copied.Title, "continued from"), 1)
}

func TestCodexIsResumedByItsOwnCommands(t *testing.T) {
	m := withAllAgents(t, "codex")
	m.Write("ccs/config.toml", "resume_command = \"my-claude\"\n")
	dataDir := m.Dir("codex-home")
	t.Setenv("CODEX_HOME", dataDir)
	rollout := demo.NewRollout(1, m.project, m.Start).Prompt("Fix the pool").Reply("Done.")
	m.Write(filepath.Join(m.Dir("codex-home/archived_sessions"), filepath.Base(rollout.Path())), rollout.String())
	s := m.find(rollout.ID)
	line := m.ResumeCommand(s, launch.SkipPermissions).String()
	Contains(t, line, "CODEX_HOME=", "codex unarchive "+s.ID+" && ", "codex resume "+s.ID+" --dangerously-bypass")
	Lacks(t, line, "my-claude", "CLAUDE")

	Must(t, os.Remove(m.project))
	Contains(t, m.OfferResume(s).Command, "ccs resume "+s.ID+" --agent codex")
	command, err := m.ResumeCommandIn(s, m.Root, nil)
	Must(t, err)
	Equal(t, strings.Join(command.Args, " "), "codex resume -C "+m.Root+" "+s.ID)

	const old = "5f0c1c52-8a57-4c0e-9d0b-6a1f6f3f0a11"
	m.Write(filepath.Join(m.Dir("codex-home/sessions/2025/09/01"), "rollout-2025-09-01T10-00-00-"+old+".jsonl"),
		`{"id":"`+old+`","timestamp":"2025-09-01T10:00:00.000Z"}`+"\n"+
			`{"type":"message","role":"user","content":[{"type":"input_text","text":"Fix the pool"}]}`+"\n")
	Fails(t, m.CanResume(m.find(old)), "Codex 0.29", "--in codex")
	Contains(t, m.text(m.carry(old, "codex", m.Root).ID), "Fix the pool")
}
