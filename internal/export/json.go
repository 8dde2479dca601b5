package export

import (
	"encoding/json"
	"fmt"
	"time"

	"ccs/internal/render"
	"ccs/sessions"
)

// jsonDocument writes {"version", "session", "summary", "messages", "masked"}, a message at a time.
type jsonDocument struct {
	*exporter
	// agents ends with the subagent whose messages are being written.
	agents []subagent
	// comma goes before the next message. It is empty before the first.
	comma string
}

type messageJSON struct {
	Kind string    `json:"kind"`
	Role string    `json:"role"`
	Turn int       `json:"turn,omitempty"`
	Time time.Time `json:"time,omitzero"`
	Text string    `json:"text"`
	// Subagent is empty in the main conversation.
	Subagent string           `json:"subagent,omitempty"`
	Task     string           `json:"task,omitempty"`
	Tool     string           `json:"tool,omitempty"`
	CallID   string           `json:"callId,omitempty"`
	Input    json.RawMessage  `json:"input,omitempty"`
	Command  string           `json:"command,omitempty"`
	Outcome  sessions.Outcome `json:"outcome,omitempty"`
	From     string           `json:"from,omitempty"`
	Failed   bool             `json:"failed,omitempty"`
	Rewound  bool             `json:"rewound,omitempty"`
}

// encode writes some literal JSON, and then a value.
func (d *jsonDocument) encode(before string, value any) error {
	if _, err := fmt.Fprint(d.w, before); err != nil {
		return err
	}
	return newEncoder(d.w).Encode(value)
}

func (d *jsonDocument) begin() error {
	session := render.JSON(d.home, d.session, d.Cost)
	for _, content := range []*string{
		&session.Dir, &session.Path, &session.Repo, &session.Worktree, &session.Repository,
		&session.Request, &session.UnfinishedDetail, &session.Problem,
	} {
		*content = d.maskUncounted(*content)
	}
	if err := d.encode(`{"version":1,"session":`, session); err != nil {
		return err
	}
	if err := d.encode(`,"summary":`, d.summary); err != nil {
		return err
	}
	_, err := fmt.Fprint(d.w, `,"messages":[`+"\n")
	return err
}

func (d *jsonDocument) beginSubagent(agent subagent) error {
	d.agents = append(d.agents, agent)
	return nil
}

// inputOf is nil for an input that is not valid JSON.
func (d *jsonDocument) inputOf(call sessions.Call, left *gaps) json.RawMessage {
	input := []byte(call.Input.JSON(func(key, content string) string {
		if isLong(content) {
			return left.leave(key, content)
		}
		return d.cleanValue(key, content)
	}))
	if !json.Valid(input) {
		left.texts = nil
		return nil
	}
	return input
}

func (d *jsonDocument) endSubagent() error {
	d.agents = d.agents[:len(d.agents)-1]
	return nil
}

func (d *jsonDocument) message(m message) error {
	encoded := messageJSON{
		Kind: m.Kind.String(), Role: "user", Turn: m.turn, Time: m.Time, Text: m.Text,
		CallID: m.CallID, Command: m.command, Outcome: m.outcome, Failed: m.Failed, Rewound: m.Rewound,
	}
	var left gaps
	if m.long != "" {
		encoded.Text = left.leave("", m.long)
	}
	if len(d.agents) > 0 {
		agent := d.agents[len(d.agents)-1]
		encoded.Subagent = agent.name
		encoded.Task = agent.task
	}
	switch m.Kind {
	case sessions.Reply, sessions.Thinking:
		encoded.Role = "assistant"
	case sessions.ToolCall:
		encoded.Role = "assistant"
		encoded.Tool = m.Name
		encoded.Text = m.argument
		if d.Full {
			encoded.Input = d.inputOf(m.Call, &left)
		} else if m.hasLongInput && m.Call.Action == sessions.RunsCommand {
			encoded.Command = left.leave("", m.Call.Argument)
		}
	case sessions.Image:
		encoded.Text = m.Name
	case sessions.Compaction, sessions.Notice, sessions.Recap:
		encoded.Role = "system"
	case sessions.Report:
		encoded.Role = "system"
		encoded.From = m.Name
	}
	err := d.encodeWithGaps(d.comma, encoded, left)
	d.comma = ","
	if err != nil || m.result == nil {
		return err
	}
	return d.message(*m.result)
}

func (d *jsonDocument) end() error {
	masked := 0
	if d.Masker != nil {
		masked = d.Masker.Count
	}
	_, err := fmt.Fprintf(d.w, `],"masked":%d}`+"\n", masked)
	return err
}
