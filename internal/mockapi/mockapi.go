// Package mockapi stands in for the Messages API on loopback, for tests of ccs and of the real client.
package mockapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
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
	Source    *struct {
		Data string `json:"data"`
	} `json:"source,omitempty"`
}

// UnmarshalJSON takes both forms.
func (b *Blocks) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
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

// Conversation is all the text of the request's messages, tool results included.
func (r Request) Conversation() string {
	var text strings.Builder
	for _, m := range r.Messages {
		for _, b := range m.Content {
			for _, part := range append(Blocks{b}, b.Content...) {
				text.WriteString(part.Text + "\n")
			}
		}
	}
	return text.String()
}

// Answer is a reply or, with a Status, an error.
type Answer struct {
	// Delay is how long the answer takes to start.
	Delay  time.Duration
	Status int
	Blocks Blocks
	// Hang holds the request until the caller gives up.
	Hang bool
}

// Server answers "OK." unless it has been told otherwise.
type Server struct {
	*httptest.Server
	mu       sync.Mutex
	scripts  map[string][]Block
	override func(Request) *Answer
	requests []Request
	ids      atomic.Int64
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{scripts: map[string][]Block{}}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

// On answers a prompt that holds phrase with the steps, one for each request of the turn.
func (s *Server) On(phrase string, steps ...Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[phrase] = steps
}

// Override is asked first about every request. It returns nil to leave one to the scripts.
func (s *Server) Override(answer func(Request) *Answer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.override = answer
}

// Requests returns what has arrived so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := Request{Body: string(body), Agent: r.UserAgent()}
	if r.URL.Path != "/v1/messages" || json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	answer := s.answer(request)
	select {
	case <-time.After(answer.Delay):
	case <-r.Context().Done():
	}
	switch {
	case answer.Hang:
		<-r.Context().Done()
	case answer.Status != 0:
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Should-Retry", "false")
		w.WriteHeader(answer.Status)
		fmt.Fprintf(w, `{"type":"error","error":{"type":"invalid_request_error","message":%s}}`, encode(answer.Blocks[0].Text))
	default:
		s.reply(w, request, answer.Blocks[0])
	}
}

func (s *Server) answer(r Request) Answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	if s.override != nil {
		if answer := s.override(r); answer != nil {
			return *answer
		}
	}
	return Answer{Blocks: Blocks{s.scripted(r)}}
}

func (s *Server) scripted(r Request) Block {
	if len(r.Tools) == 0 && strings.Contains(r.Body, `"title"`) {
		return Say(`{"title":"A mock title"}`)
	}
	step := 0
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "assistant" {
			step++
		}
		for _, b := range slices.Backward(m.Content) {
			if m.Role != "user" || b.Type != "text" || strings.HasPrefix(b.Text, "<system-reminder>") {
				continue
			}
			if strings.Contains(b.Text, "<summary>") {
				return Say("<summary>The compacted story so far.</summary>")
			}
			for phrase, steps := range s.scripts {
				if strings.Contains(b.Text, phrase) && step < len(steps) {
					return steps[step]
				}
			}
			return Say("OK.")
		}
	}
	return Say("OK.")
}

func (s *Server) reply(w http.ResponseWriter, r Request, b Block) {
	id, stop := s.ids.Add(1), "end_turn"
	opening, delta := `{"type":"text","text":""}`, `{"type":"text_delta","text":`+encode(b.Text)+"}"
	if b.Type == "tool_use" {
		b.ID, stop = fmt.Sprintf("toolu_%08d", id), "tool_use"
		opening = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, b.ID, b.Name)
		delta = `{"type":"input_json_delta","partial_json":` + encode(string(b.Input)) + "}"
	}
	message := func(content, stop string) string {
		return fmt.Sprintf(`{"id":"msg_%08d","type":"message","role":"assistant","model":%q,"content":[%s],"stop_reason":%s,`+
			`"usage":{"input_tokens":100,"output_tokens":20}}`, id, r.Model, content, stop)
	}
	if !r.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, message(encode(b), encode(stop)))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range [][2]string{
		{"message_start", `,"message":` + message("", "null")},
		{"content_block_start", `,"index":0,"content_block":` + opening},
		{"content_block_delta", `,"index":0,"delta":` + delta},
		{"content_block_stop", `,"index":0`},
		{"message_delta", `,"delta":{"stop_reason":"` + stop + `"},"usage":{"output_tokens":20}`},
		{"message_stop", ""},
	} {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", event[0], event[1])
	}
}

func encode[T Block | string](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}
