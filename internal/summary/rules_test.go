package summary_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"ccs/demo"
	. "ccs/internal/fixture"
	"ccs/internal/summary"
	"ccs/sessions"
	"ccs/sessions/claude"
)

func start() *demo.Transcript {
	return demo.New(1, "/code/shop", time.Unix(1e9, 0)).Prompt("Fix the cart")
}

// summarise reads a transcript in pieces of so many lines, and stores the evidence between them as the cache does.
func summarise(t *testing.T, transcript *demo.Transcript, linesAtOnce int) string {
	var evidence summary.Evidence
	var from int64
	content := string(transcript.Bytes())
	file := sessions.Transcript{File: sessions.InMemory(content), Format: claude.Format}
	for piece := range slices.Chunk(slices.Collect(strings.Lines(content)), linesAtOnce) {
		to := from + int64(len(strings.Join(piece, "")))
		Must(t, evidence.Read(file, from, to))
		from = to

		stored, err := json.Marshal(evidence)
		Must(t, err)
		evidence = summary.Evidence{}
		Must(t, json.Unmarshal(stored, &evidence))
	}
	result := summary.ByRules(&sessions.Session{Dir: transcript.Dir}, &evidence, nil, true)
	return result.Markdown("# ")
}

func TestRules(t *testing.T) {
	failedEdit := start()
	failedEdit.Result(failedEdit.Call("Edit", `{"file_path":"/code/shop/cart.go"}`), "String not found", `"Error"`, true)
	rewound := start().Reply("Looking.")
	fork := rewound.LastUUID()
	rewound.Prompt("Use floats").Reply("I chose floats.").RewindTo(fork).Prompt("Use cents").Reply("I chose cents.")
	rewoundWork := start().Todos(0, "Keep").Reply("Planned.")
	beforeWork := rewoundWork.LastUUID()
	rewoundWork.Prompt("Use Mongo").Todos(1, "Keep", "Drop tables").Create("mongo.go", "x")
	rewoundWork.RewindTo(beforeWork).Prompt("Wait").Reply("Yes.")
	asking := start()
	asking.Call("AskUserQuestion", `{"questions":[{"question":"Which store?","options":[{"label":"Redis"},{"label":"Disk"}]}]}`)
	refused := start()
	refused.Result(refused.Call("Bash", `{"command":"ls"}`), "The user doesn't want it, and the user said: why that?", `"x"`, true)
	ownFiles := start()
	for _, file := range []string{"/data/projects/-code-shop/memory/a.md", "/.claude/plans/b.md", "/code/projects/x/memory/c.md"} {
		ownFiles.Result(ownFiles.Call("Write", `{"file_path":"`+file+`"}`), "ok", `"x"`, false)
	}
	const recap = `"subtype":"away_summary","content":"The cart is fixed; next is tax."`
	key := "sk-ant-api03-" + strings.Repeat("aB3x", 20)

	for name, test := range map[string]struct {
		session    *demo.Transcript
		has, lacks []string
	}{
		"no evidence, no parts": {
			session: start().Reply("It is fixed."),
			has:     []string{"Asked: Fix the cart", "Last reply: It is fixed."},
			lacks:   []string{"#"},
		},
		"tasks": {
			session: start().Todos(0, "One", "Two").Todos(1, "One", "Two").Reply("Half."),
			has:     []string{"[x] One", "[ ] Two", "Next steps\n\n- Two"},
			lacks:   []string{"[ ] One"},
		},
		"files": {
			session: start().Create("new.go", "x").Edit("old.go", "a", "a", "b").Read("seen.go", "x"),
			has:     []string{"created\n\n- new.go", "modified\n\n- old.go"},
			lacks:   []string{"seen.go"},
		},
		"an edit that failed": {
			session: failedEdit,
			has:     []string{"Blockers", "String not found", "middle of its work"},
			lacks:   []string{"Files"},
		},
		"a failure overcome": {
			session: start().BashFails("make", "boom").Bash("make", "ok").Reply("Builds."),
			lacks:   []string{"Blockers", "boom"},
		},
		"no reply": {
			session: start().Reply("Next steps:\n- Deploy").Prompt("Deploy it"),
			has:     []string{"Last asked: Deploy it", "has no reply"},
			lacks:   []string{"# Next steps"},
		},
		"a rewound decision": {
			session: rewound,
			has:     []string{"Decisions\n\n- I chose cents."},
			lacks:   []string{"floats"},
		},
		"no blockers": {
			session: start().Reply("Fixed.\n\n## Blockers\nNone.\n\n## Next steps\n1. Ship\n2. ✅ Test"),
			has:     []string{"- Ship"},
			lacks:   []string{"Blockers", "Test"},
		},
		"a question": {
			session: start().Reply("Fixed. Shall I push?"),
			has:     []string{"Answer: Shall I push?"},
		},
		"code is not prose": {
			session: start().Reply("Now **only** `**/*.js` runs.\n```\nI chose x\n```"),
			has:     []string{"Now only `**/*.js` runs."},
			lacks:   []string{"Decisions"},
		},
		"headings stay apart": {
			session: start().Reply("## Not done\n- Login\n## Done\n- Cart"),
			has:     []string{"Last reply: Not done: Login\n"},
		},
		"rewound work": {
			session: rewoundWork,
			has:     []string{"[ ] Keep"},
			lacks:   []string{"Drop", "mongo.go", "Mongo", "[x]"},
		},
		"a question in a tool call": {session: asking, has: []string{"Answer: Which store? (1) Redis (2) Disk"}},
		"choices after a question": {
			session: start().Reply("Fixed.\n\nWould you like me to:\n1. Push\n2. Wait"),
			has:     []string{"Answer: Would you like me to: (1) Push (2) Wait"},
		},
		"choices before a question": {
			session: start().Reply("There are two ways:\n- Cents\n- Floats\n\nWhich do you prefer?"),
			has:     []string{"Answer: Which do you prefer? (1) Cents (2) Floats"},
		},
		"a list that is not the choices": {
			session: start().Reply("Fixed.\n\nShall I go on? The steps would be:\n1. Push\n2. Tag"),
			has:     []string{"Answer: Shall I go on?\n"},
		},
		"a list left unticked":   {session: start().Todos(0, "One").Reply("All the work is complete."), lacks: []string{"Next steps"}},
		"a list left behind":     {session: start().Todos(0, "One").Prompt("Now tax rules").Reply("Yes."), lacks: []string{"Next steps"}},
		"a remark before a call": {session: start().Reply("It builds. Now the tests:").Bash("test", ""), has: []string{"It builds.\n"}},
		"a list of changes before a question": {
			session: start().Reply("What I changed from before:\n- Tone\n- Length\n\nWhich do you prefer?"),
			has:     []string{"Answer: Which do you prefer?\n"},
		},
		"the heading of a table": {
			session: start().Reply("It is this:\n## Fixes\n| a |\n\nAll set."),
			has:     []string{"this: […] All set."},
		},
		"a refusal is no decision": {session: refused, lacks: []string{"Decisions"}},
		"plans and memory":         {session: ownFiles, has: []string{"c.md"}, lacks: []string{"a.md", "b.md"}},
		"a current recap":          {session: start().Reply("Done.").Record("system", recap), has: []string{"Recap: The cart is fixed"}},
		"an outdated recap":        {session: start().Reply("Done.").Record("system", recap).Prompt("Now tax"), lacks: []string{"Recap"}},
		"an aside does not hide the outcome": {
			session: start().Reply("Totals now use cents.").Prompt("commit this").Reply("Committed."),
			has:     []string{"Reply: Totals now use cents.", "Last asked: commit this"},
		},
		"a lead-in": {
			session: start().Reply("All the tests of the cart and of the checkout pass now. Here is a summary.\n\n" +
				"## Changes\n1. A lock\n2. A test"),
			has: []string{"Here is a summary. Changes: A lock; A test"},
		},
		"a cut": {
			session: start().Reply("You will see:\n```\nINFO\n```\nIt is new, so run:\n\n| a |"),
			has:     []string{"You will see: […] It is new, so run: `| a |`"},
		},
		"secrets": {
			session: start().Prompt("Use " + key),
			has:     []string{"Last asked: Use"},
			lacks:   []string{"aB3x"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			whole := summarise(t, test.session, 1000)
			Contains(t, whole, test.has...)
			Lacks(t, whole, test.lacks...)
			Equal(t, summarise(t, test.session, 1), whole)
		})
	}
}
