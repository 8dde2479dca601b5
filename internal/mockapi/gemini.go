package mockapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"
)

// GeminiSummary answers each of Gemini CLI's calls beside the conversation, such as for a title or a compression.
const GeminiSummary = "Mock summary"

// GeminiTokens is the total that each reply of the Gemini API reports.
const GeminiTokens = 1070

type geminiRequest struct {
	Contents []geminiContent   `json:"contents"`
	Tools    []json.RawMessage `json:"tools"`
}

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text             string          `json:"text,omitempty"`
	FunctionCall     *geminiFunction `json:"functionCall,omitempty"`
	FunctionResponse *geminiFunction `json:"functionResponse,omitempty"`
}

type geminiFunction struct {
	Name     string          `json:"name"`
	Args     json.RawMessage `json:"args,omitempty"`
	Response json.RawMessage `json:"response,omitempty"`
}

// StartGemini is Start for the Gemini API. Requests and scripts keep the form of the Messages API, so that tests treat both alike.
func StartGemini(t testing.TB) *Server {
	s := &Server{}
	s.start(t, s.serveGemini)
	return s
}

func (s *Server) serveGemini(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var sent geminiRequest
	if err := json.Unmarshal(body, &sent); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	model, method, _ := strings.Cut(path.Base(r.URL.Path), ":")
	w.Header().Set("Content-Type", "application/json")
	switch method {
	case "streamGenerateContent":
		answer := s.answer(Request{Model: model, Stream: true, Messages: sent.messages(), Tools: sent.Tools, Body: string(body)})
		if answer.Status != 0 {
			w.WriteHeader(answer.Status)
			fmt.Fprintf(w, `{"error":{"code":%d,"message":%s}}`, answer.Status, encode(answer.Blocks[0].Text))
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\n", geminiReply(model, answer.Blocks[0]))
	case "generateContent":
		fmt.Fprint(w, geminiReply(model, Say(GeminiSummary)))
	case "countTokens":
		fmt.Fprintf(w, `{"totalTokens":%d}`, len(body)/bytesPerToken)
	default:
		http.NotFound(w, r)
	}
}

// messages gives the conversation in the form of the Messages API.
func (r geminiRequest) messages() (messages []Message) {
	for _, content := range r.Contents {
		m := Message{Role: "user"}
		if content.Role == "model" {
			m.Role = "assistant"
		}
		for _, part := range content.Parts {
			switch {
			case part.FunctionCall != nil:
				m.Content = append(m.Content, Block{Type: "tool_use", Name: part.FunctionCall.Name, Input: part.FunctionCall.Args})
			case part.FunctionResponse != nil:
				m.Content = append(m.Content, Block{Type: "tool_result", Content: Blocks{Say(string(part.FunctionResponse.Response))}})
			default:
				m.Content = append(m.Content, Say(part.Text))
			}
		}
		messages = append(messages, m)
	}
	return messages
}

func geminiReply(model string, b Block) string {
	part := `{"text":` + encode(b.Text) + "}"
	if b.Type == "tool_use" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s},"thoughtSignature":"bW9jaw=="}`, b.Name, b.Input)
	}
	return fmt.Sprintf(`{"modelVersion":%q,"candidates":[{"index":0,"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}],`+
		`"usageMetadata":{"promptTokenCount":1000,"cachedContentTokenCount":600,"candidatesTokenCount":50,"thoughtsTokenCount":20,`+
		`"totalTokenCount":%d}}`, model, part, GeminiTokens)
}
