// Package hooks is ccs inside Claude Code: it answers the client's hooks, and the plugin's commands through them.
package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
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

// replyJSON is a reply in the client's format.
type replyJSON struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	Notice   string `json:"systemMessage,omitempty"`
	Specific struct {
		Event    string `json:"hookEventName"`
		Context  string `json:"additionalContext,omitempty"`
		Suppress bool   `json:"suppressOriginalPrompt,omitempty"`
	} `json:"hookSpecificOutput"`
}

func (r reply) write(w io.Writer, eventName string) error {
	encoded := replyJSON{Notice: text.Printable(r.notice)}
	encoded.Specific.Event = eventName
	encoded.Specific.Context = r.context
	if r.answer != "" {
		// Blocking the prompt is how a hook answers it with no model turn.
		encoded.Decision = "block"
		encoded.Reason = r.answer
		encoded.Specific.Suppress = true
	}
	return json.NewEncoder(w).Encode(encoded)
}

// Role says who is running the hook.
type Role int

const (
	// FromSettings is a hook that the client's settings name.
	FromSettings Role = iota
	// FromPlugin is a hook of the plugin. It does nothing if the settings have the same one.
	FromPlugin
	// Worker is the detached process that does a hook's slow work.
	Worker
)

// Handler answers the client's hooks.
type Handler struct {
	App  *app.App
	Role Role
	// Commands carries out the slash commands that are ccs's own commands under another name.
	Commands CommandRunner
}

// hook is one event being handled.
type hook struct {
	event
	app      *app.App
	caller   app.Caller
	commands CommandRunner
}

// Handle answers one event. Whatever goes wrong goes to the log, and never to the client.
func (handler Handler) Handle(ctx context.Context, in io.Reader, out io.Writer) {
	h := &hook{event: event{Name: "hook"}, app: handler.App, commands: handler.Commands}
	defer func() {
		if crash := recover(); crash != nil {
			slog.Debug("a hook crashed", "event", h.Name, "stack", string(debug.Stack()))
			setup.LogFailure(h.app.Home, h.Name, fmt.Errorf("crashed: %v", crash))
		}
	}()
	if err := h.serve(ctx, handler.Role, in, out); err != nil {
		setup.LogFailure(h.app.Home, h.Name, err)
	}
}

func (h *hook) serve(ctx context.Context, role Role, in io.Reader, out io.Writer) error {
	err := json.NewDecoder(io.LimitReader(in, longestPayload)).Decode(&h.event)
	// A member of an unexpected type belongs to an event that ccs does not handle, so it is no error.
	if err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		return fmt.Errorf("the input is not JSON of up to 16 MiB: %w", err)
	}
	if !claude.IsID(h.Session) {
		return errors.New("the input has no session_id")
	}
	h.caller = app.Caller{Dir: h.Dir, Session: h.Session, Terminal: h.Session}
	if role == Worker {
		return h.work(ctx, out)
	}
	if role == FromPlugin && setup.InSettings(h.app.Home, h.Name) {
		return nil
	}
	result, err := h.respond(ctx)
	if result == (reply{}) {
		return err
	}
	writeErr := result.write(out, h.Name)
	return errors.Join(err, writeErr)
}

func (h *hook) respond(ctx context.Context) (reply, error) {
	switch h.Name {
	case "Stop", "PreCompact", "SessionEnd":
		return reply{}, h.detach()
	case "SessionStart":
		if h.Source == "resume" {
			return reply{}, h.detach() // The session may be in another tmux pane now.
		}
		var workerErr error
		if !claude.IsScripted() {
			workerErr = h.detach() // It notes that the session is open.
		}
		greeting, err := h.greet(ctx)
		return greeting, errors.Join(workerErr, err)
	case "UserPromptExpansion":
		if name, isOurs := h.commandName(); isOurs {
			return h.slashCommand(ctx, name), nil
		}
	case "PostToolUse":
		if strings.TrimPrefix(h.ToolInput.Skill, "sessions:") == searchSkill {
			return h.recall(ctx, h.ToolInput.Args), nil
		}
	}
	return reply{}, nil
}
