package mockapi

import (
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// standIn is what the stand-ins for all APIs share: a server, and the scripts that it answers from.
type standIn struct {
	*httptest.Server
	mu      sync.Mutex
	scripts map[string][]Block
}

// start serves until the test ends.
func (s *standIn) start(t testing.TB, serve http.HandlerFunc) {
	s.scripts = map[string][]Block{}
	s.Server = httptest.NewServer(serve)
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
}

// On sets the script for prompts that contain phrase. The turn's first request gets the first step, its second the second, and so on.
func (s *standIn) On(phrase string, steps ...Block) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.scripts[phrase] = steps
}
