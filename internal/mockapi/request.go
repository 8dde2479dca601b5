package mockapi

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Request is a call to /v1/messages.
type Request struct {
	Model    string            `json:"model"`
	Stream   bool              `json:"stream"`
	Messages []Message         `json:"messages"`
	Tools    []json.RawMessage `json:"tools"`
	// Body is the whole request, and Agent its User-Agent.
	Body, Agent string `json:"-"`
}

// Message is one turn of a request.
type Message struct {
	Role    string `json:"role"`
	Content Blocks `json:"content"`
}

// Blocks is a message's content, which the wire can also give as a string.
type Blocks []Block

// Block is a piece of content.
type Block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   Blocks          `json:"content,omitempty"`
	Thinking  string          `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	Source    *struct {
		Data string `json:"data"`
	} `json:"source,omitempty"`
}

// UnmarshalJSON accepts a list of blocks, or a string, which stands for one block of text.
// The result of a server's tool may be a single block.
func (b *Blocks) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		*b = make(Blocks, 1)
		return json.Unmarshal(data, &(*b)[0])
	}
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return json.Unmarshal(data, (*[]Block)(b))
	}
	if text != "" {
		*b = Blocks{Say(text)}
	}
	return nil
}

// Say is a block of text.
func Say(text string) Block { return Block{Type: "text", Text: text} }

// Call is a tool call whose input has the given keys and values.
func Call(tool string, keysAndValues ...string) Block {
	input := map[string]string{}
	for pair := range slices.Chunk(keysAndValues, 2) {
		input[pair[0]] = pair[1]
	}
	encoded, _ := json.Marshal(input)
	return Block{Type: "tool_use", Name: tool, Input: encoded}
}

// withChildren returns the block, followed by the blocks inside it if it is a tool result.
func (b Block) withChildren() Blocks { return append(Blocks{b}, b.Content...) }

// Conversation is all the text of the request's messages, tool results included.
func (r Request) Conversation() string {
	var text strings.Builder
	for _, m := range r.Messages {
		for _, b := range m.Content {
			for _, part := range b.withChildren() {
				text.WriteString(part.Text + "\n")
			}
		}
	}
	return text.String()
}

// latestPrompt returns the user's last text that is not a reminder from the client, and counts the model's messages after it.
func (r Request) latestPrompt() (prompt string, repliesSince int) {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "assistant" {
			repliesSince++
		}
		if m.Role != "user" {
			continue
		}
		for _, b := range slices.Backward(m.Content) {
			if b.Type == "text" && !strings.HasPrefix(b.Text, "<system-reminder>") {
				return b.Text, repliesSince
			}
		}
	}
	return "", repliesSince
}
