package mcp_test

import (
	"testing"

	"ccs/internal/app"
	. "ccs/internal/fixture"
)

func TestOtherAgentsSessionsAreFoundAndRead(t *testing.T) {
	w := New(t)
	dir := w.Dir("sea")
	added := w.AddOtherAgents(w.Root, dir)
	w.ShowAllAgents()
	a := connect(t, w, app.Caller{Dir: dir})

	found := a.call("search_sessions", `{"query":"walrus"}`)
	Equal(t, capture(t, `id: (\S+)`, found), added.Codex.ID)
	Equal(t, capture(t, `agent: (.+)`, found), "Codex")

	read := a.call("read_session", `{"id":%q}`, added.Gemini.ID)
	Equal(t, capture(t, `agent: (.+)`, read), "Gemini CLI")
	Equal(t, capture(t, `reply\]\nThe narwhal (.+)`, read), "now waits.")
}
