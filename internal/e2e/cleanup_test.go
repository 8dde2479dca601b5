//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "ccs/internal/fixture"
	"ccs/internal/mockapi"
	"ccs/sessions/claude"
)

// answerSlowly makes each run of the client last until it has started its cleanup, 5 seconds in.
func (u *user) answerSlowly() {
	u.api.Override(func(mockapi.Request) *mockapi.Answer {
		answer := textAnswer(`{"text":"A slow summary."}`)
		answer.Delay = 9 * time.Second
		return answer
	})
}

// runCleanup runs the client in dir for long enough to do its cleanup.
func (u *user) runCleanup(dir string) {
	u.t.Helper()
	u.answerSlowly()
	u.run(dir, "claude", "-p", "--no-session-persistence", "wait")
}

// addOldSession writes a session that was last used so many days ago, with a prompt from each entrypoint, and returns its path.
func (u *user) addOldSession(days int, entrypoints ...string) string {
	dir := u.Dir("app")
	place := u.Session(dir).Place()
	path := u.Path(place.Transcript())
	for i, entrypoint := range entrypoints {
		const prompt = `{"type":"user","uuid":"%s-%d","entrypoint":%q,"cwd":%q,"message":{"role":"user","content":"hello"}}`
		u.Append(path, fmt.Sprintf(prompt+"\n", place.ID, i, entrypoint, dir))
	}
	Must(u.t, os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -days)))
	return path
}

func TestTheWarningAgreesWithTheCleanup(t *testing.T) {
	for name, test := range map[string]struct {
		userSettings, projectSettings string
		// days is the age of the sessions.
		days int
		// stay and gone each have an element for a session, which lists the entrypoints of its prompts.
		stay, gone []string
	}{
		"desktop sessions": {
			days: 90,
			stay: []string{"claude-desktop", "claude-desktop cli", "cli claude-desktop", "local-agent"},
			gone: []string{"cli"},
		},
		"their own period": {
			days:         90,
			userSettings: `{"desktopSessionCleanupPeriodDays":60}`,
			gone:         []string{"claude-desktop", "cli"},
		},
		"another project": {
			days:            10,
			projectSettings: `{"cleanupPeriodDays":5}`,
			stay:            []string{"claude-desktop"},
			gone:            []string{"cli"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			other := u.Dir("other")
			if test.userSettings != "" {
				u.Write(claude.SettingsFile, test.userSettings)
			}
			if test.projectSettings != "" {
				u.Write(filepath.Join(other, ".claude", "settings.json"), test.projectSettings)
			}
			stays := map[string]bool{}
			for _, entrypoints := range test.stay {
				path := u.addOldSession(test.days, strings.Fields(entrypoints)...)
				stays[path] = true
			}
			for _, entrypoints := range test.gone {
				path := u.addOldSession(test.days, entrypoints)
				stays[path] = false
			}
			u.terminal(other, "ccs").await(fmt.Sprint("deletes ", len(test.gone), " unsaved session"))
			u.runCleanup(other)
			for path, want := range stays {
				Equal(t, u.Has(path), want)
			}
		})
	}
}

func TestASummaryLeavesTheCleanupAsItWas(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	old := u.addOldSession(90, "cli")
	u.answerSlowly()
	Contains(t, u.ccs("summarize", old), "claude-cli: 1")
	Equal(t, u.Has(old), true)
	Equal(t, u.Has(claude.CleanupStampFile), false)

	u.runCleanup(u.Root)
	Equal(t, u.Has(old), false)
	stamp := u.Read(claude.CleanupStampFile)
	u.Full(u.Dir("app"), "Airship")
	Contains(t, u.ccs("summarize"), "claude-cli: 1")
	Equal(t, u.Read(claude.CleanupStampFile), stamp)
}
