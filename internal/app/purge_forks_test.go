package app_test

import (
	"strings"
	"testing"
	"time"

	"ccs/demo"
	"ccs/internal/app"
	. "ccs/internal/fixture"
	"ccs/sessions"
)

// sayWithSlowClock goes on with a session as a machine would whose clock is days behind.
func (m *machine) sayWithSlowClock(id string) {
	s := m.find(id)
	turns++
	more := demo.New(turns, m.project, s.StartedAt().Add(-72*time.Hour))
	more.ID = id
	m.Append(s.Transcript(), string(more.Prompt("One more thing").Reply("Yes.").Bytes()))
}

// reduceToSummaries leaves nothing of the sessions but what their notes say.
func (m *machine) reduceToSummaries(ids ...string) {
	for _, id := range ids {
		m.saveNow(id)
		m.Sweep(id)
	}
	_, err := m.Set(m.t.Context(), app.SettingRequest{Key: "storage_cap", Value: "1B", AllowErasing: true}, app.ChangeOptions{})
	Must(m.t, err)
	for _, id := range ids {
		Equal(m.t, m.find(id).Origin, sessions.SummaryOnly)
	}
}

func TestPurgeNamesAForkThatIsOnlyASummary(t *testing.T) {
	for _, slowClock := range []string{"neither", "original", "fork"} {
		t.Run("a slow clock in "+slowClock, func(t *testing.T) {
			m := newMachine(t)
			original := m.Full(m.project, "Original").ID
			unrelated := m.Full(m.project, "Unrelated").ID
			// The client forks it, so no backup says how the fork began.
			const fork = "0f0f0f0f-0000-4000-8000-000000000000"
			transcript := m.find(original).Transcript()
			m.Write(strings.ReplaceAll(transcript, original, fork), strings.ReplaceAll(m.Read(transcript), original, fork))
			switch slowClock {
			case "original":
				m.sayWithSlowClock(original)
			case "fork":
				m.sayWithSlowClock(fork)
			}
			m.reduceToSummaries(fork, unrelated)
			m.deleteNow(original)

			forks := m.purgeNow(original).Forks
			Equal(t, len(forks), 1)
			Equal(t, forks[0].ID, fork)
		})
	}
}
