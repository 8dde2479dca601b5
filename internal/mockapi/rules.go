package mockapi

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// The Messages API's documented limits.
const (
	largestImage   = 5 << 20
	largestRequest = 32_000_000
	// largestContext is in tokens. The mock counts one for every bytesPerToken of text.
	largestContext = 1_000_000
	bytesPerToken  = 4
)

var (
	toolID       = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	serverToolID = regexp.MustCompile(`^srvtoolu_[a-zA-Z0-9_]+$`)
)

// Strict is an Override that refuses what the Messages API's documented rules refuse.
func Strict(r Request) *Answer {
	if len(r.Body) > largestRequest {
		return &Answer{Status: http.StatusRequestEntityTooLarge, Blocks: Blocks{Say("Request exceeds the maximum size")}}
	}
	if err := checkMessages(r.Messages); err != nil {
		return &Answer{Status: http.StatusBadRequest, Blocks: Blocks{Say(err.Error())}}
	}
	if tokens := len(r.Conversation()) / bytesPerToken; tokens > largestContext {
		message := fmt.Sprintf("prompt is too long: %d tokens > %d maximum", tokens, largestContext)
		return &Answer{Status: http.StatusBadRequest, Blocks: Blocks{Say(message)}}
	}
	return nil
}

// checkMessages returns the first breach of a rule. The errors have the API's own wording, since the client looks for it.
func checkMessages(messages []Message) error {
	var unanswered []string // These are the ids of the tool calls that have no result yet.
	for i, m := range messages {
		for j, b := range m.Content {
			position := fmt.Sprintf("messages.%d.content.%d", i, j)
			err := cmp.Or(checkContent(m, b, position), checkToolID(b, m.Content[:j], position), checkSignature(b, position))
			if err != nil {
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

// signaturePrefix starts the signatures that the mock can verify.
const signaturePrefix = "mock"

// Sign returns the signature under which Strict accepts this thinking and no other.
func Sign(thinking string) string {
	return fmt.Sprintf("%s%x", signaturePrefix, sha256.Sum256([]byte(thinking)))
}

// checkSignature refuses thinking that is unsigned, or that was edited after Sign. Generated sessions have random signatures, which pass.
func checkSignature(b Block, position string) error {
	isEdited := strings.HasPrefix(b.Signature, signaturePrefix) && b.Signature != Sign(b.Thinking)
	if b.Type == "thinking" && (b.Signature == "" || isEdited) {
		return fmt.Errorf("%s: Invalid `signature` in `thinking` block", position)
	}
	return nil
}

// checkToolID checks the id of a call, and that the result of a server's tool follows its call in the same message.
func checkToolID(b Block, earlier Blocks, position string) error {
	isItsCall := func(call Block) bool { return call.Type == "server_tool_use" && call.ID == b.ToolUseID }
	switch {
	case b.Type == "tool_use" && !toolID.MatchString(b.ID):
		return fmt.Errorf("%s.tool_use.id: String should match pattern '%s'", position, toolID)
	case b.Type == "server_tool_use" && !serverToolID.MatchString(b.ID):
		return fmt.Errorf("%s.server_tool_use.id: String should match pattern '%s'", position, serverToolID)
	case strings.HasSuffix(b.Type, "_tool_result") && !slices.ContainsFunc(earlier, isItsCall):
		return fmt.Errorf("%s: unexpected `tool_use_id` found in `%s` blocks: %s", position, b.Type, b.ToolUseID)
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
