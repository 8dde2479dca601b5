package mockapi

import (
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
	refuse := func(status int, format string, args ...any) *Answer {
		return &Answer{Status: status, Blocks: Blocks{Say(fmt.Sprintf(format, args...))}}
	}
	if len(r.Body) > largestRequest {
		return refuse(http.StatusRequestEntityTooLarge, "Request exceeds the maximum size")
	}
	var calls []string
	for i, m := range r.Messages {
		for j, b := range m.Content {
			for _, part := range append(Blocks{b}, b.Content...) {
				if part.Type == "text" && strings.TrimSpace(part.Text) == "" && (part.Text == "" || len(m.Content) == 1) {
					return refuse(http.StatusBadRequest, "messages: text content blocks must be non-empty")
				}
				if part.Source != nil && len(part.Source.Data) > largestImage {
					return refuse(http.StatusBadRequest, "messages.%d.content.%d.image.source.base64: image exceeds 5 MB maximum: %d bytes > %d bytes", i, j, len(part.Source.Data), largestImage)
				}
			}
			if b.Type == "tool_result" && !slices.Contains(calls, b.ToolUseID) {
				return refuse(http.StatusBadRequest, "messages.%d.content.%d: unexpected `tool_use_id` found in `tool_result` blocks: %s. Each `tool_result` block must have a corresponding `tool_use` block in the previous message.", i, j, b.ToolUseID)
			}
			calls = slices.DeleteFunc(calls, func(id string) bool { return id == b.ToolUseID })
		}
		if m.Role == "user" && len(calls) > 0 {
			return refuse(http.StatusBadRequest, "messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s", i, calls[0])
		}
		for _, b := range m.Content {
			if b.Type == "tool_use" {
				calls = append(calls, b.ID)
			}
		}
	}
	return nil
}
