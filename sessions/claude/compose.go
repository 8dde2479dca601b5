package claude

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"ccs/internal/rawjson"
	"ccs/sessions"
)

// The records that ccs adds to a transcript, as the client writes them.

// metadata is a record of a session that has no uuid. members is JSON, without braces.
func metadata(kind, id, members string) string {
	return `{"type":"` + kind + `",` + members + `,"sessionId":` + rawjson.Quote(id) + "}\n"
}

// Relocated is the lines that tell the client that a session now belongs to dir.
func Relocated(id, dir string, leaveWorktree bool) string {
	lines := `{"type":"relocated","sessionId":` + rawjson.Quote(id) + `,"relocatedCwd":` + rawjson.Quote(dir) + "}\n"
	if leaveWorktree {
		lines += metadata("worktree-state", id, `"worktreeSession":null`)
	}
	return lines
}

// Titled is the lines of a /rename: the title for the picker, and the name for the prompt box.
func Titled(id, title, name string) string {
	return metadata("custom-title", id, `"customTitle":`+rawjson.Quote(title)) +
		metadata("agent-name", id, `"agentName":`+rawjson.Quote(name))
}

// TitleFileContent is custom-title.json after a /rename.
func TitleFileContent(title string, at time.Time) string {
	return `{"customTitle":` + rawjson.Quote(title) + `,"by":"user","at":"` + at.UTC().Format("2006-01-02T15:04:05.000Z") + `"}`
}

// EndsAt is the line that tells the client which message to go on from.
func EndsAt(id, prompt, leaf string) string {
	return metadata("last-prompt", id, `"lastPrompt":`+rawjson.Quote(prompt)+`,"leafUuid":`+rawjson.Quote(leaf))
}

// Gap makes a record that stands in for an unreadable part of a transcript. The text is shown as a notice.
func Gap(text string) string {
	return `{"type":"user","origin":{"kind":"ccs"},"message":{"content":` + rawjson.Quote(text) + "}}\n"
}

// StandIn is a message of a transcript that ccs makes up for reading, where the real one is gone.
func StandIn(role, text, dir, branch string, at time.Time) string {
	return `{"type":` + rawjson.Quote(role) +
		`,"cwd":` + rawjson.Quote(dir) +
		`,"gitBranch":` + rawjson.Quote(branch) +
		`,"timestamp":"` + at.UTC().Format(time.RFC3339Nano) + `"` +
		`,"message":{"content":` + rawjson.Quote(text) + "}}\n"
}

// SkipPermissions is the client's flag that turns its permission prompts off.
const SkipPermissions = "--dangerously-skip-permissions"

func (format) Program() sessions.Program {
	return sessions.Program{Command: "claude", Provider: "Anthropic", SkipPermissions: SkipPermissions, Variable: ConfigDirVariable}
}

// ResumeArgs are the client's arguments that continue a session.
func ResumeArgs(id string) []string {
	if strings.HasPrefix(id, "-") { // As a word of its own, it would be read as a flag.
		return []string{"--resume=" + id}
	}
	return []string{"--resume", id}
}

func (format) Resume(s *sessions.Session, dir string) (sessions.Resumption, error) {
	if dir != s.Dir {
		return sessions.Resumption{}, sessions.ErrBoundToDir
	}
	return sessions.Resumption{Args: ResumeArgs(s.ID)}, nil
}

func (format) NewID() string { return uuid.NewString() }

// Compose chains the messages by their ids, without which the client would send the model none of them.
func (format) Compose(_ string, conversation sessions.Carried) ([]sessions.NewFile, error) {
	var lines strings.Builder
	parent := "null"
	add := func(role, content string) {
		id := rawjson.Quote(uuid.NewString())
		lines.WriteString(`{"parentUuid":` + parent + `,"isSidechain":false,"type":"` + role + `"` +
			`,"message":{"role":"` + role + `","content":` + content + `}` +
			`,"uuid":` + id +
			`,"timestamp":"` + conversation.Timestamp() + `"` +
			`,"cwd":` + rawjson.Quote(conversation.Dir) +
			`,"sessionId":` + rawjson.Quote(conversation.ID) + "}\n")
		parent = id
	}
	for _, exchange := range conversation.Exchanges {
		add("user", rawjson.Quote(exchange.Prompt))
		add("assistant", `[{"type":"text","text":`+rawjson.Quote(exchange.Reply)+`}]`)
	}
	place := Place{Folder: FolderName(conversation.Dir), ID: conversation.ID}
	return []sessions.NewFile{{Name: place.Transcript(), Content: lines.String()}}, nil
}
