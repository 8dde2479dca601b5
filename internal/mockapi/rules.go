package mockapi

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The Messages API's documented limits.
const (
	largestImage   = 5 << 20
	largestRequest = 32 << 20
)

// Strict is an Override that refuses what the Messages API's documented rules refuse.
func Strict(r Request) *Answer {
	if len(r.Body) > largestRequest {
		return &Answer{Status: http.StatusRequestEntityTooLarge, Blocks: Blocks{Say("Request exceeds the maximum size")}}
	}
	if err := checkMessages(r.Messages); err != nil {
		return &Answer{Status: http.StatusBadRequest, Blocks: Blocks{Say(err.Error())}}
	}
	return nil
}

// checkMessages returns the first breach of a rule. The errors have the API's own wording, since the client looks for it.
func checkMessages(messages []Message) error {
	var unanswered []string // These are the ids of the tool calls that have no result yet.
	for i, m := range messages {
		for j, b := range m.Content {
			position := fmt.Sprintf("messages.%d.content.%d", i, j)
			if err := checkContent(m, b, position); err != nil {
				return err
			}
			if b.Type == "tool_result" && !slices.Contains(unanswered, b.ToolUseID) {
				const rule = "Each `tool_result` block must have a corresponding `tool_use` block in the previous message."
				return fmt.Errorf("%s: unexpected `tool_use_id` found in `tool_result` blocks: %s. %s", position, b.ToolUseID, rule)
			}
			unanswered = slices.DeleteFunc(unanswered, func(id string) bool { return id == b.ToolUseID })
		}
		if m.Role == "user" && len(unanswered) > 0 {
			return fmt.Errorf("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s", i, unanswered[0])
		}
		for _, b := range m.Content {
			if b.Type == "tool_use" {
				unanswered = append(unanswered, b.ID)
			}
		}
	}
	return nil
}

// checkContent refuses empty text and oversized images in a block of m. White space counts as empty if m has no other block.
func checkContent(m Message, b Block, position string) error {
	for _, part := range b.withChildren() {
		isEmpty := part.Text == "" || len(m.Content) == 1 && strings.TrimSpace(part.Text) == ""
		if part.Type == "text" && isEmpty {
			return errors.New("messages: text content blocks must be non-empty")
		}
		if part.Source != nil && len(part.Source.Data) > largestImage {
			return fmt.Errorf("%s.image.source.base64: image exceeds 5 MB maximum: %d bytes > %d bytes",
				position, len(part.Source.Data), largestImage)
		}
	}
	return nil
}
