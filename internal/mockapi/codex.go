package mockapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// CodexServer stands in for the Responses API, which Codex calls. It answers "OK." unless it has been told otherwise.
type CodexServer struct {
	standIn
	requests []CodexRequest
}

// CodexRequest is a call to /v1/responses.
type CodexRequest struct {
	Input []struct {
		Type    string `json:"type"`
		Role    string `json:"role"`
		Content Blocks `json:"content"`
	} `json:"input"`
	Text struct {
		Format json.RawMessage `json:"format"`
	} `json:"text"`
	// Tokens is what the answer said that the request used.
	Tokens int64 `json:"-"`
}

// StartCodex serves until the test ends.
func StartCodex(t testing.TB) *CodexServer {
	s := &CodexServer{}
	s.start(t, s.serve)
	return s
}

// CodexPatch is a call that edits files. patch is the lines between a patch's first and last.
func CodexPatch(patch string) Block {
	return Block{Type: "custom_tool_call", Name: "apply_patch", Text: "*** Begin Patch\n" + patch + "\n*** End Patch\n"}
}

// Requests returns what has arrived so far, but for the client's own requests for a title.
func (s *CodexServer) Requests() []CodexRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Conversation is the texts of the request's prompts and replies, each on a line that starts with its role.
func (r CodexRequest) Conversation() string {
	var lines strings.Builder
	for _, item := range r.Input {
		for _, part := range item.Content {
			if item.Role == "user" || item.Role == "assistant" {
				fmt.Fprintf(&lines, "%s: %s\n", item.Role, part.Text)
			}
		}
	}
	return lines.String()
}

// latestPrompt returns the last text that the user typed, and how many results have come since.
func (r CodexRequest) latestPrompt() (prompt string, resultsSince int) {
	for _, item := range r.Input {
		if strings.HasSuffix(item.Type, "_call_output") {
			resultsSince++
		}
		for _, part := range item.Content {
			if item.Role == "user" && !strings.HasPrefix(part.Text, "<") {
				prompt = part.Text
				resultsSince = 0
			}
		}
	}
	return prompt, resultsSince
}

func (s *CodexServer) serve(w http.ResponseWriter, r *http.Request) {
	const cached, output = 600, 70
	body, _ := io.ReadAll(r.Body)
	var request CodexRequest
	if json.Unmarshal(body, &request) != nil || r.URL.Path != "/v1/responses" {
		http.NotFound(w, r)
		return
	}
	input := int64(cached + len(body)/4)
	request.Tokens = input + output
	step, number := s.answer(request)

	w.Header().Set("Content-Type", "text/event-stream")
	response := fmt.Sprintf(`,"response":{"id":"resp_%08d"`, number)
	item := `,"output_index":0,"item":` + codexItem(step, number)
	sendEvent(w, "response.created", response+"}")
	sendEvent(w, "response.output_item.added", item)
	sendEvent(w, "response.output_item.done", item)
	sendEvent(w, "response.completed", response+fmt.Sprintf(`,"usage":{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},`+
		`"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":20},"total_tokens":%d}}`, input, cached, output, request.Tokens))
}

// answer records a request, and returns the step that is due and the request's number.
func (s *CodexServer) answer(r CodexRequest) (step Block, number int) {
	if strings.Contains(string(r.Text.Format), `"title"`) {
		return Say(`{"title":"A mock title"}`), 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	prompt, resultsSince := r.latestPrompt()
	for phrase, steps := range s.scripts {
		if strings.Contains(prompt, phrase) && resultsSince < len(steps) {
			return steps[resultsSince], len(s.requests)
		}
	}
	return Say("OK."), len(s.requests)
}

func codexItem(b Block, number int) string {
	call := fmt.Sprintf(`"call_id":"call_%08d","status":"completed","name":%q`, number, b.Name)
	switch b.Type {
	case "tool_use":
		return fmt.Sprintf(`{"type":"function_call","id":"fc_%08d",%s,"arguments":%s}`, number, call, encode(string(b.Input)))
	case "custom_tool_call":
		return fmt.Sprintf(`{"type":"custom_tool_call","id":"ctc_%08d",%s,"input":%s}`, number, call, encode(b.Text))
	}
	content := `[{"type":"output_text","text":` + encode(b.Text) + `,"annotations":[]}]`
	return fmt.Sprintf(`{"type":"message","id":"msg_%08d","role":"assistant","content":%s}`, number, content)
}
