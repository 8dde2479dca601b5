//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/sessions"
)

// useGemini gives the user the real Gemini CLI, which can only reach the mock API that is returned.
func (u *user) useGemini() *mockapi.Server {
	u.t.Helper()
	api := mockapi.StartGemini(u.t)
	node, err := exec.LookPath("node")
	Must(u.t, err)
	for _, program := range []string{node, filepath.Join(os.Getenv("CCS_E2E_GEMINI"), "gemini")} {
		if link := filepath.Join(u.Dir("bin"), filepath.Base(program)); !u.Has(link) {
			Must(u.t, os.Symlink(program, link))
		}
	}
	u.env = append(u.env, "GEMINI_API_KEY=dummy", "GOOGLE_GEMINI_BASE_URL="+api.URL)
	u.Write(filepath.Join(u.Dir(".gemini"), "settings.json"), `{
		"security":{"auth":{"selectedType":"gemini-api-key"},"folderTrust":{"enabled":false}},
		"general":{"enableAutoUpdate":false,"enableAutoUpdateNotification":false},
		"privacy":{"usageStatisticsEnabled":false},"tools":{"useRipgrep":false},"model":{"name":"gemini-2.5-pro"}}`)
	return api
}

// askGemini runs one turn without the terminal app, and returns the session's id.
func (u *user) askGemini(dir, prompt string) string {
	u.t.Helper()
	type result struct {
		SessionID string `json:"session_id"`
	}
	return decode[result](u.t, u.run(dir, "gemini", "--yolo", "--output-format", "json", "-p", prompt)).SessionID
}

// sentToGemini is the conversation of the latest request that carries a prompt. It fails the test if there is none.
func (u *user) sentToGemini(api *mockapi.Server, prompt string) string {
	u.t.Helper()
	for _, request := range slices.Backward(api.Requests()) {
		if strings.Contains(request.Conversation(), prompt) {
			return request.Conversation()
		}
	}
	u.t.Fatalf("no request to Gemini has %q", prompt)
	return ""
}

func TestGeminiWritesASessionThatIsFoundAndResumed(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	api := u.useGemini()
	dir := u.Dir("code/web")
	u.Write(filepath.Join(dir, "config.yaml"), "timeout: five seconds\n")
	git := "git -c user.name=Dev -c user.email=dev@example.com "
	u.run(dir, "sh", "-c", "git init -q && git add . && "+git+"commit -qm Start")
	api.On("Raise the timeout",
		mockapi.Call("replace", "file_path", "config.yaml", "instruction", "Raise it",
			"old_string", "timeout: five seconds", "new_string", "timeout: thirty seconds for slow uploads"),
		mockapi.Call("run_shell_command", "command", git+"commit -am 'Wait longer for uploads'"),
		mockapi.Call("run_shell_command", "command", "echo quokka; exit 3"),
		mockapi.Say("It now waits for thirty seconds."))
	id := u.askGemini(dir, "Raise the timeout")

	Equal(t, len(u.list()), 0)
	type row struct {
		ID, Agent, Title, Dir string
		Tokens                sessions.Tokens
	}
	list := func() []row { return decode[[]row](t, u.ccs("list", "--agent", "gemini", "--json")) }
	want := row{ID: id, Agent: "gemini", Title: "Raise the timeout", Dir: dir}
	want.Tokens = sessions.Tokens{Input: 4 * 400, CacheRead: 4 * 600, Output: 4 * 70}
	Equal(t, len(list()), 1)
	Equal(t, list()[0], want)
	Contains(t, u.ccs("search", "--agent", "gemini", "--json", "thirty"), id)
	Contains(t, u.ccs("show", "--agent", "gemini", "--json", id), "Wait longer for uploads")
	Contains(t, u.ccs("diff", "--agent", "gemini", id), "-timeout: five seconds", "+timeout: thirty seconds for slow uploads")
	Contains(t, u.run(dir, "ccs", "blame", "--agent", "gemini", "--json", "config.yaml"), id)
	conversation := func() string {
		_, turns, _ := strings.Cut(u.ccs("export", "--agent", "gemini", id), "(turn 1)")
		return turns
	}
	exported := conversation()
	Equal(t, strings.Count(exported, "It now waits for thirty seconds."), 1)
	Lacks(t, exported, "session_context", "untrusted_context", "PGID")

	// The client resumes only in the session's own directory, and ccs is started in another.
	u.ccs("resume", "--agent", "gemini", id, "--", "-p", "And the retries?")
	Contains(t, u.sentToGemini(api, "And the retries?"), "Raise the timeout", "It now waits for thirty seconds.")
	Equal(t, len(list()), 1)
	Equal(t, list()[0].Tokens.Total(), 5*mockapi.GeminiTokens)
	exported = conversation()
	Equal(t, strings.Count(exported, "It now waits for thirty seconds."), 1)
	Equal(t, strings.Count(exported, "And the retries?"), 1)
}
