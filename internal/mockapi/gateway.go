package mockapi

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
)

// Gateway says what to change in a Server's replies.
type Gateway struct {
	// Usage is the JSON of every reply's "usage".
	Usage string
	// MessageID, if set, is every reply's id.
	MessageID string
}

var (
	usageMember = regexp.MustCompile(`"usage":\{[^{}]*\}`)
	idMember    = regexp.MustCompile(`"id":"msg_\w+"`)
)

// Behind serves the same answers through a gateway until the test ends, and returns the gateway's URL.
func (s *Server) Behind(t testing.TB, gateway Gateway) string {
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		s.serve(reply, r)
		body := usageMember.ReplaceAllLiteralString(reply.Body.String(), `"usage":`+gateway.Usage)
		if gateway.MessageID != "" {
			body = idMember.ReplaceAllLiteralString(body, `"id":`+encode(gateway.MessageID))
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, body) // A caller that has gone needs no answer.
	}))
	t.Cleanup(front.Close)
	return front.URL
}
