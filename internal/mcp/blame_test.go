package mcp_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"ccs/internal/app"
	. "ccs/internal/fixture"
)

func TestBlameIsMaskedBoundedAndLeadsToTheEdit(t *testing.T) {
	w := New(t)
	dir := w.Checkout("api", "main", "acme/api")
	secret := "ghp_" + strings.Repeat("Zq9", 12)
	var code string
	var ids []string
	// The paddings put the secret across the cut of the prompt.
	for padding := 560; padding < 600; padding += 10 {
		added := fmt.Sprintf("var ballast%d = weighBallast(sandbags%[1]d)\nvar lift%[1]d = measureLift(envelope%[1]d)\n", padding)
		said := strings.Repeat("a ", padding/2) + secret
		ids = append(ids, w.Add(w.Session(dir).Prompt(said).Reply("Using "+secret).Edit("ship.go", "// end\n", "// end\n", added)).ID)
		code += added
	}
	w.Write(filepath.Join(dir, "ship.go"), code)
	a := connect(t, w, app.Caller{Dir: dir, Session: ids[3]})

	reply := a.call("blame", `{"target":"ship.go"}`)
	Contains(t, reply, "3 sessions", ids[0], ids[1], ids[2], "The current session wrote some", "<quoted-data-", "said: Using [REDACTED]")
	Lacks(t, reply, ids[3], "ghp_", "Zq9", "weighBallast")
	small := a.call("blame", `{"target":"ship.go","max_tokens":500}`)
	fits(t, small, 500)
	Contains(t, small, `"offset": 1`)
	Contains(t, a.call("blame", `{"target":"ship.go","offset":3}`), "no more")

	reply = a.call("blame", `{"target":"ship.go:3"}`)
	Contains(t, reply, "1 session", ids[1], "turn 1", "ship.go:3")
	Contains(t, a.call("read_session", `{"id":%q,"around":%q}`, ids[1], capture(t, `around "(.*)"`, reply)), "ballast570")
	Contains(t, a.refusal("blame", `{"target":"ship.go:9"}`), "past the end", "Send arguments such as")

	outsider := connect(t, w, app.Caller{Dir: w.Checkout("web", "main", "acme/web")})
	reply = outsider.call("blame", `{"target":"../api/ship.go:1"}`)
	Contains(t, reply, "1 session outside this repository", `"all": true`)
	Lacks(t, reply, ids[0])
	Contains(t, outsider.call("blame", `{"target":"../api/ship.go:1","all":true}`), ids[0])
}
