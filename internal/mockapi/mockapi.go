// Package mockapi stands in for the Messages API on loopback, for tests of ccs and of the real client.
package mockapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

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
	standIn
	override func(Request) *Answer
	requests []Request
	lastID   atomic.Int64
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{}
	s.start(t, s.serve)
	return s
}

// Override sets a function that sees every request before the scripts do. If it returns nil, the scripts answer.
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
	err := json.Unmarshal(body, &request)
	if err != nil || r.URL.Path != "/v1/messages" {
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

// answer records a request, and decides how to answer it.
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

// scripted answers the client's own requests for a title or a compaction, and otherwise follows the script for the latest prompt.
func (s *Server) scripted(r Request) Block {
	asksForTitle := len(r.Tools) == 0 && strings.Contains(r.Body, `"title"`)
	if asksForTitle {
		return Say(`{"title":"A mock title"}`)
	}
	prompt, repliesSince := r.latestPrompt()
	if strings.Contains(prompt, "<summary>") {
		return Say("<summary>The compacted story so far.</summary>")
	}
	for phrase, steps := range s.scripts {
		if strings.Contains(prompt, phrase) && repliesSince < len(steps) {
			return steps[repliesSince]
		}
	}
	return Say("OK.")
}

// reply sends a message of one block, as a stream of events if the request asks for that.
func (s *Server) reply(w http.ResponseWriter, r Request, b Block) {
	id := s.lastID.Add(1)
	stopReason := "end_turn"
	if b.Type == "tool_use" {
		b.ID = fmt.Sprintf("toolu_%08d", id)
		stopReason = "tool_use"
	}
	if !r.Stream {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, messageJSON(id, r.Model, encode(b), encode(stopReason)))
		return
	}
	start, delta := streamedBlock(b)
	w.Header().Set("Content-Type", "text/event-stream")
	sendEvent(w, "message_start", `,"message":`+messageJSON(id, r.Model, "", "null"))
	sendEvent(w, "content_block_start", `,"index":0,"content_block":`+start)
	sendEvent(w, "content_block_delta", `,"index":0,"delta":`+delta)
	sendEvent(w, "content_block_stop", `,"index":0`)
	sendEvent(w, "message_delta", `,"delta":{"stop_reason":"`+stopReason+`"},"usage":{"output_tokens":20}`)
	sendEvent(w, "message_stop", "")
}

// messageJSON builds a message from its blocks and its stop reason, which are both JSON already.
func messageJSON(id int64, model, blocks, stopReason string) string {
	return fmt.Sprintf(`{"id":"msg_%08d","type":"message","role":"assistant","model":%q,"content":[%s],"stop_reason":%s,`+
		`"usage":{"input_tokens":100,"output_tokens":20}}`, id, model, blocks, stopReason)
}

// streamedBlock splits a block into the empty block that starts its stream, and one delta with all its content.
func streamedBlock(b Block) (start, delta string) {
	if b.Type == "tool_use" {
		start = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, b.ID, b.Name)
		return start, `{"type":"input_json_delta","partial_json":` + encode(string(b.Input)) + "}"
	}
	return `{"type":"text","text":""}`, `{"type":"text_delta","text":` + encode(b.Text) + "}"
}

// sendEvent writes a server-sent event. moreMembers is empty, or more of the event's JSON, starting with a comma.
func sendEvent(w io.Writer, kind, moreMembers string) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, moreMembers)
}

func encode[T Block | string](value T) string {
	data, _ := json.Marshal(value)
	return string(data)
}
