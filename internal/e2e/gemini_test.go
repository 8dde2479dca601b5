//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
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
