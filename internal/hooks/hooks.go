// Package hooks is ccs inside Claude Code: it answers the client's hooks, and the plugin's commands through them.
package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"ccs/internal/app"
	"ccs/internal/setup"
	"ccs/internal/text"
	"ccs/sessions/claude"
)

const longestPayload = 16 << 20

// event is what the client tells a hook.
type event struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	// Source says why a session starts, and Reason why it ends.
	Source string `json:"source,omitempty"`
	Reason string `json:"reason,omitempty"`
	Title  string `json:"session_title,omitempty"`

	Command   string `json:"command_name,omitempty"`
	Arguments string `json:"command_args,omitempty"`
	ToolInput struct {
		Skill string `json:"skill"`
		Args  string `json:"args"`
	} `json:"tool_input,omitzero"`
}

// reply is what a hook tells the client. The zero value says nothing.
type reply struct {
	// answer is shown in place of a command, notice beside whatever happens, and context goes to the model.
	answer, notice, context string
}

func (r reply) write(w io.Writer, eventName string) error {
	type specific struct {
		Event    string `json:"hookEventName"`
		Context  string `json:"additionalContext,omitempty"`
		Suppress bool   `json:"suppressOriginalPrompt,omitempty"`
	}
	return json.NewEncoder(w).Encode(struct {
		Decision string   `json:"decision,omitempty"`
		Reason   string   `json:"reason,omitempty"`
		Notice   string   `json:"systemMessage,omitempty"`
		Specific specific `json:"hookSpecificOutput"`
	}{map[bool]string{true: "block"}[r.answer != ""], r.answer, text.Printable(r.notice), specific{eventName, r.context, r.answer != ""}})
}

// Role says who is running the hook.
type Role int

// The roles.
const (
	FromSettings Role = iota
	FromPlugin
	// Worker is the detached process that does a hook's slow work.
	Worker
)

// hook is one event being handled.
type hook struct {
	event
	app    *app.App
	caller app.Caller
}

// Handle answers one event. Whatever goes wrong goes to the log, and never to the client.
func Handle(ctx context.Context, a *app.App, role Role, in io.Reader, out io.Writer) {
	h := &hook{event: event{Name: "hook"}, app: a}
	var err error
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("crashed: %v", crash)
		}
		if err != nil {
			setup.LogFailure(a.Home, h.Name, err)
		}
	}()
	// A member of another type belongs to an event that is not ccs's business.
	if err = json.NewDecoder(io.LimitReader(in, longestPayload)).Decode(&h.event); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		err = fmt.Errorf("the input is not JSON of up to 16 MiB: %w", err)
		return
	}
	h.caller = app.Caller{Session: h.Session, Terminal: h.Session, Dir: h.Dir}
	var r reply
	switch err = nil; {
	case !claude.IsID(h.Session):
		err = errors.New("the input has no session_id")
	case role == Worker:
		err = h.work(ctx)
	case role == FromSettings || !setup.InSettings(a.Home, h.Name):
		r, err = h.handle(ctx)
	}
	if r != (reply{}) {
		err = errors.Join(err, r.write(out, h.Name))
	}
}

func (h *hook) handle(ctx context.Context) (reply, error) {
	switch h.Name {
	case "Stop", "PreCompact", "SessionEnd":
		return reply{}, h.detach()
	case "SessionStart":
		if h.Source == "resume" {
			return reply{}, h.detach() // It may be in another pane now.
		}
		return h.greet(ctx)
	case "UserPromptExpansion":
		if name, ours := strings.CutPrefix(h.Command+":", "sessions:"); ours {
			return h.command(ctx, strings.TrimSuffix(name, ":")), nil
		}
	case "PostToolUse":
		if strings.TrimPrefix(h.ToolInput.Skill, "sessions:") == searchSkill {
			return h.recall(ctx, h.ToolInput.Args), nil
		}
	}
	return reply{}, nil
}

// greet is for a fresh session with a person in it.
func (h *hook) greet(ctx context.Context) (r reply, err error) {
	if entry := os.Getenv("CLAUDE_CODE_ENTRYPOINT"); strings.HasPrefix(entry, "sdk") || h.Source != "startup" && h.Source != "clear" {
		return r, nil
	}
	settings, err := h.app.Settings()
	if bool(settings.StartContext) && os.Chdir(h.Dir) == nil {
		r.notice, r.context = h.app.WhereItStopped(ctx, h.caller)
	}
	if bool(settings.AskTitle) && h.Title == "" {
		command := "/rename"
		if status := setup.Installed(h.app.Home); status.Plugin || status.Marketplace || !status.Hooks {
			command = "/sessions:title"
		}
		r.notice = strings.TrimSpace(r.notice + "\nWhat are we working on? Answer with " + command + " and a few words.")
	}
	return r, err
}
