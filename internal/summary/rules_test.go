package summary_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/summary"
	"ccs/sessions"
	"ccs/sessions/claude"
)

type transcript struct{ *bytes.Reader }

func (transcript) Close() error { return nil }

func start() *demo.Transcript {
	return demo.New(1, "/code/shop", time.Unix(1e9, 0)).Prompt("Fix the cart")
}

// summarise reads a transcript in pieces of so many lines, and stores the evidence between them as the cache does.
func summarise(t *testing.T, tr *demo.Transcript, linesAtOnce int) string {
	var evidence summary.Evidence
	var from, to int64
	count, data := 0, tr.Bytes()
	for line := range bytes.Lines(data) {
		if to, count = to+int64(len(line)), count+1; count%linesAtOnce == 0 || to == int64(len(data)) {
			Must(t, evidence.Read(sessions.Transcript{File: transcript{bytes.NewReader(data)}, Format: claude.Format}, from, to))
			state, err := json.Marshal(evidence)
			Must(t, err)
			evidence, from = summary.Evidence{}, to
			Must(t, json.Unmarshal(state, &evidence))
		}
	}
	result := summary.ByRules(&sessions.Session{Dir: tr.Dir}, &evidence, nil, true)
	return result.Markdown("# ")
}

func TestRules(t *testing.T) {
	failedEdit := start()
	failedEdit.Result(failedEdit.Call("Edit", `{"file_path":"/code/shop/cart.go"}`), "String not found", `"Error"`, true)
	rewound := start().Reply("Looking.")
	fork := rewound.LastUUID()
	rewound.Prompt("Use floats").Reply("I chose floats.").RewindTo(fork).Prompt("Use cents").Reply("I chose cents.")
	key := "sk-ant-api03-" + strings.Repeat("aB3x", 20)

	for name, test := range map[string]struct {
		session    *demo.Transcript
		has, lacks []string
	}{
		"no evidence, no parts": {start().Reply("It is fixed."), []string{"Asked: Fix the cart", "Last reply: It is fixed."}, []string{"#"}},
		"tasks":                 {start().Todos(0, "One", "Two").Todos(1, "One", "Two").Reply("Half."), []string{"[x] One", "[ ] Two", "Next steps\n\n- Two"}, []string{"[ ] One"}},
		"files":                 {start().Create("new.go", "x").Edit("old.go", "a", "a", "b").Read("seen.go", "x"), []string{"created\n\n- new.go", "modified\n\n- old.go"}, []string{"seen.go"}},
		"an edit that failed":   {failedEdit, []string{"Blockers", "String not found", "middle of its work"}, []string{"Files"}},
		"a failure overcome":    {start().BashFails("make", "boom").Bash("make", "ok").Reply("Builds."), nil, []string{"Blockers", "boom"}},
		"no reply":              {start().Reply("Next steps:\n- Deploy").Prompt("Deploy it"), []string{"Last asked: Deploy it", "has no reply"}, []string{"Next steps"}},
		"a rewound decision":    {rewound, []string{"Decisions\n\n- I chose cents."}, []string{"floats"}},
		"no blockers":           {start().Reply("Fixed.\n\n## Blockers\nNone.\n\n## Next steps\n1. Ship\n2. ✅ Test"), []string{"- Ship"}, []string{"Blockers", "Test"}},
		"a question":            {start().Reply("Fixed. Shall I push?"), []string{"Answer: Shall I push?"}, nil},
		"code is not prose":     {start().Reply("Now **only** `**/*.js` runs.\n```\nI chose x\n```"), []string{"Now only `**/*.js` runs."}, []string{"Decisions"}},
		"headings stay apart":   {start().Reply("## Not done\n- Login\n## Done\n- Cart"), []string{"Last reply: Not done: Login\n"}, nil},
		"secrets":               {start().Prompt("Use " + key), []string{"Last asked: Use"}, []string{"aB3x"}},
	} {
		t.Run(name, func(t *testing.T) {
			whole := summarise(t, test.session, 1000)
			Contains(t, whole, test.has...)
			Lacks(t, whole, test.lacks...)
			Equal(t, summarise(t, test.session, 1), whole)
		})
	}
}
